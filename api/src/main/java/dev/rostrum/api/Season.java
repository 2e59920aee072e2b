package dev.rostrum.api;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A season with explicit dates, both of which are in it. */
public record Season(String name, LocalDate firstDay, LocalDate lastDay) {
  private static final Pattern NAME =
      Pattern.compile("(?!(hour|day|week|month|season|total|previous-.*)$)[A-Za-z][\\w-]{0,23}");
  private static final Pattern TEXT = Pattern.compile("([^:]*):(.*)\\.\\.(.*)");

  public Season {
    if (!NAME.matcher(name).matches()) {
      throw ErrorCode.BAD_REQUEST.exception(
          "a season's name is a letter and up to 23 more letters, digits, - or _, and no other period's word; not '%.100s'",
          Printable.of(name));
    } else if (lastDay.isBefore(firstDay)) {
      throw ErrorCode.BAD_REQUEST.exception("season '%s' ends before it begins", name);
    }
  }

  /** Reads {@code spring:2027-03-01..2027-05-31}. */
  public static Season parse(String text) {
    Matcher parts = TEXT.matcher(text.strip());
    if (!parts.matches()) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%.100s' is not a season, such as spring:2027-03-01..2027-05-31", Printable.of(text));
    }
    return new Season(parts.group(1), date(parts.group(2)), date(parts.group(3)));
  }

  static LocalDate date(String text) {
    try {
      return LocalDate.parse(text.length() == "2027-01-04".length() ? text : "");
    } catch (DateTimeException e) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%.100s' is not a date, such as 2027-01-04", Printable.of(text));
    }
  }

  @Override
  public String toString() {
    return name + ":" + firstDay + ".." + lastDay;
  }
}
