package dev.rostrum.engine.redis;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.board.PlayerQueue;
import dev.rostrum.engine.board.Stamps;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs slow commands with pauses, in which the engine serves whatever they do not {@link #blocks
 * block}. That commutes with them, so the result is as if they had run at once, as they do in
 * replay. They have their own scratch space, and their own logged time.
 *
 * <p>One run at a time. Its thread and the engine's must take turns.
 */
public final class LongCommands {
  /** Runs the slow requests of Rostrum's own protocol, each of which comes alone. */
  public interface Binary {
    void executeSlow(byte[] frames, long clock, WireWriter out);

    /** Whether a frame has to wait for the slow one though it touches other boards. */
    boolean mustFollow(byte[] slow, byte[] frames, int frame);
  }

  private final Catalog catalog;
  private final Binary binary;
  private final PlayerQueue queue;
  private final RedisCommands redis;
  private final Pacer pacer = new Pacer();
  private final Footprint footprint = new Footprint();
  private @Nullable Claim claim;
  private long othersMillis;
  private long othersLatest;

  /** What the running commands need to stay as it is. */
  private static final class Claim {
    final Set<BoardName> unwritten = new HashSet<>();
    final Set<BoardName> unread = new HashSet<>();
    byte @Nullable [] binaryFrame;
    boolean everything;
    boolean writes;

    /** In a cluster a client's next frames can reach a node that is still running these. */
    boolean watches;

    /** Whether they take stamps, which come in the order of the log. */
    boolean stamps;
  }

  public LongCommands(
      Catalog catalog,
      Stamps stamps,
      Watches watches,
      RandomGenerator random,
      Executor helpers,
      Function<Pacer, Binary> binary) {
    this.binary = binary.apply(pacer);
    this.catalog = catalog;
    this.queue = new PlayerQueue(catalog, stamps, helpers);
    this.redis = new RedisCommands(catalog, stamps, queue, watches, random, pacer);
  }

  /**
   * Executes frames of Redis commands or one binary frame, as the engine would. During a pause the
   * engine may execute frames that are not blocked, at no earlier {@link #floorOf time}, and must
   * take no image.
   */
  public void execute(byte[] frames, int to, long clock, WireWriter replies, Runnable pause) {
    Claim needs = claimFor(frames, to);
    if (needs.writes) {
      catalog.setLoggedMillis(EpochNanos.toMillis(clock));
    }
    long ownMillis = catalog.loggedMillis();
    long ownLatest = catalog.latestMillis();
    othersMillis = ownMillis;
    othersLatest = ownLatest;
    claim = needs;
    pacer.offerTo(
        () -> {
          catalog.lend(
              name -> needs.everything || needs.unwritten.contains(name),
              othersMillis,
              othersLatest);
          catalog.history.backlog.defer(true);
          pause.run();
          catalog.history.backlog.defer(false);
          othersMillis = catalog.loggedMillis();
          othersLatest = catalog.latestMillis();
          catalog.lend(null, ownMillis, ownLatest);
        });
    if (needs.binaryFrame != null) {
      binary.executeSlow(frames, clock, replies);
    } else {
      for (int frame = 0; frame < to; frame += Frames.length(frames, frame)) {
        redis.execute(frames, frame, clock, replies);
      }
    }
    queue.flush(replies);
    pacer.offerTo(null);
    catalog.history.backlog.longCommandEnded();
    catalog.lend(null, ownMillis, othersLatest);
    catalog.setLoggedMillis(othersMillis);
    claim = null;
  }

  private Claim claimFor(byte[] frames, int to) {
    Claim needs = new Claim();
    needs.binaryFrame = Frames.isRedis(frames, 0) ? null : frames;
    for (int frame = 0; frame < to; frame += Frames.length(frames, frame)) {
      needs.writes |= Frames.isWrite(frames, frame);
      needs.watches |= RedisCommand.isAboutAWatch(frames, frame);
    }
    needs.everything =
        !footprint.visit(
            frames,
            0,
            to,
            (name, use) -> {
              BoardName root = catalog.rootName(name).copy();
              Board board = catalog.peek(root);
              needs.unwritten.add(root);
              needs.unwritten.add(name.copy());
              // Nor may a board come to have periods, one of which would take this name.
              needs.unwritten.add(Objects.requireNonNullElse(name.beforeLastColon(), name).copy());
              // A look at an expired board clears it, and one at a board with periods settles them.
              if (use != Footprint.Use.READ
                  || (board != null && (board.deadline() != Board.NEVER || board.isRoot()))) {
                needs.unread.add(root);
                needs.unread.add(name.copy());
              }
              needs.stamps |= use == Footprint.Use.FILL && board != null && !board.isKey;
              return true;
            });
    return needs;
  }

  /** Whether these frames have to wait for the run in progress. */
  public boolean blocks(byte[] frames, int to) {
    Claim held = claim;
    if (held == null) {
      return false;
    }
    byte[] slow = held.binaryFrame;
    for (int frame = 0;
        (slow != null || held.watches) && frame < to;
        frame += Frames.length(frames, frame)) {
      if (Frames.isRedis(frames, frame)
          ? held.watches && RedisCommand.isAboutAWatch(frames, frame)
          : slow != null && binary.mustFollow(slow, frames, frame)) {
        return true;
      }
    }
    return !footprint.visit(
        frames,
        0,
        to,
        (name, use) ->
            !held.everything
                && !(use == Footprint.Use.READ ? held.unread : held.unwritten)
                    .contains(catalog.rootName(name))
                && !(held.stamps && use == Footprint.Use.FILL));
  }

  /**
   * Returns a clock reading, raised if need be: one that stepped back would clear expired boards.
   */
  public long floorOf(long clock) {
    return claim == null
        ? clock
        : Math.max(clock, TimeUnit.MILLISECONDS.toNanos(catalog.loggedMillis()));
  }
}
