package dev.rostrum.engine.board;

import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.RankedSet;
import dev.rostrum.engine.store.Row;
import org.jspecify.annotations.Nullable;

/** Keeps a board to its top N rows. */
public final class Cap {
  private Cap() {}

  static boolean isReached(Board board) {
    return board.isSerial
        && board.settings.guards().cap() > 0
        && board.size() >= board.settings.guards().cap();
  }

  /** Removes the last row into a holder, unless a newcomer's row would come after it. */
  static boolean evictFor(Board board, Row newcomer, Row evicted) {
    boolean any = false;
    for (RankedSet set : board.sets) {
      Row last = set.size() == 0 ? null : set.peek(set.previous(Place.NOWHERE));
      if (last != null && board.order.compare(last, any ? evicted : newcomer) > 0) {
        evicted.copyFrom(last);
        any = true;
      }
    }
    if (any) {
      board.remove(board.find(evicted.player), evicted.player);
    }
    return any;
  }

  /** Adds a player who is not on the board, if they make the cut. Returns the row that does not. */
  public static @Nullable Row admit(Board board, Row row) {
    Row evicted = isReached(board) ? new Row() : null;
    if (evicted != null && !evictFor(board, row, evicted)) {
      return row;
    }
    board.put(board.find(row.player), row, null);
    return evicted;
  }

  /** Removes the rows that are past the cap. */
  public static void trim(Board board, Pacer pacer) {
    Row first = new Row();
    first.setFirstOf(Long.MIN_VALUE);
    Row evicted = new Row();
    while (isReached(board) && board.size() > board.settings.guards().cap()) {
      evictFor(board, first, evicted);
      pacer.did(1);
    }
  }
}
