package dev.rostrum.engine.board;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.wire.SubmitFlags;
import dev.rostrum.api.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Where operations on players wait for company, so that they can be staged. Anything else that
 * reads or writes a board must {@link #flush} first, and find the board after that. Owned by the
 * engine's thread.
 */
public final class PlayerQueue {
  /** Takes the result of an operation. Results come in the order of the operations. */
  public interface Replier {
    void reply(PlayerOp op, WireWriter out);

    /** Takes an operation on one of a submission's periods, other than the one that answers. */
    default void alsoRan(PlayerOp op) {}
  }

  private final Catalog catalog;
  private final Stamps stamps;
  private final Round round;

  /** The periods that the latest submission to a board with periods went to. */
  public final List<Period> takers = new ArrayList<>();

  private final List<String> missed = new ArrayList<>();

  public PlayerQueue(Catalog catalog, Stamps stamps, Executor helpers) {
    this.catalog = catalog;
    this.stamps = stamps;
    this.round = new Round(catalog.arena, helpers);
  }

  /** Returns the operation to prepare. It joins the queue only with {@link #accept}. */
  public PlayerOp next() {
    return round.next();
  }

  /** Queues the prepared operation, and may flush. */
  public void accept(Replier replier, long clock, WireWriter out) {
    PlayerOp op = round.next();
    op.stamp(stamps, clock);
    Series series = op.board.series;
    if (series != null && op.kind == PlayerOp.SUBMIT) {
      op = spread(op, series, replier);
    }
    // An emptied board loses its deadline, or its name, before the next operation looks for it.
    boolean mayEmpty = op.kind == PlayerOp.REMOVE && op.board.size() <= round.waiting() + 1;
    if (join(op, replier) || mayEmpty) {
      flush(out);
    }
  }

  /** Returns whether the round is full. */
  private boolean join(PlayerOp op, Replier replier) {
    op.chooseTarget(catalog.bans);
    if (op.replier != replier) {
      op.replier = replier;
    }
    return round.accept();
  }

  /**
   * Queues a submission for each of its periods but the longest, and returns the operation for
   * that.
   */
  private PlayerOp spread(PlayerOp first, Series series, Replier replier) {
    takers.clear();
    missed.clear();
    Scoring scoring = first.scoring;
    series.route(
        scoring.has(SubmitFlags.DATED) ? EpochNanos.toMillis(scoring.time) : series.now(),
        scoring.has(Scoring.IMPORTED),
        takers,
        missed);
    if (takers.isEmpty()) {
      first.refuse(series.refusal(missed));
      return first;
    }
    first.board = takers.get(0).board;
    PlayerOp op = first;
    for (int i = 1; i < takers.size(); i++) {
      join(op, replier);
      round.next().follow(op, takers.get(i).board);
      op = round.next();
    }
    if (!missed.isEmpty()) {
      op.missed = List.copyOf(missed);
    }
    return op;
  }

  public void flush(WireWriter out) {
    Board followedUp = null;
    for (int i = 0, results = round.waiting() == 0 ? 0 : round.run(); i < results; i++) {
      PlayerOp op = round.get(i);
      if (op.answers) {
        op.replier.reply(op, out);
      } else {
        op.replier.alsoRan(op);
      }
      if (op.changedBoard() && op.board.settings.history()) {
        op.recordIn(catalog.history);
      }
      if (op.changedBoard() && op.board != followedUp) {
        followedUp = op.board;
        catalog.changed(followedUp);
      }
    }
  }
}
