package dev.rostrum.files;

import dev.rostrum.api.wire.Decimals;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Reads the times that an export writes, without the cost of a {@code DateTimeFormatter}. */
final class IsoTimes {
  private static final String SHAPE = "0000-00-00T00:00:00.000000000";
  private static final int SECONDS_END = SHAPE.indexOf('.');

  private IsoTimes() {}

  /** Returns null unless the text is like {@code 2027-01-02T03:04:05.678Z}. */
  static @Nullable Instant parse(String text) {
    int end = text.length() - 1;
    boolean fits = end >= SECONDS_END && end <= SHAPE.length() && text.charAt(end) == 'Z';
    for (int i = 0; fits && i < end; i++) {
      char c = text.charAt(i);
      fits = SHAPE.charAt(i) == '0' ? c >= '0' && c <= '9' : c == SHAPE.charAt(i);
    }
    return !fits
        ? null
        : LocalDateTime.of(
                number(text, 0, 4),
                number(text, 5, 7),
                number(text, 8, 10),
                number(text, 11, 13),
                number(text, 14, 16),
                number(text, 17, SECONDS_END),
                number(text, SECONDS_END + 1, end)
                    * (int) Decimals.powerOfTen(SHAPE.length() - end))
            .toInstant(ZoneOffset.UTC);
  }

  private static int number(String text, int from, int to) {
    int value = 0;
    for (int i = from; i < to; i++) {
      value = 10 * value + text.charAt(i) - '0';
    }
    return value;
  }
}
