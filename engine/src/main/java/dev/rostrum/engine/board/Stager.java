package dev.rostrum.engine.board;

import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.Player;
import dev.rostrum.engine.store.Prefetcher;
import dev.rostrum.engine.store.Probe;

/**
 * Runs operations in order, a window at a time, after fetching the memory that the whole window
 * will need. A dependent cache miss costs twenty times an independent one, and an operation is a
 * chain of three to seven; so each link is taken for every operation before the next link for any.
 *
 * <p>Owned by one thread at a time.
 */
final class Stager {
  static final int WINDOW = 32;

  /** Below this there is too little to overlap. */
  private static final int MIN_STAGED = 2;

  private final Prefetcher prefetcher;
  private final Ranker ranker;
  private final int[] window = new int[WINDOW];
  private int count;

  Stager(Arena arena) {
    prefetcher = new Prefetcher(arena.memory);
    ranker = new Ranker(arena);
  }

  /** Queues one of {@code ops}, and runs the window if that fills it. */
  void add(PlayerOp[] ops, int index) {
    window[count++] = index;
    if (count == WINDOW) {
      finish(ops);
    }
  }

  /** Runs whatever is queued. */
  void finish(PlayerOp[] ops) {
    boolean probed = count >= MIN_STAGED;
    if (probed) {
      stagePlayers(ops);
      stageTails(ops);
      if (chooseKeys(ops)) {
        stageKeys(ops);
      }
    }
    for (int i = 0; i < count; i++) {
      PlayerOp op = ops[window[i]];
      if (count < MIN_STAGED) {
        op.probe().reset();
        op.endSearched = 0;
      }
      Player player = op.row.player;
      if (op.board.series == null) {
        op.run(probed ? op.probe().find(op.set(), player) : op.set().find(player), ranker);
      } else {
        op.runOnPeriods(ops, window[i], probed, ranker);
      }
      probed &= !op.isWrite();
    }
    count = 0;
  }

  private void stagePlayers(PlayerOp[] ops) {
    for (int i = 0; i < count; i++) {
      PlayerOp op = ops[window[i]];
      op.probe().wantSlot(op.set(), op.row.player, prefetcher);
    }
    prefetcher.fetch();
    for (int i = 0; i < count; i++) {
      PlayerOp op = ops[window[i]];
      op.probe().wantLeaf(op.set(), op.row.player, prefetcher);
    }
    prefetcher.fetch();
    for (int i = 0; i < count; i++) {
      PlayerOp op = ops[window[i]];
      op.probe().wantRow(op.set(), op.row.player, prefetcher);
      if (op.kind != PlayerOp.SCORE) {
        op.probe().wantSpans(op.set(), prefetcher);
      }
      if (op.isWrite()) {
        op.probe().wantLaterRows(op.set(), prefetcher);
      } else if (op.kind == PlayerOp.STANDING) {
        op.probe().wantNeighbours(op.set(), prefetcher);
      }
    }
    prefetcher.fetch();
  }

  private void stageTails(PlayerOp[] ops) {
    for (int i = 0; i < count; i++) {
      PlayerOp op = ops[window[i]];
      if (op.target.hasTails()) {
        op.probe().wantId(op.set(), prefetcher);
      }
    }
    prefetcher.fetch();
  }

  /** Guesses the key that each operation will search for. Returns whether any will. */
  private boolean chooseKeys(PlayerOp[] ops) {
    boolean any = false;
    for (int i = 0; i < count; i++) {
      PlayerOp op = ops[window[i]];
      long place = op.probe().likelyPlace();
      if (!op.row.player.isNumber()) {
        op.probe().wantId(op.set(), prefetcher);
      }
      op.firstSearched = 0;
      op.endSearched = 0;
      if (op.kind == PlayerOp.SUBMIT) {
        op.plan(place);
        op.firstSearched = op.setIndex;
        op.endSearched = op.scoring.writes ? op.setIndex + 1 : 0;
      } else if (op.findsPosition() && place != Place.NOWHERE && op.board.sets.length > 1) {
        op.loadWords(place, op.row);
        op.endSearched = op.board.sets.length;
      }
      any |= op.endSearched > 0;
    }
    prefetcher.fetch();
    return any;
  }

  private void stageKeys(PlayerOp[] ops) {
    for (int step = 0; step < Probe.KEY_STEPS; step++) {
      for (int i = 0; i < count; i++) {
        PlayerOp op = ops[window[i]];
        for (int set = op.firstSearched; set < op.endSearched; set++) {
          if (op.isWrite() || set != op.setIndex) {
            op.probes[set].stepTowards(step, op.target.sets[set], op.row, op.isWrite(), prefetcher);
          }
        }
      }
      prefetcher.fetch();
    }
  }
}
