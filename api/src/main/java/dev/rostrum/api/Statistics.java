package dev.rostrum.api;

import dev.rostrum.api.wire.WireReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The spread of a board's scores, in their first column. All of it is exact.
 *
 * @param quantiles for each of {@link #PERCENTS}, the least score that so many percent of the
 *     players do not exceed
 * @param histogram buckets of equal width from the least score to the greatest
 */
public record Statistics(
    long count,
    long min,
    long max,
    BigInteger sum,
    Map<Integer, Long> quantiles,
    List<Bucket> histogram) {
  public static final List<Integer> PERCENTS = List.of(1, 10, 25, 50, 75, 90, 99);

  /** The number of players with {@code min <= score <= max}. */
  public record Bucket(long min, long max, long count) {}

  public BigDecimal mean() {
    return new BigDecimal(sum).divide(BigDecimal.valueOf(count), MathContext.DECIMAL128);
  }

  static Statistics read(WireReader in) {
    return new Statistics(
        in.readLong(),
        in.readLong(),
        in.readLong(),
        new BigInteger(in.readBytes()),
        readQuantiles(in),
        in.readList(in.readInt(), () -> new Bucket(in.readLong(), in.readLong(), in.readLong())));
  }

  private static Map<Integer, Long> readQuantiles(WireReader in) {
    Map<Integer, Long> quantiles = new TreeMap<>();
    PERCENTS.forEach(percent -> quantiles.put(percent, in.readLong()));
    return Collections.unmodifiableMap(quantiles);
  }
}
