package dev.rostrum.files;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PeriodInfo;
import dev.rostrum.api.Schedule;
import dev.rostrum.engine.period.Calendar;
import dev.rostrum.engine.period.Stretch;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The times that an import cannot reach: those in a sealed period, and those in no period at all.
 */
final class PeriodTimes {
  private final Schedule schedule;
  private final Calendar calendar;
  private final Instant now;

  /** By their starts. A period that lies within another is left out, so the ends rise too. */
  private final NavigableMap<Instant, PeriodInfo> sealed = new TreeMap<>();

  /** A period that is known to take rows. */
  private @Nullable Stretch lastTaker;

  /** Takes periods in the order of their starts. */
  PeriodTimes(Schedule schedule, List<PeriodInfo> all, Instant now) {
    this.schedule = schedule;
    this.calendar = new Calendar(schedule);
    this.now = now;
    for (PeriodInfo period : all) {
      if (period.sealNumber() > 0
          && (sealed.isEmpty() || end(period).isAfter(end(sealed.lastEntry().getValue())))) {
        sealed.put(period.start().orElse(Instant.MIN), period);
      }
    }
  }

  private static Instant end(PeriodInfo period) {
    return period.end().orElse(Instant.MAX);
  }

  void check(Instant time) {
    Map.Entry<Instant, PeriodInfo> latest = sealed.floorEntry(time);
    if (latest != null && time.isBefore(end(latest.getValue()))) {
      throw ErrorCode.PERIOD_CLOSED.exception(
          "%s is in period %s, which is sealed", time, latest.getValue().name());
    }
    long millis = time.toEpochMilli();
    if (lastTaker == null || !lastTaker.contains(millis)) {
      lastTaker =
          IntStream.iterate(schedule.cycles().size() - 1, cycle -> cycle >= 0, cycle -> cycle - 1)
              .boxed()
              .flatMap(cycle -> Stream.ofNullable(calendar.at(cycle, millis)))
              .filter(
                  period ->
                      schedule.retention().isZero()
                          || period.end() > now.minus(schedule.retention()).toEpochMilli())
              .findFirst()
              .orElseThrow(
                  () ->
                      ErrorCode.PERIOD_CLOSED.exception(
                          "the board has no period at %s, or keeps it no longer", time));
    }
  }
}
