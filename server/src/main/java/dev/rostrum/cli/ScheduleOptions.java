package dev.rostrum.cli;

import dev.rostrum.api.Schedule;
import dev.rostrum.api.Season;
import dev.rostrum.text.Values;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code board create} that give a board periods. */
final class ScheduleOptions {
  @Option(
      names = "--periods",
      required = true,
      paramLabel = "LIST",
      description =
          "Of hour, day, week, month, season, total, and such as 3d@2027-01-04 or 2w@2027-01-04.")
  private String periods = "";

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "The time zone, such as Asia/Shanghai.")
  private String zone = Schedule.NONE.zone().getId();

  @Option(names = "--week-start", paramLabel = "DAY", description = "The week's first day.")
  private DayOfWeek weekStart = Schedule.NONE.weekStart();

  @Option(
      names = "--reset-hour",
      paramLabel = "0-23",
      description = "The local hour at which days begin.")
  private int resetHour;

  @Option(
      names = "--seasons",
      split = ",",
      paramLabel = "NAME:FIRST..LAST",
      description = "Their dates; without any, a season lasts until it is closed.")
  private @Nullable List<String> seasons;

  @Option(
      names = "--carry-over",
      paramLabel = "PERCENT",
      description = "The share of each score that a season starts with, such as 25%%.")
  private @Nullable String carryOver;

  @Option(
      names = "--grace",
      paramLabel = "TIME",
      description = "How long an ended period takes late scores (default: 5m).")
  private @Nullable Duration grace;

  @Option(names = "--review", description = "Seal periods only by hand.")
  private boolean review;

  @Option(
      names = "--retain",
      paramLabel = "TIME",
      description = "Delete a sealed period this long after it is sealed (default: never).")
  private @Nullable Duration retention;

  Schedule read() {
    if (retention != null && retention.isZero()) {
      throw new IllegalArgumentException("--retain must be longer than the grace");
    }
    return new Schedule(
        Schedule.of(periods).cycles(),
        seasons == null ? List.of() : seasons.stream().map(Season::parse).toList(),
        Schedule.parseZone(zone),
        weekStart,
        resetHour,
        Objects.requireNonNullElse(grace, Schedule.DEFAULT_GRACE),
        review,
        Objects.requireNonNullElse(retention, Duration.ZERO),
        carryOver == null ? 0 : Values.share(carryOver));
  }
}
