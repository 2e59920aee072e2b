package dev.rostrum.engine.redis;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Printable;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Decimals;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.RealScores;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Scores as Redis reads and prints them, and as exact integers for a created board. */
public final class ScoreText {
  static final String NOT_A_FLOAT = "value is not a valid float";

  /** Redisson writes the greatest double in 309 digits. */
  private static final int MAX_CHARS = 1100;

  /** Java alone would take {@code 1d}, padding and {@code NaN}, and refuse {@code inf}. */
  private static final Pattern FINITE =
      Pattern.compile("[+-]?+(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?+\\d++)?+");

  private static final Pattern HEXADECIMAL =
      Pattern.compile(
          "(?i)[+-]?+0x(\\p{XDigit}++\\.?+\\p{XDigit}*+|\\.\\p{XDigit}++)(p[+-]?+\\d++)?+");
  private static final Pattern INFINITE = Pattern.compile("(?i)[+-]?inf(inity)?");

  private static final int MAX_SHORT_CHARS = 15;
  private static final double ALWAYS_PLAIN_BELOW = 10_000;

  private ScoreText() {}

  /** Returns the number, or NaN. One beyond the range of doubles becomes infinite or 0. */
  static double parseLoosely(String text) {
    if (text.length() > MAX_CHARS) {
      return Double.NaN;
    } else if (text.equals("-inf") || text.equals("+inf") || INFINITE.matcher(text).matches()) {
      return text.charAt(0) == '-' ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    } else if (FINITE.matcher(text).matches()) {
      return Double.parseDouble(text);
    }
    Matcher hex = HEXADECIMAL.matcher(text);
    return hex.matches()
        ? Double.parseDouble(hex.group(2) == null ? text + "p0" : text)
        : Double.NaN;
  }

  /**
   * Reads the usual score, such as 12, -7 or 5.25, or else returns NaN. With so few digits the
   * quotient is the nearest double, and is whole only if the text is.
   */
  static double parseShort(byte[] text, int offset, int length) {
    int end = offset + length;
    int first = length > 0 && text[offset] == '-' ? offset + 1 : offset;
    int point = end;
    long digits = 0;
    for (int at = first; at < end && length <= MAX_SHORT_CHARS; at++) {
      int digit = text[at] - '0';
      if (digit >= 0 && digit <= 9) {
        digits = 10 * digits + digit;
      } else if (text[at] == '.' && point == end && at > first) {
        point = at;
      } else {
        return Double.NaN;
      }
    }
    if (first == end || length > MAX_SHORT_CHARS) {
      return Double.NaN;
    }
    double value =
        point == end ? (double) digits : digits / (double) Decimals.powerOfTen(end - point - 1);
    return first == offset ? value : -value;
  }

  static double real(Arguments args, int index, String error) {
    double usual = parseShort(args.array(), args.offset(index), args.length(index));
    if (!Double.isNaN(usual)) {
      return usual;
    }
    String text = args.text(index);
    double value = parseLoosely(text);
    if (value == 0 || Double.isInfinite(value)) {
      Matcher finite = FINITE.matcher(text);
      Matcher digits = finite.matches() ? finite : HEXADECIMAL.matcher(text);
      RedisErrors.check(!digits.matches() || digits.group(1).matches("[0.]*"), error);
    }
    RedisErrors.check(!Double.isNaN(value), error);
    return value;
  }

  /** Reads a score as this board holds it. */
  static long score(Board board, Arguments args, int index) {
    if (board.isKey) {
      return RealScores.encode(real(args, index, NOT_A_FLOAT));
    }
    double usual = parseShort(args.array(), args.offset(index), args.length(index));
    if (usual == Math.rint(usual)) {
      return (long) usual;
    }
    double nearest = real(args, index, NOT_A_FLOAT);
    if (!FINITE.matcher(args.text(index)).matches()) { // hexadecimal would be rounded
      throw notWhole(board, args.text(index));
    }
    try {
      return exactly(args.text(index), nearest).longValueExact();
    } catch (ArithmeticException e) {
      throw notWhole(board, args.text(index));
    }
  }

  /** Returns a number with no rounding or, if it is beyond 64 bits, another that is. */
  static BigDecimal exactly(String text, double nearest) {
    boolean tame = Math.abs(nearest) > 0.5 && Math.abs(nearest) < 0x1p64;
    return tame && FINITE.matcher(text).matches()
        ? new BigDecimal(text)
        : new BigDecimal(Math.max(-0x1p64, Math.min(0x1p64, nearest)));
  }

  static RostrumException notWhole(Board board, String score) {
    return ErrorCode.SCORE_OVERFLOW.exception(
        "board '%s' holds exact 64-bit whole numbers, and %s is not one",
        Printable.of(board.name().toString()), score);
  }

  /** Whether Redis prints this as an integer. */
  static boolean isPlainInteger(double value) {
    return value == Math.rint(value) && Math.abs(value) <= 0x1p62;
  }

  /** Prints a double: plainly if it is near 1, and otherwise with an exponent. */
  public static String format(double value) {
    if (Double.isInfinite(value)) {
      return value > 0 ? "inf" : "-inf";
    } else if (isPlainInteger(value)) {
      return Long.toString((long) value);
    }
    String shortest =
        NumberOutput.toString(value, true); // JDK 17's own is slower, and may be longer
    if (shortest.indexOf('E') < 0 && Math.abs(value) < ALWAYS_PLAIN_BELOW) {
      return shortest;
    }
    BigDecimal number = new BigDecimal(shortest).stripTrailingZeros();
    int exponent = number.precision() - number.scale() - 1;
    boolean plain =
        number.scale() <= 0 ? number.scale() > -8 : number.scale() < 7 || Math.abs(exponent) < 4;
    return plain
        ? number.toPlainString()
        : number.scaleByPowerOfTen(-exponent).toPlainString()
            + (exponent < 0 ? "e" : "e+")
            + exponent;
  }
}
