package dev.rostrum.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Percent;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RostrumException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what people type, in arguments and in files alike. */
public final class Values {
  /** Takes the zone as Z, +02, +0200 or +02:00. */
  private static final DateTimeFormatter WITH_ZONE =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .appendPattern("[XXXXX][XXXX][X]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  public static final String BYTE_ORDER_MARK = "\uFEFF";

  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,15})(?:([kmg])i?b?)?");
  private static final Pattern DURATION = Pattern.compile("(\\d{1,6})(ms|s|m|h|d)");
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "ms",
          ChronoUnit.MILLIS,
          "s",
          ChronoUnit.SECONDS,
          "m",
          ChronoUnit.MINUTES,
          "h",
          ChronoUnit.HOURS,
          "d",
          ChronoUnit.DAYS);

  private Values() {}

  public static long size(String text) {
    Matcher size = SIZE.matcher(text.strip());
    if (!size.matches()) {
      throw ErrorCode.BAD_REQUEST.exception("'%s' is not a size, such as 512m or 8g", text);
    }
    int shift =
        size.group(2) == null
            ? 0
            : 10 * (1 + "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT)));
    return Math.min(Long.parseLong(size.group(1)), Long.MAX_VALUE >> shift) << shift;
  }

  public static Duration duration(String text) {
    Matcher time = DURATION.matcher(text.strip());
    if (!time.matches()) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%s' is not a length of time, such as 30s, 15m, 6h or 1d", text);
    }
    return Duration.of(Long.parseLong(time.group(1)), requireNonNull(UNITS.get(time.group(2))));
  }

  /** Reads a percentage into millionths. It needs its sign, since 0.5 could mean a half. */
  public static int share(String text) {
    if (!text.endsWith("%")) {
      throw ErrorCode.BAD_REQUEST.exception("a carry-over needs a percent sign, as in 25%%");
    }
    return Percent.parse(text);
  }

  public static byte[] bytes(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new IOException(file + " is a directory");
    }
    return Files.readAllBytes(file);
  }

  /**
   * Reads a file of tokens. A name that is no file's may be a token by mistake, and is not shown.
   */
  public static String secrets(Path file, String option) throws IOException {
    if (!Files.exists(file)) {
      throw new IOException(option + " takes the name of a file, and there is no such file");
    }
    try {
      return UTF_8
          .newDecoder()
          .decode(ByteBuffer.wrap(bytes(file)))
          .toString()
          .replace(BYTE_ORDER_MARK, "");
    } catch (CharacterCodingException e) {
      throw new IOException(file + " is not UTF-8 text", e);
    }
  }

  public static long wholeNumber(String text) {
    try {
      return Long.parseLong(text.strip());
    } catch (NumberFormatException e) {
      throw ErrorCode.BAD_REQUEST.exception("'%s' is not a whole number that fits 64 bits", text);
    }
  }

  public static Instant instant(String text) {
    try {
      return OffsetDateTime.parse(text.strip().replace(' ', 'T'), WITH_ZONE).toInstant();
    } catch (DateTimeParseException e) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%s' is not a time with a zone, such as 2026-07-19T21:30:00Z", text);
    }
  }

  /** Reads an instant, a date in UTC, or a length of time by which to move from now. */
  public static Instant moment(String text, BiFunction<Instant, Duration, Instant> move) {
    if (DURATION.matcher(text.strip()).matches()) {
      return move.apply(Instant.now(), duration(text));
    }
    try {
      return instant(
          text.strip().length() == "2026-07-19".length() ? text.strip() + "T00:00Z" : text);
    } catch (RostrumException e) {
      throw e.code().exception("'%s' is not like 2026-07-19T21:30:00Z, 2026-07-19 or 30d", text);
    }
  }

  public static PlayerId player(String argument) {
    return PlayerId.of(decoded(argument, "the player id"));
  }

  /** The JVM turns each byte that it cannot decode into one character, which would merge ids. */
  public static String decoded(String argument, String what) {
    if (argument.indexOf('\uFFFD') >= 0) {
      throw ErrorCode.BAD_REQUEST.exception("%s is not valid UTF-8", what);
    }
    return argument;
  }
}
