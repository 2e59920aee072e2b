package dev.rostrum.engine.store;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.getLong;
import static dev.rostrum.api.wire.LittleEndian.putInt;
import static dev.rostrum.api.wire.LittleEndian.putLong;

import java.util.Arrays;

/**
 * The upper levels of the skiplist: nodes of up to 64 entries. An entry has a child, its span (the
 * rows beneath it), and a separator (a key at or before the child's first row and after every
 * earlier row). A node's first separator is blank, since its parent holds it.
 *
 * <pre>
 *  0        4      8       32            64       128     384        640      1152    1664
 *  | parent | slot | count | group spans | pivots | spans | children | scores | times | ids
 * </pre>
 *
 * Entries come in eight groups of eight. The group spans and the pivots (each group's first score)
 * summarise them, so that summing or searching a node reads two cache lines. A leaf's header also
 * starts with its parent and slot, so a rank climbs from either kind of block without a key.
 *
 * <p>Any thread may read while nobody writes.
 */
final class Express {
  static final int MAX_ENTRIES = 64;

  private static final int GROUP = 8;
  private static final int PARENT = 0;
  private static final int SLOT = 4;
  private static final int COUNT = 8;
  private static final int GROUP_SPANS = 32;
  private static final int PIVOTS = 64;
  private static final int SPANS = 128;
  private static final int CHILDREN = SPANS + MAX_ENTRIES * Integer.BYTES;
  private static final int SCORES = CHILDREN + MAX_ENTRIES * Integer.BYTES;
  private static final int TIMES = SCORES + MAX_ENTRIES * Long.BYTES;
  private static final int IDS = TIMES + MAX_ENTRIES * Long.BYTES;
  private static final int NODE_BYTES = IDS + MAX_ENTRIES * Long.BYTES;

  /** Read from {@code 4 * (8 - n)} on, these bytes mask all but the first n of eight ints. */
  private static final byte[] FIRST_INTS = new byte[2 * GROUP * Integer.BYTES];

  static {
    Arrays.fill(FIRST_INTS, 0, GROUP * Integer.BYTES, (byte) -1);
  }

  private final Memory memory;
  private final Ids ids;
  private final CellPool nodes;

  Express(Memory memory, Ids ids) {
    this.memory = memory;
    this.ids = ids;
    this.nodes = new CellPool(memory, NODE_BYTES);
  }

  int create() {
    int node = nodes.takeLines();
    setParent(node, Memory.NONE, 0);
    memory.writeInt(node, COUNT, 0);
    return node;
  }

  /** Frees a node, but not its separators' ids. */
  void free(int node) {
    nodes.giveLines(node);
  }

  int parent(int block) {
    return memory.readInt(block, PARENT);
  }

  int slot(int block) {
    return memory.readInt(block, SLOT);
  }

  void setParent(int block, int parent, int slot) {
    memory.writeInt(block, PARENT, parent);
    memory.writeInt(block, SLOT, slot);
  }

  int count(int node) {
    return memory.readInt(node, COUNT);
  }

  int child(int node, int slot) {
    return memory.readInt(node, CHILDREN + slot * Integer.BYTES);
  }

  int span(int node, int slot) {
    return memory.readInt(node, SPANS + slot * Integer.BYTES);
  }

  long score(int node, int slot) {
    return word(node, SCORES, slot);
  }

  long time(int node, int slot) {
    return word(node, TIMES, slot);
  }

  long id(int node, int slot) {
    return word(node, IDS, slot);
  }

  private long word(int node, int column, int slot) {
    return getLong(memory.page(node), Memory.offset(node) + column + slot * Long.BYTES);
  }

  /** Returns the number of rows under the entries before {@code slot}. */
  int spanBefore(int node, int slot) {
    byte[] page = memory.page(node);
    int start = Memory.offset(node);
    long pairs =
        sumPairs(page, start + GROUP_SPANS, slot >>> 3)
            + sumPairs(page, start + SPANS + (slot & -GROUP) * Integer.BYTES, slot & (GROUP - 1));
    return (int) pairs + (int) (pairs >>> Integer.SIZE);
  }

  /** Sums the first {@code count} of eight ints, two at a time. */
  private static long sumPairs(byte[] page, int at, int count) {
    int mask = (GROUP - count) * Integer.BYTES;
    return (getLong(page, at) & getLong(FIRST_INTS, mask))
        + (getLong(page, at + 8) & getLong(FIRST_INTS, mask + 8))
        + (getLong(page, at + 16) & getLong(FIRST_INTS, mask + 16))
        + (getLong(page, at + 24) & getLong(FIRST_INTS, mask + 24));
  }

  int totalSpan(int node) {
    int last = count(node) - 1;
    return spanBefore(node, last) + span(node, last);
  }

  void addToSpan(int node, int slot, int delta) {
    byte[] page = memory.page(node);
    int span = Memory.offset(node) + SPANS + slot * Integer.BYTES;
    int group = Memory.offset(node) + GROUP_SPANS + (slot >>> 3) * Integer.BYTES;
    putInt(page, span, getInt(page, span) + delta);
    putInt(page, group, getInt(page, group) + delta);
  }

  /** Returns the entry that holds the node's row number {@code index}, counting from 0. */
  int slotAt(int node, int index) {
    int first = groupAt(node, index);
    int rest = index - spanBefore(node, first);
    return first + entriesWithin(node, SPANS + first * Integer.BYTES, rest);
  }

  /** Returns the first slot of the group that holds the node's row number {@code index}. */
  int groupAt(int node, int index) {
    return GROUP * entriesWithin(node, GROUP_SPANS, index);
  }

  /** Returns how many of eight spans end at or before a row that one of them holds. */
  private int entriesWithin(int node, int spans, int index) {
    byte[] page = memory.page(node);
    int at = Memory.offset(node) + spans;
    int entries = 0;
    int rest = index;
    for (int i = 0; i < GROUP - 1; i++) {
      rest -= getInt(page, at + i * Integer.BYTES);
      entries += ~rest >>> 31;
    }
    return entries;
  }

  /** Returns the first slot of the last group that starts at or before a score. */
  int groupFor(int node, long score) {
    return GROUP * laterScoresUpTo(node, PIVOTS, score);
  }

  /** Returns the last entry whose separator is at or before the key. */
  int slotFor(int node, Row key, RowOrder order) {
    int high = lastSlotUpTo(node, key.score);
    if (high == 0 || score(node, high) != key.score || compare(node, high, key, order) <= 0) {
      return high;
    }
    int low = key.score == Long.MIN_VALUE ? 0 : lastSlotUpTo(node, key.score - 1);
    for (high--; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (compare(node, middle, key, order) <= 0) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** Returns where a search of a leaf should start, judging by the separators on either side. */
  int windowFor(int node, int slot, long score) {
    if (slot == 0 || slot + 1 == count(node)) {
      return Leaves.NO_WINDOW;
    }
    long low = score(node, slot);
    long range = score(node, slot + 1) - low;
    int rows = span(node, slot);
    if (score == low || range < rows) { // ties say nothing of the position
      return Leaves.NO_WINDOW;
    }
    int row = (int) ((float) (score - low) / range * rows);
    return Math.max(0, Math.min(row - Leaves.WINDOW_ROWS / 2, rows - Leaves.WINDOW_ROWS));
  }

  private int lastSlotUpTo(int node, long score) {
    int group = groupFor(node, score);
    int slot = group + laterScoresUpTo(node, SCORES + group * Long.BYTES, score);
    return Math.min(slot, count(node) - 1);
  }

  /** Counts the scores up to the given one, among the last seven of eight sorted ones. */
  private int laterScoresUpTo(int node, int scores, long score) {
    byte[] page = memory.page(node);
    int at = Memory.offset(node) + scores;
    int count = 4 * RowOrder.atMost(getLong(page, at + 4 * Long.BYTES), score);
    count += 2 * RowOrder.atMost(getLong(page, at + (count + 2) * Long.BYTES), score);
    return count + RowOrder.atMost(getLong(page, at + (count + 1) * Long.BYTES), score);
  }

  private int compare(int node, int slot, Row key, RowOrder order) {
    long score = score(node, slot);
    long time = time(node, slot);
    long id = order.isSettled(score, time, key) ? 0 : id(node, slot); // spares a cache miss
    return order.compare(score, time, id, ids, key);
  }

  /** Sets a separator, which takes over the id's word. The node needs a {@link #summarise}. */
  void setSeparator(int node, int slot, long score, long time, long id) {
    byte[] page = memory.page(node);
    int at = Memory.offset(node) + slot * Long.BYTES;
    putLong(page, at + SCORES, score);
    putLong(page, at + TIMES, time);
    putLong(page, at + IDS, id);
  }

  /** Hands a separator to another entry and blanks it. That node needs a {@link #summarise}. */
  void moveSeparator(int from, int fromSlot, int to, int toSlot) {
    setSeparator(to, toSlot, score(from, fromSlot), time(from, fromSlot), id(from, fromSlot));
    setSeparator(from, fromSlot, 0, 0, 0);
  }

  /** The node needs a {@link #summarise}. */
  void setSpan(int node, int slot, int span) {
    memory.writeInt(node, SPANS + slot * Integer.BYTES, span);
  }

  /** Adds an entry with a blank separator. The node needs a {@link #summarise}. */
  void insert(int node, int slot, int child, int span) {
    shift(node, slot, 1);
    memory.writeInt(node, CHILDREN + slot * Integer.BYTES, child);
    setParent(child, node, slot);
    setSpan(node, slot, span);
    setSeparator(node, slot, 0, 0, 0);
  }

  /** The node needs a {@link #summarise}. */
  void remove(int node, int slot) {
    shift(node, slot + 1, -1);
  }

  /** Moves entries with their separators to another node. Both need a {@link #summarise}. */
  void transfer(int from, int fromSlot, int to, int toSlot, int entries) {
    shift(to, toSlot, entries);
    copy(from, fromSlot, to, toSlot, entries);
    shift(from, fromSlot + entries, -entries);
  }

  private void shift(int node, int firstSlot, int distance) {
    int count = count(node);
    copy(node, firstSlot, node, firstSlot + distance, count - firstSlot);
    memory.writeInt(node, COUNT, count + distance);
  }

  private void copy(int from, int fromSlot, int to, int toSlot, int entries) {
    byte[] source = memory.page(from);
    byte[] target = memory.page(to);
    for (int column = SPANS; column < NODE_BYTES; ) {
      int bytes = column < SCORES ? Integer.BYTES : Long.BYTES;
      System.arraycopy(
          source,
          Memory.offset(from) + column + fromSlot * bytes,
          target,
          Memory.offset(to) + column + toSlot * bytes,
          entries * bytes);
      column += MAX_ENTRIES * bytes;
    }
    for (int slot = toSlot; slot < toSlot + entries; slot++) {
      setParent(child(to, slot), to, slot);
    }
  }

  /** Pads the unused entries so that no search chooses them, and recomputes the summaries. */
  void summarise(int node) {
    byte[] page = memory.page(node);
    int start = Memory.offset(node);
    for (int slot = count(node); slot < MAX_ENTRIES; slot++) {
      putInt(page, start + SPANS + slot * Integer.BYTES, 0);
      putLong(page, start + SCORES + slot * Long.BYTES, Long.MAX_VALUE);
    }
    for (int group = 0; group < GROUP; group++) {
      long pairs = sumPairs(page, start + SPANS + group * GROUP * Integer.BYTES, GROUP);
      int span = (int) pairs + (int) (pairs >>> Integer.SIZE);
      putInt(page, start + GROUP_SPANS + group * Integer.BYTES, span);
      putLong(page, start + PIVOTS + group * Long.BYTES, score(node, group * GROUP));
    }
  }

  /** Queues the lines that {@link #spanBefore} and {@link #addToSpan} read. */
  static void prefetchSpans(int node, int slot, Prefetcher prefetcher) {
    prefetcher.want(node);
    prefetcher.want(line(node, SPANS + slot * Integer.BYTES));
  }

  static void prefetchSummaries(int node, Prefetcher prefetcher) {
    prefetcher.want(node);
    prefetcher.want(line(node, PIVOTS));
  }

  /** Queues what a search by key reads in one group. */
  static void prefetchGroup(int node, int slot, Prefetcher prefetcher) {
    prefetcher.want(line(node, SCORES + slot * Long.BYTES));
    prefetcher.want(line(node, TIMES + slot * Long.BYTES));
    prefetchEntries(node, slot, prefetcher);
  }

  /** Queues what a search by position reads in one group. */
  static void prefetchEntries(int node, int slot, Prefetcher prefetcher) {
    prefetcher.want(line(node, CHILDREN + slot * Integer.BYTES));
    prefetcher.want(line(node, SPANS + slot * Integer.BYTES));
  }

  private static int line(int node, int field) {
    return node + (field >>> Memory.LINE_SHIFT);
  }
}
