package dev.rostrum.engine.board;

/** The times that the server gives undated writes: they rise even if the clock does not. */
public final class Stamps {
  public long last = Long.MIN_VALUE;

  public long next(long clock) {
    last = Math.max(last + 1, clock);
    return last;
  }
}
