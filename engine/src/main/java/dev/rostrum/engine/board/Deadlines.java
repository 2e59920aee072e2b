package dev.rostrum.engine.board;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When boards expire, and the logged time that they are judged by: that of the latest write. Times
 * are milliseconds since 1970. The boards are a binary heap, and each knows its place in it, so
 * that a deadline moves without a search. Owned by the engine's thread.
 */
final class Deadlines {
  private static final int MAX_BACKLOG_DEPTH = 8;

  private final List<Board> heap = new ArrayList<>();
  private long now = Long.MIN_VALUE;
  private long latest = Long.MIN_VALUE;

  long now() {
    return now;
  }

  long latest() {
    return latest;
  }

  void setNow(long millis) {
    now = millis;
    latest = Math.max(latest, millis);
  }

  /** Unlike {@link #setNow}, this can take the latest time back, for a paused command's sake. */
  void restore(long nowMillis, long latestMillis) {
    now = nowMillis;
    latest = latestMillis;
  }

  int size() {
    return heap.size();
  }

  void add(Board board) {
    if (board.deadline != Board.NEVER) {
      heap.add(board);
      settle(board, heap.size() - 1);
    }
  }

  void remove(Board board) {
    if (board.deadline != Board.NEVER) {
      Board last = heap.remove(heap.size() - 1);
      if (last != board) {
        settle(last, board.placeInDeadlines);
      }
    }
  }

  /** Moves a board up or down from a vacant place, to where it belongs. */
  private void settle(Board board, int vacant) {
    int at = vacant;
    for (; at > 0 && heap.get((at - 1) / 2).deadline > board.deadline; at = (at - 1) / 2) {
      place(heap.get((at - 1) / 2), at);
    }
    for (int child; (child = 2 * at + 1) < heap.size(); at = child) {
      if (child + 1 < heap.size() && heap.get(child + 1).deadline < heap.get(child).deadline) {
        child++;
      }
      if (heap.get(child).deadline >= board.deadline) {
        break;
      }
      place(heap.get(child), at);
    }
    place(board, at);
  }

  private void place(Board board, int at) {
    heap.set(at, board);
    board.placeInDeadlines = at;
  }

  /** Returns a board that has expired and has yet to be cleared. */
  @Nullable Board nextExpired() {
    return heap.isEmpty() || heap.get(0).deadline >= now ? null : heap.get(0);
  }

  /**
   * Whether a board would expire if the logged time moved on to this. Under a deep backlog of
   * expired boards it says yes without looking.
   */
  boolean anyBefore(long millis) {
    return millis > now && anyBefore(millis, 0);
  }

  private boolean anyBefore(long millis, int at) {
    return at < heap.size()
        && heap.get(at).deadline < millis
        && (heap.get(at).deadline >= now
            || at >= 1 << MAX_BACKLOG_DEPTH
            || anyBefore(millis, 2 * at + 1)
            || anyBefore(millis, 2 * at + 2));
  }
}
