package dev.rostrum.engine.board;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a fixed set of numbered jobs, again and again, without allocating. The caller and the
 * helpers all claim jobs, so a helper that is slow to wake delays nothing.
 */
final class Crew {
  private final Executor helpers;
  private final int jobs;
  private final IntConsumer job;
  private final Runnable help = this::help;
  private final AtomicInteger unclaimed = new AtomicInteger();
  private final AtomicInteger unfinished = new AtomicInteger();

  /** Helpers that have been called and have not yet started. */
  private final AtomicInteger called = new AtomicInteger();

  private volatile @Nullable Thread caller;
  private volatile @Nullable Throwable failure;

  Crew(Executor helpers, int jobs, IntConsumer job) {
    this.helpers = helpers;
    this.jobs = jobs;
    this.job = job;
  }

  /** Returns when every job has run once. */
  void runAll() {
    caller = Thread.currentThread();
    unfinished.set(jobs);
    unclaimed.set(jobs);
    for (int missing = jobs - 1 - called.get(); missing > 0; missing--) {
      called.incrementAndGet();
      helpers.execute(help);
    }
    claimJobs();
    while (unfinished.get() > 0) {
      LockSupport.park(this);
    }
    if (failure != null) {
      throw new IllegalStateException("a partition failed", failure);
    }
  }

  private void help() {
    called.decrementAndGet();
    if (claimJobs()) {
      LockSupport.unpark(caller);
    }
  }

  /** Returns whether this thread finished the last job. */
  private boolean claimJobs() {
    for (int next; (next = unclaimed.decrementAndGet()) >= 0; ) {
      try {
        job.accept(next);
      } catch (RuntimeException | Error e) {
        failure = e;
      }
      if (unfinished.decrementAndGet() == 0) {
        return true;
      }
    }
    return false;
  }
}
