package dev.rostrum.history;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.PlayerId;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Bytes as text that every database takes. A backslash is doubled, and a NUL, or each high byte of
 * an id that is not UTF-8, becomes {@code \xNN}.
 */
final class SqlText {
  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:x(\\p{XDigit}{2})|\\\\)");

  /** Of one width, so that the text sorts as the time does. */
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder().appendInstant(9).toFormatter(Locale.ROOT);

  private SqlText() {}

  static String of(Instant time) {
    return TIME.format(time);
  }

  static String of(String text) {
    return text.replace("\\", "\\\\").replace("\0", "\\x00");
  }

  static String of(PlayerId player) {
    if (player.isUnicode()) {
      return of(player.toString());
    }
    return of(new String(player.toBytes(), ISO_8859_1))
        .chars()
        .mapToObj(
            c -> c < 0x80 ? Character.toString(c) : "\\x" + HexFormat.of().toHexDigits((byte) c))
        .collect(Collectors.joining());
  }

  static byte[] bytes(String stored) {
    return ESCAPE
        .matcher(new String(stored.getBytes(UTF_8), ISO_8859_1))
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    escape.group(1) == null
                        ? "\\"
                        : Character.toString(HexFormat.fromHexDigits(escape.group(1)))))
        .getBytes(ISO_8859_1);
  }

  static String text(String stored) {
    return stored.indexOf('\\') < 0 ? stored : new String(bytes(stored), UTF_8);
  }
}
