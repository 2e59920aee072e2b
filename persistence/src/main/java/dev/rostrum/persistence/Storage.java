package dev.rostrum.persistence;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.Image;
import dev.rostrum.engine.archive.Archive;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An engine with its data directory. Opening is a {@link Recovery}. Two snapshots are kept, with
 * the log since the older, so one may be lost.
 *
 * <p>The caller logs each batch of writes before the engine runs it. The directory of a cluster's
 * node has no log here: see {@link ReplicaFiles}.
 */
public final class Storage implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Storage.class);

  private final DataDirectory directory;
  private final int segmentBytes;
  private final Engine engine;
  private final @Nullable WriteAheadLog log;
  private final long sequenceAtStart;
  private final Outbox outbox;
  private final long bytesReplayed;
  private volatile Snapshot latest;

  /** The archives that the two snapshots list. */
  private volatile Set<Long> wantedArchives = Set.of();

  /** Sequence 0 stands for the empty state, which needs no file. */
  private record Snapshot(long sequence, long bytes, Set<Long> archives, long firstLaterArchive) {}

  private Storage(DataDirectory directory, Recovery recovery, int segmentBytes) throws IOException {
    this.directory = directory;
    this.segmentBytes = segmentBytes;
    engine = recovery.engine();
    latest =
        new Snapshot(
            recovery.snapshot(),
            recovery.snapshotBytes(),
            engine.archives().stored().stream().map(Archive::id).collect(Collectors.toSet()),
            0);
    outbox = new Outbox(directory);
    engine.backlog().storedThrough(outbox.last());
    if (directory.isReplica()) {
      recovery.requireArchives(directory);
      tidyUpAfter(recovery);
      sequenceAtStart = recovery.snapshot();
      bytesReplayed = 0;
      log = null;
      return;
    }
    LogReplay replay = recovery.replay(directory, recovery.snapshot() + 1);
    // Nothing above has changed a used directory, so a refusal leaves it as it was.
    tidyUpAfter(recovery);
    replay.settle();
    engine.backlog().skipPastStored();
    sequenceAtStart = replay.lastSequence();
    bytesReplayed = replay.bytesReplayed();
    log = new WriteAheadLog(directory, sequenceAtStart, segmentBytes);
  }

  private void tidyUpAfter(Recovery recovery) throws IOException {
    recovery.damage().forEach(e -> LOG.warn("{}; recovered without it", e.getMessage()));
    for (long unsound :
        directory.list(DataDirectory.SNAPSHOT).tailSet(recovery.snapshot(), false)) {
      directory.disk.rename(
          directory.file(unsound, DataDirectory.SNAPSHOT), directory.file(unsound, ".damaged"));
    }
    directory.deleteBefore(Long.MAX_VALUE, DataDirectory.SNAPSHOT + ".tmp");
    directory.deleteBefore(Long.MAX_VALUE, DataDirectory.ARCHIVE + ".tmp");
    directory.deleteBefore(Long.MAX_VALUE, DataDirectory.OUTBOX + ".tmp");
    outbox.settle();
  }

  /**
   * Opens a data directory, creating it if need be.
   *
   * @throws DamagedDataException if starting would lose data; its suppressed exceptions name the
   *     snapshots that could not be used
   */
  public static Storage open(Path path, Disk disk, Supplier<Engine> newEngine) throws IOException {
    return open(path, disk, newEngine, WriteAheadLog.MAX_SEGMENT_BYTES);
  }

  static Storage open(Path path, Disk disk, Supplier<Engine> newEngine, int segmentBytes)
      throws IOException {
    return open(
        path,
        disk,
        segmentBytes,
        directory -> {
          if (directory.isReplica()) {
            throw new IOException(
                path + " belongs to a node of a cluster, so it needs --node-id and --cluster");
          } else if (DataDirectory.isUsed(directory.path)) {
            directory.readManifest();
          }
          // A first start that crashed may have left a manifest whose name is not yet durable.
          if (directory.newestSegment == 0 && !DataDirectory.hasData(directory.path)) {
            directory.initialise(0);
          }
          return Recovery.loadSnapshot(directory, newEngine);
        });
  }

  /** Finds the state that a locked directory's log continues. */
  interface Start {
    Recovery in(DataDirectory directory) throws IOException;
  }

  static Storage open(Path path, Disk disk, int segmentBytes, Start start) throws IOException {
    DataDirectory directory = DataDirectory.lock(path, disk);
    try {
      return new Storage(directory, start.in(directory), segmentBytes);
    } catch (IOException | RuntimeException | Error e) {
      directory.close();
      throw e;
    }
  }

  public Engine engine() {
    return engine;
  }

  public WriteAheadLog log() {
    return requireNonNull(log, "a cluster's node has no log of its own");
  }

  /** Returns once every batch that the engine has run is on disk. A cluster runs no others. */
  public void syncLog() throws IOException {
    if (log != null) {
      log.sync();
    }
  }

  /** Returns the last batch that opening it gave the engine. */
  public long sequenceAtStart() {
    return sequenceAtStart;
  }

  /** Returns the last batch of the newest snapshot, or 0. */
  public long latestSnapshot() {
    return latest.sequence();
  }

  DataDirectory directory() {
    return directory;
  }

  public Outbox outbox() {
    return outbox;
  }

  /** Returns the place of the embedded database of the history. */
  public Path historyFile() {
    return directory.path.resolve(DataDirectory.HISTORY);
  }

  public long freeBytes() {
    return directory.path.toFile().getUsableSpace();
  }

  /** Returns the random number that tells this data directory from any other. */
  public long id() {
    return directory.id;
  }

  public boolean hasRoom() {
    return directory.disk.hasRoom(directory.path);
  }

  /** Returns the bytes of writes that recovery took from the log. */
  public long bytesReplayed() {
    return bytesReplayed;
  }

  /**
   * Returns how many bytes of writes should be logged between snapshots. With a log as long as the
   * snapshot, replay takes about twice as long as loading, and snapshots a tenth of the writes'
   * time.
   */
  public long snapshotInterval() {
    return Math.max(segmentBytes, latest.bytes());
  }

  /**
   * Saves the image of the state after a batch, then prunes. One call at a time, off the engine's
   * thread unless the executor is direct. The caller closes the image.
   */
  public void snapshot(long sequence, Image image, Executor engineThread) throws IOException {
    long previous = latest.sequence();
    if (sequence == previous) {
      return;
    }
    syncLog(); // a snapshot ahead of the log would leave a gap in the batches' numbers
    if (previous > 0 && !directory.disk.hasSpaceFor(directory.path, latest.bytes() / 4 * 5)) {
      deleteOlderSnapshot(previous);
    }
    Chunks chunks =
        out -> CompletableFuture.supplyAsync(() -> image.writeChunk(out), engineThread).join();
    long bytes = SnapshotFile.write(directory, sequence, image.expectedChunks(), chunks);
    wantedArchives =
        Stream.concat(latest.archives().stream(), image.archives.stream())
            .collect(Collectors.toSet());
    latest = new Snapshot(sequence, bytes, image.archives, image.firstLaterArchive);
    pruneBefore(previous);
    if (!CompletableFuture.supplyAsync(engine::hasExports, engineThread).join()) {
      pruneArchives();
    }
  }

  /**
   * Logs a write that changes nothing, at {@code clock}, and snapshots the engine after it. No node
   * may be using the engine.
   */
  public void forceSnapshot(long clock) throws IOException {
    WireWriter noOp = new WireWriter();
    Frames.writeRequest(noOp, 0, new NodeRequests.MarkPurged(0));
    log().gather(noOp.array(), 0, noOp.size());
    log().append(clock, true);
    try (Image image = engine.image()) {
      snapshot(log().lastSequence(), image, Runnable::run);
    }
  }

  /**
   * On a nearly full disk, the spare snapshot and its log could block the snapshot that replaces
   * them.
   */
  private void deleteOlderSnapshot(long newest) throws IOException {
    try {
      SnapshotFile.check(directory, newest);
      pruneBefore(newest);
    } catch (DamagedDataException e) {
      LOG.warn("{}; keeping the snapshot before it", e.getMessage());
    }
  }

  /** Deletes the older snapshots, and the log that only they need. */
  private void pruneBefore(long snapshot) throws IOException {
    directory.deleteBefore(snapshot, DataDirectory.SNAPSHOT);
    directory.deleteBefore(
        Objects.requireNonNullElse(directory.list(DataDirectory.LOG).floor(snapshot + 1), 0L),
        DataDirectory.LOG);
  }

  private void pruneArchives() throws IOException {
    directory.archives.prune(latest.firstLaterArchive(), wantedArchives);
  }

  /** Deletes the unused archives, even if an export reads one, and makes all pruning durable. */
  public void finishPruning() throws IOException {
    pruneArchives();
    directory.disk.sync(directory.path);
  }

  /** Lists the {@code .torn} and {@code .damaged} files and {@code before-repair-*} directories. */
  public List<Path> listRecoveryFiles() throws IOException {
    return directory.listRecoveryFiles();
  }

  /** Durably deletes what {@link #listRecoveryFiles} lists, and returns the count. */
  public synchronized long deleteRecoveryFiles() throws IOException {
    List<Path> deleted = directory.deleteRecoveryFiles();
    deleted.forEach(path -> LOG.info("deleted {} on request", path));
    return deleted.size();
  }

  /** Returns whatever is in the directory that a node did not put there. */
  public List<Path> strangers() throws IOException {
    return directory.strangers();
  }

  @Override
  public void close() throws IOException {
    try (directory) {
      if (log != null) {
        log.close();
      }
    }
  }
}
