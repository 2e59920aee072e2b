package dev.rostrum.server;

import dev.rostrum.api.AsyncLeaderboards;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.board.PlayerLocator;
import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Delays a request that concerns every board until the {@link PlayerLocator} has found the player,
 * in steps between other requests. Owned by the engine's thread.
 */
final class PlayerSearches {
  /** Searching this few boards takes well under a millisecond. */
  private static final int MAX_UNPREPARED_NAMES = 512;

  private static final long TURN_NANOS = 500_000;
  private static final long UNUSED_SEARCH_TIMEOUT_SECONDS = 10;

  private final Engine engine;
  private final EventLoop loop;
  private final Snapshots snapshots;
  private final @Nullable AsyncLeaderboards cluster;
  private final Consumer<Parcel> onReady;
  private final Deque<Parcel> waiting = new ArrayDeque<>();

  /** The search for the first waiting parcel. */
  private PlayerLocator.@Nullable Search search;

  private boolean isTurnScheduled;

  /** {@code cluster} reaches the other nodes through the log, and is null on a single node. */
  @SuppressWarnings("FutureReturnValueIgnored") // the task ends with the loop
  PlayerSearches(
      Engine engine,
      EventLoop loop,
      Snapshots snapshots,
      @Nullable AsyncLeaderboards cluster,
      Consumer<Parcel> onReady) {
    this.engine = engine;
    this.loop = loop;
    this.snapshots = snapshots;
    this.cluster = cluster;
    this.onReady = onReady;
    loop.scheduleWithFixedDelay(
        engine.getPlayerLocator()::dropUnusedSearches,
        0,
        UNUSED_SEARCH_TIMEOUT_SECONDS,
        TimeUnit.SECONDS);
  }

  /** Takes a parcel if its last request needs a search, and returns whether it did. */
  boolean deferIfSearching(Parcel parcel) {
    if (!parcel.searchesBoards || engine.countNames() <= MAX_UNPREPARED_NAMES) {
      return false;
    }
    waiting.add(parcel);
    scheduleTurn();
    return true;
  }

  boolean isIdle() {
    return waiting.isEmpty();
  }

  /** Schedules a turn if there is work, which another node's request can have started. */
  @SuppressWarnings("FutureReturnValueIgnored") // the task ends with the loop
  void scheduleTurn() {
    if (!isTurnScheduled && (!waiting.isEmpty() || engine.getPlayerLocator().hasWork())) {
      isTurnScheduled = true;
      loop.schedule(
          this::runTurn,
          0,
          TimeUnit.NANOSECONDS); // unlike a plain task, it lets the sockets be read first
    }
  }

  private void runTurn() {
    isTurnScheduled = false;
    if (search == null && !waiting.isEmpty()) {
      search = startSearch(waiting.getFirst());
    }
    long start = System.nanoTime();
    while (engine.getPlayerLocator().hasWork() && System.nanoTime() - start < TURN_NANOS) {
      engine.getPlayerLocator().step();
    }
    if (!waiting.isEmpty() && waiting.getFirst().hasWrites) {
      snapshots.addReplayTime(System.nanoTime() - start);
    }
    if (!waiting.isEmpty() && (search == null || search.isComplete())) {
      search = null;
      onReady.accept(waiting.removeFirst());
    }
    scheduleTurn();
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // without the hint the other nodes search in one step
  private PlayerLocator.@Nullable Search startSearch(Parcel parcel) {
    byte[] frames = parcel.frames.array();
    int frame = parcel.findLastFrame();
    if (Frames.flags(frames, frame) == Frames.ANSWERED) {
      return null;
    }
    PlayerLocator.Search started = engine.prepareSearch(frames, frame);
    if (started != null
        && cluster != null
        && Frames.isWrite(frames, frame)
        && !engine.isFormatVersion1()) {
      cluster.call(new SystemRequests.LocatePlayer(started.getPlayer()));
    }
    return started;
  }
}
