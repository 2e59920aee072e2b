package dev.rostrum.server;

import dev.rostrum.api.Done;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.redis.RedisCommand;
import dev.rostrum.persistence.Disk;
import dev.rostrum.persistence.NotLoggedException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the node's own log from filling the disk permanently. Below {@code --min-free-disk}
 * ordinary writes are rejected, while removals and the snapshots that let the log be deleted use
 * the reserve. Owned by the engine's thread.
 */
final class DiskSpace {
  private static final Logger LOG = LoggerFactory.getLogger(DiskSpace.class);

  /** Compaction starts this far above the reserve, so that on small data no write is rejected. */
  private static final long MARGIN_BYTES = 48 << 20;

  private static final long MIN_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long MAX_RETRY_NANOS = TimeUnit.MINUTES.toNanos(10);

  private final Disk disk;
  private final Path directory;
  private final Engine engine;
  private final Function<Boolean, CompletableFuture<?>> compactLog;

  private @Nullable RostrumException rejection;
  private boolean allowsRemovals;

  private CompletableFuture<?> compaction = CompletableFuture.completedFuture(Done.DONE);
  private long lastCompactionNanos = System.nanoTime();
  private long retryNanos;
  private long dataBytesAtCompaction;
  private long loggedBytesSinceCompaction;

  /**
   * {@code compactLog} deletes the log by taking snapshots; its argument says whether to end the
   * open segment first.
   */
  DiskSpace(
      Disk disk,
      Path directory,
      Engine engine,
      Function<Boolean, CompletableFuture<?>> compactLog) {
    this.disk = disk;
    this.directory = directory;
    this.engine = engine;
    this.compactLog = compactLog;
    checkFreeSpace();
  }

  void addLoggedBytes(int bytes) {
    loggedBytesSinceCompaction += bytes;
  }

  void poll() {
    checkFreeSpace();
    if (!compaction.isDone()) {
      lastCompactionNanos = System.nanoTime();
    } else if (isSpaceLow() ? isRetryDue() : isCompactionWorthwhile()) {
      // The space may belong to other programs, so repeated attempts back off.
      retryNanos =
          isSpaceLow() ? Math.min(MAX_RETRY_NANOS, Math.max(MIN_RETRY_NANOS, 2 * retryNanos)) : 0;
      dataBytesAtCompaction = engine.bytesInUse();
      loggedBytesSinceCompaction = 0;
      lastCompactionNanos = System.nanoTime();
      // After a failure the segment has already been ended, and another would only take space.
      compaction =
          compactLog
              .apply(!compaction.isCompletedExceptionally())
              .whenComplete(
                  (done, failure) -> {
                    if (failure != null) {
                      LOG.error(
                          "the log cannot be freed, because a snapshot failed; if none fits beside the log, remove data or enlarge the disk");
                    }
                  });
    } else if (!isSpaceLow()) {
      retryNanos = 0;
    }
  }

  private boolean isRetryDue() {
    return allowsRemovals
        && (System.nanoTime() - lastCompactionNanos >= retryNanos
            || engine.bytesInUse() < dataBytesAtCompaction / 8 * 7);
  }

  /** Compaction writes the data twice, so it must free more than that. */
  private boolean isCompactionWorthwhile() {
    return loggedBytesSinceCompaction > Math.max(MARGIN_BYTES / 4, 2 * engine.bytesInUse())
        && !disk.hasSpaceFor(directory, MARGIN_BYTES);
  }

  private void checkFreeSpace() {
    boolean hasRoom = disk.hasRoom(directory);
    allowsRemovals = hasRoom || disk.hasSpaceForCleanup(directory);
    setProblem(hasRoom ? null : disk.describeShortage(directory));
  }

  void onLogFailure(NotLoggedException failure) {
    allowsRemovals = false;
    setProblem("the log cannot be written (" + failure.getMessage() + ")");
  }

  private void setProblem(@Nullable String cause) {
    if (cause != null && rejection == null) {
      LOG.warn("refusing writes: {}", cause);
    } else if (cause == null && rejection != null) {
      LOG.warn("the disk has free space; accepting writes again");
    }
    rejection =
        cause == null
            ? null
            : ErrorCode.DISK_FULL.exception(
                "%s, so writes are refused; reads%s still work",
                cause, allowsRemovals ? " and removals" : "");
  }

  boolean isSpaceLow() {
    return rejection != null;
  }

  /** Returns why a frame cannot be logged, or null if it can or need not be. */
  @Nullable RostrumException findRejection(byte[] frames, int frame) {
    if (!Frames.isWrite(frames, frame)) {
      return null;
    }
    int code = Frames.code(frames, frame);
    Opcode opcode = Frames.isRedis(frames, frame) ? null : Opcode.of(code);
    boolean mayUseReserve =
        opcode == null
            ? RedisCommand.of(code).onlyRemoves()
            : opcode.onlyRemoves() || opcode.isControlWrite();
    return allowsRemovals && mayUseReserve ? null : rejection;
  }
}
