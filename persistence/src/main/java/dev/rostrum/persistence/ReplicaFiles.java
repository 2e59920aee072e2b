package dev.rostrum.persistence;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.engine.Engine;
import dev.rostrum.engine.Image;
import dev.rostrum.engine.history.Backlog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * The data directory of a cluster's node. Its snapshots are numbered by the entries of the shared
 * log, whose folder marks it as such.
 */
public final class ReplicaFiles {
  private static final int OUTBOX_FILE_BYTES = 16 << 20;

  private ReplicaFiles() {}

  /** Returns the newest format version that this release can read and write. */
  public static int getSupportedFormatVersion() {
    return FileHeader.VERSION;
  }

  public static Path logFolder(Path data) {
    return data.resolve(DataDirectory.RAFT);
  }

  /** Returns where a backup goes that is to replace the node's state when it next opens. */
  public static Path incoming(Path data) {
    return logFolder(data).resolve("incoming.backup");
  }

  /** Creates a directory, if it is missing, and makes its name durable. */
  public static void createDirectory(Path directory, Disk disk) throws IOException {
    disk.commitInPlace(Files.createDirectories(directory));
  }

  /** Creates a small file in the log's folder: whole or not at all, and for good. */
  public static void publish(Path file, String text, Disk disk) throws IOException {
    disk.publish(file, UTF_8.encode(text));
  }

  /**
   * Turns a new directory, or a single node's, into that of a cluster's node, and returns whether
   * it holds data.
   *
   * @param alone whether it is the cluster's only node. It must be if it holds data, which the
   *     others, being empty, could outvote. It must not be otherwise, or a seed that has lost its
   *     disk would found a second cluster
   */
  public static boolean convert(Path data, Disk disk, boolean alone) throws IOException {
    if (Files.isDirectory(logFolder(data))) {
      return !DataDirectory.list(data, DataDirectory.SNAPSHOT).isEmpty();
    } else if (Files.exists(data.resolve(DataDirectory.HISTORY))) {
      throw new IOException(
          data.resolve(DataDirectory.HISTORY)
              + " is one node's history, which a cluster cannot share; move it away, and give --history-url");
    }
    try (Storage single = Storage.open(data, disk, Inspection::newEngine)) {
      boolean hasData = single.sequenceAtStart() > 0;
      if (hasData && !alone) {
        throw new IOException(
            data
                + " holds a single node's data; to seed a cluster with it, list only this node in --cluster, and then add the others with rostrum cluster add");
      } else if (!hasData && alone) {
        throw new IOException(
            data
                + " is empty, so --cluster must list other nodes too: the founders, or a running node of the cluster to join");
      } else if (hasData) {
        single.forceSnapshot(
            0); // recovery may have advanced the history's count since the last batch
      }
      DataDirectory directory = single.directory();
      Files.createDirectory(logFolder(data));
      disk.commitInPlace(logFolder(data));
      directory.deleteBefore(single.latestSnapshot(), DataDirectory.SNAPSHOT);
      return hasData;
    }
  }

  /**
   * Opens a converted directory at its newest snapshot, or with the state that has come in.
   *
   * @param entryOf gives the number of the last entry that an image's note covers
   */
  public static Storage open(
      Path data, Disk disk, Supplier<Engine> newEngine, ToLongFunction<Engine> entryOf)
      throws IOException {
    return Storage.open(
        data,
        disk,
        WriteAheadLog.MAX_SEGMENT_BYTES,
        directory -> {
          directory.readManifest();
          directory.deleteBefore(Long.MAX_VALUE, DataDirectory.LOG);
          disk.delete(directory.path.resolve("synced"));
          disk.delete(Disk.temporary(incoming(data)));
          return Files.exists(incoming(data))
              ? install(directory, newEngine.get(), entryOf)
              : Recovery.loadSnapshot(directory, newEngine);
        });
  }

  /** The backup goes last, so after a crash this is done again. */
  private static Recovery install(
      DataDirectory directory, Engine engine, ToLongFunction<Engine> entryOf) throws IOException {
    for (String suffix :
        List.of(DataDirectory.SNAPSHOT, DataDirectory.ARCHIVE, DataDirectory.OUTBOX)) {
      directory.deleteBefore(Long.MAX_VALUE, suffix);
    }
    Outbox outbox = new Outbox(directory);
    Path backup = incoming(directory.path);
    BackupFile.load(backup, directory.archives, engine, () -> spill(engine.backlog(), outbox));
    engine.erasures().forgetPurges();
    long entry = entryOf.applyAsLong(engine);
    long bytes;
    try (Image image = engine.image()) {
      bytes = SnapshotFile.write(directory, entry, image.expectedChunks(), image::writeChunk);
    }
    directory.disk.delete(backup);
    directory.disk.commitInPlace(logFolder(directory.path));
    return new Recovery(engine, entry, bytes, List.of());
  }

  /** The backup holds the other node's whole outbox, which need not fit in memory. */
  private static void spill(Backlog backlog, Outbox outbox) {
    if (backlog.bytes() >= OUTBOX_FILE_BYTES) {
      try {
        outbox.append(backlog.waiting(), OUTBOX_FILE_BYTES);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      backlog.storedThrough(outbox.last());
    }
  }
}
