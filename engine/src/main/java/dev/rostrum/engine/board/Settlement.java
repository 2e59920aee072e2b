package dev.rostrum.engine.board;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.Cycle;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.PeriodInfo;
import dev.rostrum.api.Printable;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.archive.SealedSet;
import dev.rostrum.engine.period.Stretch;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a {@link Series}' periods from open to closed to sealed, and at last deletes them. Each
 * step comes in the order of the periods' ends, so catching up after any time gives the same state.
 * Owned by the engine's thread.
 */
public final class Settlement {
  private static final int MAX_SEASONS_BY_HAND = 100_000;

  /** For this long after a close, closing "season" again is taken for a retry. */
  private static final Duration REPEATED_CLOSE_WINDOW = Duration.ofHours(1);

  /** When something is next due. It is the timetable's to set. */
  long due = Stretch.FOREVER;

  final Series series;
  private final Schedule schedule;
  private long seals;

  /** When the board's time last resumed after a stall. No period was sealed during the stall. */
  private long resumedAtMillis = Long.MIN_VALUE;

  /** The season that is being carried over, in slices. */
  @Nullable Period carrying;

  Settlement(Series series) {
    this.series = series;
    this.schedule = series.schedule;
    series.catalog.timetable.move(this, Long.MIN_VALUE);
  }

  /** Makes the next lookup settle the board and compute its next due time. */
  void invalidateSchedule() {
    scheduleAt(Long.MIN_VALUE);
  }

  void rewind(long nowMillis) {
    resumedAtMillis = Math.min(resumedAtMillis, nowMillis);
  }

  private void scheduleAt(long millis) {
    series.catalog.timetable.move(this, millis > series.maxMillis ? Stretch.FOREVER : millis);
  }

  /**
   * Stops the board's time at {@code maxMillis}, or now if that has passed. The board must have
   * caught up.
   */
  public void limitTime(long maxMillis, long clockMillis) {
    if (series.isStalled()) {
      resumedAtMillis = Math.max(series.catalog.latestMillis(), clockMillis);
    }
    series.maxMillis = Math.max(maxMillis, series.now());
    series.catalog.timetable.carryOvers.trackLimit(series);
    invalidateSchedule();
  }

  private long closingTime(Stretch stretch) {
    return stretch.end() + schedule.grace().toMillis();
  }

  private long deletionTime(long keptFrom) {
    return schedule.retention().isZero()
        ? Stretch.FOREVER
        : keptFrom + schedule.retention().toMillis();
  }

  /** Whether a period has been deleted, or would have been if anyone had scored in it. */
  boolean isGone(Stretch stretch, @Nullable Period period) {
    return deletionTime(stretch.end()) <= series.now() && (period == null || !period.exists());
  }

  /**
   * Deletes the periods that have been kept long enough, and returns when the next will have been.
   */
  private long deleteExpired() {
    long next = Stretch.FOREVER;
    for (Period period :
        schedule.retention().isZero() ? List.<Period>of() : List.copyOf(series.sealed)) {
      long time = deletionTime(Math.max(period.stretch.end(), period.releasedAt));
      if (time <= series.now()) {
        period.forget();
      } else {
        next = Math.min(next, time);
      }
    }
    return next;
  }

  boolean isOpen(Stretch stretch, @Nullable Period period) {
    return series.now() < closingTime(stretch) && (period == null || !period.closedByHand);
  }

  /** Notes a new period's next step. */
  void expect(Period period) {
    long next =
        period.stretch.end() > series.now() ? period.stretch.end() : closingTime(period.stretch);
    if (next > series.now() && next < due) {
      scheduleAt(next);
    }
  }

  public void catchUp(Pacer pacer) {
    if (due <= series.now()) {
      settle(pacer);
    }
  }

  private void settle(Pacer pacer) {
    long now = series.now();
    for (Period period = series.unsealed.isEmpty() ? null : series.unsealed.first();
        period != null && period.stretch.end() <= now;
        period = series.unsealed.higher(period)) {
      carryOver(period, pacer);
    }
    for (Period period : List.copyOf(series.unsealed)) {
      boolean isClosed = !isOpen(period.stretch, period);
      if (isClosed && !period.exists()) {
        period.forget();
      } else if (isClosed && !schedule.review() && !period.held) {
        recordSealingTime(period);
        seal(period);
      }
    }

    long next =
        IntStream.range(0, schedule.cycles().size())
            .mapToLong(cycle -> series.calendar.nextChange(cycle, now))
            .min()
            .orElseThrow();
    scheduleAt(Math.min(next, deleteExpired()));
    series.catalog.timetable.carryOvers.markStale(series);
    series.unsealed.forEach(this::expect);
  }

  /** Retention counts from the sealing. In format 1 it counted from the period's end. */
  private void recordSealingTime(Period period) {
    long closingTime = closingTime(period.stretch);
    if (!period.closedByHand && closingTime > series.catalog.format.getUpgradedAtMillis()) {
      long sealingTime =
          Math.max(series.catalog.timetable.gaps.skipGap(closingTime), resumedAtMillis);
      period.releasedAt = Math.max(period.releasedAt, sealingTime);
    }
  }

  private void seal(Period period) {
    series.unsealed.remove(period);
    period.held = false;
    period.seal(++seals);
    series.sealed.add(period);
  }

  private void carryOver(Period period, Pacer pacer) {
    Stretch next =
        period.carried || schedule.carryOver() == 0 || period.board.isEmpty()
            ? null
            : series.calendar.nextSeason(period.stretch);
    period.carried = true;
    if (next != null) {
      boolean isNew = series.find(next) == null;
      Period heir = series.findOrAdd(next);
      heir.carried &= !isNew; // it may have ended too, while the node was down
      if (heir.sealNumber == 0) {
        carrying = period;
        series.catalog.timetable.carryOvers.markStale(series);
        new CarryOver(series, period.stretch, pacer).run(period.board, heir.board);
        carrying = null;
      }
    }
  }

  /** Returns the most rows that a carry-over by this time goes through. */
  public long rowsToCarry(long millis) {
    return listUncarriedSeasons()
        .filter(period -> period.stretch.end() <= millis)
        .mapToLong(period -> period.board.size())
        .sum();
  }

  /** Returns the seasons that have yet to be carried over, in the order of their ends. */
  Stream<Period> listUncarriedSeasons() {
    return schedule.carryOver() == 0
        ? Stream.empty()
        : series.unsealed.stream().filter(period -> !period.carried && isSeason(period));
  }

  boolean isSeason(Period period) {
    return schedule.cycles().get(period.stretch.cycle()).unit() == Cycle.Unit.SEASON;
  }

  /**
   * Returns the memory that closing a period would take for its carry-over. It does not settle the
   * board.
   */
  public long estimateCloseBytes(String name) {
    Stretch stretch = series.resolve(name);
    return listUncarriedSeasons()
        .filter(period -> period.stretch.equals(stretch))
        .mapToLong(CarryOverPlanner::estimateBytes)
        .sum();
  }

  private Stretch require(String name) {
    Stretch stretch = series.resolve(name);
    if (stretch == null || isGone(stretch, series.find(stretch))) {
      throw ErrorCode.NO_SUCH_BOARD.exception(
          "board '%s' has no period '%.100s'", series.root.name, Printable.of(name));
    }
    return stretch;
  }

  /** Returns the period's name. Closing one that is closed changes nothing. */
  public String close(String name, Pacer pacer) {
    Stretch stretch = require(name);
    boolean endsNow = series.calendar.endsByHand(stretch.cycle());
    if (stretch.start() > series.now() || (stretch.end() == Stretch.FOREVER && !endsNow)) {
      throw ErrorCode.BAD_REQUEST.exception(
          "period '%s' %s",
          stretch.name(), stretch.start() > series.now() ? "has not begun" : "never closes");
    }
    if (endsNow && !name.equals(stretch.name()) && stretch.end() == Stretch.FOREVER) {
      rejectRepeatedClose(stretch);
    }
    if (isOpen(stretch, series.find(stretch))) {

      Limits.checkCount(
          endsNow ? series.calendar.seasonEnds.size() + 1L : 0,
          MAX_SEASONS_BY_HAND,
          "the number of seasons");
      Period period = series.findOrAdd(stretch);
      period.closedByHand = true;
      if (!series.catalog.format.isVersion1()) {
        period.releasedAt = series.now();
      }
      if (endsNow && stretch.end() == Stretch.FOREVER) {
        series.unsealed.remove(period);
        series.calendar.seasonEnds.add(series.now());
        period.stretch =
            new Stretch(stretch.cycle(), stretch.name(), stretch.start(), series.now());
        series.unsealed.add(period);
      }
      carryOver(period, pacer);
      settle(pacer);
      series.catalog.touch(series.root.name);
    }
    return stretch.name();
  }

  private void rejectRepeatedClose(Stretch current) {
    if (!series.catalog.format.isVersion1()
        && current.start() > series.now() - REPEATED_CLOSE_WINDOW.toMillis()) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "%s was closed at %s, less than an hour ago; to close the next season too, name it: %s",
          requireNonNull(series.calendar.before(current)).name(),
          Instant.ofEpochMilli(current.start()),
          current.name());
    }
  }

  /** Returns the period's name. Sealing one that is sealed changes nothing. */
  public String seal(String name) {
    Stretch stretch = require(name);
    Period period = series.find(stretch);
    if (isOpen(stretch, period)) {
      throw ErrorCode.BAD_REQUEST.exception("period '%s' is open; close it first", stretch.name());
    } else if (period == null || !period.exists()) {
      throw ErrorCode.BAD_REQUEST.exception(
          "nobody scored in period '%s', so there is nothing to seal", stretch.name());
    } else if (period.sealNumber == 0) {
      period.releasedAt = series.now();
      seal(period);
      settle(Pacer.NEVER);
    }
    return stretch.name();
  }

  public void hold(Collection<Period> periods) {
    periods.forEach(period -> period.held = true);
  }

  public void endImport() {
    for (Period period : series.unsealed) {
      if (period.held && !schedule.review() && !isOpen(period.stretch, period)) {
        period.releasedAt = series.now();
      }
      period.held = false;
    }
    settle(Pacer.NEVER);
  }

  /** Returns the periods that exist and the current ones, by their start. */
  public Stream<PeriodInfo> list() {
    Stream<Stretch> current =
        IntStream.range(0, schedule.cycles().size())
            .boxed()
            .flatMap(cycle -> Stream.ofNullable(series.calendar.at(cycle, series.now())));
    return Stream.concat(series.periods().stream().map(Period::stretch), current)
        .distinct()
        .sorted(Comparator.comparingLong(Stretch::start).thenComparing(Stretch.BY_END))
        .map(this::describe);
  }

  /** It stops short of one whose checksum is not ready, so that a cursor passes none by. */
  public Stream<PeriodInfo> sealedSince(long number) {
    return series.sealed.stream()
        .filter(period -> period.sealNumber > number)
        .sorted(Comparator.comparingLong(period -> period.sealNumber))
        .map(period -> describe(period.stretch))
        .takeWhile(info -> info.state() == PeriodInfo.State.SEALED);
  }

  private PeriodInfo describe(Stretch stretch) {
    Period period = series.find(stretch);
    SealedSet sealed = period == null ? null : period.board.sealed;
    PeriodInfo.State unsealed =
        isOpen(stretch, period) ? PeriodInfo.State.OPEN : PeriodInfo.State.CLOSED;
    return new PeriodInfo(
        stretch.name(),
        sealed == null
            ? unsealed
            : sealed.isArchived() ? PeriodInfo.State.SEALED : PeriodInfo.State.SEALING,
        instant(stretch.start()),
        instant(stretch.end()),
        period == null ? 0 : period.board.size(),
        period == null ? 0 : period.sealNumber,
        sealed == null ? "" : sealed.checksum());
  }

  private static Optional<Instant> instant(long millis) {
    return Math.abs(millis) == Stretch.FOREVER
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(millis));
  }

  public void write(WireWriter out) {
    out.writeLong(seals);

    out.writeInt(series.calendar.seasonEnds.size());
    series.calendar.seasonEnds.forEach(out::writeLong);
  }

  public void load(WireReader in) {
    seals = in.readLong();

    series.calendar.seasonEnds.addAll(
        in.readList(
            Limits.checkCount(in.readInt(), MAX_SEASONS_BY_HAND, "the number of seasons"),
            in::readLong));
  }

  /**
   * Whether the board's time has ever been limited, so that a snapshot needs {@link
   * #writeTimeLimit}.
   */
  public boolean hasTimeLimitState() {
    return series.maxMillis != SystemRequests.LimitBoardTime.UNLIMITED
        || resumedAtMillis != Long.MIN_VALUE;
  }

  public void writeTimeLimit(WireWriter out) {
    out.writeLong(series.maxMillis);
    out.writeLong(resumedAtMillis);
  }

  public void loadTimeLimit(WireReader in) {
    series.maxMillis = in.readLong();
    resumedAtMillis = in.readLong();
    series.catalog.timetable.carryOvers.trackLimit(series);
  }
}
