package dev.rostrum.files;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.AsyncLeaderboards;
import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Imports;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Operator;
import dev.rostrum.api.PeriodInfo;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Submission;
import dev.rostrum.engine.board.Series;
import dev.rostrum.engine.store.Player;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/** The rows of an import, all read, checked and set aside on disk before the first is sent. */
public final class StagedRows implements Closeable {
  /** Enough for the node to work on one batch while the next is on its way. */
  private static final int BATCHES_IN_FLIGHT = 4;

  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final BoardInfo board;
  private final List<PeriodInfo> periods;
  private final PeriodTimes times;
  private final boolean totals;
  private final Batches batches = new Batches();
  private final Player player = new Player();
  private final Instant now = Instant.now();
  private long count;
  private long id;
  private boolean hasStableOrder;

  /** The sum of the values' magnitudes, which bounds how far any score can move. */
  private double reach;

  private long rowsThatMissed;

  /** Totals replace the players' scores, and need not keep to the bounds on one submission. */
  public StagedRows(BoardInfo board, List<PeriodInfo> periods, boolean totals) throws IOException {
    this.board = board;
    this.periods = periods;
    this.times = new PeriodTimes(board.settings().schedule(), periods, now);
    this.totals = totals;
  }

  public void read(RowSource source) throws IOException {
    source.read(this::add);
    id = batches.fingerprint();
    hasStableOrder = source.hasStableOrder();
  }

  private void add(Submission row) throws IOException {
    BoardSettings settings = board.settings();
    settings.checkExtraScores(board.name(), row.extraValues().size());
    if (!totals && !settings.guards().allowsValue(row.value())) {
      throw ErrorCode.OUT_OF_BOUNDS.exception(
          "%s; if the rows are whole scores, give --totals",
          settings.guards().valueRefusal(row.value()).getMessage());
    } else if (totals || settings.operator() != Operator.ADD) {
      settings.guards().checkScore(row.value());
    }
    if (row.eventTime() != null) {
      Limits.checkEventTime(EpochNanos.of(row.eventTime()), EpochNanos.of(now));
    }
    if (settings.schedule().hasPeriods()) {
      byte[] bytes = row.player().toBytes();
      player.setText(bytes, 0, bytes.length);
      Series.checkId(player);
      times.check(Objects.requireNonNullElse(row.eventTime(), now));
    }
    batches.add(totals ? row.using(Operator.SET) : row);
    reach += Math.abs((double) row.value());
    count++;
  }

  public long count() {
    return count;
  }

  /** Returns what stands for these rows in this order. */
  public long id() {
    return id;
  }

  /** Returns an id for these rows in any order, if their source does not guarantee one. */
  OptionalLong getUnorderedId() {
    return hasStableOrder || count == 0
        ? OptionalLong.empty()
        : OptionalLong.of(batches.getUnorderedHash());
  }

  long getLastBatchOffset() {
    return count - batches.getLastBatchRowCount();
  }

  public long rowsThatMissed() {
    return rowsThatMissed;
  }

  /** Refuses the rows after the first so many, if they would take a sum out of bounds. */
  public void checkSums(Leaderboards server, long skipped) throws IOException {
    Rehearsal rehearsal = new Rehearsal(server, board, periods);
    if (!totals && skipped < count && rehearsal.isNeeded(reach)) {
      rehearsal.run(batches, count, skipped);
    }
  }

  private record Sent(Imports.Rows rows, CompletableFuture<Integer> result) {}

  /** Sends the rows after the first so many, and tells how many the board has after each batch. */
  public void send(AsyncLeaderboards server, long skipped, LongConsumer progress)
      throws IOException {
    sendRange(server, id, 0, skipped, count, progress);
  }

  /**
   * Sends the batches in {@code [fromRow, toRow)} as the import {@code importId}, whose first row
   * is {@code baseRow}. {@code progress} gets offsets within that import.
   */
  void sendRange(
      AsyncLeaderboards server,
      long importId,
      long baseRow,
      long fromRow,
      long toRow,
      LongConsumer progress)
      throws IOException {
    Deque<Sent> inFlight = new ArrayDeque<>();
    long[] offset = {0};
    batches.forEach(
        (rows, encoded) -> {
          if (offset[0] >= fromRow && offset[0] < toRow) {
            Imports.Rows request =
                new Imports.Rows(
                    board.name(), importId, offset[0] - baseRow, totals, rows, encoded);
            inFlight.add(new Sent(request, server.call(request)));
          }
          offset[0] += rows;
          if (inFlight.size() == BATCHES_IN_FLIGHT) {
            progress.accept(awaitOldest(server, inFlight));
          }
        });
    while (!inFlight.isEmpty()) {
      progress.accept(awaitOldest(server, inFlight));
    }
  }

  /**
   * A batch that found no room is sent again, as are those behind it, which were then out of turn.
   */
  private long awaitOldest(AsyncLeaderboards server, Deque<Sent> inFlight) {
    for (long pauses = PATIENCE.dividedBy(PAUSE); ; pauses--) {
      try {
        rowsThatMissed += inFlight.getFirst().result().join();
        Imports.Rows done = inFlight.removeFirst().rows();
        return done.offset() + done.count();
      } catch (CompletionException e) {
        RostrumException failure = (RostrumException) requireNonNull(e.getCause());
        if (pauses == 0
            || (failure.code() != ErrorCode.BUSY && failure.code() != ErrorCode.HISTORY_FULL)) {
          throw failure;
        }
        LockSupport.parkNanos(PAUSE.toNanos());
        List<Sent> again =
            inFlight.stream().map(sent -> new Sent(sent.rows(), server.call(sent.rows()))).toList();
        inFlight.clear();
        inFlight.addAll(again);
      }
    }
  }

  @Override
  public void close() throws IOException {
    batches.close();
  }
}
