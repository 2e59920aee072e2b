package dev.rostrum.engine.store;

/**
 * Walks ahead of one operation, a cache miss at a time. Each step reads what the step before
 * queued, and queues what the next will read; run across a window of operations, with a {@link
 * Prefetcher#fetch} between steps, their misses overlap.
 *
 * <p>A probe changes nothing, and the set must not change between its steps. What it finds is
 * checked before use, except by {@link #find}. Owned by one thread.
 */
public final class Probe {
  public static final int KEY_STEPS = 4;
  public static final int PAGE_STEPS = 5;

  private int leaf;
  private int row;
  private int target;

  private int window;
  private int leavesFreed;

  /** Forgets where an earlier operation led. */
  public void reset() {
    target = Memory.NONE;
  }

  /** First step towards a player: their slot in the index. */
  public void wantSlot(RankedSet set, Player player, Prefetcher prefetcher) {
    reset();
    PlayerIndex index = set.index();
    if (index != null) {
      index.prefetch(player.hash(), prefetcher);
    }
  }

  /** Second step: their leaf's header. */
  public void wantLeaf(RankedSet set, Player player, Prefetcher prefetcher) {
    PlayerIndex index = set.index();
    leaf = index == null ? set.root : index.likelyLeaf(player.hash());
    if (leaf != Memory.NONE) {
      Leaves.prefetchHeader(leaf, prefetcher);
    }
  }

  /** Third step: their row. */
  public void wantRow(RankedSet set, Player player, Prefetcher prefetcher) {
    byte fingerprint = PlayerHasher.fingerprint(player.hash());
    row = leaf == Memory.NONE ? -1 : set.leaves.candidate(leaf, fingerprint, 0);
    if (row >= 0) {
      set.leaves.prefetchRow(leaf, row, prefetcher);
    }
  }

  /** With the third step: the spans above the leaf, which a rank sums and a write updates. */
  public void wantSpans(RankedSet set, Prefetcher prefetcher) {
    if (row >= 0 && set.height > 0) {
      Express.prefetchSpans(set.express.parent(leaf), set.express.slot(leaf), prefetcher);
    }
  }

  /** With the third step: the rows that a removal moves. */
  public void wantLaterRows(RankedSet set, Prefetcher prefetcher) {
    if (row >= 0) {
      set.leaves.prefetchRows(leaf, row, Leaves.MAX_ROWS, prefetcher);
    }
  }

  /** With the third step: the rows on either side. */
  public void wantNeighbours(RankedSet set, Prefetcher prefetcher) {
    if (row >= 0) {
      set.leaves.prefetchRows(leaf, Math.max(0, row - 1), row + 2, prefetcher);
    }
  }

  /** Fourth step, unless the id is only a word: its bytes, or the row's tail. */
  public void wantId(RankedSet set, Prefetcher prefetcher) {
    if (row >= 0) {
      set.partition.ids.prefetch(set.leaves.id(leaf, row), prefetcher);
    }
  }

  public long likelyPlace() {
    return row < 0 ? Place.NOWHERE : Place.of(leaf, row);
  }

  /** Returns the player's place, provided that the set has not changed since the first step. */
  public long find(RankedSet set, Player player) {
    if (leaf == Memory.NONE) {
      return Place.NOWHERE;
    }
    boolean hit = row >= 0 && set.partition.ids.matches(set.leaves.id(leaf, row), player);
    return hit ? Place.of(leaf, row) : set.find(player);
  }

  /**
   * Takes one of the steps towards a key: the summaries of the node above its leaf, the entries
   * there that matter, the leaf's header, and its rows.
   */
  public void stepTowards(
      int step, RankedSet set, Row key, boolean inserts, Prefetcher prefetcher) {
    if (set.height == 0) {
      reset();
      return;
    }
    Express express = set.express;
    switch (step) {
      case 0 -> {
        target = set.blockFor(key, 1);
        leavesFreed = set.partition.leavesFreed;
        Express.prefetchSummaries(target, prefetcher);
      }
      case 1 -> Express.prefetchGroup(target, express.groupFor(target, key.score), prefetcher);
      case 2 -> {
        int slot = express.slotFor(target, key, set.order);
        window = express.windowFor(target, slot, key.score);
        target = express.child(target, slot);
        prefetcher.want(target);
        if (inserts) {
          prefetcher.want(target + 1);
        }
      }
      default -> {
        int end =
            inserts || window == Leaves.NO_WINDOW ? Leaves.MAX_ROWS : window + Leaves.WINDOW_ROWS;
        set.leaves.prefetchRows(target, Math.max(0, window), end, prefetcher);
      }
    }
  }

  /**
   * Takes one of the steps towards the rows from a position on, in a set of many leaves: the node
   * above their leaf, its entries, the headers of that leaf and the next, the rows, and their ids.
   */
  public void stepTowardsPage(
      int step, RankedSet set, int position, int rows, Prefetcher prefetcher) {
    Express express = set.express;
    switch (step) {
      case 0 -> {
        long above = set.select(position, 1);
        leaf = Place.leaf(above);
        row = Place.index(above);
        prefetcher.want(leaf);
      }
      case 1 -> Express.prefetchEntries(leaf, express.groupAt(leaf, row), prefetcher);
      case 2 -> {
        int slot = express.slotAt(leaf, row);
        prefetcher.want(express.child(leaf, Math.min(slot + 1, express.count(leaf) - 1)));
        row -= express.spanBefore(leaf, slot);
        leaf = express.child(leaf, slot);
        prefetcher.want(leaf);
      }
      case 3 -> set.prefetch(likelyPlace(), rows, prefetcher);
      default -> set.prefetchIds(likelyPlace(), rows, prefetcher);
    }
  }

  /** Returns the leaf that the key led to, if it is certainly still a leaf of the set. */
  int guessLeaf(SkipList set) {
    return leavesFreed == set.partition.leavesFreed ? target : Memory.NONE;
  }

  int window() {
    return window;
  }
}
