package dev.rostrum.api;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A board's periods, and what happens when one ends.
 *
 * @param cycles the shortest comes first, however they were given
 * @param seasons their dates; without any, each season lasts until it is closed by hand
 * @param resetHour when days, and so all longer periods, begin
 * @param grace how long after its end a period still takes late scores
 * @param review whether a closed period waits to be sealed by hand
 * @param retention how long after its end a sealed period is kept, or zero for ever
 * @param carryOver the share of each score that the next season starts with, in millionths
 */
public record Schedule(
    List<Cycle> cycles,
    List<Season> seasons,
    ZoneId zone,
    DayOfWeek weekStart,
    int resetHour,
    Duration grace,
    boolean review,
    Duration retention,
    int carryOver) {
  public static final Duration DEFAULT_GRACE = Duration.ofMinutes(5);

  private static final Duration LONGEST = Duration.ofDays(36_500);

  public static final Schedule NONE =
      new Schedule(
          List.of(),
          List.of(),
          ZoneId.of("UTC"),
          DayOfWeek.MONDAY,
          0,
          DEFAULT_GRACE,
          false,
          Duration.ZERO,
          0);

  public Schedule {
    Limits.checkCount(cycles.size(), Limits.MAX_CYCLES, "the number of kinds of period");
    Limits.checkCount(seasons.size(), Limits.MAX_SEASONS, "the number of seasons");
    cycles = cycles.stream().sorted(Comparator.comparingInt(Cycle::usualHours)).toList();
    seasons = seasons.stream().sorted(Comparator.comparing(Season::firstDay)).toList();
    check(
        cycles.stream().map(Cycle::word).distinct().count() == cycles.size(),
        "a kind of period is named twice");
    check(
        seasons.stream().map(Season::name).distinct().count() == seasons.size(),
        "two seasons have the same name");
    for (int i = 1; i < seasons.size(); i++) {
      check(
          seasons.get(i).firstDay().isAfter(seasons.get(i - 1).lastDay()),
          "seasons " + seasons.get(i - 1) + " and " + seasons.get(i) + " overlap");
    }
    check(
        (seasons.isEmpty() && carryOver == 0)
            || cycles.stream().anyMatch(cycle -> cycle.unit() == Cycle.Unit.SEASON),
        "seasons and a carry-over need season among the periods");
    Percent.check(carryOver);
    check(resetHour >= 0 && resetHour < 24, "the hour of reset must be from 0 to 23");
    for (Duration length : List.of(grace, retention)) {
      check(
          !length.isNegative() && length.compareTo(LONGEST) <= 0,
          "the grace and the retention must be from 0 to 100 years");
    }
    check(
        retention.isZero() || retention.compareTo(grace) > 0,
        "the retention must be longer than the grace");
  }

  private static void check(boolean condition, String message) {
    if (!condition) {
      throw ErrorCode.BAD_REQUEST.exception("%s", message);
    }
  }

  /** Reads a list such as {@code day,week,total}. The zone is UTC, and weeks begin on Monday. */
  public static Schedule of(String periods) {
    return new Schedule(
        Stream.of(periods.split(",", -1)).map(String::strip).map(Cycle::parse).toList(),
        NONE.seasons,
        NONE.zone,
        NONE.weekStart,
        0,
        NONE.grace,
        false,
        Duration.ZERO,
        0);
  }

  public Schedule in(ZoneId newZone) {
    return new Schedule(
        cycles, seasons, newZone, weekStart, resetHour, grace, review, retention, carryOver);
  }

  public Schedule withReset(DayOfWeek firstDay, int hour) {
    return new Schedule(cycles, seasons, zone, firstDay, hour, grace, review, retention, carryOver);
  }

  public Schedule withSeasons(List<Season> dated) {
    return new Schedule(
        cycles, dated, zone, weekStart, resetHour, grace, review, retention, carryOver);
  }

  public Schedule withGrace(Duration window) {
    return new Schedule(
        cycles, seasons, zone, weekStart, resetHour, window, review, retention, carryOver);
  }

  public Schedule withReview(boolean byHand) {
    return new Schedule(
        cycles, seasons, zone, weekStart, resetHour, grace, byHand, retention, carryOver);
  }

  public Schedule withRetention(Duration kept) {
    return new Schedule(
        cycles, seasons, zone, weekStart, resetHour, grace, review, kept, carryOver);
  }

  public Schedule withCarryOver(double percent) {
    return new Schedule(
        cycles, seasons, zone, weekStart, resetHour, grace, review, retention, Percent.of(percent));
  }

  public boolean hasPeriods() {
    return !cycles.isEmpty();
  }

  static Schedule read(WireReader in) {
    int kinds = in.readByte();
    return kinds == 0
        ? NONE
        : new Schedule(
            in.readList(kinds, () -> Cycle.parse(in.readText())),
            in.readList(in.readByte(), () -> Season.parse(in.readText())),
            parseZone(in.readText()),
            in.readChoice(List.of(DayOfWeek.values()), "day"),
            in.readByte(),
            Duration.ofMillis(in.readLong()),
            in.readBoolean(),
            Duration.ofMillis(in.readLong()),
            in.readInt());
  }

  public static ZoneId parseZone(String name) {
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%.100s' is not a time zone, such as Asia/Shanghai", Printable.of(name));
    }
  }

  void write(WireWriter out) {
    out.writeByte(cycles.size());
    if (hasPeriods()) {
      cycles.forEach(cycle -> out.writeText(cycle.toString()));
      out.writeByte(seasons.size());
      seasons.forEach(season -> out.writeText(season.toString()));
      out.writeText(zone.getId());
      out.writeByte(weekStart.getValue() - 1);
      out.writeByte(resetHour);
      out.writeLong(grace.toMillis());
      out.writeBoolean(review);
      out.writeLong(retention.toMillis());
      out.writeInt(carryOver);
    }
  }

  /** Returns the periods, the zone, and whatever else is not the default. */
  @Override
  public String toString() {
    return Stream.of(
            cycles.stream().map(Cycle::toString).collect(Collectors.joining(",")) + " in " + zone,
            seasons.stream().map(Season::toString).collect(Collectors.joining(",")),
            weekStart == NONE.weekStart
                ? ""
                : "week-start " + weekStart.name().toLowerCase(Locale.ROOT),
            resetHour == 0 ? "" : "reset-hour " + resetHour,
            grace.equals(DEFAULT_GRACE) ? "" : "grace " + spell(grace),
            review ? "review" : "",
            retention.isZero() ? "" : "retain " + spell(retention),
            carryOver == 0 ? "" : "carry-over " + Percent.format(carryOver) + "%")
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(", "));
  }

  private static String spell(Duration length) {
    return length.toDays() > 0 && length.equals(Duration.ofDays(length.toDays()))
        ? length.toDays() + "d"
        : length.toString().substring(2).toLowerCase(Locale.ROOT);
  }
}
