package dev.rostrum.engine.period;

import java.util.Comparator;

/**
 * A period's name and time, in milliseconds since 1970.
 *
 * @param cycle its kind, as an index into the schedule's cycles
 * @param end the first millisecond after it
 */
public record Stretch(int cycle, String name, long start, long end) {
  /** Far beyond any time, with room to add to. */
  public static final long FOREVER = Long.MAX_VALUE / 2;

  public static final Comparator<Stretch> BY_END =
      Comparator.comparingLong(Stretch::end)
          .thenComparingLong(Stretch::start)
          .thenComparing(Stretch::name);

  public boolean contains(long millis) {
    return millis >= start && millis < end;
  }
}
