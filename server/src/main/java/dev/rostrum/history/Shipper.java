package dev.rostrum.history;

import dev.rostrum.api.Change;
import dev.rostrum.api.Done;
import dev.rostrum.persistence.Outbox;
import dev.rostrum.persistence.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves changes from the outbox into the database, on a thread of its own, and outlasts outages.
 */
final class Shipper {
  private static final Logger LOG = LoggerFactory.getLogger(Shipper.class);
  private static final int CHANGES_PER_COMMIT = 20_000;
  private static final long RETRY_MILLIS = 1000;

  /** How often a follower looks how far the leader has come. */
  private static final long WATCH_MILLIS = 200;

  final SqlAddress address;

  /** The id of the latest change that has left the outbox. */
  volatile long shipped;

  /** Why the last attempt failed, or null. */
  volatile @Nullable String problem;

  final AtomicLong failures = new AtomicLong();

  private final Storage storage;
  private final Outbox outbox;
  private final HistoryOptions options;
  private final @Nullable Sharing sharing;
  private final ScheduledExecutorService thread;
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final Queue<Waiter> waiting = new ConcurrentLinkedQueue<>();

  private record Waiter(long id, CompletableFuture<Done> outcome) {}

  private final long changeCountAtStartup;

  /** The id of the latest change that recovery left in the backlog, or 0. */
  private final long lastReplayedId;

  /** Whether the database's position is known to refer to this node's changes. */
  private boolean positionVerified;

  private @Nullable HistoryWriter writer;

  Shipper(
      Storage storage,
      HistoryOptions options,
      @Nullable Sharing sharing,
      ScheduledExecutorService thread) {
    this.sharing = sharing;
    this.storage = storage;
    this.outbox = storage.outbox();
    this.options = options;
    this.thread = thread;
    this.address =
        Objects.requireNonNullElseGet(
                options.database(),
                () -> new SqlAddress("jdbc:sqlite:" + storage.historyFile().toUri(), ""))
            .withDataDirectory(storage.historyFile().getParent());
    this.shipped = outbox.released();
    this.changeCountAtStartup = storage.engine().backlog().count();
    this.lastReplayedId = storage.engine().backlog().bytes() > 0 ? changeCountAtStartup : 0;
    this.positionVerified = sharing != null;
    new OutboxSpiller(storage, options.fileBytes(), this::wake).install();
  }

  /** The embedded database is made only once it has something to hold. */
  boolean hasDatabase() {
    return options.database() != null || Files.exists(storage.historyFile());
  }

  /** Any thread may call it. */
  void wake() {
    schedule(0);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the task handles its own failure
  private void schedule(long millis) {
    if (!thread.isShutdown() && !scheduled.getAndSet(true)) {
      thread.schedule(this::run, millis, TimeUnit.MILLISECONDS);
    }
  }

  /**
   * Returns what completes once a change has been shipped, and fails with the next attempt that
   * does.
   */
  CompletableFuture<Done> reach(long id) {
    Waiter waiter = new Waiter(id, new CompletableFuture<>());
    waiting.add(waiter);
    wake();
    return waiter.outcome();
  }

  private void run() {
    scheduled.set(false);
    try {
      boolean ships = isOwnTurn() && verifyPosition();
      if (ships) {
        shipSome();
      }
      if (problem != null) {
        LOG.warn("the history's database takes rows again");
      }
      problem = null;
      waiting.stream()
          .filter(waiter -> waiter.id() <= shipped)
          .forEach(waiter -> waiter.outcome().complete(Done.DONE));
      waiting.removeIf(waiter -> waiter.outcome().isDone());
      if (shipped < outbox.last()) {
        schedule(ships ? 0 : WATCH_MILLIS);
      }
    } catch (SQLException | IOException | RuntimeException e) {
      IOException failure = fail(e);
      for (Waiter waiter; (waiter = waiting.poll()) != null; ) {
        waiter.outcome().completeExceptionally(failure);
      }
      schedule(RETRY_MILLIS);
    }
  }

  /** A deposed leader that still writes does no harm: only one write can follow each position. */
  private boolean isOwnTurn() throws SQLException, IOException {
    if (sharing == null || options.database() == null) {
      return true;
    } else if (sharing.clusterId().getAsLong() == 0) {
      return false;
    }
    HistoryWriter open = connect();
    open.refresh();
    shipped = Math.max(open.position(), outbox.released());
    outbox.release(shipped, options.fileBytes());
    return sharing.leads().getAsBoolean();
  }

  /**
   * Rewinds the database's position if this data directory is an older copy. Returns false while
   * the changes to compare have yet to reach the outbox, whose next append wakes this thread.
   */
  private boolean verifyPosition() throws SQLException, IOException {
    if (!positionVerified && hasDatabase()) {
      HistoryWriter open = connect();
      if (outbox.last() < Math.min(open.position(), lastReplayedId)) {
        return false;
      }
      long resumePosition =
          new DivergenceSearch(outbox, open).findResumePosition(changeCountAtStartup);
      if (resumePosition < open.position()) {
        LOG.warn(
            "the history's database has changes {} to {}, which this data directory lacks; it may be an older copy",
            resumePosition + 1,
            open.position());
        open.write(List.of(), resumePosition);
      }
      shipped = Math.max(resumePosition, outbox.released());
    }
    positionVerified = true;
    return true;
  }

  private void shipSome() throws SQLException, IOException {
    HistoryWriter open = hasDatabase() ? connect() : null;
    long last = outbox.last();
    List<Change> changes = outbox.readAfter(shipped, CHANGES_PER_COMMIT);
    long end = changes.isEmpty() ? Math.max(shipped, last) : changes.get(changes.size() - 1).id();
    if (open == null && changes.stream().anyMatch(change -> change.kind() != Change.Kind.ERASE)) {
      open = connect();
    }
    if (open != null && !changes.isEmpty()) {
      open.write(changes, end);
    }
    shipped = end;
    outbox.release(end, options.fileBytes());
  }

  private HistoryWriter connect() throws SQLException {
    HistoryWriter open = writer;
    if (sharing != null && options.database() == null) {
      throw new SQLException(
          "a board keeps a history, so every node of the cluster needs --history-url");
    } else if (open == null) {
      open =
          new HistoryWriter(
              address, sharing == null ? storage.id() : sharing.clusterId().getAsLong());
      writer = open;
      if (positionVerified) {
        shipped = Math.max(open.position(), outbox.released());
      }
    }
    return open;
  }

  private IOException fail(Exception cause) {
    disconnect();
    failures.incrementAndGet();
    String text = address.describe(cause);
    if (problem == null) {
      LOG.error("the history waits in its outbox: {}", text);
    }
    problem = text;
    return new IOException("the history's database cannot be written: " + text);
  }

  /** Rids the embedded database's files of deleted rows. */
  CompletableFuture<Done> scrub() {
    return CompletableFuture.supplyAsync(
            () -> {
              try {
                outbox.release(shipped, options.fileBytes());
                if (hasDatabase()) {
                  connect().scrub();
                }
                return Done.DONE;
              } catch (SQLException | IOException e) {
                schedule(RETRY_MILLIS);
                throw new UncheckedIOException(fail(e));
              }
            },
            thread)
        .thenApply(done -> refuseUnusedFile());
  }

  private Done refuseUnusedFile() {
    Path file = storage.historyFile();
    try {
      if (options.database() != null && Files.exists(file) && !address.isFile(file)) {
        throw new IOException(
            file
                + " is no longer the history's database, so no erasure reaches it; delete it or move it away");
      }
      return Done.DONE;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void disconnect() {
    if (writer != null) {
      writer.close();
      writer = null;
    }
  }
}
