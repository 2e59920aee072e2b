package dev.rostrum.engine.period;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.Schedule;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CalendarTest {
  @ParameterizedTest
  @CsvSource({
    "day,   America/New_York,    MONDAY, 0, 2026-03-08T12:00:00Z, 2026-03-08,         2026-03-08T05:00:00Z, PT23H",
    "day,   America/New_York,    MONDAY, 0, 2026-11-02T04:59:59Z, 2026-11-01,         2026-11-01T04:00:00Z, PT25H",
    "day,   Asia/Shanghai,       MONDAY, 5, 2027-01-01T20:59:59Z, 2027-01-01,         2026-12-31T21:00:00Z, PT24H",
    "day,   America/New_York,    MONDAY, 2, 2026-03-08T07:00:00Z, 2026-03-08,         2026-03-08T07:00:00Z, PT23H",
    "day,   America/Sao_Paulo,   MONDAY, 0, 2018-11-04T03:00:00Z, 2018-11-04,         2018-11-04T03:00:00Z, PT23H",
    "week,  UTC,                 MONDAY, 0, 2027-01-03T23:59:59Z, 2026-W53,           2026-12-28T00:00:00Z, PT168H",
    "week,  UTC,                 MONDAY, 0, 2024-12-30T00:00:00Z, 2025-W01,           2024-12-30T00:00:00Z, PT168H",
    "week,  UTC,                 SUNDAY, 0, 2027-01-03T00:00:00Z, 2027-W01,           2027-01-03T00:00:00Z, PT168H",
    "month, Europe/Berlin,       MONDAY, 0, 2026-10-31T22:59:59Z, 2026-10,            2026-09-30T22:00:00Z, PT745H",
    "month, UTC,                 MONDAY, 0, 1916-07-02T12:00:00Z, 1916-07,            1916-07-01T00:00:00Z, PT744H",
    "hour,  America/New_York,    MONDAY, 0, 2026-11-01T05:30:00Z, 2026-11-01T01,      2026-11-01T05:00:00Z, PT1H",
    "hour,  America/New_York,    MONDAY, 0, 2026-11-01T06:30:00Z, 2026-11-01T01-0500, 2026-11-01T06:00:00Z, PT1H",
    "hour,  Asia/Kathmandu,      MONDAY, 0, 2027-01-02T00:00:00Z, 2027-01-02T05,      2027-01-01T23:15:00Z, PT1H",
    "2w@2027-01-04, UTC,         MONDAY, 0, 2027-01-18T00:00:00Z, 2w-2027-01-18,      2027-01-18T00:00:00Z, PT336H"
  })
  void knownPeriods(
      String cycle,
      String zone,
      DayOfWeek weekStart,
      int hour,
      Instant time,
      String name,
      Instant start,
      Duration length) {
    Calendar calendar =
        new Calendar(Schedule.of(cycle).in(ZoneId.of(zone)).withReset(weekStart, hour));
    assertThat(calendar.at(0, time.toEpochMilli()))
        .isEqualTo(new Stretch(0, name, start.toEpochMilli(), start.plus(length).toEpochMilli()));
  }

  @Test
  void periodsTileTimeAroundEveryZonesChangesAndAreFoundByName() {
    SplittableRandom random = new SplittableRandom(1);
    for (String zone : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
      ZoneRules rules = ZoneId.of(zone).getRules();
      for (ZoneOffsetTransition change : rules.getTransitions()) {
        if (random.nextInt(20) == 0 || change.getDuration().abs().toMinutes() != 60) {
          Schedule schedule =
              Schedule.of("hour,day,week,month,5d@1700-01-01")
                  .in(ZoneId.of(zone))
                  .withReset(DayOfWeek.of(1 + random.nextInt(7)), random.nextInt(4));
          IntStream.range(0, 5)
              .forEach(
                  cycle ->
                      assertTiles(
                          new Calendar(schedule),
                          cycle,
                          change.getInstant().toEpochMilli() - 1,
                          zone));
        }
      }
    }
  }

  private static void assertTiles(Calendar calendar, int cycle, long from, String zone) {
    Stretch period = calendar.at(cycle, from);
    assertThat(period.contains(from)).as("%s %s", zone, period).isTrue();
    for (int i = 0; i < 3; i++) {
      Stretch next = calendar.at(cycle, period.end());
      assertThat(calendar.named(period.name())).as(zone).isEqualTo(period);
      assertThat(calendar.before(next)).as(zone).isEqualTo(period);
      assertThat(next.start()).as(zone).isEqualTo(period.end());
      period = next;
    }
  }
}
