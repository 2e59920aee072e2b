package dev.rostrum.engine.board;

import dev.rostrum.engine.store.Partition;
import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.Row;
import dev.rostrum.engine.store.RowOrder;
import dev.rostrum.engine.store.SkipList;

/**
 * The scores on a board with dense ranks, which cannot be summed across partitions. Each is one row
 * whose time word counts its players. A board that has this is written by one thread at a time.
 */
final class DistinctScores {
  final SkipList list;

  private final int columns;
  private final Row counted;

  DistinctScores(Partition partition, int extraColumns) {
    this.list = new SkipList(partition, RowOrder.of(RowOrder.TieBreak.TIME_THEN_ID, extraColumns));
    this.columns = extraColumns;
    this.counted = partition.scratch;
  }

  /** Counts a row in or out. */
  void count(Row row, int change) {
    counted.setFirstOf(row, columns);
    long place = list.seek(counted);
    long players = change;
    if (place != Place.NOWHERE && list.score(place) == row.score) {
      list.loadTail(place, counted.tail);
      if (counted.tail.compareColumns(row.tail, columns) == 0) {
        players += list.time(place);
        list.removeAt(place);
      }
    }
    if (players > 0) {
      counted.setFirstOf(row, columns);
      counted.time = players;
      counted.player.setNumber(0);
      list.insert(counted);
    }
  }
}
