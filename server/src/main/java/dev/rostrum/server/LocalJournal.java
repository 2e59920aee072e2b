package dev.rostrum.server;

import dev.rostrum.api.Done;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.persistence.NotLoggedException;
import dev.rostrum.persistence.WriteAheadLog;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A single node's journal, its write-ahead log. By default a batch is synced on the log's thread.
 */
final class LocalJournal implements Journal {
  private static final long SYNC_PERIOD_MILLIS = 1000;

  private final Pipeline pipeline;
  private final WriteAheadLog log;
  private final SyncPolicy sync;
  private final Threads threads;
  private final Consumer<Throwable> onFatal;

  @SuppressWarnings("FutureReturnValueIgnored") // the task handles its own failure
  LocalJournal(
      Pipeline pipeline,
      WriteAheadLog log,
      SyncPolicy sync,
      Threads threads,
      Consumer<Throwable> onFatal) {
    this.pipeline = pipeline;
    this.log = log;
    this.sync = sync;
    this.threads = threads;
    this.onFatal = onFatal;
    if (sync == SyncPolicy.EVERYSEC) {
      threads.syncs.scheduleAtFixedRate(
          this::syncNow, 0, SYNC_PERIOD_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void syncNow() {
    try {
      log.sync();
    } catch (IOException e) {
      onFatal.accept(e);
    }
  }

  @Override
  public boolean isShared() {
    return false;
  }

  @Override
  public boolean takes(Parcel parcel) {
    return parcel.hasWrites;
  }

  @Override
  public void commit(Batch batch, long time) {
    for (Parcel parcel : batch.parcels) {
      log.gather(parcel.frames.array(), 0, parcel.frames.size());
    }
    int bytes = log.gatheredBytes();
    if (bytes == 0) {
      pipeline.applyBatch(batch, time, log.lastSequence(), 0);
    } else if (sync == SyncPolicy.EVERYSEC && !log.isSegmentFull()) {
      append(batch, time, bytes).run();
    } else {
      threads.log.execute(() -> threads.engineLoop.execute(append(batch, time, bytes)));
    }
  }

  /**
   * Returns what the engine's thread does next. After a failure the batch stays open for good, so
   * no later write is acknowledged either.
   */
  private Runnable append(Batch batch, long time, int bytes) {
    try {
      log.append(time, sync == SyncPolicy.ALWAYS);
      return () -> pipeline.applyBatch(batch, time, log.lastSequence(), bytes);
    } catch (NotLoggedException e) {
      return () -> pipeline.giveUp(parcel -> pipeline.admission.logFailed(parcel, e));
    } catch (IOException | RuntimeException e) {
      onFatal.accept(e);
      return () -> {};
    }
  }

  @Override
  public CompletableFuture<?> endSegment() {
    log.endSegment();
    return CompletableFuture.completedFuture(Done.DONE);
  }

  @Override
  public CompletableFuture<Done> markPurged(long erasures) {
    return pipeline.localClient.call(new NodeRequests.MarkPurged(erasures));
  }
}
