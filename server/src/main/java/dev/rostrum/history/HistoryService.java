package dev.rostrum.history;

import dev.rostrum.api.Done;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.History;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.engine.history.Backlog;
import dev.rostrum.persistence.Outbox;
import dev.rostrum.persistence.Storage;
import java.io.IOException;
import java.io.SyncFailedException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The history of one node. Changes leave the engine's {@link Backlog} for the {@link Outbox} on one
 * thread, and the outbox for the database on another, so neither the disk nor the database holds up
 * a write. Owned by the engine's thread, apart from the methods that say otherwise.
 */
public final class HistoryService implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryService.class);

  /** Changes gather for this long, so that few syncs compete with the log's. */
  private static final long GATHER_MILLIS = 100;

  /** How long a read waits for the changes before it to reach the database. */
  private static final long CATCH_UP_MILLIS = 2000;

  /** What may wait in memory, if the outbox cannot be written. */
  private static final long MAX_BACKLOG_BYTES =
      Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16);

  private static final int MAX_WAITING_READS = 64;

  private final Storage storage;
  private final Backlog backlog;
  private final HistoryOptions options;
  private final Executor engineThread;
  private final Consumer<Throwable> onFatal;
  private final ScheduledThreadPoolExecutor storing;
  private final ScheduledThreadPoolExecutor shipping;
  private final ScheduledThreadPoolExecutor reading;
  private final ScheduledThreadPoolExecutor copying;
  private final Shipper shipper;

  /** Null unless the history is embedded. */
  private final @Nullable HistoryBackups backups;

  private final HistoryReader reader;
  private final Semaphore roomForReads = new Semaphore(MAX_WAITING_READS);
  private final AtomicBoolean storeScheduled = new AtomicBoolean();

  /** The changes that a restored node has counted and never had, or -1. */
  private final long storedAtStart;

  private volatile long count;
  private volatile boolean storeFailed;

  public HistoryService(
      Storage storage,
      HistoryOptions options,
      @Nullable Sharing sharing,
      Executor engineThread,
      ThreadFactory threads,
      Consumer<Throwable> onFatal) {
    this.storage = storage;
    this.backlog = storage.engine().backlog();
    this.options = options;
    this.engineThread = engineThread;
    this.onFatal = onFatal;
    this.storing = newThread(threads);
    this.shipping = newThread(threads);
    this.reading = newThread(threads);
    this.shipper = new Shipper(storage, options, sharing, shipping);
    this.copying = newThread(threads);
    this.backups =
        options.database() == null && sharing == null
            ? new HistoryBackups(storage, shipper, copying)
            : null;
    this.reader = new HistoryReader(shipper.address);
    this.count = backlog.count();
    this.storedAtStart = backlog.bytes() == 0 ? count : -1;
    if (count > 0 || options.database() != null) {
      shipper.wake();
    }
  }

  private static ScheduledThreadPoolExecutor newThread(ThreadFactory threads) {
    ScheduledThreadPoolExecutor thread =
        new ScheduledThreadPoolExecutor(1, threads, new ThreadPoolExecutor.DiscardPolicy());
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    thread.setRemoveOnCancelPolicy(true);
    return thread;
  }

  /** Has new changes stored soon. */
  @SuppressWarnings("FutureReturnValueIgnored") // a failure is logged, and the changes stay
  public void carryOn() {
    if (backlog.bytes() > 0 && !storeScheduled.getAndSet(true)) {
      count = backlog.count();
      storing.schedule(
          () ->
              engineThread.execute(
                  () -> store(false).whenComplete((id, failure) -> storeScheduled.set(false))),
          GATHER_MILLIS,
          TimeUnit.MILLISECONDS);
    }
  }

  /** Returns the id of the latest change, once that is in the outbox. */
  private CompletableFuture<Long> store(boolean endFile) {
    List<Backlog.Chunk> chunks = backlog.waiting();
    long last = chunks.isEmpty() ? storage.outbox().last() : chunks.get(chunks.size() - 1).last();
    count = backlog.count();
    return CompletableFuture.runAsync(() -> append(chunks, endFile), storing)
        .thenApplyAsync(
            done -> {
              backlog.storedThrough(storage.outbox().last());
              // A large copy may have appended more to the file that was ended.
              return endFile ? storage.outbox().last() : last;
            },
            engineThread);
  }

  private void append(List<Backlog.Chunk> chunks, boolean endFile) {
    try {
      storage.syncLog(); // or a power cut could take back a write whose row has gone out
      storage.outbox().append(chunks, options.fileBytes());
      if (endFile) {
        storage.outbox().endFile();
      }
      storeFailed = false;
      shipper.wake();
    } catch (IOException e) {
      if (e instanceof SyncFailedException) {
        onFatal.accept(e);
      } else if (!storeFailed) {
        LOG.error("the history's outbox cannot be written: {}", e.toString());
      }
      storeFailed = true;
      throw new UncheckedIOException(e);
    }
  }

  /** Whether the boards with a history must refuse writes. */
  public boolean isFull() {
    return storage.outbox().bytes() + backlog.bytes() >= options.outboxBytes()
        || backlog.bytes() >= MAX_BACKLOG_BYTES;
  }

  /**
   * Returns what completes once the players erased by now are in neither the outbox nor the
   * database.
   */
  public CompletableFuture<Done> purge() {
    HistoryBackups embedded = backups;
    return store(true)
        .thenCompose(shipper::reach)
        .thenCompose( // a backup in progress pins outbox files
            done -> embedded == null ? CompletableFuture.allOf() : embedded.awaitOpenCopies())
        .thenCompose(done -> shipper.scrub());
  }

  public CompletableFuture<NodeRequests.BackupPage> readBackupPage(
      NodeRequests.BackupHistory request) {
    HistoryBackups embedded = backups;
    if (embedded == null) {
      return CompletableFuture.completedFuture(NodeRequests.BackupPage.END);
    } else if (request.cursor() != 0) {
      return embedded.readPage(request);
    }
    // The shipper corrects the database's position on its first run, and the copy relies on that
    // position. A database that cannot be written can still be copied.
    return store(false)
        .thenCompose(lastId -> shipper.reach(0))
        .completeOnTimeout(Done.DONE, CATCH_UP_MILLIS, TimeUnit.MILLISECONDS)
        .exceptionally(failure -> Done.DONE)
        .thenCompose(done -> embedded.readPage(request));
  }

  private interface Query {
    History.Page run(long behind) throws SQLException;
  }

  public CompletableFuture<History.Page> read(History.OfPlayer request) {
    return read(
        behind ->
            shipper.hasDatabase()
                ? reader.read(request, behind)
                : new History.Page(List.of(), 0, behind));
  }

  public CompletableFuture<History.Page> read(History.Standings request) {
    if (request.cursor() == 0 && backlog.isDeferring()) {
      throw ErrorCode.BUSY.exception("a long command is half done; try again later");
    }
    return read(
        behind -> {
          if (!shipper.hasDatabase()) {
            throw ErrorCode.NO_SUCH_BOARD.exception("no board has kept a history");
          }
          return reader.read(request, behind);
        });
  }

  private CompletableFuture<History.Page> read(Query query) {
    if (!roomForReads.tryAcquire()) {
      throw ErrorCode.BUSY.exception("too many reads of the history are waiting; try again later");
    }
    long wanted = backlog.count() + backlog.countDeferred();
    return store(false)
        .thenCompose(shipper::reach)
        .completeOnTimeout(Done.DONE, CATCH_UP_MILLIS, TimeUnit.MILLISECONDS)
        .handleAsync(
            (done, delay) -> {
              try {
                return query.run(
                    delay == null && storage.outbox().last() == 0
                        ? 0
                        : Math.max(0, wanted - shipper.shipped));
              } catch (SQLException e) {
                throw ErrorCode.SERVER_FAILURE.exception(
                    "the history's database cannot be read: %s", shipper.address.describe(e));
              } finally {
                roomForReads.release();
              }
            },
            reading);
  }

  /**
   * How the history is doing.
   *
   * @param behind the changes that have yet to reach the database
   */
  public record Status(
      long behind, long outboxBytes, long outboxLimit, boolean failing, long failures) {}

  /** Any thread may call it. */
  public Status status() {
    return new Status(
        count == storedAtStart && storage.outbox().last() == 0
            ? 0
            : Math.max(0, count - shipper.shipped),
        storage.outbox().bytes(),
        options.outboxBytes(),
        storeFailed || shipper.problem != null,
        shipper.failures.get());
  }

  /** What has not been stored is in the last snapshot. It does not wait long for a database. */
  @Override
  public void close() {
    shipping.execute(shipper::disconnect);
    if (backups != null) {
      backups.closeAll();
    }
    List<ExecutorService> threads = List.of(storing, shipping, reading, copying);
    threads.forEach(ExecutorService::shutdown);
    try {
      storing.awaitTermination(1, TimeUnit.MINUTES);
      shipping.awaitTermination(5, TimeUnit.SECONDS);
      copying.awaitTermination(5, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
