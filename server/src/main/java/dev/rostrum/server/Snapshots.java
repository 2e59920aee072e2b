package dev.rostrum.server;

import dev.rostrum.api.AsyncLeaderboards;
import dev.rostrum.api.Done;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.engine.Image;
import dev.rostrum.persistence.Storage;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.io.SyncFailedException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when to take a snapshot, and takes one at a time. Owned by the engine's thread, and never
 * called in the middle of a batch: an image must be the state after one.
 */
final class Snapshots {
  private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);

  /** Leaves requests most of the engine's time while a snapshot is written. */
  private static final long CHUNK_PAUSE_MICROS = 1500;

  /**
   * There is no pause unless the snapshot grows this many times as fast as the log. That bounds the
   * memory for the old rows of players who change meanwhile.
   */
  private static final int LEAD_OVER_LOG = 16;

  private static final long SLOW_BATCH_NANOS = 2_000_000;
  private static final long REPLAY_NANOS_PER_BYTE = 100;

  private final Storage storage;
  private final Journal journal;
  private final AsyncLeaderboards node;
  private final NodeStatus status;
  private final EventLoop engineThread;
  private final Executor snapshotThread;
  private final Consumer<Throwable> onFatal;
  private long appliedSequence;

  /** {@link Engine#getArchivedBytes} when the last successful snapshot began. */
  private long listedArchiveBytes;

  /** Whether a long command is half done, so that the state is not that after any batch. */
  private boolean held;

  private volatile boolean hurried;

  /** About how much of the present snapshot is written. Owned by the snapshot's thread. */
  private long bytesTaken;

  /** The snapshot that has been asked for and has not begun. */
  private @Nullable CompletableFuture<Done> next;

  Snapshots(
      Storage storage,
      Journal journal,
      AsyncLeaderboards node,
      NodeStatus status,
      Threads threads,
      Consumer<Throwable> onFatal) {
    this.node = node;
    this.journal = journal;
    this.onFatal = onFatal;
    this.status = status;
    this.storage = storage;
    this.engineThread = threads.engineLoop;
    this.snapshotThread = threads.snapshots;
    this.appliedSequence = storage.sequenceAtStart();
    status.logBytesSinceSnapshot = storage.bytesReplayed();
    status.logBytesPerSnapshot = storage.snapshotInterval();
  }

  /** A short command such as a union can be slow to replay, so its time counts as bytes. */
  void applied(long sequence, int bytes, long nanos) {
    appliedSequence = sequence;
    long weight =
        bytes == 0
            ? 0
            : Math.max(bytes, nanos > SLOW_BATCH_NANOS ? nanos / REPLAY_NANOS_PER_BYTE : 0);
    long bytesSinceLast = status.logBytesSinceSnapshot + weight;
    status.logBytesSinceSnapshot = bytesSinceLast;
    status.logBytesPerSnapshot = storage.snapshotInterval();
    if (next == null && !status.snapshotRunning && bytesSinceLast >= status.logBytesPerSnapshot) {
      next = new CompletableFuture<>();
    }
    beginIfAsked();
  }

  /** Counts work that replay will have to repeat. */
  void addReplayTime(long nanos) {
    long bytesSinceLast = status.logBytesSinceSnapshot + nanos / REPLAY_NANOS_PER_BYTE;
    status.logBytesSinceSnapshot = bytesSinceLast;
  }

  /**
   * Returns the memory of the periods that were archived after the last snapshot began. Replay
   * would need it again.
   */
  long getUnlistedArchiveBytes() {
    return storage.engine().getArchivedBytes() - listedArchiveBytes;
  }

  void hold() {
    held = true;
  }

  /** Ends a hold, during which writing took this long. */
  void release(long nanos) {
    held = false;
    applied(appliedSequence, nanos > 0 ? 1 : 0, nanos);
  }

  /** Returns the outcome of a snapshot that begins now, or as soon as the present one ends. */
  CompletableFuture<Done> take() {
    CompletableFuture<Done> outcome = next == null ? new CompletableFuture<>() : next;
    next = outcome;
    beginIfAsked();
    return outcome;
  }

  /**
   * Logs a write that changes nothing first, so that even an idle node writes a new file. Any
   * thread may call it.
   */
  CompletableFuture<Done> forceSnapshot() {
    return node.call(new NodeRequests.MarkPurged(0)).thenComposeAsync(done -> take(), engineThread);
  }

  /** Takes the last snapshot, which has no requests to leave room for. */
  CompletableFuture<Done> takeAtFullSpeed() {
    hurried = true;
    return take();
  }

  private void beginIfAsked() {
    CompletableFuture<Done> outcome = next;
    if (outcome == null || held || status.snapshotRunning) {
      return;
    }
    next = null;
    status.snapshotRunning = true;
    status.logBytesSinceSnapshot = 0;
    long sequence = appliedSequence;
    long archivedBytes = storage.engine().getArchivedBytes();
    Image image = storage.engine().image();
    snapshotThread.execute(
        () -> {
          IOException failure = write(sequence, image);
          engineThread.execute(
              () -> {
                listedArchiveBytes = failure == null ? archivedBytes : listedArchiveBytes;
                end(image, outcome, failure);
              });
        });
  }

  /** A failed snapshot loses nothing: the log is pruned only after a good one. */
  private @Nullable IOException write(long sequence, Image image) {
    bytesTaken = 0;
    try {
      long spare = storage.latestSnapshot();
      storage.snapshot(sequence, image, this::takeChunk);
      if (spare != sequence) {
        journal.prune(spare);
      }
      return null;
    } catch (SyncFailedException e) {
      onFatal.accept(e);
      return e;
    } catch (IOException
        | RuntimeException
        | Error e) { // a full disk under a mapped file is an Error
      LOG.error("the snapshot failed; the log still holds every write", e);
      return new IOException("the snapshot failed: " + e, e);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the task reports to the snapshot's thread
  private void takeChunk(Runnable task) {
    bytesTaken += Image.USUAL_CHUNK_BYTES;
    boolean behind = bytesTaken < LEAD_OVER_LOG * status.logBytesSinceSnapshot;
    engineThread.schedule(task, hurried || behind ? 0 : CHUNK_PAUSE_MICROS, TimeUnit.MICROSECONDS);
  }

  private void end(Image image, CompletableFuture<Done> outcome, @Nullable IOException failure) {
    image.close();
    status.snapshotFailed = failure != null;
    status.lastSnapshot = failure == null ? status.clock.instant() : status.lastSnapshot;
    status.snapshotRunning = false;
    beginIfAsked();
    if (failure == null) {
      outcome.complete(Done.DONE);
    } else {
      outcome.completeExceptionally(failure);
    }
  }
}
