package dev.rostrum.engine.board;

import dev.rostrum.api.Guards;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Percent;
import dev.rostrum.api.Ties;
import dev.rostrum.engine.period.Stretch;
import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.Row;
import java.util.concurrent.TimeUnit;

/**
 * Starts a season with a share of each score of the one before, rounded towards zero. The scores
 * get times just before that one's end, in its order, so those that now tie stay as they were.
 */
final class CarryOver {
  private final Catalog catalog;
  private final int millionths;
  private final long endNanos;
  private final Pacer pacer;
  private final Row row = new Row();
  private final Row held = new Row();

  CarryOver(Series series, Stretch season, Pacer pacer) {
    this.catalog = series.catalog;
    this.millionths = series.schedule.carryOver();
    this.endNanos = TimeUnit.MILLISECONDS.toNanos(Math.min(season.end(), series.now()));
    this.pacer = pacer;
  }

  void run(Board from, Board to) {
    carry(from, to);
    if (from.hidden != null && from.hiddenSize() > 0) {
      carry(from.hidden, catalog.bans.hiddenRows(to));
    }
    Cap.trim(to, pacer);
  }

  private void carry(Board from, Board to) {
    Guards guards = to.settings.guards();
    Merge rows = new Ranker(catalog.arena).rowsFrom(from, 0, 1);
    for (long position = 0; rows.hasRow(); position++, rows.advance()) {
      row.copyFrom(rows.row());
      row.time =
          to.flipTime(
              to.settings.ties() == Ties.LAST
                  ? endNanos - 1 - position
                  : endNanos - from.size() + position);
      row.score =
          to.flipScore(
              Math.max(
                  guards.minScore(), Math.min(guards.maxScore(), share(to.flipScore(row.score)))));
      for (int column = 0; column < to.order.extraColumns; column++) {
        row.tail.setWord(
            column, to.flipExtra(column, share(to.flipExtra(column, row.tail.word(column)))));
      }
      long place = to.find(row.player);
      if (place == Place.NOWHERE || joinsEarlyScore(to, place)) {
        to.put(place, row, null);
      }
      pacer.did(1);
    }
  }

  /**
   * A score dated ahead may be there first. It is added to if that is the rule and the sum is
   * allowed, and otherwise stands.
   */
  private boolean joinsEarlyScore(Board to, long place) {
    to.setOf(row.player).load(place, held);
    Scoring addition = new Scoring();
    addition.flags = Scoring.ADD;
    addition.value = to.flipScore(row.score);
    addition.time = to.flipTime(row.time);
    addition.given.copyFrom(row.tail);
    addition.given.keepColumns(to.order.extraColumns);
    addition.plan(to, held, row);
    return addition.writes && to.settings.operator() == Operator.ADD;
  }

  private long share(long score) {
    return score / Percent.WHOLE * millionths + score % Percent.WHOLE * millionths / Percent.WHOLE;
  }
}
