package dev.rostrum.api;

import java.time.LocalDate;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One kind of period.
 *
 * @param days with {@code start}, the length and the first day of {@link Unit#DAYS}; otherwise 0
 */
public record Cycle(Unit unit, int days, LocalDate start) {
  /** How its periods are cut. */
  public enum Unit {
    HOUR,
    DAY,
    WEEK,
    MONTH,
    DAYS,
    SEASON,
    TOTAL
  }

  private static final Pattern CUSTOM = Pattern.compile("([1-9]\\d{0,3})([dw])@(.*)");

  /**
   * Reads {@code hour}, {@code day}, {@code week}, {@code month}, {@code season}, {@code total} or
   * {@code 2w@2027-01-04}.
   */
  public static Cycle parse(String text) {
    Matcher custom = CUSTOM.matcher(text);
    if (custom.matches()) {
      return new Cycle(
          Unit.DAYS,
          Integer.parseInt(custom.group(1)) * (custom.group(2).equals("w") ? 7 : 1),
          Season.date(custom.group(3)));
    }
    return Stream.of(Unit.values())
        .filter(unit -> unit != Unit.DAYS)
        .map(unit -> new Cycle(unit, 0, LocalDate.EPOCH))
        .filter(cycle -> cycle.word().equals(text))
        .findAny()
        .orElseThrow(
            () ->
                ErrorCode.BAD_REQUEST.exception(
                    "'%.100s' is not hour, day, week, month, season, total, or like 3d@2027-01-04 or 2w@2027-01-04",
                    Printable.of(text)));
  }

  /** Returns what names its current period: {@code day}, {@code 2w}. */
  public String word() {
    if (unit == Unit.DAYS) {
      return days % 7 == 0 ? days / 7 + "w" : days + "d";
    }
    return unit.name().toLowerCase(Locale.ROOT);
  }

  /** Seasons count as longer than anything but the total. */
  int usualHours() {
    return switch (unit) {
      case HOUR -> 1;
      case DAY -> 24;
      case WEEK -> 7 * 24;
      case MONTH -> 730;
      case DAYS -> days * 24 + 1;
      case SEASON -> Integer.MAX_VALUE - 1;
      case TOTAL -> Integer.MAX_VALUE;
    };
  }

  @Override
  public String toString() {
    return unit == Unit.DAYS ? word() + "@" + start : word();
  }
}
