package dev.rostrum.engine.board;

import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.RankedSet;
import dev.rostrum.engine.store.Row;

/** Where a player stands, beyond their rank. Part of a {@link PlayerOp}'s result. */
public final class Placing {
  /** As a {@link Ranker} numbers them. */
  public int tier;

  public int previousTier;
  public long rankInTier;
  public long tierSize;

  public long boardSize;
  public long playersAhead;

  /** The score words of the neighbours, where the position says that there are any. */
  public long above;

  public long below;

  void findTier(Board board, Row row, long position, long rank, Ranker ranker) {
    tier = board.tierCount() == 0 ? 0 : ranker.tierOf(board, row, position);
    if (tier < board.tierCount()) {
      long start = ranker.startOfTier(board, tier);
      tierSize = ranker.startOfTier(board, tier + 1) - start;
      rankInTier = rank - ranker.ranksAbove(board, start);
    }
  }

  /**
   * Takes the nearest of each set's rows on either side of one, which is at this place in this set.
   */
  void findNeighbours(Board board, RankedSet owner, long place, Row row) {
    above = Long.MIN_VALUE;
    below = Long.MAX_VALUE;
    for (RankedSet set : board.sets) {
      long next = set == owner ? set.next(place) : set.seek(row);
      long previous = set.previous(set == owner ? place : next);
      above = previous == Place.NOWHERE ? above : Math.max(above, set.score(previous));
      below = next == Place.NOWHERE ? below : Math.min(below, set.score(next));
    }
  }
}
