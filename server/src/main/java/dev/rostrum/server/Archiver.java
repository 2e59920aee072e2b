package dev.rostrum.server;

import dev.rostrum.api.Done;
import dev.rostrum.api.Printable;
import dev.rostrum.engine.archive.ArchiveJob;
import dev.rostrum.engine.archive.Archives;
import java.io.IOException;
import java.io.SyncFailedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves sealed periods to the disk, one at a time, on a thread of its own. Owned by the engine's
 * thread.
 */
final class Archiver {
  private static final Logger LOG = LoggerFactory.getLogger(Archiver.class);

  /** Leaves requests most of the engine's time. */
  private static final long SLICE_PAUSE_MICROS = 1000;

  /** A small period takes no more steps than this, and needs no pause. */
  private static final int UNPAUSED_STEPS = 4;

  /** A crash undoes the work that no snapshot lists, so a snapshot follows this much. */
  private static final int JOBS_PER_SNAPSHOT = 64;

  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Archives archives;
  private final Threads threads;
  private final Runnable snapshotSoon;
  private final Consumer<Throwable> onFatal;
  private final List<CompletableFuture<Done>> waiting = new ArrayList<>();
  private int jobsDone;
  private boolean running;
  private volatile boolean stopped;

  /**
   * Jobs that have failed lately. Once all that are left may be among them, they wait for a while.
   */
  private int failures;

  private long notBefore = System.nanoTime();

  Archiver(Archives archives, Threads threads, Runnable snapshotSoon, Consumer<Throwable> onFatal) {
    this.snapshotSoon = snapshotSoon;
    this.archives = archives;
    this.threads = threads;
    this.onFatal = onFatal;
  }

  /** Returns what completes once no archive holds a player who has been erased by now. */
  CompletableFuture<Done> scrub() {
    CompletableFuture<Done> outcome = new CompletableFuture<>();
    waiting.add(outcome);
    archives.scrub();
    notBefore = System.nanoTime();
    carryOn();
    return outcome;
  }

  void carryOn() {
    failures = System.nanoTime() - notBefore < 0 ? failures : 0;
    if (running || stopped || (failures > 0 && failures >= archives.jobsLeft())) {
      return;
    }
    Optional<ArchiveJob> job = archives.nextJob();
    running = job.isPresent();
    if (!running && jobsDone >= JOBS_PER_SNAPSHOT) {
      jobsDone = 0;
      snapshotSoon.run();
    }
    job.ifPresentOrElse(
        next -> threads.archives.execute(() -> run(next)),
        () -> tell(outcome -> outcome.complete(Done.DONE)));
  }

  /** The period in hand goes into the last snapshot instead. */
  void stop() {
    stopped = true;
  }

  private void tell(Consumer<CompletableFuture<Done>> news) {
    List<CompletableFuture<Done>> told = List.copyOf(waiting);
    waiting.clear();
    told.forEach(news);
  }

  private void run(ArchiveJob job) {
    try {
      AtomicInteger steps = new AtomicInteger();
      job.run(task -> takeSlice(task, steps.incrementAndGet() > UNPAUSED_STEPS));
      threads.engineLoop.execute(() -> ended(null));
    } catch (IOException e) {
      if (e.getCause() instanceof SyncFailedException) {
        onFatal.accept(e);
      }
      LOG.error("{}; trying again soon", Printable.of(String.valueOf(e.getMessage())));
      threads.engineLoop.execute(() -> ended(e));
    } catch (RuntimeException | Error e) {
      if (!stopped) {
        onFatal.accept(e);
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the task reports to the archiver's thread
  private void takeSlice(Runnable task, boolean pause) {
    if (stopped) {
      throw new CancellationException();
    }
    threads.engineLoop.schedule(task, pause ? SLICE_PAUSE_MICROS : 0, TimeUnit.MICROSECONDS);
  }

  private void ended(@Nullable IOException failure) {
    running = false;
    if (failure == null) {
      jobsDone++;
    } else {
      notBefore = failures++ == 0 ? System.nanoTime() + RETRY_NANOS : notBefore;
      tell(outcome -> outcome.completeExceptionally(failure));
    }
    carryOn();
  }
}
