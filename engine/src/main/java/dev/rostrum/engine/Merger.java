package dev.rostrum.engine;

import dev.rostrum.api.Aggregate;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Guards;
import dev.rostrum.engine.board.Bans;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Cap;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.RankedSet;
import dev.rostrum.engine.store.Row;
import java.util.List;
import java.util.Objects;

/**
 * Fills a new board with the union of others that have the same columns. A sum was reached at the
 * latest of its parts' times, and a least or greatest score at the earliest time that it has.
 * Metadata comes from the first source that has any.
 */
final class Merger {
  private final Bans bans;
  private final Board named;
  private final Board target;
  private final Aggregate aggregate;
  private final Pacer pacer;
  private final Row row = new Row();
  private final Row held = new Row();

  /** The bans that count are those of the named board, which the target is to replace. */
  Merger(Bans bans, Board named, Board target, Aggregate aggregate, Pacer pacer) {
    this.bans = bans;
    this.named = named;
    this.target = target;
    this.aggregate = aggregate;
    this.pacer = pacer;
  }

  void merge(List<Board> sources) {
    for (Board source : sources) {
      source.forEachRow(each -> include(source, each, false));
      Board hidden = source.hidden();
      if (hidden != null) {
        hidden.forEachRow(each -> include(source, each, true));
      }
    }
    Guards guards = target.settings.guards();
    Cap.trim(target, pacer);
    if (!guards.equals(Guards.NONE)) {
      checkScores(target, guards);
      checkScores(Objects.requireNonNullElse(target.hidden(), target), guards);
    }
  }

  private static void checkScores(Board board, Guards guards) {
    for (RankedSet set : board.sets) {
      if (set.size() > 0) {
        guards.checkScore(board.flipScore(set.score(set.select(0))));
        guards.checkScore(board.flipScore(set.score(set.previous(Place.NOWHERE))));
      }
    }
  }

  private void include(Board source, Row part, boolean wasHidden) {
    pacer.did(1);
    boolean hide = bans.apply(named, part.player);
    if (wasHidden && !hide) { // a merge shows no score that a ban has hidden
      return;
    }
    Board board = hide ? bans.hiddenRows(target) : target;
    row.player.copyFrom(part.player);
    row.score = part.score;
    row.time = board.flipTime(source.flipTime(part.time));
    row.tail.copyFrom(part.tail);
    long place = board.find(row.player);
    if (place != Place.NOWHERE) {
      board.setOf(row.player).load(place, held);
      join();
    }
    board.put(place, row, null);
  }

  /** Joins the row that the target holds into the new one. */
  private void join() {
    int columns = target.order.extraColumns;
    long time = target.flipTime(row.time);
    long heldTime = target.flipTime(held.time);
    if (aggregate == Aggregate.SUM) {
      row.score = target.flipScore(sum(target.flipScore(row.score), target.flipScore(held.score)));
      for (int column = 0; column < columns; column++) {
        long total =
            sum(
                target.flipExtra(column, row.tail.word(column)),
                target.flipExtra(column, held.tail.word(column)));
        row.tail.setWord(column, target.flipExtra(column, total));
      }
      row.time = target.flipTime(Math.max(time, heldTime));
    } else {
      // The first column decides; if that is equal, the better row wins.
      boolean wantsBetter =
          row.score == held.score || (aggregate == Aggregate.MAX) == target.isHighFirst();
      int order = target.order.compareScores(row, held);
      if (order == 0 ? heldTime < time : (order > 0) == wantsBetter) {
        row.score = held.score;
        row.time = held.time;
        for (int column = 0; column < columns; column++) {
          row.tail.setWord(column, held.tail.word(column));
        }
      }
    }
    if (held.tail.length() > columns * Long.BYTES) {
      row.tail.copyMetadata(held.tail, columns);
    }
  }

  private static long sum(long a, long b) {
    try {
      return Math.addExact(a, b);
    } catch (ArithmeticException e) {
      throw ErrorCode.SCORE_OVERFLOW.exception("a player's merged score overflows 64 bits");
    }
  }
}
