package dev.rostrum.api;

import java.math.BigDecimal;

/** Percentages as they are sent and stored: in millionths of the whole. */
public final class Percent {
  public static final int WHOLE = 1_000_000;

  private static final int PLACES = 4;

  private Percent() {}

  /** Takes 0 to 100, with at most four decimals, and with or without the sign. */
  public static int parse(String text) {
    if (!text.matches("\\d{1,3}(\\.\\d{1,4})?%?")) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%s' is not a percentage with at most four decimals", Printable.of(text));
    }
    return check(new BigDecimal(text.replace("%", "")).movePointRight(PLACES).intValue());
  }

  /** Rounds to four decimals. */
  static int of(double percent) {
    return check(Double.isNaN(percent) ? -1 : Math.round(percent * (WHOLE / 100.0)));
  }

  public static int check(long millionths) {
    if (millionths < 0 || millionths > WHOLE) {
      throw ErrorCode.BAD_REQUEST.exception("a percentage must be from 0 to 100");
    }
    return (int) millionths;
  }

  static String format(long millionths) {
    return BigDecimal.valueOf(millionths, PLACES).stripTrailingZeros().toPlainString();
  }
}
