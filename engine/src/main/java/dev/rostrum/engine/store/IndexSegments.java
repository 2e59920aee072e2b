package dev.rostrum.engine.store;

import static dev.rostrum.api.wire.LittleEndian.getLong;
import static dev.rostrum.api.wire.LittleEndian.putLong;

/**
 * Tables of 64-bit slots with linear probing. A slot is a 32-bit tag above a leaf's address, or 0,
 * and its home is the tag's low bits. Equal slots are interchangeable, so a table is a multiset.
 */
final class IndexSegments {
  static final int MIN_SLOTS = 256;
  static final int MAX_SLOTS = Memory.SLAB_BYTES / Long.BYTES;

  private IndexSegments() {}

  static long slot(int tag, int leaf) {
    return (long) tag << Integer.SIZE | leaf;
  }

  static int tag(long slot) {
    return (int) (slot >>> Integer.SIZE);
  }

  static int leaf(long slot) {
    return (int) slot;
  }

  static long get(byte[] page, int table, int position) {
    return getLong(page, Memory.offset(table) + position * Long.BYTES);
  }

  static void set(byte[] page, int table, int position, long slot) {
    putLong(page, Memory.offset(table) + position * Long.BYTES, slot);
  }

  /** Returns the first position from the tag's home that holds {@code wanted}. */
  static int positionOf(byte[] page, int table, int mask, int tag, long wanted) {
    int position = tag & mask;
    for (long slot; (slot = get(page, table, position)) != wanted; ) {
      if (slot == 0) {
        throw new IllegalStateException("the index has lost a player");
      }
      position = (position + 1) & mask;
    }
    return position;
  }

  static void add(byte[] page, int table, int mask, long slot) {
    set(page, table, positionOf(page, table, mask, tag(slot), 0), slot);
  }

  /** Closes the gap by moving later slots back, so that removals leave no tombstones. */
  static void remove(byte[] page, int table, int mask, long slot) {
    int gap = positionOf(page, table, mask, tag(slot), slot);
    int position = (gap + 1) & mask;
    for (long next; (next = get(page, table, position)) != 0; position = (position + 1) & mask) {
      if (((position - tag(next)) & mask) >= ((position - gap) & mask)) {
        set(page, table, gap, next);
        gap = position;
      }
    }
    set(page, table, gap, 0);
  }
}
