package dev.rostrum.persistence;

import static dev.rostrum.api.wire.LittleEndian.putInt;

import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.Image;
import dev.rostrum.engine.ImageLoader;
import dev.rostrum.engine.Summary;
import dev.rostrum.engine.archive.Archive;
import dev.rostrum.engine.archive.Shelf;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;

/**
 * An {@link Image} in one file that can be written as it arrives.
 *
 * <pre>
 *  | file header | length | chunk | crc of the chunk xor its number | ... | length 0 |
 * </pre>
 *
 * From format version 2 on, a chunk that begins with {@link #HISTORY_CHUNK} is part of the embedded
 * history instead of the image.
 */
public final class BackupFile {
  /** No record of an image has this type. */
  public static final int HISTORY_CHUNK = 0xFF;

  /** The parts of a restore that this module cannot do. They are called in this order. */
  public interface RestoreSteps {
    /** May change the loaded state, before anything of it but its archives is written. */
    default void editState(Engine engine) throws IOException {}

    /** May create the embedded history's database. No node can start on the directory yet. */
    default void restoreHistory(Path historyFile) throws IOException {}
  }

  /** Takes a chunk, which is valid only during the call. */
  public interface ChunkConsumer {
    void accept(WireReader chunk) throws IOException;
  }

  private BackupFile() {}

  /** Creates the file, whole or not at all, and returns its size. */
  public static long write(Path file, Disk disk, Chunks chunks) throws IOException {
    if (Files.exists(file)) {
      throw new IOException(file + " already exists");
    }
    return DurableFiles.replace(
        file,
        disk,
        out -> {
          out.write(new FileHeader(FileHeader.Kind.BACKUP, 0, 0).toBytes());
          WireWriter chunk = new WireWriter();
          byte[] length = new byte[Integer.BYTES];
          int number = 0;
          for (boolean more = true; more; chunk.truncate(0)) {
            if (!disk.hasRoom(Disk.temporary(file))) {
              throw new IOException("the disk that holds " + file + " is nearly full");
            }
            more = chunks.next(chunk);
            SnapshotFile.seal(chunk, ++number);
            putInt(length, 0, chunk.size());
            out.write(length);
            out.write(chunk.array(), 0, chunk.size());
          }
          out.write(new byte[Integer.BYTES]);
          return Files.size(Disk.temporary(file));
        });
  }

  /** Checks every checksum, and returns the state. */
  public static Summary verify(Path file) throws IOException {
    return load(file, Shelf.NOWHERE).summary();
  }

  /** Restores only a backup's image: without its history, and without later erasures. */
  public static Summary restore(Path file, Path target, Disk disk) throws IOException {
    return restore(file, target, disk, new RestoreSteps() {});
  }

  /** Makes a data directory that holds a backup's state. The directory must not have been used. */
  public static Summary restore(Path file, Path target, Disk disk, RestoreSteps steps)
      throws IOException {
    if (Files.isDirectory(target)) {
      requireUnused(target);
    }
    read(file, chunk -> {}); // a damaged backup leaves nothing behind
    try (DataDirectory directory = DataDirectory.lock(target, disk)) {
      requireUnused(target);
      Engine engine = load(file, directory.archives);
      try {
        steps.editState(engine);
      } catch (IOException | RuntimeException e) {
        directory.deleteBefore(Long.MAX_VALUE, DataDirectory.ARCHIVE);
        throw e;
      }
      // Replaced archives still hold the players whom editState erased.
      directory.archives.prune(
          Long.MAX_VALUE,
          engine.archives().stored().stream().map(Archive::id).collect(Collectors.toSet()));
      // These go to the embedded history below, or the original node sent them to its database.
      engine.backlog().storedThrough(engine.backlog().count());
      directory.initialise(2);
      steps.restoreHistory(directory.path.resolve(DataDirectory.HISTORY));
      SnapshotFile.startFrom(directory, 1, engine);
      return engine.summary();
    }
  }

  /** Passes on the chunks of the embedded history, each from after its first byte. */
  public static void readHistory(Path file, ChunkConsumer consumer) throws IOException {
    read(
        file,
        chunk -> {
          if (isHistory(chunk)) {
            chunk.skip(1);
            consumer.accept(chunk);
          }
        });
  }

  private static boolean isHistory(WireReader chunk) {
    return chunk.remaining() > 0
        && Byte.toUnsignedInt(chunk.array()[chunk.position()]) == HISTORY_CHUNK;
  }

  private static void requireUnused(Path target) throws IOException {
    if (DataDirectory.isUsed(target)) {
      throw new IOException(target + " already holds data; restore into a new directory");
    }
  }

  private static Engine load(Path file, Shelf shelf) throws IOException {
    return load(file, shelf, Inspection.newEngine(), () -> {});
  }

  static Engine load(Path file, Shelf shelf, Engine engine, Runnable afterChunk)
      throws IOException {
    engine.archives().use(shelf);
    ImageLoader loader = engine.loader(Files.size(file));
    try {
      read(
          file,
          chunk -> {
            if (!isHistory(chunk)) {
              loader.load(chunk);
              afterChunk.run();
            }
          });
      loader.finish();
      return engine;
    } catch (RostrumException e) {
      throw new DamagedDataException(file, e.getMessage());
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private static void read(Path file, ChunkConsumer reader) throws IOException {
    if (Files.isDirectory(file)) {
      throw new IOException(file + " is a directory, not a backup");
    }
    FileHeader.read(FileHeader.Kind.BACKUP, file);
    try (DataInputStream in = new DataInputStream(Files.newInputStream(file))) {
      in.skipNBytes(FileHeader.BYTES);
      WireWriter chunk = new WireWriter();
      for (int number = 1, length; (length = Integer.reverseBytes(in.readInt())) != 0; number++) {
        chunk.truncate(0);
        chunk.claim(Limits.checkCount(length, Image.MAX_CHUNK_BYTES, "a chunk's size"));
        in.readFully(chunk.array(), 0, length);
        reader.accept(SnapshotFile.unseal(chunk, number, file));
      }
      if (in.read() >= 0) {
        throw new DamagedDataException(file, "bytes follow its end");
      }
    } catch (EOFException e) {
      throw new DamagedDataException(file, "it is cut short");
    } catch (RostrumException e) {
      throw new DamagedDataException(file, e.getMessage());
    }
  }
}
