package dev.rostrum.files;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.wire.Decimals;
import dev.rostrum.text.Values;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads numbers and times as people and spreadsheets write them. Where there are two readings it
 * guesses neither, and names the option that decides.
 *
 * @param zone that of times without one
 */
public record Spelling(
    @Nullable ZoneId zone, @Nullable DateOrder dateOrder, @Nullable DecimalMark decimalMark) {
  /** What comes first in 01/02/2027. */
  public enum DateOrder {
    DMY,
    MDY
  }

  /** What separates a fraction. The other mark may group thousands. */
  public enum DecimalMark {
    POINT,
    COMMA
  }

  private static final Pattern NUMBER =
      Pattern.compile(
          "([-+]?(?:[1-9]\\d{0,2}([.,'’ ])\\d{3}(?:\\2\\d{3}){0,9}|\\d{1,30}))(?:(?!\\2)([.,])0{1,30})?");
  private static final Pattern EITHER_WAY = Pattern.compile("[-+]?[1-9]\\d{0,2}([.,])(\\d{3})");
  private static final Pattern TIME =
      Pattern.compile(
          "(?i)(?<date>.{6,40}?)(?:(?:T|,? at |,? )(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)? ?(?<half>[AP]M)?"
              + " ?(?<zone>Z|(?:UTC|GMT)?(?:[-+]\\d\\d?(?::?\\d\\d)?)?))?");
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(\\d{4})(?:[-/.年](\\d\\d?)[-/.月](\\d\\d?)日?|(\\d\\d)(\\d\\d))");
  private static final Pattern YEAR_LAST = Pattern.compile("(\\d\\d?)([-/.])(\\d\\d?)\\2(\\d{4})");
  private static final DateTimeFormatter NAMED_MONTH =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern("[EEEE ][EEE ][d MMMM uuuu][d MMM uuuu][MMMM d uuuu][MMM d uuuu]")
          .toFormatter(Locale.ENGLISH)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final Pattern EPOCH =
      Pattern.compile("(\\d{10})(?:\\.(\\d{1,9})|(\\d{3}|\\d{6}|\\d{9}))?");
  private static final Pattern BLANKS = Pattern.compile("\\h+");

  private static String tidy(String text) {
    return BLANKS.matcher(text).replaceAll(" ").strip();
  }

  long number(String text) {
    int digits = text.length() - (text.startsWith("-") ? 1 : 0);
    boolean plain = digits > 0 && digits < 19;
    for (int i = text.length() - digits; plain && i < text.length(); i++) {
      plain = text.charAt(i) >= '0' && text.charAt(i) <= '9';
    }
    return plain
        ? Long.parseLong(text)
        : Values.wholeNumber(digitsOf(tidy(text).replace('−', '-')));
  }

  /** Returns the text as it is if it is no whole number. */
  private String digitsOf(String text) {
    Matcher either = EITHER_WAY.matcher(text);
    Matcher number = NUMBER.matcher(text);
    if (either.matches() && decimalMark == null) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%s' could be thousands or a fraction; give --decimal-mark point or comma", text);
    } else if (either.matches() && isDecimalMark(either.group(1))) {
      return either.group(2).equals("000") ? text.substring(0, either.start(1)) : text;
    }
    boolean marksAgree =
        number.matches()
            && !isDecimalMark(number.group(2))
            && (decimalMark == null || number.group(3) == null || isDecimalMark(number.group(3)));
    return marksAgree ? number.group(1).replaceAll("[^-\\d]", "") : text;
  }

  private boolean isDecimalMark(@Nullable String mark) {
    return decimalMark != null && (decimalMark == DecimalMark.POINT ? "." : ",").equals(mark);
  }

  /** Whether a column with this value seems to hold times. */
  static boolean looksLikeTime(String text) {
    if (text.length() < "1/1/2027".length()
        || text.length() > 64
        || text.chars().noneMatch(c -> "-/.:年, ".indexOf(c) >= 0)) {
      return false;
    }
    try {
      Matcher parts = TIME.matcher(tidy(text));
      return parts.matches()
          && (YEAR_LAST.matcher(parts.group("date")).matches()
              || new Spelling(null, null, null).date(parts.group("date")).getYear() > 0);
    } catch (DateTimeException e) {
      return false;
    }
  }

  Instant time(String text) {
    try {
      Instant usual = IsoTimes.parse(text);
      return usual != null ? usual : parseTime(tidy(text));
    } catch (DateTimeException e) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%.100s' is not a time, such as 2026-07-19T21:30:00Z or 19 Jul 2026 21:30; a year needs four digits",
          text);
    }
  }

  private Instant parseTime(String text) {
    Matcher epoch = EPOCH.matcher(text);
    Matcher parts = TIME.matcher(text);
    if (epoch.matches()) { // seconds since 1970, or their thousandths and so on
      return Instant.ofEpochSecond(
          Long.parseLong(epoch.group(1)),
          nanos(epoch.group(2) != null ? epoch.group(2) : epoch.group(3)));
    } else if (!parts.matches()) {
      throw new DateTimeException(text);
    }
    LocalDate date = date(parts.group("date"));
    if (parts.group("hour") == null) {
      return date.atStartOfDay(zoneFor(text)).toInstant();
    }
    int hour = Integer.parseInt(parts.group("hour"));
    if (parts.group("half") != null) {
      hour =
          ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
              + (parts.group("half").equalsIgnoreCase("PM") ? 12 : 0);
    }
    LocalDateTime local =
        date.atTime(
            hour,
            Integer.parseInt(parts.group("minute")),
            Integer.parseInt(Objects.requireNonNullElse(parts.group("second"), "0")),
            nanos(parts.group("fraction")));
    ZoneId place =
        parts.group("zone").isEmpty()
            ? zoneFor(text)
            : ZoneId.of(parts.group("zone").toUpperCase(Locale.ROOT));
    List<ZoneOffset> offsets = place.getRules().getValidOffsets(local);
    if (offsets.size() != 1) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%s' comes %s in %s, as the clocks change; write it with its offset",
          text, offsets.isEmpty() ? "never" : "twice", place);
    }
    return local.toInstant(offsets.get(0));
  }

  private static int nanos(@Nullable String fraction) {
    return fraction == null
        ? 0
        : Integer.parseInt(fraction) * (int) Decimals.powerOfTen(9 - fraction.length());
  }

  private ZoneId zoneFor(String text) {
    if (zone == null) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%s' has no time zone; give one, as in --zone UTC", text);
    }
    return zone;
  }

  private LocalDate date(String text) {
    Matcher iso = YEAR_FIRST.matcher(text);
    Matcher local = YEAR_LAST.matcher(text);
    if (iso.matches()) {
      int month = iso.group(2) == null ? 4 : 2;
      return LocalDate.of(
          Integer.parseInt(iso.group(1)),
          Integer.parseInt(iso.group(month)),
          Integer.parseInt(iso.group(month + 1)));
    } else if (!local.matches()) {
      return LocalDate.parse(
          tidy(text.replaceAll("[-,./]|(?<=\\d)(st|nd|rd|th)", " ")), NAMED_MONTH);
    }
    int first = Integer.parseInt(local.group(1));
    int second = Integer.parseInt(local.group(3));
    boolean dotted = local.group(2).equals("."); // nobody puts the month first with dots
    if (dateOrder == null && !dotted && first != second && Math.max(first, second) <= 12) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%s' could have the day or the month first; give --date-order dmy or mdy", text);
    }
    boolean dayFirst = dateOrder == null ? dotted || first > 12 : dateOrder == DateOrder.DMY;
    return LocalDate.of(
        Integer.parseInt(local.group(4)), dayFirst ? second : first, dayFirst ? first : second);
  }
}
