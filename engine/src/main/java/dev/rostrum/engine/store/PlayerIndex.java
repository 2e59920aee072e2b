package dev.rostrum.engine.store;

import java.util.Arrays;
import java.util.function.LongConsumer;

/**
 * The hash map from a player to their leaf, at about 10 bytes a player. It stores no ids: a slot
 * has 32 bits of the hash, and the leaf confirms the match.
 *
 * <p>A small index is one table that doubles. From 64 KB on it is many segments, and a directory
 * sends each prefix of the hash, a group of about 700 players, to one of them. A full segment hands
 * one group to the open segment, where extendible hashing would split in two. So growth comes in
 * steps of microseconds, and the segments stay about three quarters full at every size.
 *
 * <p>Any thread may read while nobody writes.
 */
final class PlayerIndex {
  private static final int MAX_GROUP = 1024;
  private static final int FULL = limit(IndexSegments.MAX_SLOTS);

  /** A segment takes other segments' groups until it is this full. */
  private static final int OPEN_LIMIT = FULL - MAX_GROUP;

  private static final int SPARSE = IndexSegments.MAX_SLOTS / 8;

  private final Partition partition;
  private final Memory memory;
  private int mask;
  private int size;

  /** The segment of each prefix. */
  private int[] directory;

  /** The address and the number of slots in use of each segment. */
  private int[] tables;

  private int[] counts;
  private int segments;
  private int open;

  PlayerIndex(Partition partition, int expectedSize) {
    this.partition = partition;
    this.memory = partition.memory;
    int slots = IndexSegments.MIN_SLOTS;
    while (slots < IndexSegments.MAX_SLOTS && limit(slots) < expectedSize) {
      slots *= 2;
    }
    mask = slots - 1;
    int wanted = expectedSize / (FULL - MAX_GROUP / 2) + 1;
    tables = new int[wanted];
    counts = new int[wanted];
    directory = new int[Integer.highestOneBit(expectedSize / (MAX_GROUP / 2) | 1)];
    for (int prefix = 0; prefix < directory.length; prefix++) {
      directory[prefix] = prefix % wanted;
    }
    while (segments < wanted) {
      open = addSegment();
    }
  }

  private static int limit(int slots) {
    return slots / 5 * 4;
  }

  private int prefix(int tag) {
    return (int) ((Integer.toUnsignedLong(tag) * directory.length) >>> Integer.SIZE);
  }

  private int table(int tag) {
    return tables[directory[prefix(tag)]];
  }

  void prefetch(long hash, Prefetcher prefetcher) {
    int tag = PlayerHasher.tag(hash);
    int table = table(tag);
    prefetcher.want(table + ((tag & mask) >>> 3));
    prefetcher.want(table + (((tag + 6) & mask) >>> 3));
  }

  /** Returns the first leaf that may hold the player, which nearly always does, or none. */
  int likelyLeaf(long hash) {
    int tag = PlayerHasher.tag(hash);
    int table = table(tag);
    byte[] page = memory.page(table);
    for (int position = tag & mask; ; position = (position + 1) & mask) {
      long slot = IndexSegments.get(page, table, position);
      if (slot == 0 || IndexSegments.tag(slot) == tag) {
        return IndexSegments.leaf(slot);
      }
    }
  }

  /** Returns the player's {@link Place}. */
  long find(Player player) {
    int tag = PlayerHasher.tag(player.hash());
    int table = table(tag);
    byte[] page = memory.page(table);
    int position = tag & mask;
    for (long slot; (slot = IndexSegments.get(page, table, position)) != 0; ) {
      if (IndexSegments.tag(slot) == tag) {
        int index = partition.leaves.find(IndexSegments.leaf(slot), player, 0);
        if (index >= 0) {
          return Place.of(IndexSegments.leaf(slot), index);
        }
      }
      position = (position + 1) & mask;
    }
    return Place.NOWHERE;
  }

  /** Returns the first tag of the next group. Tags count as unsigned here. */
  long endOfGroup(long tag) {
    return (prefix((int) tag) + 1L) * (RankedSet.TAGS / directory.length);
  }

  /** Passes on the place of each player whose tag is in a range within one group. */
  void scan(long from, long to, LongConsumer places) {
    int table = table((int) from);
    byte[] page = memory.page(table);
    for (int position = 0; position <= mask; position++) {
      long slot = IndexSegments.get(page, table, position);
      int tag = IndexSegments.tag(slot);
      if (Long.compareUnsigned(Integer.toUnsignedLong(tag) - from, to - from) < 0 && slot != 0) {
        Leaves leaves = partition.leaves;
        int leaf = IndexSegments.leaf(slot);
        for (int row = -1; (row = leaves.candidate(leaf, (byte) tag, row + 1)) >= 0; ) {
          if (PlayerHasher.tag(partition.ids.hash(leaves.id(leaf, row))) == tag) {
            places.accept(Place.of(leaf, row));
          }
        }
      }
    }
  }

  long bytes() {
    return (long) segments * (mask + 1) * Long.BYTES;
  }

  void add(long hash, int leaf) {
    int tag = PlayerHasher.tag(hash);
    int segment = directory[prefix(tag)];
    addSlot(segment, IndexSegments.slot(tag, leaf));
    size++;
    if (counts[segment] > limit(mask + 1)) {
      if (mask + 1 < IndexSegments.MAX_SLOTS) {
        resizeOnlyTable(2 * (mask + 1));
      } else {
        relieve(segment);
      }
    }
  }

  void repoint(long hash, int fromLeaf, int toLeaf) {
    int tag = PlayerHasher.tag(hash);
    int table = table(tag);
    byte[] page = memory.page(table);
    int position =
        IndexSegments.positionOf(page, table, mask, tag, IndexSegments.slot(tag, fromLeaf));
    IndexSegments.set(page, table, position, IndexSegments.slot(tag, toLeaf));
  }

  void remove(long hash, int leaf) {
    int tag = PlayerHasher.tag(hash);
    int segment = directory[prefix(tag)];
    removeSlot(segment, IndexSegments.slot(tag, leaf));
    size--;
    if (segments > 1 && counts[segment] < SPARSE && segment != open) {
      dissolve(segment);
    } else if (segments == 1 && size < (mask + 1) / 8 && mask + 1 > IndexSegments.MIN_SLOTS) {
      resizeOnlyTable((mask + 1) / 2);
    }
  }

  /** Frees one segment, and returns whether any is left. The index is of no use afterwards. */
  boolean releaseSegment() {
    partition.tablePool(mask + 1).giveLines(tables[--segments]);
    return segments > 0;
  }

  private void addSlot(int segment, long slot) {
    IndexSegments.add(memory.page(tables[segment]), tables[segment], mask, slot);
    counts[segment]++;
  }

  private void removeSlot(int segment, long slot) {
    IndexSegments.remove(memory.page(tables[segment]), tables[segment], mask, slot);
    counts[segment]--;
  }

  private int addSegment() {
    if (segments == tables.length) {
      tables = Arrays.copyOf(tables, 2 * segments);
      counts = Arrays.copyOf(counts, 2 * segments);
    }
    int table = partition.tablePool(mask + 1).takeLines();
    int start = Memory.offset(table);
    Arrays.fill(memory.page(table), start, start + (mask + 1) * Long.BYTES, (byte) 0);
    tables[segments] = table;
    counts[segments] = 0;
    return segments++;
  }

  /** Copies a segment's slots to the partition's scratch space, and returns their number. */
  private int gather(int segment) {
    int table = tables[segment];
    byte[] page = memory.page(table);
    long[] slots = partition.slots;
    int count = 0;
    for (int position = 0; position <= mask; position++) {
      long slot = IndexSegments.get(page, table, position);
      slots[count] = slot;
      count += -IndexSegments.leaf(slot) >>> 31;
    }
    return count;
  }

  private void resizeOnlyTable(int slots) {
    int count = gather(0);
    releaseSegment();
    mask = slots - 1;
    addSegment();
    for (int i = 0; i < count; i++) {
      addSlot(0, partition.slots[i]);
    }
  }

  private void relieve(int segment) {
    while (size / directory.length > MAX_GROUP) {
      int[] coarser = directory;
      directory = new int[2 * coarser.length];
      Arrays.setAll(directory, prefix -> coarser[prefix / 2]);
    }
    if (open == segment || counts[open] > OPEN_LIMIT) {
      open = addSegment();
    }
    // After many removals the groups are small, and several make up the usual amount.
    int groups = Math.max(1, MAX_GROUP / (size / directory.length + 1));
    for (int i = 0, count = gather(segment); i < count; i++) {
      long slot = partition.slots[i];
      int prefix = prefix(IndexSegments.tag(slot));
      if (groups > 0 && directory[prefix] == segment) {
        directory[prefix] = open;
        groups--;
      }
      if (directory[prefix] == open) {
        removeSlot(segment, slot);
        addSlot(open, slot);
      }
    }
  }

  /** Empties a sparse segment into the open one or, if that has no room, takes over its role. */
  private void dissolve(int segment) {
    if (counts[open] > OPEN_LIMIT) {
      open = segment;
      return;
    }
    for (int i = 0, count = gather(segment); i < count; i++) {
      addSlot(open, partition.slots[i]);
    }
    partition.tablePool(mask + 1).giveLines(tables[segment]);
    int last = --segments;
    tables[segment] = tables[last];
    counts[segment] = counts[last];
    for (int prefix = 0; prefix < directory.length; prefix++) {
      int owner = directory[prefix] == segment ? open : directory[prefix];
      directory[prefix] = owner == last ? segment : owner;
    }
    open = open == last ? segment : open;
  }
}
