package dev.rostrum.engine.redis;

import dev.rostrum.engine.board.Board;

/**
 * A run of a board's rows, and the direction to read them in.
 *
 * @param start the number of rows that the board has before them
 */
record Span(Board board, long start, long size, boolean backward) {
  static Span all(Board board) {
    return new Span(board, 0, board.size(), false);
  }

  /** Returns the whole board from its lowest score up, or from its highest down. */
  static Span byScore(Board board, boolean descending) {
    return new Span(board, 0, board.size(), board.isHighFirst() != descending);
  }

  /**
   * Skips rows in the direction of reading, then takes at most {@code count}. Neither is negative.
   */
  Span slice(long skip, long count) {
    long skipped = Math.min(skip, size);
    long taken = Math.min(count, size - skipped);
    return new Span(
        board, backward ? start + size - skipped - taken : start + skipped, taken, backward);
  }

  Span reversed() {
    return new Span(board, start, size, !backward);
  }
}
