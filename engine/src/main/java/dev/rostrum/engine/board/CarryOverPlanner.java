package dev.rostrum.engine.board;

import dev.rostrum.api.SystemRequests;
import dev.rostrum.engine.period.Calendar;
import dev.rostrum.engine.period.Stretch;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps carry-overs within memory. A carry-over copies a season when the clock says so, and cannot
 * be rejected then.
 *
 * <ul>
 *   <li>Admission counts {@link #getReservedBytes} as used, so writes stop while a copy of each
 *       running season still fits.
 *   <li>That covers one carry-over for each board. Several can be due after downtime, or reviewed
 *       seasons can stay in memory. {@link #planLimits} then stops a board's time before the first
 *       carry-over that does not fit, and releases it once memory is free.
 * </ul>
 *
 * The estimates are not logged state; only the limits are. Owned by the engine's thread.
 */
public final class CarryOverPlanner {
  /**
   * In a cluster, a limit must be in the log before another node's entry passes the season's end.
   */
  private static final long LOOKAHEAD_MILLIS = 5000;

  private final Timetable timetable;
  private final List<Series> stale = new ArrayList<>();
  private final Set<Series> limited = new LinkedHashSet<>();
  private long reservedBytes;

  CarryOverPlanner(Timetable timetable) {
    this.timetable = timetable;
  }

  /** Notes that a board's seasons may have changed size. */
  void markStale(Series series) {
    if (!series.isReservationStale && series.schedule.carryOver() > 0) {
      series.isReservationStale = true;
      stale.add(series);
    }
  }

  void trackLimit(Series series) {
    if (series.maxMillis == SystemRequests.LimitBoardTime.UNLIMITED) {
      limited.remove(series);
    } else {
      limited.add(series);
    }
  }

  void remove(Series series) {
    limited.remove(series);
    markStale(series);
  }

  /**
   * Returns the bytes that the next carry-over of every board will take, as of the last {@link
   * #refresh}.
   */
  public long getReservedBytes() {
    return reservedBytes;
  }

  /** Estimates again the boards that have changed. */
  public void refresh() {
    for (Series series : stale) {
      long bytes = series.root.isListed ? estimateReservation(series) : 0;
      reservedBytes += bytes - series.reservedBytes;
      series.reservedBytes = bytes;
      series.isReservationStale = series.settlement.carrying != null;
    }
    stale.removeIf(series -> !series.isReservationStale);
  }

  private static long estimateReservation(Series series) {
    Settlement settlement = series.settlement;
    long runningBytes =
        settlement.listUncarriedSeasons().mapToLong(CarryOverPlanner::estimateBytes).sum();
    if (settlement.carrying != null) {
      return Math.max(0, estimateBytes(settlement.carrying) - runningBytes);
    }
    // An ended season leaves memory by itself before the next one ends, unless it waits for a
    // review.
    long endedBytes =
        Stream.concat(series.unsealed.stream(), series.sealed.stream())
            .filter(
                period ->
                    period.carried
                        && settlement.isSeason(period)
                        && (period.sealNumber > 0 || !series.schedule.review()))
            .mapToLong(CarryOverPlanner::estimateBytes)
            .sum();
    return Math.max(0, runningBytes - endedBytes);
  }

  /**
   * Returns the bytes that a season's carry-over takes: 0 for the last dated season, and for an
   * archived one.
   */
  static long estimateBytes(Period season) {
    Board rows = season.rowsInMemory();
    Calendar calendar = season.series.calendar;
    if (rows == null
        || (!calendar.endsByHand(season.stretch.cycle())
            && calendar.nextSeason(season.stretch) == null)) {
      return 0;
    }
    return rows.estimateCopyBytes() + (rows.hidden == null ? 0 : rows.hidden.estimateCopyBytes());
  }

  /**
   * Returns the limits to log before the time advances to {@code nowMillis}, so that the
   * carry-overs fit in {@code freeBytes}.
   *
   * @param mayRaise whether to release boards too; in a cluster only the leader does, so its free
   *     memory decides
   */
  public List<SystemRequests.LimitBoardTime> planLimits(
      long nowMillis, long freeBytes, boolean mayRaise) {
    long horizon = nowMillis + LOOKAHEAD_MILLIS;
    Set<Series> boards = new LinkedHashSet<>(limited);
    timetable
        .listDueBy(horizon)
        .map(settlement -> settlement.series)
        .filter(series -> series.schedule.carryOver() > 0)
        .forEach(boards::add);
    List<SystemRequests.LimitBoardTime> limits = new ArrayList<>();
    long remainingBytes = freeBytes;
    for (Series series : boards) {
      long limit = SystemRequests.LimitBoardTime.UNLIMITED;
      Period first =
          series
              .settlement
              .listUncarriedSeasons()
              .filter(period -> !period.board.isEmpty())
              .findFirst()
              .orElse(null);
      long copyBytes = first == null ? 0 : estimateBytes(first);
      for (Stretch season = first == null ? null : first.stretch;
          season != null && season.end() <= horizon; ) {
        Stretch next = series.calendar.nextSeason(season);
        if (next != null && copyBytes > remainingBytes && season.end() > series.now()) {
          limit = season.end() - 1;
          break;
        }
        remainingBytes -= next == null ? 0 : copyBytes;
        season = next;
      }
      if (limit < series.maxMillis || (mayRaise && limit > series.maxMillis)) {
        limits.add(new SystemRequests.LimitBoardTime(series.root.name.toString(), limit));
      }
    }
    return limits;
  }

  /** Returns the number of boards that reject scores until their carry-over fits. */
  public long countStalledBoards() {
    return limited.stream().filter(Series::isStalled).count();
  }
}
