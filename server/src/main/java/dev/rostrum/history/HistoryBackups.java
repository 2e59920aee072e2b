package dev.rostrum.history;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.NodeRequests.BackupHistory;
import dev.rostrum.api.NodeRequests.BackupPage;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.persistence.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The open {@link HistoryCopy}s, by cursor. Any thread may call it, and its state is owned by the
 * executor's single thread.
 */
final class HistoryBackups {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryBackups.class);
  private static final int MAX_WAITING_REQUESTS = 16;

  private record Session(HistoryCopy copy, CompletableFuture<Void> closed) {}

  private record IdleSession(Session session, Future<?> timeout) {}

  private final Storage storage;
  private final Shipper shipper;
  private final ScheduledExecutorService thread;
  private final Semaphore requestPermits = new Semaphore(MAX_WAITING_REQUESTS);
  private final Map<Long, IdleSession> sessions = new HashMap<>();
  private final SecureRandom random = new SecureRandom();

  HistoryBackups(Storage storage, Shipper shipper, ScheduledExecutorService thread) {
    this.storage = storage;
    this.shipper = shipper;
    this.thread = thread;
  }

  CompletableFuture<BackupPage> readPage(BackupHistory request) {
    if (!requestPermits.tryAcquire()) {
      throw ErrorCode.BUSY.exception(
          "%d requests for backups of the history are waiting; try again later",
          MAX_WAITING_REQUESTS);
    }
    return CompletableFuture.supplyAsync(() -> execute(request), thread)
        .whenComplete((page, failure) -> requestPermits.release());
  }

  private BackupPage execute(BackupHistory request) {
    Session session = request.cursor() == 0 ? openSession() : takeSession(request.cursor());
    boolean staysOpen = false;
    try {
      WireWriter chunk = new WireWriter();
      if (request.step() != BackupHistory.Step.CANCEL) {
        session.copy().writeChunk(chunk);
      }
      staysOpen = chunk.size() > 0 || request.step() == BackupHistory.Step.CONTINUE;
      return staysOpen
          ? new BackupPage(storeSession(session), ByteBuffer.wrap(chunk.toByteArray()))
          : BackupPage.END;
    } catch (SQLException | IOException e) {
      throw ErrorCode.SERVER_FAILURE.exception("%s", shipper.address.describe(e));
    } finally {
      if (!staysOpen) {
        closeSession(session);
      }
    }
  }

  private Session openSession() {
    if (sessions.size() >= Limits.MAX_OPEN_BACKUPS) {
      throw ErrorCode.BUSY.exception(
          "%d backups are in progress; try again later", Limits.MAX_OPEN_BACKUPS);
    }
    return new Session(
        new HistoryCopy(storage, shipper.address, shipper.shipped), new CompletableFuture<>());
  }

  private Session takeSession(long cursor) {
    IdleSession idle = sessions.remove(cursor);
    if (idle == null) {
      throw ErrorCode.NO_SUCH_EXPORT.exception(
          "the cursor of the history's backup is unknown, was used already, or was idle for over %d s",
          Limits.MAX_EXPORT_IDLE.toSeconds());
    }
    idle.timeout().cancel(false);
    return idle.session();
  }

  /** Returns the session's new cursor. */
  private long storeSession(Session session) {
    long cursor = random.nextLong() | 1;
    Future<?> timeout =
        thread.schedule(
            () -> closeSession(takeSession(cursor)),
            Limits.MAX_EXPORT_IDLE.toMillis(),
            TimeUnit.MILLISECONDS);
    sessions.put(cursor, new IdleSession(session, timeout));
    return cursor;
  }

  private void closeSession(Session session) {
    try {
      session.copy().close();
    } catch (SQLException e) {
      LOG.warn("cannot close a connection to the history: {}", shipper.address.describe(e));
    }
    shipper.wake(); // it deletes the outbox files that the copy had pinned
    session.closed().complete(null);
  }

  /** Returns what completes once the copies that are open now have ended. */
  CompletableFuture<Void> awaitOpenCopies() {
    return CompletableFuture.supplyAsync(
            () ->
                sessions.values().stream()
                    .map(idle -> idle.session().closed())
                    .toArray(CompletableFuture<?>[]::new),
            thread)
        .thenCompose(CompletableFuture::allOf);
  }

  void closeAll() {
    thread.execute(
        () -> List.copyOf(sessions.keySet()).forEach(cursor -> closeSession(takeSession(cursor))));
  }
}
