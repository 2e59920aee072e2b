package dev.rostrum.engine.store;

/**
 * The express lanes of one skiplist: its top block and its height.
 *
 * <p>The textbook skiplist promotes a row at random. Here a block is promoted when it splits, and
 * joins a neighbour when it runs low, so every level stays balanced and churn leaves no holes.
 */
abstract class Lanes {
  private static final int MIN_ENTRIES = Express.MAX_ENTRIES / 4;

  final Partition partition;
  final Express express;

  /** The top block, which is a leaf at height 0. */
  int root = Memory.NONE;

  int height;

  Lanes(Partition partition) {
    this.partition = partition;
    this.express = partition.express;
  }

  final void addToSpans(int leaf, int delta) {
    for (int block = leaf, level = height; level > 0; level--) {
      int parent = express.parent(block);
      express.addToSpan(parent, express.slot(block), delta);
      block = parent;
    }
  }

  /**
   * Links in a new block that took its rows from the end of {@code left}, and returns its parent.
   * The caller sets its separator and summarises the parent.
   */
  final int linkAfter(int left, int leftSpan, int right, int rightSpan) {
    if (left == root) {
      root = express.create();
      height++;
      express.insert(root, 0, left, leftSpan);
    } else if (express.count(express.parent(left)) == Express.MAX_ENTRIES) {
      split(express.parent(left));
    }
    int parent = express.parent(left);
    express.setSpan(parent, express.slot(left), leftSpan);
    express.insert(parent, express.slot(left) + 1, right, rightSpan);
    return parent;
  }

  private void split(int node) {
    int half = Express.MAX_ENTRIES / 2;
    int right = express.create();
    express.transfer(node, half, right, 0, half);
    express.summarise(node);
    express.summarise(right);
    int parent = linkAfter(node, express.totalSpan(node), right, express.totalSpan(right));
    express.moveSeparator(right, 0, parent, express.slot(right));
    express.summarise(parent);
  }

  /** Returns the slot of the first of two neighbours, one of which is this block. */
  final int pairSlot(int block) {
    return Math.max(0, express.slot(block) - 1);
  }

  /** Unlinks the entry after {@code slot}, whose rows have moved to the entry at it. */
  final void unlinkAfter(int node, int slot) {
    express.setSpan(node, slot, express.span(node, slot) + express.span(node, slot + 1));
    express.remove(node, slot + 1);
    express.summarise(node);
    if (node == root && express.count(node) == 1) {
      root = express.child(node, 0);
      height--;
      express.setParent(root, Memory.NONE, 0);
      express.free(node);
    } else if (node != root && express.count(node) < MIN_ENTRIES) {
      refill(node);
    }
  }

  private void refill(int node) {
    int parent = express.parent(node);
    int slot = pairSlot(node);
    int left = express.child(parent, slot);
    int right = express.child(parent, slot + 1);
    int leftCount = express.count(left);
    int total = leftCount + express.count(right);
    int keep = total <= 3 * MIN_ENTRIES ? total : total / 2;
    express.moveSeparator(parent, slot + 1, right, 0);
    if (keep > leftCount) {
      express.transfer(right, 0, left, leftCount, keep - leftCount);
    } else {
      express.transfer(left, keep, right, 0, leftCount - keep);
    }
    express.summarise(left);
    if (keep == total) {
      express.free(right);
      unlinkAfter(parent, slot);
      return;
    }
    express.summarise(right);
    express.moveSeparator(right, 0, parent, slot + 1);
    express.setSpan(parent, slot, express.totalSpan(left));
    express.setSpan(parent, slot + 1, express.totalSpan(right));
    express.summarise(parent);
  }
}
