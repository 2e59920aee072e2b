package dev.rostrum.api;

import java.time.Instant;

/** Times as Rostrum stores them: nanoseconds since 1970 in a {@code long}. */
public final class EpochNanos {
  private static final Instant EARLIEST = toInstant(Long.MIN_VALUE);
  private static final Instant LATEST = toInstant(Long.MAX_VALUE);

  private EpochNanos() {}

  public static long of(Instant instant) {
    if (instant.isBefore(EARLIEST) || instant.isAfter(LATEST)) {
      throw ErrorCode.BAD_REQUEST.exception("time %s is outside the years 1678 to 2261", instant);
    }
    // Within the range an overflow of the product is undone by the sum.
    return instant.getEpochSecond() * 1_000_000_000L + instant.getNano();
  }

  public static long toMillis(long nanos) {
    return Math.floorDiv(nanos, 1_000_000);
  }

  public static Instant toInstant(long nanos) {
    return Instant.ofEpochSecond(0, nanos);
  }
}
