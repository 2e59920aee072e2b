package dev.rostrum.engine;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Periods;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.archive.Archives;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.CarryOverPlanner;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.ClockRewinder;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.board.PlayerLocator;
import dev.rostrum.engine.board.PlayerQueue;
import dev.rostrum.engine.history.Backlog;
import dev.rostrum.engine.period.Stretch;
import dev.rostrum.engine.period.ZoneRulesTable;
import dev.rostrum.engine.redis.Forecast;
import dev.rostrum.engine.redis.LongCommands;
import dev.rostrum.engine.redis.RedisCommand;
import dev.rostrum.engine.redis.RedisCommands;
import dev.rostrum.engine.redis.Waiters;
import dev.rostrum.engine.redis.Watches;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The ranking state machine: request frames in, reply frames out. It touches no file, socket or
 * clock, and its state is a function of the writes and the clock readings that it is given,
 * whatever the batching, the hash key or the number of partitions.
 *
 * <p>One thread at a time may use it. {@link EmbeddedLeaderboards} is the convenient way in.
 */
public final class Engine {
  public static final int MAX_PARTITIONS = 64;

  /**
   * An idle engine with deadlines still logs the time, so that a restart can tell how long it was
   * down.
   */
  private static final long MAX_TICK_INTERVAL_MILLIS = TimeUnit.HOURS.toMillis(1);

  final State state;
  private final Catalog catalog;
  private final PlayerQueue queue;
  private final BinaryCommands binary;
  private final RedisCommands redis;
  private final LongCommands longCommands;
  private final PageStager pages;
  private final Exports exports;

  /**
   * Creates an engine with no boards.
   *
   * @param helpers threads to share large rounds with; {@code partitions - 1} can be kept busy
   * @param random the source of the hash key, which should be secret if ids are untrusted
   */
  public Engine(int partitions, Executor helpers, RandomGenerator random) {
    checkPartitions(partitions);
    state = new State(partitions, random.nextLong());
    catalog = state.catalog;
    queue = new PlayerQueue(catalog, state.stamps, helpers);
    exports = new Exports(catalog, state.merge, random);
    binary = new BinaryCommands(state, queue, exports, new Pacer());
    Watches watches = state.watches;
    SplittableRandom draws = new SplittableRandom(random.nextLong());
    redis = new RedisCommands(catalog, state.stamps, queue, watches, draws, new Pacer());
    longCommands =
        new LongCommands(
            catalog,
            state.stamps,
            watches,
            draws,
            helpers,
            pacer -> new BinaryCommands(state, queue, exports, pacer));
    pages = new PageStager(catalog);
  }

  public static void checkPartitions(int partitions) {
    if (partitions < 1 || partitions > MAX_PARTITIONS) {
      throw new IllegalArgumentException(
          "partitions must be from 1 to " + MAX_PARTITIONS + ", not " + partitions);
    }
  }

  /**
   * Executes whole frames in order, and appends one reply for each. A bad request gets an error
   * reply and changes nothing. The more frames a call has, the less each costs.
   *
   * @param clock nanoseconds since 1970
   */
  public void execute(byte[] frames, int from, int to, long clock, WireWriter replies) {
    long millis = EpochNanos.toMillis(clock);
    int staged = from;
    state.sessions.begin(replies);
    for (int frame = from, number = 0;
        frame < to;
        frame += Frames.length(frames, frame), number++) {
      if (frame >= staged && PageStager.asksForPage(frames, frame)) {
        staged = pages.stage(frames, frame, to);
      }
      if (millis != catalog.loggedMillis() && advancesClock(frames, frame)) {
        queue.flush(replies); // what waits there was asked at the old time
        catalog.setLoggedMillis(millis);
      }
      if (Frames.isRedis(frames, frame)) {
        redis.execute(frames, frame, clock, replies);
      } else if (Frames.flags(frames, frame) != Frames.ANSWERED) {
        binary.execute(frames, frame, number, clock, replies);
      } else {
        queue.flush(replies);
        int reply = replies.size();
        replies.writeRaw(frames, frame, Frames.length(frames, frame));
        Frames.setFlags(replies.array(), reply, 0);
      }
    }
    queue.flush(replies);
    state.sessions.collect(replies);
    catalog.arena.keepUp();
  }

  private static boolean advancesClock(byte[] frames, int frame) {
    return Frames.isWrite(frames, frame)
        && (Frames.isRedis(frames, frame)
            || !requireNonNull(Opcode.of(Frames.code(frames, frame))).precedesClockAdvance());
  }

  /**
   * Whether the engine applies the current format's rules, with this window for idempotency keys.
   */
  public boolean isConfigured(Duration idempotencyWindow) {
    return !catalog.format.isVersion1()
        && state.keys.getWindowMillis() == idempotencyWindow.toMillis();
  }

  public boolean isFormatVersion1() {
    return catalog.format.isVersion1();
  }

  /** Returns the bytes that hold idempotency keys and their results. */
  public long getIdempotencyBytes() {
    return state.keys.bytes();
  }

  /** If a keyed write has run, writes its result as an {@link Frames#ANSWERED} frame. */
  public boolean recall(byte[] frames, int frame, WireWriter out) {
    int reply = out.size();
    try {
      if (!Frames.has(frames, frame, Frames.KEYED)
          || !state.keys.repeat(frames, frame, catalog.latestMillis(), out)) {
        return false;
      }
    } catch (RostrumException refusal) {
      Frames.writeError(out, Frames.id(frames, frame), refusal);
    }
    Frames.setFlags(out.array(), reply, Frames.ANSWERED);
    return true;
  }

  /** Ends every export and backup in progress, which frees the old rows that they keep. */
  public void endExports() {
    exports.closeAll();
  }

  /** Returns the way to run slow commands without holding up the others. */
  public LongCommands longCommands() {
    return longCommands;
  }

  public Archives archives() {
    return catalog.timetable.archives;
  }

  /**
   * Returns the requests that should be logged right after a tick, so that long work runs in
   * slices.
   */
  public List<Periods.Advance> longWorkBy(long clock) {
    return catalog
        .timetable
        .longCarriesBy(Math.max(catalog.latestMillis(), EpochNanos.toMillis(clock)))
        .stream()
        .map(Periods.Advance::new)
        .toList();
  }

  /**
   * Whether an export or a backup is in progress, which may read archives that the state has given
   * up.
   */
  public boolean hasExports() {
    return exports.areOpen();
  }

  public Backlog backlog() {
    return catalog.history.backlog;
  }

  public Erasures erasures() {
    return state.erasures;
  }

  public CarryOverPlanner getCarryOverPlanner() {
    return catalog.timetable.carryOvers;
  }

  public ZoneRulesTable getZoneRules() {
    return catalog.timetable.zones;
  }

  public PlayerLocator getPlayerLocator() {
    return catalog.locator;
  }

  /** Returns the number of boards and keys. */
  public int countNames() {
    return catalog.countNames();
  }

  /**
   * Starts the search for a frame whose opcode {@link Opcode#searchesBoards}, or returns null if it
   * needs none.
   */
  public PlayerLocator.@Nullable Search prepareSearch(byte[] frames, int frame) {
    return ModerationCommands.prepareSearch(catalog, frames, frame);
  }

  /**
   * Returns the memory that archiving has freed so far. Replay needs it again until a snapshot
   * lists the archives.
   */
  public long getArchivedBytes() {
    return catalog.timetable.getArchivedBytes();
  }

  /**
   * Returns the latest time that was ever logged, in milliseconds since 1970, or {@link
   * Long#MIN_VALUE}.
   */
  public long getLatestMillis() {
    return catalog.latestMillis();
  }

  /**
   * Whether advancing the logged time to {@code clock} would end a period, or expire a board or an
   * idempotency key.
   */
  public boolean hasDeadlineBy(long clock) {
    return hasDeadlineByMillis(EpochNanos.toMillis(clock));
  }

  /** Passes the time of each {@link AcceptClock} request to a listener. */
  public void onClockAccepted(LongConsumer listener) {
    state.clockAcceptedListener = listener;
  }

  /**
   * Moves a state that is in the future back to {@code clock}, outside the log, and describes the
   * changes. A snapshot must follow before any write. It returns no changes if the state is not in
   * the future.
   */
  public List<String> rewindClock(long clock) {
    if (catalog.latestMillis() <= EpochNanos.toMillis(clock) + Limits.MAX_CLOCK_STEP.toMillis()) {
      return List.of();
    }

    state.keys.rewind(EpochNanos.toMillis(clock));
    return new ClockRewinder(catalog, clock).rewind(state.stamps);
  }

  /** Returns a new estimator of what requests will cost. */
  public Forecast newForecast() {
    return new Forecast(catalog);
  }

  /**
   * Does a short slice of upkeep that no reply depends on: it frees dropped and expired boards and
   * closes idle exports. Call it now and then, and again soon if it returns true.
   */
  public boolean tidy(long clock) {
    exports.closeIdle(clock);
    boolean moreExpired = catalog.expireSome();
    moreExpired |= state.keys.forgetSome(catalog.latestMillis());
    return catalog.arena.releaseSome() || moreExpired;
  }

  /**
   * Whether a period has changed, or a board or an idempotency key has expired, since the latest
   * write. Only writes move the engine's time, so that replay agrees; a {@link RedisCommand#TICK}
   * is the write that does nothing else.
   */
  public boolean needsTick(long clock) {
    long millis = EpochNanos.toMillis(clock);
    return hasDeadlineByMillis(millis)
        || (millis - MAX_TICK_INTERVAL_MILLIS > catalog.latestMillis()
            && hasDeadlineByMillis(Stretch.FOREVER - 1));
  }

  private boolean hasDeadlineByMillis(long millis) {
    return catalog.changesBy(millis) || state.keys.isOverdue(catalog.latestMillis(), millis);
  }

  /**
   * Writes the frame that must be logged ahead of a batch in which a watching client has an EXEC.
   */
  public void restateWatch(long client, WireWriter frames) {
    redis.restateWatch(client, frames);
  }

  /**
   * Makes every later image hold the watches and a note, as a node of a cluster needs. Returns the
   * note of the image that was loaded.
   */
  public Optional<byte[]> keepNote(Supplier<byte[]> note) {
    state.note = note;
    return Optional.ofNullable(state.loadedNote);
  }

  /** Ends the watches of clients who can no longer end them. */
  public void forgetWatches(LongPredicate clients) {
    state.watches.forget(clients);
  }

  /** Returns a new register of the clients that wait for this engine's keys to fill. */
  public <T> Waiters<T> newWaiters() {
    return new Waiters<>(catalog);
  }

  /** Freezes the present state for a snapshot. */
  public Image image() {
    return state.image(false);
  }

  /** Returns what fills this engine, which must be new, from an image of at most so many bytes. */
  public ImageLoader loader(long maxBytes) {
    return new ImageLoader(state, maxBytes);
  }

  /** Reads every row. */
  public Summary summary() {
    List<Board> boards = catalog.all();
    return new Summary(
        boards.size(),
        boards.stream().flatMap(state::withPeriods).mapToLong(Board::size).sum(),
        state.digest());
  }

  /** Returns the bytes that hold boards, rows, ids, indexes and client sessions. */
  public long bytesInUse() {
    return state.bytesInUse();
  }

  /** Returns the bytes that rows have left, which only rows can use again. */
  public long bytesSpare() {
    return catalog.arena.memory.bytesSpare();
  }
}
