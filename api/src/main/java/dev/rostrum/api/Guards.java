package dev.rostrum.api;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a board refuses. The bounds are inclusive, and apply to the first score column.
 *
 * @param minValue with {@code maxValue}, the bounds on one submission
 * @param cap the most players that the board keeps, or 0 for all
 */
public record Guards(long minScore, long maxScore, long minValue, long maxValue, int cap) {
  public static final Guards NONE =
      new Guards(Long.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE, 0);

  public Guards {
    if (minScore > maxScore || minValue > maxValue) {
      throw ErrorCode.BAD_REQUEST.exception(
          "the lower bound on %s is above the upper one",
          minScore > maxScore ? "scores" : "values");
    }
    Limits.checkCount(cap, Integer.MAX_VALUE, "the cap");
  }

  /** A bound of null is none. */
  public static Guards of(
      @Nullable Long minScore,
      @Nullable Long maxScore,
      @Nullable Long minValue,
      @Nullable Long maxValue,
      int cap) {
    return new Guards(
        Objects.requireNonNullElse(minScore, Long.MIN_VALUE),
        Objects.requireNonNullElse(maxScore, Long.MAX_VALUE),
        Objects.requireNonNullElse(minValue, Long.MIN_VALUE),
        Objects.requireNonNullElse(maxValue, Long.MAX_VALUE),
        cap);
  }

  public Guards withScores(long min, long max) {
    return new Guards(min, max, minValue, maxValue, cap);
  }

  public Guards withValues(long min, long max) {
    return new Guards(minScore, maxScore, min, max, cap);
  }

  public Guards withCap(int players) {
    return new Guards(minScore, maxScore, minValue, maxValue, players);
  }

  public boolean allowsScore(long score) {
    return score >= minScore && score <= maxScore;
  }

  public boolean allowsValue(long value) {
    return value >= minValue && value <= maxValue;
  }

  public RostrumException scoreRefusal(long score) {
    return refusal("score", score, minScore, maxScore);
  }

  public RostrumException valueRefusal(long value) {
    return refusal("value", value, minValue, maxValue);
  }

  public void checkScore(long score) {
    if (!allowsScore(score)) {
      throw scoreRefusal(score);
    }
  }

  public void checkValue(long value) {
    if (!allowsValue(value)) {
      throw valueRefusal(value);
    }
  }

  private static RostrumException refusal(String what, long number, long min, long max) {
    return ErrorCode.OUT_OF_BOUNDS.exception(
        "the %s %d is %s the board's bound of %d",
        what, number, number < min ? "below" : "above", number < min ? min : max);
  }

  static Guards read(WireReader in) {
    return in.readBoolean()
        ? new Guards(in.readLong(), in.readLong(), in.readLong(), in.readLong(), in.readInt())
        : NONE;
  }

  void write(WireWriter out) {
    out.writeBoolean(!equals(NONE));
    if (!equals(NONE)) {
      LongStream.of(minScore, maxScore, minValue, maxValue).forEach(out::writeLong);
      out.writeInt(cap);
    }
  }

  /** Returns those that are set, such as {@code min-score 0, cap 100}. */
  @Override
  public String toString() {
    return Stream.of(
            minScore == NONE.minScore ? "" : "min-score " + minScore,
            maxScore == NONE.maxScore ? "" : "max-score " + maxScore,
            minValue == NONE.minValue ? "" : "min-value " + minValue,
            maxValue == NONE.maxValue ? "" : "max-value " + maxValue,
            cap == 0 ? "" : "cap " + cap)
        .filter(guard -> !guard.isEmpty())
        .collect(Collectors.joining(", "));
  }
}
