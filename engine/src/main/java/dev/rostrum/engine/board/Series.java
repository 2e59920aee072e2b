package dev.rostrum.engine.board;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Change;
import dev.rostrum.api.Cycle;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Periods;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.engine.archive.Archives;
import dev.rostrum.engine.archive.SealedSet;
import dev.rostrum.engine.period.Calendar;
import dev.rostrum.engine.period.Stretch;
import dev.rostrum.engine.store.Player;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The periods of one board. The board that has the name, the root, holds the settings and the bans
 * and no rows. Each period has a board of its own, which is found as {@code NAME:PERIOD}.
 *
 * <p>Time here is the latest that was ever logged, so nothing reopens when the clock steps back.
 * What is due by then is done by {@link Settlement} before anything looks, so it does not matter
 * when. Owned by the engine's thread.
 */
public final class Series {
  static final String PREVIOUS = "previous-";

  public final Board root;
  public final Settlement settlement;
  final Schedule schedule;
  final Calendar calendar;
  final NavigableSet<Period> unsealed =
      new TreeSet<>(Comparator.comparing(Period::stretch, Stretch.BY_END));
  final NavigableSet<Period> sealed = new TreeSet<>(unsealed.comparator());
  final Catalog catalog;

  private final BoardSettings ofPeriods;
  private final Map<String, Period> byName = new HashMap<>();
  private final List<String> words;

  /** The period of each cycle that was last asked for by time. */
  private final @Nullable Period[] recent;

  /** Answers for a period in which nobody has scored. */
  private final Board blank;

  /** Stands for a period that there is not, or is no more. */
  final Board absent;

  /**
   * The board's time stops here while a carry-over waits for memory: see {@link CarryOverPlanner}.
   */
  long maxMillis = SystemRequests.LimitBoardTime.UNLIMITED;

  // These belong to the planner.
  long reservedBytes;
  boolean isReservationStale;

  Series(Catalog catalog, Board root) {
    this.catalog = catalog;
    this.root = root;
    this.schedule = root.settings.schedule();
    this.calendar = new Calendar(schedule, catalog.timetable.zones.use(schedule.zone()));
    this.ofPeriods = root.settings.withSchedule(Schedule.NONE);
    this.words = schedule.cycles().stream().map(Cycle::word).toList();
    catalog.timetable.maxCycles = Math.max(catalog.timetable.maxCycles, words.size());
    this.recent = new Period[words.size()];
    this.blank = newBoard("");
    this.absent = newBoard("");
    this.settlement = new Settlement(this);
  }

  Arena arena() {
    return catalog.arena;
  }

  Archives archives() {
    return catalog.timetable.archives;
  }

  Ranker ranker() {
    return catalog.timetable.ranker;
  }

  long now() {
    return Math.min(catalog.latestMillis(), maxMillis);
  }

  /**
   * Whether the logged time has passed {@link #maxMillis}, so that the current period is unknown.
   */
  boolean isStalled() {
    return catalog.latestMillis() > maxMillis;
  }

  /** Moves the future boundaries of the periods to those of the zone's stored rules. */
  public void reloadZoneRules() {
    calendar.setRules(catalog.timetable.zones.getRules(schedule.zone()));
    recomputeFutureBoundaries();
  }

  void recomputeFutureBoundaries() {
    for (NavigableSet<Period> periods : List.of(unsealed, sealed)) {
      List<Period> copy = List.copyOf(periods);
      periods.clear();
      for (Period period : copy) {
        Stretch moved = period.stretch.end() > now() ? calendar.named(period.stretch.name()) : null;
        period.stretch = Objects.requireNonNullElse(moved, period.stretch);
        periods.add(period);
      }
    }
    settlement.invalidateSchedule();
  }

  /** Each has every partition, so one player's rows in all periods have one writer. */
  Board newBoard(String period) {
    Board board = arena().newAnnex(ofPeriods, arena().partitionCount());
    board.series = this;
    board.name = nameOf(period);
    return board;
  }

  private BoardName nameOf(String period) {
    return period.isEmpty()
        ? root.name
        : new BoardName(Periods.of(root.name.toString(), period).getBytes(UTF_8));
  }

  void renamed() {
    blank.name = root.name;
    absent.name = root.name;
    byName.forEach((name, period) -> period.board.name = nameOf(name));
  }

  /** Whether a name after the colon belongs to this board. */
  private boolean reserves(String name) {
    String word = name.startsWith(PREVIOUS) ? name.substring(PREVIOUS.length()) : name;
    return schedule.cycles().stream().anyMatch(cycle -> cycle.word().equals(word))
        || calendar.reserves(name);
  }

  /** Returns what a read gets when it names no period: the current one of the longest cycle. */
  Board usualBoard() {
    Period period = cached(words.size() - 1, now());
    return period != null ? period.board : boardOf(calendar.at(words.size() - 1, now()));
  }

  /** Returns null if the name is not reserved for a period. */
  @Nullable Board boardNamed(String name) {
    Stretch stretch = resolve(name);
    return stretch != null || reserves(name) ? boardOf(stretch) : null;
  }

  /** Takes a period's name, or a word such as {@code day} or {@code previous-day}. */
  @Nullable Stretch resolve(String name) {
    int cycle = words.indexOf(name);
    Period known = cycle >= 0 ? cached(cycle, now()) : byName.get(name);
    if (known != null) {
      return known.stretch;
    } else if (cycle >= 0) {
      return calendar.at(cycle, now());
    }
    cycle = name.startsWith(PREVIOUS) ? words.indexOf(name.substring(PREVIOUS.length())) : -1;
    return cycle >= 0 ? calendar.endedBy(cycle, now()) : calendar.named(name);
  }

  private Board boardOf(@Nullable Stretch stretch) {
    Period period = stretch == null ? null : byName.get(stretch.name());
    if (stretch == null || settlement.isGone(stretch, period)) {
      return absent;
    } else if (period == null) {
      return blank;
    } else if (stretch.contains(now())) {
      recent[stretch.cycle()] = period;
    }
    return period.board; // even if it is empty, since its first write may be queued
  }

  /** Returns the board of the period before one, or an empty one. */
  public Board boardBefore(Board board) {
    Period period = periodOf(board);
    return period == null ? blank : boardOf(calendar.before(period.stretch));
  }

  private @Nullable Period periodOf(Board board) {
    return board.name.equals(root.name) ? null : byName.get(board.name.afterLastColon());
  }

  private @Nullable Period cached(int cycle, long millis) {
    Period period = recent[cycle];
    return period != null && period.stretch.contains(millis) ? period : null;
  }

  @Nullable Period find(Stretch stretch) {
    return byName.get(stretch.name());
  }

  Period findOrAdd(Stretch stretch) {
    Period period = byName.get(stretch.name());
    if (period == null) {
      period = new Period(this, stretch);
      period.carried = stretch.end() <= now();
      add(period);
      settlement.expect(period);
    }
    return period;
  }

  void add(Period period) {
    byName.put(period.stretch.name(), period);
    (period.sealNumber == 0 ? unsealed : sealed).add(period);
  }

  void forget(Period period) {
    byName.remove(period.stretch.name());
    (period.sealNumber == 0 ? unsealed : sealed).remove(period);
    Arrays.fill(recent, null);
    period.discard();
  }

  /**
   * Sorts the periods of a write into those that take it, the shortest first, and the names of
   * those that do not.
   */
  void route(long millis, boolean backfills, List<Period> takers, List<String> missed) {
    for (int cycle = 0; cycle < recent.length; cycle++) {
      Period period = cached(cycle, millis);
      Stretch stretch = period != null ? period.stretch : calendar.at(cycle, millis);
      if (stretch == null || isStalled()) {
        continue;
      }
      period = period != null ? period : find(stretch);
      if (backfills
          ? (period == null || period.sealNumber == 0) && !settlement.isGone(stretch, period)
          : settlement.isOpen(stretch, period)) {
        period = period != null ? period : findOrAdd(stretch);
        if (recent[cycle] != period) {
          recent[cycle] = period;
        }
        takers.add(period);
      } else {
        missed.add(stretch.name());
      }
    }
  }

  RostrumException refusal(List<String> missed) {
    if (isStalled()) {
      return ErrorCode.MEMORY_FULL.exception(
          "board '%s' rejects scores until its carry-over fits in memory; seal reviewed seasons, remove data or raise --max-memory",
          root.name);
    }
    return missed.isEmpty()
        ? ErrorCode.PERIOD_CLOSED.exception("the board has no period at that time")
        : ErrorCode.PERIOD_CLOSED.exception(
            "every period of the write has closed: %s", String.join(", ", missed));
  }

  /** Refuses an id that could pass for an anonymised row's. */
  public static void checkId(Player player) {
    if (player.startsWith(SealedSet.ANONYMOUS)) {
      throw ErrorCode.BAD_REQUEST.exception(
          "on a board with periods, no id may begin with '%s'", SealedSet.ANONYMOUS);
    }
  }

  /** Refuses if no period would take an undated write. */
  public void requireOpen() {
    List<Period> takers = new ArrayList<>();
    List<String> missed = new ArrayList<>();
    route(now(), false, takers, missed);
    if (takers.isEmpty()) {
      throw refusal(missed);
    }
  }

  /** Returns the periods that exist, in the order of their ends. */
  public List<Period> periods() {
    return Stream.concat(sealed.stream(), unsealed.stream())
        .filter(Period::exists)
        .sorted(Comparator.comparing(Period::stretch, Stretch.BY_END))
        .toList();
  }

  /** Returns the boards that can still change. */
  public List<Board> unsealedBoards() {
    return unsealed.stream().map(Period::board).toList();
  }

  /** Empties one period's board or, for the root, all that are not sealed. */
  public void clear(Board board) {
    boolean hadPlayers = board == root || !board.isEmpty();
    for (Period period : unsealed) {
      if (board == root || board == period.board) {
        arena().discardAnnex(period.board);
        period.board = newBoard(period.stretch.name());
      }
    }
    if (board == root && root.imported != null) {
      root.imported = catalog.format.isVersion1() ? root.imported.forgetRows() : null;
    }
    catalog.timetable.carryOvers.markStale(this);
    if (hadPlayers) {
      catalog.history.event(Change.Kind.CLEAR, board);
    }
    catalog.touch(root.name);
  }

  void discard() {
    byName.values().forEach(Period::discard);
    arena().discardAnnex(blank);
    arena().discardAnnex(absent);
    catalog.timetable.remove(settlement);
    catalog.timetable.carryOvers.remove(this);
  }

  public Period load(WireReader record) {
    Period period = Period.read(this, record);
    if (byName.containsKey(period.stretch.name())) {
      throw ErrorCode.BAD_REQUEST.exception("the image holds a period twice");
    }
    add(period);
    catalog.timetable.carryOvers.markStale(this);
    return period;
  }
}
