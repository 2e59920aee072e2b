package dev.rostrum.engine.store;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * An order-statistic skiplist of rows, in blocks: {@link Leaves} under {@link Express} lanes. It
 * knows keys and positions only; {@link RankedSet} joins it to the hash index.
 *
 * <p>Every leaf but a lone or a last one holds 20 to 80 rows, and every span equals the rows
 * beneath it. A search costs O(log N) with a base near 45, and a row's position is its index in its
 * leaf plus the spans to its left on the way up.
 *
 * <p>Any thread may read while nobody writes.
 */
public class SkipList extends Lanes {
  private static final int MIN_ROWS = Leaves.MAX_ROWS / 4;

  /** How full {@link #append} leaves a leaf: the next writes should not split them all. */
  private static final int APPEND_ROWS = Leaves.MAX_ROWS * 4 / 5;

  final Leaves leaves;
  final RowOrder order;
  private int size;
  private int rowsWithTails;

  /** The sums of the score words' halves, which no number of rows can overflow. */
  private long highSum;

  private long lowSum;

  public SkipList(Partition partition, RowOrder order) {
    super(partition);
    this.leaves = partition.leaves;
    this.order = order;
  }

  /** Called when the buffer's rows from {@code from} up to {@code to} have changed leaves. */
  void rowsMoved(RowBuffer rows, int from, int to, int fromLeaf, int toLeaf) {}

  public int size() {
    return size;
  }

  public long score(long place) {
    return leaves.score(Place.leaf(place), Place.index(place));
  }

  public long time(long place) {
    return leaves.time(Place.leaf(place), Place.index(place));
  }

  public void load(long place, Row into) {
    leaves.load(Place.leaf(place), Place.index(place), into);
  }

  /** Returns a row in the partition's scratch holder, which is the writer's. */
  public final Row peek(long place) {
    load(place, partition.scratch);
    return partition.scratch;
  }

  public void loadTail(long place, Tail into) {
    partition.ids.loadTail(leaves.id(Place.leaf(place), Place.index(place)), into);
  }

  public BigInteger sumOfScoreWords() {
    return BigInteger.valueOf(highSum).shiftLeft(Integer.SIZE).add(BigInteger.valueOf(lowSum));
  }

  public final int rowsWithTails() {
    return rowsWithTails;
  }

  private void tally(long score, long id, int sign) {
    rowsWithTails += Ids.hasTail(id) ? sign : 0;
    highSum += sign * (score >> Integer.SIZE);
    lowSum += sign * (score & 0xFFFF_FFFFL);
  }

  /** Queues this many rows from a place on, as far as they are in its leaf or the next. */
  public void prefetch(long place, int rows, Prefetcher prefetcher) {
    int leaf = Place.leaf(place);
    int end = Place.index(place) + rows;
    leaves.prefetchRows(leaf, Place.index(place), end, prefetcher);
    int next = leaves.next(leaf);
    if (end > leaves.count(leaf) && next != Memory.NONE) {
      leaves.prefetchRows(next, 0, end - leaves.count(leaf), prefetcher);
    }
  }

  /** Queues the ids of this many rows from a place on, once the rows themselves are at hand. */
  public void prefetchIds(long place, int rows, Prefetcher prefetcher) {
    if (!Ids.isStored(
        leaves.id(Place.leaf(place), Place.index(place)))) { // nor are its neighbours'
      return;
    }
    long at = place;
    for (int i = 0; i < rows && at != Place.NOWHERE; i++, at = next(at)) {
      partition.ids.prefetch(leaves.id(Place.leaf(at), Place.index(at)), prefetcher);
    }
  }

  /** Returns the place after this one, or nowhere. */
  public long next(long place) {
    return atOrAfter(Place.leaf(place), Place.index(place) + 1);
  }

  /** Returns the place before this one, or nowhere. The last row is before nowhere. */
  public long previous(long place) {
    if (Place.index(place) > 0) {
      return Place.of(Place.leaf(place), Place.index(place) - 1);
    }
    int position = place == Place.NOWHERE ? size : position(place);
    return position == 0 ? Place.NOWHERE : select(position - 1);
  }

  private long atOrAfter(int leaf, int index) {
    return index < leaves.count(leaf) ? Place.of(leaf, index) : Place.of(leaves.next(leaf), 0);
  }

  /** Returns the number of rows before a place. */
  public int position(long place) {
    int before = Place.index(place);
    for (int block = Place.leaf(place), level = height; level > 0; level--) {
      int parent = express.parent(block);
      before += express.spanBefore(parent, express.slot(block));
      block = parent;
    }
    return before;
  }

  /** Returns the place that has this many rows before it, or nowhere. */
  public long select(int position) {
    return position >= size ? Place.NOWHERE : select(position, 0);
  }

  /** Returns the block that many levels above the leaves, with the position within it. */
  final long select(int position, int level) {
    int block = root;
    int rest = position;
    for (int above = height; above > level; above--) {

      int slot = express.slotAt(block, rest);
      rest -= express.spanBefore(block, slot);
      block = express.child(block, slot);
    }
    return Place.of(block, rest);
  }

  public final int countBefore(Row key) {
    return countBefore(key, null);
  }

  /** A probe that has gone towards the key in this list saves the search. */
  public int countBefore(Row key, @Nullable Probe probe) {
    return size == 0 ? 0 : position(locate(key, probe));
  }

  /** Returns the place of the first row at or after the key, or nowhere. */
  public long seek(Row key) {
    if (size == 0) {
      return Place.NOWHERE;
    }
    long place = locate(key, null);
    return atOrAfter(Place.leaf(place), Place.index(place));
  }

  /** Returns where the key would go, which may be just past a leaf's last row. */
  private long locate(Row key, @Nullable Probe probe) {
    int guess = probe == null ? Memory.NONE : probe.guessLeaf(this);
    int index =
        probe == null || guess == Memory.NONE
            ? 0
            : leaves.countBefore(guess, key, order, probe.window());
    if (index > 0 && index < leaves.count(guess)) {
      return Place.of(guess, index);
    }
    int leaf = blockFor(key, 0); // at an edge, only the separators can tell
    return Place.of(
        leaf, leaf == guess ? index : leaves.countBefore(leaf, key, order, Leaves.NO_WINDOW));
  }

  /** Returns the node that many levels above the leaves on the way to the key. */
  final int blockFor(Row key, int level) {
    int block = root;
    for (int above = height; above > level; above--) {
      block = express.child(block, express.slotFor(block, key, order));
    }
    return block;
  }

  /** Adds the row if it is absent, and removes it if it is present. Not for an indexed list. */
  public final void toggle(Row row) {
    long place = seek(row);
    if (place != Place.NOWHERE
        && leaves.compare(Place.leaf(place), Place.index(place), row, order) == 0) {
      removeAt(place);
    } else {
      insert(row);
    }
  }

  /** Not for an indexed list. */
  public final void insert(Row row) {
    insertRow(row, partition.ids.store(row), null);
  }

  /** Leaves an index to the caller. */
  public final void removeAt(long place) {
    partition.ids.free(removeRow(place));
  }

  /** Adds a row, and returns its leaf. */
  final int insertRow(Row row, long id, @Nullable Probe probe) {
    byte fingerprint = PlayerHasher.fingerprint(row.player.hash());
    RowBuffer rows = partition.rows;
    if (size == 0) {
      rows.count = 0;
      rows.insert(0, row.score, row.time, id, fingerprint);
      return append(rows);
    }
    long place = locate(row, probe);
    int leaf = Place.leaf(place);
    int index = Place.index(place);
    if (leaves.count(leaf) == Leaves.MAX_ROWS) {
      int right = split(leaf);
      if (index > Leaves.MAX_ROWS / 2) {
        leaf = right;
        index -= Leaves.MAX_ROWS / 2;
      }
    }
    if (!leaves.tryInsert(leaf, index, row.score, row.time, id, fingerprint)) {
      rows.count = 0;
      leaves.unpack(leaf, rows);
      rows.insert(index, row.score, row.time, id, fingerprint);
      leaves.pack(leaf, rows, 0, rows.count);
    }
    addToSpans(leaf, 1);
    tally(row.score, id, 1);
    size++;
    return leaf;
  }

  private int split(int leaf) {
    RowBuffer rows = partition.rows;
    rows.count = 0;
    leaves.unpack(leaf, rows);
    int half = rows.count / 2;
    leaves.pack(leaf, rows, 0, half);
    int right = addLeafAfter(leaf, rows, half);
    rowsMoved(rows, half, rows.count, leaf, right);
    return right;
  }

  /** Makes a leaf of the buffer's rows from {@code from} on, which the spans already count. */
  private int addLeafAfter(int leaf, RowBuffer rows, int from) {
    int right = leaves.create();
    leaves.pack(right, rows, from, rows.count);
    leaves.setNext(right, leaves.next(leaf));
    leaves.setNext(leaf, right);
    int parent = linkAfter(leaf, leaves.count(leaf), right, rows.count - from);
    setSeparator(parent, express.slot(right), rows, from);
    return right;
  }

  private void setSeparator(int node, int slot, RowBuffer rows, int index) {
    long id = partition.ids.copy(rows.ids[index]);
    express.setSeparator(node, slot, rows.scores[index], rows.times[index], id);
    express.summarise(node);
  }

  static boolean isReadyToAppend(RowBuffer rows) {
    return rows.count == APPEND_ROWS;
  }

  /** Adds sorted rows, which all follow the present ones, as a new leaf, and returns it. */
  final int append(RowBuffer rows) {
    int leaf;
    if (size == 0) {
      leaf = leaves.create();
      leaves.pack(leaf, rows, 0, rows.count);
      root = leaf;
    } else {
      int last = Place.leaf(select(size - 1));
      addToSpans(last, rows.count);
      leaf = addLeafAfter(last, rows, 0);
    }
    for (int i = 0; i < rows.count; i++) {
      tally(rows.scores[i], rows.ids[i], 1);
    }
    size += rows.count;
    return leaf;
  }

  /** Removes a row, and returns its id's word, which the caller frees or reuses. */
  final long removeRow(long place) {
    int leaf = Place.leaf(place);
    long id = leaves.id(leaf, Place.index(place));
    tally(score(place), id, -1);
    int left = leaves.remove(leaf, Place.index(place));
    addToSpans(leaf, -1);
    if (--size == 0 && height == 0) {
      freeLeaf(leaf);
      root = Memory.NONE;
    } else if (left < MIN_ROWS && height > 0) {
      refill(leaf);
    }
    return id;
  }

  private void refill(int leaf) {
    int parent = express.parent(leaf);
    int slot = pairSlot(leaf);
    int left = express.child(parent, slot);
    int right = express.child(parent, slot + 1);
    RowBuffer rows = partition.rows;
    rows.count = 0;
    leaves.unpack(left, rows);
    int leftCount = rows.count;
    leaves.unpack(right, rows);
    int keep = rows.count <= 3 * MIN_ROWS ? rows.count : rows.count / 2;
    leaves.pack(left, rows, 0, keep);
    rowsMoved(rows, leftCount, keep, right, left);
    rowsMoved(rows, keep, leftCount, left, right);
    partition.ids.free(express.id(parent, slot + 1));
    if (keep == rows.count) {
      leaves.setNext(left, leaves.next(right));
      freeLeaf(right);
      unlinkAfter(parent, slot);
    } else {
      leaves.pack(right, rows, keep, rows.count);
      express.setSpan(parent, slot, keep);
      express.setSpan(parent, slot + 1, rows.count - keep);
      setSeparator(parent, slot + 1, rows, keep);
    }
  }

  private void freeLeaf(int leaf) {
    leaves.free(leaf);
    partition.leavesFreed++;
  }

  /**
   * Frees the last leaf, and returns whether anything is left. Once this has been called, the list
   * is good for nothing else.
   */
  public boolean releaseSome() {
    if (root == Memory.NONE) {
      return false;
    }
    int block = root;
    for (int level = height; level > 0; level--) {
      block = express.child(block, express.count(block) - 1);
    }
    RowBuffer rows = partition.rows;
    rows.count = 0;
    leaves.unpack(block, rows);
    while (rows.count > 0) {
      partition.ids.free(rows.ids[--rows.count]);
    }
    int parent = express.parent(block);
    freeLeaf(block);
    while (parent != Memory.NONE) {
      int last = express.count(parent) - 1;
      partition.ids.free(express.id(parent, last));
      express.remove(parent, last);
      if (last > 0) {
        return true;
      }
      block = parent;
      parent = express.parent(block);
      express.free(block);
    }
    root = Memory.NONE;
    return false;
  }
}
