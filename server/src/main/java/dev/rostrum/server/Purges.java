package dev.rostrum.server;

import dev.rostrum.api.Done;
import dev.rostrum.api.ErasureList;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Printable;
import dev.rostrum.engine.Erasures;
import dev.rostrum.history.HistoryService;
import dev.rostrum.persistence.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rids this node's data directory of erased players. The archives are rewritten. The log then
 * begins a new segment, and two snapshots follow, so that the usual pruning deletes every older
 * file and yet a spare snapshot remains. That this is done is logged last, so a crash only makes it
 * happen again.
 *
 * <p>Recovery files and unknown files are left alone and reported after that, so they fail the
 * request but cause no retry. Owned by the engine's thread.
 */
final class Purges {
  private static final Logger LOG = LoggerFactory.getLogger(Purges.class);
  private static final Duration RETRY_DELAY = Duration.ofMinutes(1);

  private static final int MAX_NAMED_FILES = 20;

  private final Storage storage;
  private final Erasures erasures;
  private final Journal journal;
  private final Snapshots snapshots;
  private final Archiver archiver;
  private final HistoryService history;
  private final Threads threads;
  private CompletableFuture<?> latest = CompletableFuture.completedFuture(Done.DONE);
  private long retryNanos = RETRY_DELAY.toNanos() / 2;
  private long lastAttempt = Long.MIN_VALUE / 2;

  Purges(
      Storage storage,
      Journal journal,
      Snapshots snapshots,
      Archiver archiver,
      HistoryService history,
      Threads threads) {
    this.history = history;
    this.storage = storage;
    this.journal = journal;
    this.erasures = storage.engine().erasures();
    this.snapshots = snapshots;
    this.archiver = archiver;
    this.threads = threads;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the failure is logged
  void beginIfDue(long clock) {
    retryNanos = erasures.areOverdue(clock) ? retryNanos : RETRY_DELAY.toNanos() / 2;
    if (erasures.areOverdue(clock)
        && latest.isDone()
        && Math.abs(clock - lastAttempt) >= retryNanos) {
      retryNanos =
          Math.min(
              2 * retryNanos, Limits.PURGE_DELAY.toNanos()); // each attempt costs two snapshots
      lastAttempt = clock;
      purge()
          .exceptionally(
              failure -> {
                LOG.error(
                    "erased players may still be in the data directory: {}",
                    Printable.of(Chores.errorOf(failure).getMessage()));
                return Done.DONE;
              });
    }
  }

  ErasureList.Page readErasures(ErasureList.Read request) {
    return erasures.readPage(request);
  }

  /** Returns the outcome of a purge that covers every erasure so far. */
  CompletableFuture<Done> purge() {
    CompletableFuture<Done> outcome =
        latest
            .handle((done, failure) -> Done.DONE)
            .thenComposeAsync(done -> run(), threads.engineLoop);
    latest = outcome;
    return outcome;
  }

  private CompletableFuture<Done> run() {

    long covered = erasures.made();

    // An outage of the database must not keep the node's own files from being purged.
    CompletableFuture<Done> ofHistory = history.purge();
    return ofHistory
        .handle((done, failure) -> Done.DONE)
        .thenCompose(done -> journal.endSegment())
        .thenComposeAsync(done -> archiver.scrub(), threads.engineLoop)
        .thenCompose(done -> snapshots.forceSnapshot())
        .thenCompose(done -> snapshots.forceSnapshot())
        .thenRunAsync(this::finishPruning, threads.snapshots)
        .thenCompose(done -> ofHistory)
        .thenCompose(done -> journal.markPurged(covered))
        .thenApplyAsync(done -> requireNoUnpurgedFiles(), threads.snapshots);
  }

  private void finishPruning() {
    try {
      storage.finishPruning();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the number of files and directories that it deleted. */
  CompletableFuture<Long> deleteRecoveryFiles() {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return storage.deleteRecoveryFiles();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        threads.snapshots);
  }

  private Done requireNoUnpurgedFiles() {
    try {
      List<String> problems = new ArrayList<>();
      List<Path> recoveryFiles = storage.listRecoveryFiles();
      if (!recoveryFiles.isEmpty()) {
        problems.add(
            "erased players may remain in the recovery files "
                + formatPaths(recoveryFiles)
                + "; copy out what you need, then run rostrum delete-recovery-files");
      }
      List<Path> unknownFiles = storage.strangers();
      if (!unknownFiles.isEmpty()) {
        problems.add(
            "the data directory has files that the node did not create and cannot purge: "
                + formatPaths(unknownFiles));
      }
      if (!problems.isEmpty()) {
        throw new IOException("the purge is incomplete: " + String.join("; ", problems));
      }
      return Done.DONE;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String formatPaths(List<Path> paths) {
    int omittedCount = paths.size() - MAX_NAMED_FILES;
    return paths.stream()
        .limit(MAX_NAMED_FILES)
        .map(Path::toString)
        .collect(
            Collectors.joining(", ", "", omittedCount > 0 ? " and " + omittedCount + " more" : ""));
  }
}
