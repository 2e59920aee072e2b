package dev.rostrum.engine.period;

import dev.rostrum.api.Cycle;
import dev.rostrum.api.Schedule;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts time into periods, as a pure function of the instant, the schedule and the zone rules. The
 * only other state is when seasons without dates were closed.
 *
 * <p>A day runs from one local reset hour to the next, however long that is. A week has the ISO
 * number of its Thursday. An hour that the clocks repeat has its offset in its second name.
 */
public final class Calendar {
  private static final DateTimeFormatter HOUR =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH", Locale.ROOT);
  private static final DateTimeFormatter OFFSET = DateTimeFormatter.ofPattern("xx", Locale.ROOT);
  private static final Pattern DATED =
      Pattern.compile(
          "(?:\\d{1,5}[dw]-)?(\\d{4})-(?:W(\\d\\d)|(\\d\\d)(?:-(\\d\\d)(?:T(\\d\\d)(?:[+-]\\d{4})?)?)?)");
  private static final Pattern NUMBERED_SEASON = Pattern.compile("season-([1-9]\\d{0,8})");

  /** When each season without dates ended. */
  public final List<Long> seasonEnds = new ArrayList<>();

  private final Schedule schedule;

  private ZoneRules rules;

  /** Creates a calendar with the JDK's rules for the schedule's zone. */
  public Calendar(Schedule schedule) {
    this(schedule, schedule.zone().getRules());
  }

  public Calendar(Schedule schedule, ZoneRules rules) {
    this.schedule = schedule;
    this.rules = rules;
  }

  public void setRules(ZoneRules newRules) {
    rules = newRules;
  }

  public boolean endsByHand(int cycle) {
    return schedule.cycles().get(cycle).unit() == Cycle.Unit.SEASON && schedule.seasons().isEmpty();
  }

  /** Returns null before a cycle's start, and between seasons. */
  public @Nullable Stretch at(int cycle, long millis) {
    Cycle kind = schedule.cycles().get(cycle);
    return switch (kind.unit()) {
      case TOTAL -> new Stretch(cycle, "total", -Stretch.FOREVER, Stretch.FOREVER);
      case SEASON -> seasonAt(cycle, millis);
      case HOUR -> hourAt(cycle, millis);
      default -> daysAt(cycle, kind, dayOf(millis));
    };
  }

  private @Nullable Stretch daysAt(int cycle, Cycle kind, LocalDate day) {
    if (kind.unit() == Cycle.Unit.DAY) {
      return days(cycle, day.toString(), day, day.plusDays(1));
    } else if (kind.unit() == Cycle.Unit.MONTH) {
      return days(
          cycle,
          YearMonth.from(day).toString(),
          day.withDayOfMonth(1),
          day.withDayOfMonth(1).plusMonths(1));
    } else if (kind.unit() == Cycle.Unit.WEEK) {
      LocalDate first = day.with(TemporalAdjusters.previousOrSame(schedule.weekStart()));
      String name =
          first
              .with(TemporalAdjusters.nextOrSame(DayOfWeek.THURSDAY))
              .format(DateTimeFormatter.ISO_WEEK_DATE);
      return days(cycle, name.substring(0, name.length() - 2), first, first.plusWeeks(1));
    }
    long elapsed = ChronoUnit.DAYS.between(kind.start(), day);
    LocalDate first = day.minusDays(elapsed % kind.days());
    return elapsed < 0
        ? null
        : days(cycle, kind.word() + "-" + first, first, first.plusDays(kind.days()));
  }

  private Stretch days(int cycle, String name, LocalDate first, LocalDate next) {
    return new Stretch(cycle, name, startOf(first), startOf(next));
  }

  private long startOf(LocalDate day) {
    LocalDateTime reset = day.atTime(schedule.resetHour(), 0);
    ZoneOffsetTransition change = rules.getTransition(reset);
    return (change != null && change.isGap()
            ? change.getInstant()
            : reset.toInstant(rules.getOffset(reset)))
        .toEpochMilli();
  }

  private LocalDate dayOf(long millis) {
    Instant instant = Instant.ofEpochMilli(millis);
    LocalDate day = LocalDate.ofInstant(instant, rules.getOffset(instant)).plusDays(1);
    while (startOf(day) > millis) {
      day = day.minusDays(1);
    }
    return day;
  }

  /** A change of the clocks ends an hour. */
  private Stretch hourAt(int cycle, long millis) {

    Instant instant = Instant.ofEpochMilli(millis);
    OffsetDateTime hour = instant.atOffset(rules.getOffset(instant)).truncatedTo(ChronoUnit.HOURS);
    long start = hour.toInstant().toEpochMilli();
    long end = start + ChronoUnit.HOURS.getDuration().toMillis();
    ZoneOffsetTransition last = rules.previousTransition(instant.plusNanos(1));
    ZoneOffsetTransition next = rules.nextTransition(instant);
    boolean isRepeat = last != null && last.getDateTimeBefore().isAfter(hour.toLocalDateTime());
    return new Stretch(
        cycle,
        HOUR.format(hour) + (isRepeat ? OFFSET.format(hour) : ""),
        last == null ? start : Math.max(start, last.getInstant().toEpochMilli()),
        next == null ? end : Math.min(end, next.getInstant().toEpochMilli()));
  }

  private @Nullable Stretch seasonAt(int cycle, long millis) {
    if (endsByHand(cycle)) {
      int ended = seasonEnds.size();
      while (ended > 0 && seasonEnds.get(ended - 1) > millis) {
        ended--;
      }
      return numberedSeason(cycle, ended + 1);
    }
    return datedSeasons(cycle).filter(season -> season.contains(millis)).findAny().orElse(null);
  }

  private Stream<Stretch> datedSeasons(int cycle) {
    return schedule.seasons().stream()
        .map(season -> days(cycle, season.name(), season.firstDay(), season.lastDay().plusDays(1)));
  }

  private @Nullable Stretch numberedSeason(int cycle, int number) {
    if (number < 1 || number > seasonEnds.size() + 1) {
      return null;
    }
    return new Stretch(
        cycle,
        "season-" + number,
        number == 1 ? -Stretch.FOREVER : seasonEnds.get(number - 2),
        number > seasonEnds.size() ? Stretch.FOREVER : seasonEnds.get(number - 1));
  }

  private static int numberOf(String season) {
    Matcher number = NUMBERED_SEASON.matcher(season);
    return number.matches() ? Integer.parseInt(number.group(1)) : 0;
  }

  /** Returns the latest period of a cycle that had ended by a time. */
  public @Nullable Stretch endedBy(int cycle, long millis) {
    Stretch running = at(cycle, millis);
    return running != null ? before(running) : lastSeasonBy(cycle, millis);
  }

  private @Nullable Stretch lastSeasonBy(int cycle, long millis) {
    return isSeason(cycle)
        ? datedSeasons(cycle)
            .filter(season -> season.end() <= millis)
            .reduce((first, last) -> last)
            .orElse(null)
        : null;
  }

  private boolean isSeason(int cycle) {
    return schedule.cycles().get(cycle).unit() == Cycle.Unit.SEASON;
  }

  public @Nullable Stretch before(Stretch period) {
    if (endsByHand(period.cycle())) {
      return numberedSeason(period.cycle(), numberOf(period.name()) - 1);
    } else if (isSeason(period.cycle()) || period.start() == -Stretch.FOREVER) {
      return lastSeasonBy(period.cycle(), period.start());
    }
    return at(period.cycle(), period.start() - 1);
  }

  /** Returns null for the last season, and for any other period. */
  public @Nullable Stretch nextSeason(Stretch period) {
    if (endsByHand(period.cycle())) {
      return numberedSeason(period.cycle(), numberOf(period.name()) + 1);
    }
    return isSeason(period.cycle())
        ? datedSeasons(period.cycle())
            .filter(season -> season.start() >= period.end())
            .findFirst()
            .orElse(null)
        : null;
  }

  /** Returns when a cycle's current period next changes. */
  public long nextChange(int cycle, long millis) {
    Stretch running = at(cycle, millis);
    if (running != null) {
      return running.end();
    }
    return isSeason(cycle)
        ? datedSeasons(cycle)
            .mapToLong(Stretch::start)
            .filter(start -> start > millis)
            .findFirst()
            .orElse(Stretch.FOREVER)
        : startOf(schedule.cycles().get(cycle).start());
  }

  /** Returns the period of exactly this name. */
  public @Nullable Stretch named(String name) {
    List<Long> hints = timesNear(name);
    for (int cycle = 0; cycle < schedule.cycles().size(); cycle++) {
      int each = cycle;
      Stream<Stretch> candidates =
          endsByHand(cycle)
              ? Stream.ofNullable(numberedSeason(cycle, numberOf(name)))
              : isSeason(cycle)
                  ? datedSeasons(cycle)
                  : hints.stream().flatMap(time -> Stream.ofNullable(at(each, time)));
      Optional<Stretch> found = candidates.filter(period -> period.name().equals(name)).findAny();
      if (found.isPresent()) {
        return found.get();
      }
    }
    return null;
  }

  /** Whether a name is, or may come to be, that of a period. */
  public boolean reserves(String name) {
    return named(name) != null
        || (numberOf(name) > 0
            && IntStream.range(0, schedule.cycles().size()).anyMatch(this::endsByHand));
  }

  /** Returns times of which one is in the period of this name, if there is such a period. */
  private List<Long> timesNear(String name) {
    Matcher parts = DATED.matcher(name);
    if (!parts.matches()) {
      return List.of(0L);
    }
    try {
      int year = Integer.parseInt(parts.group(1));
      if (parts.group(2) != null) {
        return List.of(startOf(LocalDate.parse(name + "-4", DateTimeFormatter.ISO_WEEK_DATE)));
      }
      LocalDate day =
          LocalDate.of(
              year,
              Integer.parseInt(parts.group(3)),
              parts.group(4) == null ? 15 : Integer.parseInt(parts.group(4)));
      if (parts.group(5) == null) {
        return List.of(startOf(day));
      }
      // Its first and last moment, by the clocks before and after any change.
      LocalDateTime hour = day.atTime(Integer.parseInt(parts.group(5)), 0);
      return Stream.of(-2, 2)
          .map(days -> rules.getOffset(hour.plusDays(days)))
          .flatMap(
              offset ->
                  Stream.of(0, 3_599_999)
                      .map(millis -> hour.toInstant(offset).toEpochMilli() + millis))
          .toList();
    } catch (DateTimeException impossibleDate) {
      return List.of();
    }
  }
}
