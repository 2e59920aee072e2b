package dev.rostrum.engine.board;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Ties;
import dev.rostrum.api.wire.SubmitFlags;
import dev.rostrum.engine.archive.SealedSet;
import dev.rostrum.engine.period.Stretch;
import dev.rostrum.engine.store.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Moves boards back from a time that a wrong clock has logged. It reads archives, which no logged
 * write may do, so it runs only on a stopped node and is followed by a snapshot.
 *
 * <ul>
 *   <li>A period that was sealed early is reopened.
 *   <li>The scores of a period that has not begun were made in the present, so they move to the
 *       current period of the same kind.
 *   <li>Rows with a future time are dated now, in their present order.
 * </ul>
 */
public final class ClockRewinder {
  private final Catalog catalog;
  private final long nowNanos;
  private final long nowMillis;
  private final List<String> changes = new ArrayList<>();
  private long latestRowTime;

  public ClockRewinder(Catalog catalog, long nowNanos) {
    this.catalog = catalog;
    this.nowNanos = nowNanos;
    this.nowMillis = EpochNanos.toMillis(nowNanos);
    this.latestRowTime = nowNanos;
  }

  /** Returns a description of each change. */
  public List<String> rewind(Stamps stamps) {
    List<Board> boards = List.copyOf(catalog.createdAfter(BoardName.EMPTY));
    boards.stream().filter(Board::isRoot).forEach(catalog::seriesOf);
    changes.add(
        "the logged time moves from "
            + Instant.ofEpochMilli(catalog.latestMillis())
            + " to "
            + Instant.ofEpochMilli(nowMillis));
    catalog.lend(null, nowMillis, nowMillis);
    catalog.timetable.gaps.clear();
    if (!catalog.format.isVersion1()) {
      catalog.format.upgrade(nowMillis);
    }
    for (Board board : boards) {
      if (board.series != null) {
        rewindPeriods(board.series);
      }
      for (Board rows : catalog.unsealedBoardsOf(board)) {
        long rowCount = redateRows(rows) + (rows.hidden == null ? 0 : redateRows(rows.hidden));
        if (rowCount > 0) {
          changes.add(
              rows.name + ": entries with a future time that get the present time: " + rowCount);
        }
      }
    }
    stamps.last = latestRowTime;
    return changes;
  }

  private void rewindPeriods(Series series) {
    series.calendar.seasonEnds.replaceAll(end -> Math.min(end, nowMillis));
    series.recomputeFutureBoundaries();
    series.settlement.rewind(nowMillis);
    List<Period> periods = series.periods();
    // The latest goes first, while the season that it was carried over from is unchanged.
    for (Period period :
        IntStream.range(0, periods.size())
            .mapToObj(i -> periods.get(periods.size() - 1 - i))
            .toList()) {
      period.releasedAt = Math.min(period.releasedAt, nowMillis);
      if (period.stretch.start() > nowMillis) {
        subtractCarryOver(reopen(period));
      } else if (series.settlement.isOpen(period.stretch, period)
          && (period.sealNumber > 0 || period.carried)) {
        changes.add(period.name() + " is open again");
        reopen(period);
      }
    }
    for (Period period : List.copyOf(series.unsealed)) {
      Stretch current = series.calendar.at(period.stretch.cycle(), nowMillis);
      if (period.stretch.start() > nowMillis
          && current != null
          && series.settlement.isOpen(current, series.find(current))) {
        Period target = series.findOrAdd(current);
        changes.add(
            period.name() + ": entries that move to " + target.name() + ": " + period.board.size());
        forEachEntry(period.board, row -> submit(row, target.board));
        period.forget();
      }
    }
  }

  /** Replaces a period with an open one that has the same rows. */
  private Period reopen(Period period) {
    Period reopened = new Period(period.series, period.stretch);
    reopened.carried = period.stretch.end() <= nowMillis;
    forEachEntry(period.board, row -> submit(row, reopened.board));
    period.forget();
    period.series.add(reopened);
    return reopened;
  }

  /** Leaves only what was scored in a season, since its carry-over will happen again. */
  private void subtractCarryOver(Period season) {
    Series series = season.series;
    Stretch before =
        series.schedule.carryOver() > 0 && series.settlement.isSeason(season)
            ? series.calendar.before(season.stretch)
            : null;
    Period source = before == null ? null : series.find(before);
    if (source == null || !source.carried) {
      return;
    }
    Board sourceRows = series.newBoard("");
    Board carried = series.newBoard("");
    Board scored = series.newBoard(season.stretch.name());
    forEachEntry(source.board, row -> submit(row, sourceRows));
    new CarryOver(series, source.stretch, Pacer.NEVER).run(sourceRows, carried);
    Row start = new Row();
    forEachEntry(
        season.board,
        row -> {
          if (!carried.load(row.player, start)
              && (carried.hidden == null || !carried.hidden.load(row.player, start))) {
            insert(row, scored);
          } else if (scored.order.compareScores(row, start) != 0) {
            if (scored.settings.operator() == Operator.ADD) {
              subtract(scored, row, start);
            }
            insert(row, scored);
          }
        });
    Stream.of(sourceRows, carried, season.board).forEach(catalog.arena::discardAnnex);
    season.board = scored;
  }

  private static void subtract(Board board, Row row, Row start) {
    row.score = board.flipScore(board.flipScore(row.score) - board.flipScore(start.score));
    for (int column = 0; column < board.order.extraColumns; column++) {
      row.tail.setWord(
          column,
          board.flipExtra(
              column,
              board.flipExtra(column, row.tail.word(column))
                  - board.flipExtra(column, start.tail.word(column))));
    }
  }

  /** Passes on a copy of each row, hidden ones included and anonymised ones left out. */
  private void forEachEntry(Board board, Consumer<Row> action) {
    Row row = new Row();
    for (Board rows : board.hidden == null ? List.of(board) : List.of(board, board.hidden)) {
      Merge cursor = new Ranker(catalog.arena).rowsFrom(rows, 0, 1);
      for (; cursor.hasRow(); cursor.advance()) {
        row.copyFrom(cursor.row());
        if (!row.player.startsWith(SealedSet.ANONYMOUS)) {
          action.accept(row);
        }
      }
    }
  }

  private Board selectRows(Board board, Row row) {
    return catalog.bans.apply(board, row.player) ? catalog.bans.hiddenRows(board) : board;
  }

  private void insert(Row row, Board board) {
    Cap.admit(selectRows(board, row), row);
  }

  /** Applies a row as a submission with the board's operator. */
  private void submit(Row row, Board board) {
    Board target = selectRows(board, row);
    Row old = new Row();
    if (!target.load(row.player, old)) {
      insert(row, board);
      return;
    }
    Scoring scoring = new Scoring();
    boolean hasMetadata = row.tail.length() > target.order.extraColumns * Long.BYTES;
    scoring.flags =
        SubmitFlags.BOARD_OPERATOR | Scoring.TOTAL | (hasMetadata ? SubmitFlags.METADATA : 0);
    scoring.value = target.flipScore(row.score);
    scoring.time = target.flipTime(row.time);
    scoring.given.copyFrom(row.tail);
    scoring.plan(target, old, row);
    if (scoring.writes) {
      target.put(target.find(row.player), row, null);
    } else if (scoring.failure(target, target.flipScore(old.score)) != null) {
      changes.add(board.name + ": one score is left out, because the sum is out of bounds");
    }
  }

  /** Goes in the direction in which a redated row cannot pass one that is still to be visited. */
  private long redateRows(Board board) {
    Ranker ranker = new Ranker(catalog.arena);
    Row row = new Row();
    long rowCount = 0;
    for (long index = 0; index < board.size(); index++) {
      row.copyFrom(
          ranker.rowAt(
              board, board.settings.ties() == Ties.LAST ? board.size() - 1 - index : index));
      if (board.flipTime(row.time) > nowNanos) {
        row.time = board.flipTime(nowNanos + ++rowCount);
        board.put(board.find(row.player), row, null);
      }
    }
    latestRowTime = Math.max(latestRowTime, nowNanos + rowCount);
    return rowCount;
  }
}
