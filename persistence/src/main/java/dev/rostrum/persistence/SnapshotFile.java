package dev.rostrum.persistence;

import static dev.rostrum.api.wire.LittleEndian.getInt;

import dev.rostrum.api.Limits;
import dev.rostrum.api.Printable;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.Image;
import dev.rostrum.engine.ImageLoader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Consumer;
import net.openhft.chronicle.hash.Data;
import net.openhft.chronicle.hash.impl.VanillaChronicleHash;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.ChronicleMapBuilder;
import net.openhft.chronicle.map.ExternalMapQueryContext;
import net.openhft.chronicle.map.MapEntry;

/**
 * An engine's {@link Image} in a Chronicle Map, written once.
 *
 * <p>Its keys count from 1, and a value is a chunk, then the chunk's crc xor its key. Chronicle Map
 * neither syncs nor notices damage, hence the checksums and the {@link SnapshotTrailer}.
 */
final class SnapshotFile {

  private static final int BLOCK_BYTES = 4096;
  private static final int BLOCKS_PER_CHUNK = Image.USUAL_CHUNK_BYTES / BLOCK_BYTES + 1;
  private static final int MAX_BLOCKS_PER_CHUNK = Image.MAX_CHUNK_BYTES / BLOCK_BYTES + 1;

  /** The map grows in tiers of at least this many chunks. */
  private static final int MIN_TIER_CHUNKS = MAX_BLOCKS_PER_CHUNK / BLOCKS_PER_CHUNK + 1;

  static {
    System.setProperty("chronicle.analytics.disable", "true");
    System.setProperty("chronicle.announcer.disable", "true");
    System.setProperty("chronicle.disk.monitor.disable", "true");
  }

  private SnapshotFile() {}

  private static ChronicleMapBuilder<Integer, ByteBuffer> builder() {
    return ChronicleMap.of(Integer.class, ByteBuffer.class).skipCloseOnExitHook(true);
  }

  /** Makes an engine's state the directory's newest snapshot, with an empty log after it. */
  static void startFrom(DataDirectory directory, long sequence, Engine engine) throws IOException {
    try (Image image = engine.image()) {
      write(directory, sequence, image.expectedChunks(), image::writeChunk);
    }
    directory.addSegment(sequence + 1);
  }

  /** Returns the chunks' bytes. */
  static long write(DataDirectory directory, long sequence, long expectedChunks, Chunks source)
      throws IOException {
    Path file = directory.file(sequence, DataDirectory.SNAPSHOT);
    Path temporary = Disk.temporary(file);
    long tierChunks = Math.max(MIN_TIER_CHUNKS, expectedChunks / 4);
    long bytes = 0;
    int chunks = 0;
    long lock;
    directory.disk.delete(temporary);
    try {
      try (ChronicleMap<Integer, ByteBuffer> map =
          builder()
              .actualSegments(1)
              .entries(4 * tierChunks)
              .entriesPerSegment(4 * tierChunks)
              .averageValueSize(Image.USUAL_CHUNK_BYTES / 4.0)
              .actualChunkSize(BLOCK_BYTES)
              .actualChunksPerSegmentTier(tierChunks * BLOCKS_PER_CHUNK)
              .maxChunksPerEntry(MAX_BLOCKS_PER_CHUNK)
              .maxBloatFactor(1000)
              .checksumEntries(false)
              .putReturnsNull(true)
              .createPersistedTo(temporary.toFile())) {
        WireWriter out = new WireWriter();
        for (boolean more = true; more; bytes += out.size()) {
          out.truncate(0);
          if (!directory.disk.hasSpaceForCleanup(directory.path)) { // the log needs what is left
            throw new IOException(directory.disk.describeShortage(directory.path));
          }
          more = source.next(out);
          seal(out, ++chunks);
          map.put(chunks, ByteBuffer.wrap(out.array(), 0, out.size()));
        }
        lock =
            ((VanillaChronicleHash<?, ?, ?, ?>) map).globalMutableState().getSegmentHeadersOffset();
      }
      SnapshotTrailer.append(
          temporary,
          directory.header(FileHeader.Kind.SNAPSHOT, sequence),
          chunks,
          lock,
          directory.disk);
      directory.disk.commit(file);
    } finally {
      directory.disk.delete(temporary);
    }
    return bytes;
  }

  static void seal(WireWriter chunk, int number) {
    chunk.writeInt(FileHeader.crc(chunk.array(), 0, chunk.size()) ^ number);
  }

  static WireReader unseal(WireWriter sealed, int number, Path file) throws DamagedDataException {
    byte[] chunk = sealed.array();
    int length = sealed.size() - Integer.BYTES;
    if (length < 0 || getInt(chunk, length) != (FileHeader.crc(chunk, 0, length) ^ number)) {
      throw new DamagedDataException(file, "chunk " + number + " fails its checksum");
    }
    return new WireReader(chunk, 0, length);
  }

  /** Fills a new engine from a snapshot, and returns the chunks' bytes. */
  static long load(DataDirectory directory, long sequence, ImageLoader loader) throws IOException {
    check(directory, sequence);
    long bytes = readUnchecked(directory, sequence, loader::load);
    try {
      loader.finish();
    } catch (RostrumException e) {
      throw new DamagedDataException(
          directory.file(sequence, DataDirectory.SNAPSHOT), e.getMessage());
    }
    return bytes;
  }

  static void check(DataDirectory directory, long sequence) throws IOException {
    trailer(directory, sequence).checkMap(directory.file(sequence, DataDirectory.SNAPSHOT));
  }

  private static SnapshotTrailer trailer(DataDirectory directory, long sequence)
      throws IOException {
    return SnapshotTrailer.read(
        directory.file(sequence, DataDirectory.SNAPSHOT),
        directory.header(FileHeader.Kind.SNAPSHOT, sequence));
  }

  /** Passes on the chunks up to the first that fails its own checksum, and returns their bytes. */
  static long readUnchecked(DataDirectory directory, long sequence, Consumer<WireReader> reader)
      throws IOException {
    Path file = directory.file(sequence, DataDirectory.SNAPSHOT);
    SnapshotTrailer trailer = trailer(directory, sequence);
    trailer.freeLock(file);
    try (ChronicleMap<Integer, ByteBuffer> map = builder().createPersistedTo(file.toFile())) {
      WireWriter value = new WireWriter();

      long bytes = 0;
      for (int key = 1; key <= trailer.chunks(); key++) {
        reader.accept(unseal(fetch(map, key, value), key, file));
        bytes += value.size();
      }
      return bytes;
    } catch (DamagedDataException e) {
      throw e;
    } catch (IOException | RuntimeException | AssertionError | InternalError e) {
      // Chronicle Map reports a damaged file in all of these ways.
      throw new DamagedDataException(file, "it cannot be read: " + Printable.of(e.toString()));
    }
  }

  /** Copies a value, or nothing if there is none. The map's own getters go a byte at a time. */
  private static WireWriter fetch(ChronicleMap<Integer, ByteBuffer> map, int key, WireWriter into) {
    into.truncate(0);
    try (ExternalMapQueryContext<Integer, ByteBuffer, ?> query = map.queryContext(key)) {
      MapEntry<Integer, ByteBuffer> entry = query.entry();
      if (entry != null) {
        Data<ByteBuffer> value = entry.value();
        into.claim(Limits.checkCount(value.size(), Image.MAX_CHUNK_BYTES, "a chunk's size"));
        value.bytes().read(value.offset(), into.array(), 0, into.size());
      }
    }
    return into;
  }
}
