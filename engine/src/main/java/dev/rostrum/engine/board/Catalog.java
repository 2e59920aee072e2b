package dev.rostrum.engine.board;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Change;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Printable;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.engine.period.Calendar;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The created boards and the Redis-style keys, by name. A key goes when it is emptied; a created
 * board stays until it is dropped. An expired one is cleared before anything can see it, so it does
 * not matter when that happens. Owned by the engine's thread.
 */
public final class Catalog {
  /** About what a board's objects take, with those that a snapshot adds, and without its name. */
  public static final int BOARD_BYTES = 400;

  private static final int EXPIRY_STEPS = 256;

  public final Arena arena;

  public final Bans bans;
  public final Timetable timetable;
  public final Recorder history = new Recorder(this);
  public final FormatVersion format = new FormatVersion();
  public final PlayerLocator locator = new PlayerLocator(this);
  private final BoardTable byName;
  private final NavigableMap<BoardName, Board> created = new TreeMap<>();

  private final Deadlines deadlines = new Deadlines();
  private final PeriodNames periodNames = new PeriodNames();
  private final BoardName sought = new BoardName(new byte[0]);
  private final Board nothing;
  private Board lastFound;

  /** The boards that a paused command is using, or null if none is paused. */
  private @Nullable Predicate<BoardName> reserved;

  private Consumer<BoardName> listeners = name -> {};

  public Catalog(Arena arena) {
    this.arena = arena;
    this.byName = new BoardTable(arena.hasher);
    this.nothing = arena.newKey(0);
    this.lastFound = nothing;
    this.bans = new Bans(this);
    this.timetable = new Timetable(arena);
  }

  /** Tells a listener the name of each board that a write changes. Expiry is no write. */
  public void onChange(Consumer<BoardName> listener) {
    listeners = listeners.andThen(listener);
  }

  /**
   * Returns the rows that a read of this name sees: a board's, a key's or a period's. If there are
   * none, that is an empty key that is not listed.
   */
  public Board find(BoardName name) {
    Board board = findTarget(name);
    return board.series != null && board.isRoot() ? board.series.usualBoard() : board;
  }

  /** Like {@link #find}, but the name of a board with periods gives its root. */
  public Board findTarget(BoardName name) {
    Board board = findListed(name);
    Board root =
        board != nothing || timetable.isEmpty() ? null : PeriodNames.rootOf(name, this::findListed);
    if (root != null) {
      return Objects.requireNonNullElse(seriesOf(root).boardNamed(name.afterLastColon()), nothing);
    } else if (board.series != null) {
      seriesOf(board);
    }
    return board;
  }

  /** Returns a root's periods, after whatever was due. */
  public Series seriesOf(Board root) {
    Series series = requireNonNull(root.series);
    series.settlement.catchUp(Pacer.NEVER);
    return series;
  }

  /** Returns a board or, for a root, those of its periods that can still change. */
  public List<Board> unsealedBoardsOf(Board board) {
    return board.isRoot() ? seriesOf(board).unsealedBoards() : List.of(board);
  }

  /** Returns the name of the board whose period this may name, or else the name itself. */
  public BoardName rootName(BoardName name) {
    Board root =
        timetable.isEmpty() || byName.get(name) != null
            ? null
            : PeriodNames.rootOf(name, byName::get);
    return root == null ? name : root.name;
  }

  /** Refuses what only a board without periods can do. */
  public static Board requireNoPeriods(Board board) {
    if (board.series != null) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "board '%s' has periods, and this needs one without", board.root().name);
    }
    return board;
  }

  /** Refuses one period, where only a whole board will do. */
  public static Board requireWhole(Board board) {
    if (board.root() != board) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "that names a period of board '%s', and this needs the whole board or an unused name",
          board.root().name);
    }
    return board;
  }

  /** Refuses a sealed period, which no write can change or read. */
  public static Board requireUnsealed(Board board) {
    if (board.isSealed()) {
      throw ErrorCode.PERIOD_CLOSED.exception(
          "period '%s' is sealed: it can only be read and exported", board.name);
    }
    return board;
  }

  /** Refuses a name for a board with these settings, if that of one of its periods is taken. */
  public void requireRoomForPeriods(BoardName name, BoardSettings settings) {
    Schedule schedule = settings.schedule();
    if (schedule.hasPeriods()) {
      periodNames.requireFree(
          name,
          schedule,
          new Calendar(schedule, timetable.zones.getRules(schedule.zone())),
          this::exists);
    }
  }

  private boolean exists(BoardName name) {
    Board board = byName.get(name);
    return board != null
        && (board.deadline >= deadlines.now() || !(board.isKey || board.dropsAtDeadline));
  }

  public BoardInfo describe(Board board) {
    long deadline = board.root().deadline;
    return new BoardInfo(
        board.name.toString(),
        board.settings,
        (board.isRoot() ? seriesOf(board).usualBoard() : board).size(),
        board.isKey,
        deadline == Board.NEVER ? Optional.empty() : Optional.of(Instant.ofEpochMilli(deadline)));
  }

  private Board findListed(BoardName name) {
    if (!lastFound.isListed || !lastFound.name.equals(name)) {
      lastFound = Objects.requireNonNullElse(byName.get(name), nothing);
    }
    if (lastFound.deadline < deadlines.now()) {
      expire(lastFound);
      return findListed(name);
    }
    return lastFound;
  }

  /** Returns the board of that name, even if it has expired, and changes nothing. */
  public @Nullable Board peek(BoardName name) {
    return byName.get(name);
  }

  /** Returns a board that a write may have replaced, or what has taken its place. */
  public Board current(Board board) {
    return board.isListed || board == nothing ? board : find(board.name);
  }

  /** Reads a name, and returns the rows that a read of it sees. */
  public Board read(WireReader in) {
    return require(find(readName(in)));
  }

  /** The same for a write, which a board with periods takes at its root. */
  public Board readTarget(WireReader in) {
    return require(findTarget(readName(in)));
  }

  private BoardName readName(WireReader in) {
    int length = in.readLength();
    return sought.pointAt(in.array(), in.skip(length), length);
  }

  private Board require(Board board) {
    if (board == nothing || (board.series != null && board == board.series.absent)) {
      Board root = board != nothing ? board.root() : PeriodNames.rootOf(sought, byName::get);
      String name = Printable.of(sought.toString());
      throw root == null
          ? ErrorCode.NO_SUCH_BOARD.exception("there is no board named '%s'", name)
          : ErrorCode.NO_SUCH_BOARD.exception(
              "'%s' names no period that the board has or still keeps; its periods are %s, with names as in rostrum period list",
              name, root.settings.schedule());
    }
    return board;
  }

  /** Returns every board and key, in no order. */
  public List<Board> all() {
    expire(Integer.MAX_VALUE);
    return Stream.iterate(byName.first(0), Objects::nonNull, byName::after).toList();
  }

  public Collection<Board> createdAfter(BoardName name) {
    expire(Integer.MAX_VALUE);
    return created.tailMap(name, false).values();
  }

  /** Begins a scan at a cursor. Nothing may be looked up until it ends. */
  public @Nullable Board scanFrom(long cursor) {
    return byName.first(cursor);
  }

  public @Nullable Board scanAfter(Board board) {
    return byName.after(board);
  }

  /** Returns how many boards and keys hold a player. */
  public long countFilled() {
    expire(Integer.MAX_VALUE);
    return byName.size() - created.values().stream().filter(board -> board.size() == 0).count();
  }

  public int countNames() {
    return byName.size();
  }

  public int countCreated() {
    return created.size();
  }

  public int countExpiring() {
    return deadlines.size();
  }

  /**
   * Lists a board that has no name, in place of any other of that name. A created board's bans, and
   * the time of its deletion, stay with the name.
   */
  public void install(BoardName name, Board board, long deadline) {
    Board old = byName.get(name);
    if (old != null) {
      unlist(old);
    }
    board.name = old == null ? name.copy() : old.name;
    board.isListed = true;
    board.deadline = deadline;
    if (old != null && !old.isKey) {
      board.bans = old.bans;
      old.bans = null;
      board.imported = board.isEmpty() ? null : old.imported;
      board.dropsAtDeadline = old.dropsAtDeadline;
      board.deadline = old.dropsAtDeadline ? old.deadline : deadline;
    }
    byName.add(board);
    periodNames.add(board.name);
    arena.memory.account(BOARD_BYTES + name.length() + PeriodNames.getIndexBytes(name));
    if (!board.isKey) {
      created.put(board.name, board);
    }
    if (board.series != null) {
      board.series.renamed();
    } else if (board.settings.schedule().hasPeriods()) {
      board.series = new Series(this, board);
    }
    deadlines.add(board);
    if (old != null) {
      arena.discardIfUnused(old);
    }
  }

  private void unlist(Board board) {
    board.isListed = false;
    byName.remove(board);
    periodNames.remove(board.name);
    arena.memory.account(
        -BOARD_BYTES - board.name.length() - PeriodNames.getIndexBytes(board.name));
    deadlines.remove(board);
  }

  /** Takes away a board's name, and leaves its rows to the caller. */
  public void detach(Board board) {
    unlist(board);
    created.remove(board.name);
  }

  public void drop(Board board) {
    detach(board);
    if (board.series != null) {
      board.series.discard();
    }
    arena.discardIfUnused(board);
  }

  /** Removes every player at once. */
  public void clear(Board board) {
    if (!board.isEmpty()) {
      requireNoPeriods(board);
      touch(board.name);
      history.event(Change.Kind.CLEAR, board);
      empty(board);
    }
  }

  private void expire(Board board) {
    if (board.dropsAtDeadline) {
      drop(board);
    } else {
      empty(board);
    }
  }

  private void empty(Board board) {
    if (board.isKey) {
      drop(board);
    } else {
      install(board.name, arena.newBoard(board.settings, false, 0), Board.NEVER);
    }
  }

  public void touch(BoardName name) {
    locator.noteChange(name);
    listeners.accept(name);
  }

  /** Follows up on a write to a board's rows. It may replace the board. */
  public void changed(Board board) {
    touch(board.root().name);
    if (board.series != null) {
      timetable.carryOvers.markStale(board.series);
    } else if (board.isListed && board.isEmpty()) {
      empty(board);
    } else if (board.isListed && arena.hasOutgrownItsPartition(board)) {
      Board spread = arena.spread(board);
      spread.hidden = board.hidden;
      board.hidden = null;
      install(board.name, spread, board.deadline);
    }
  }

  /** Has a board emptied after a time, as Redis does. */
  public void setDeadline(Board board, long millis) {
    requireNoPeriods(board);
    requireExpirable(board, millis);
    if (board.dropsAtDeadline) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "the board is due to be deleted; change that with rostrum board expire");
    }
    setDeadline(board, millis, false);
  }

  /** No request would empty the board, so its history would not show that. */
  public static void requireExpirable(Board board, long deadline) {
    if (board.settings.history() && deadline != Board.NEVER) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "the board keeps a history, so it takes no time to live; see rostrum board expire");
    }
  }

  public void scheduleDrop(Board board, long millis) {
    setDeadline(board, millis, millis != Board.NEVER);
  }

  private void setDeadline(Board board, long millis, boolean drops) {
    deadlines.remove(board);
    board.dropsAtDeadline = drops;
    board.deadline = millis;
    deadlines.add(board);
    touch(board.name);
  }

  /** Returns the time of the latest write, in milliseconds since 1970. */
  public long loggedMillis() {
    return deadlines.now();
  }

  /** Returns the greatest that the logged time has ever been. */
  public long latestMillis() {
    return deadlines.latest();
  }

  public void restoreLatestMillis(long millis) {
    deadlines.restore(Long.MIN_VALUE, millis);
  }

  public void setLoggedMillis(long millis) {
    if (millis < deadlines.now()) { // a clock that is set back revives nothing
      expire(Integer.MAX_VALUE);
    }
    if (millis - TimeGaps.MIN_GAP_MILLIS > deadlines.latest()
        && !format.isVersion1()
        && timetable.hasWorkBy(millis)) {
      timetable.gaps.add(deadlines.latest(), millis);
    }
    deadlines.setNow(millis);
  }

  /** Hands over between a paused command, which reserves some boards, and everything else. */
  public void lend(
      @Nullable Predicate<BoardName> reservedNames, long loggedMillis, long latestMillis) {
    reserved = reservedNames;
    deadlines.restore(loggedMillis, latestMillis);
  }

  public boolean isReserved(BoardName name) {
    return reserved != null && reserved.test(rootName(name));
  }

  /** Whether a board would expire, or a period change, if the logged time moved on to this. */
  public boolean changesBy(long millis) {
    return deadlines.anyBefore(millis) || timetable.changesBy(deadlines.latest(), millis);
  }

  /**
   * Does a bounded share of the expiries and settlements that are due, and returns whether more is
   * left.
   */
  public boolean expireSome() {
    expire(EXPIRY_STEPS);
    return reserved == null
        && (timetable.catchUpSome(deadlines.latest()) || deadlines.nextExpired() != null);
  }

  private void expire(int steps) {
    Board expired;
    for (int step = 0;
        step < steps && reserved == null && (expired = deadlines.nextExpired()) != null;
        step++) {
      expire(expired);
    }
  }
}
