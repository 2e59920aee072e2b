package dev.rostrum.engine.board;

/** The doubles of a Redis-style key, as {@code long}s with the same order. Both zeros are one. */
public final class RealScores {
  public static final long NOT_A_NUMBER = encode(Double.NaN);

  /** Up to here every whole number is a double. */
  public static final long MAX_EXACT = 1L << 53;

  private RealScores() {}

  public static long encode(double value) {
    return mirrorNegative(Double.doubleToLongBits(value + 0.0));
  }

  public static double decode(long score) {
    return Double.longBitsToDouble(mirrorNegative(score));
  }

  /** Turns a score into a double's bits, or those into a score. */
  static long mirrorNegative(long bits) {
    return bits ^ ((bits >> 63) >>> 1);
  }

  /** Returns the greatest score that is at most a whole number. */
  public static long floor(long whole) {
    double nearest = (double) whole;
    return encode(nearest >= 0x1p63 || (long) nearest > whole ? Math.nextDown(nearest) : nearest);
  }

  /** Returns the least score that is at least a whole number. */
  public static long ceiling(long whole) {
    double nearest = (double) whole;
    return encode((long) nearest < whole ? Math.nextUp(nearest) : nearest);
  }
}
