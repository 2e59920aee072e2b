package dev.rostrum.engine.board;

import dev.rostrum.engine.archive.Archives;
import dev.rostrum.engine.period.ZoneRulesTable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The boards that have periods, by when each has something due. Owned by the engine's thread. */
public final class Timetable {
  private static final int STEPS = 64;

  /**
   * Boards that have yet to catch up have more due at unknown times, so the logged time keeps this
   * close.
   */
  private static final long MAX_LAG_MILLIS = 1000;

  /** A longer carry-over runs in slices. */
  static final int LONG_CARRY_ROWS = 16_384;

  public final Archives archives;
  public final ZoneRulesTable zones = new ZoneRulesTable();
  public final TimeGaps gaps = new TimeGaps();
  public final CarryOverPlanner carryOvers = new CarryOverPlanner(this);

  /** An estimate of the memory that archiving has freed since the engine was created. */
  long archivedBytes;

  int maxCycles = 1;

  /** Only for reading sealed periods that are still in memory. */
  final Ranker ranker;

  private final NavigableMap<Long, Set<Settlement>> byTime = new TreeMap<>();

  Timetable(Arena arena) {
    this.archives = new Archives(arena.hasher.hash(new byte[0], 0, 0));
    this.ranker = new Ranker(arena);
  }

  /**
   * Returns the most kinds of period that a board has had since the engine was created, and at
   * least 1.
   */
  public int getMaxCycleCount() {
    return maxCycles;
  }

  boolean isEmpty() {
    return byTime.isEmpty();
  }

  void move(Settlement board, long due) {
    remove(board);
    board.due = due;
    byTime.computeIfAbsent(due, time -> new LinkedHashSet<>()).add(board);
  }

  void remove(Settlement board) {
    byTime.computeIfPresent(
        board.due, (time, boards) -> boards.remove(board) && boards.isEmpty() ? null : boards);
  }

  /** Whether a read would see something else if the logged time moved on. */
  boolean changesBy(long logged, long millis) {
    if (byTime.isEmpty() || millis <= logged || byTime.firstKey() > millis) {
      return false;
    }
    Long next = byTime.higherKey(logged);
    return (next != null && next <= millis) || millis - MAX_LAG_MILLIS > logged;
  }

  /** Catches some boards up, and returns whether more are behind. */
  boolean catchUpSome(long logged) {
    for (int step = 0; step < STEPS && hasWorkBy(logged); step++) {
      byTime.firstEntry().getValue().iterator().next().catchUp(Pacer.NEVER);
    }
    if (!hasWorkBy(logged)) {
      gaps.clear();
    }
    return hasWorkBy(logged);
  }

  boolean hasWorkBy(long millis) {
    return !byTime.isEmpty() && byTime.firstKey() <= millis;
  }

  Stream<Settlement> listDueBy(long millis) {
    return byTime.headMap(millis, true).values().stream().flatMap(Set::stream);
  }

  public long getArchivedBytes() {
    return archivedBytes;
  }

  /** Returns the names of the boards that have a long carry-over due by a time. */
  public List<String> longCarriesBy(long millis) {
    return listDueBy(millis)
        .filter(
            board -> board.rowsToCarry(Math.min(millis, board.series.maxMillis)) > LONG_CARRY_ROWS)
        .map(board -> board.series.root.name.toString())
        .toList();
  }
}
