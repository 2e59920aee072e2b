package dev.rostrum.bench;

import java.util.Locale;

/**
 * How requests are sent.
 *
 * @param depth in a closed loop, how many a connection sends once all its replies are in
 * @param rate requests a second on a fixed schedule, or 0 for the closed loop
 */
record Pace(int connections, int depth, int rate) {
  static final Pace PIPELINED = new Pace(8, 64, 0);
  static final Pace STEADY = new Pace(8, 1, 100_000);

  Pace {
    if (connections < 1 || depth < 1 || depth > LoadConnection.MAX_PENDING || rate < 0) {
      throw new IllegalArgumentException(
          "connections must be at least 1, the depth 1 to "
              + LoadConnection.MAX_PENDING
              + ", and the rate not negative");
    }
  }

  @Override
  public String toString() {
    return rate > 0
        ? String.format(Locale.ROOT, "%d connections at %,d a second", connections, rate)
        : connections + " connections of depth " + depth;
  }
}
