package dev.rostrum.engine.board;

import dev.rostrum.api.Limits;
import java.util.Arrays;
import java.util.concurrent.Executor;

/**
 * Consecutive operations on players, gathered so that they can be staged. A large round of writes
 * runs its partitions in parallel, and a large round of reads its shares; anything else runs on the
 * calling thread. The results equal those of running them one by one.
 *
 * <p>Owned by the engine's thread, which works too and waits for its helpers.
 */
final class Round {
  /** Waking a thread costs as much as a few dozen operations. */
  private static final int MIN_PARALLEL = 256;

  private static final int MAX_PARALLEL = 1024;

  private final Arena arena;
  private final Crew crew;
  private final PlayerOp[] ops;
  private final int capacity;
  private final Stager[] stagers;
  private int count;
  private int writes;

  /** Whether a write reads other partitions, which must then be still. */
  private boolean serial;

  Round(Arena arena, Executor helpers) {
    int partitions = arena.partitions.length;
    this.arena = arena;
    this.crew = new Crew(helpers, partitions, this::runShare);
    this.capacity = partitions == 1 ? Stager.WINDOW : MAX_PARALLEL;
    this.ops = new PlayerOp[capacity + Limits.MAX_CYCLES]; // a submission's periods stay together
    this.stagers = new Stager[partitions];
    Arrays.setAll(ops, i -> new PlayerOp(partitions));
    Arrays.setAll(stagers, i -> new Stager(arena));
  }

  /** Returns the operation to decode into. It joins the round only with {@link #accept}. */
  PlayerOp next() {
    return ops[count];
  }

  int waiting() {
    return count;
  }

  /** Returns whether the round is now full. */
  boolean accept() {
    PlayerOp op = ops[count++];
    arena.hasher.hash(op.row.player);
    op.setIndex = op.target.setIndex(op.row.player);
    writes += op.isWrite() ? 1 : 0;
    serial |= op.isSerial();
    return count >= capacity;
  }

  /** Runs the operations and empties the round. Returns how many results {@link #get} has. */
  int run() {
    if (count >= MIN_PARALLEL && !serial && (writes == 0 || writes == count)) {
      crew.runAll();
    } else {
      for (int i = 0; i < count; i++) {
        stagers[0].add(ops, i);
      }
      stagers[0].finish(ops);
    }
    int results = count;
    count = 0;
    writes = 0;
    serial = false;
    return results;
  }

  PlayerOp get(int index) {
    return ops[index];
  }

  private void runShare(int share) {
    for (int i = 0; i < count; i++) {
      int owner = writes == 0 ? i * stagers.length / count : ops[i].target.home + ops[i].setIndex;
      if (owner == share) {
        stagers[share].add(ops, i);
      }
    }
    stagers[share].finish(ops);
  }
}
