package dev.rostrum.engine.store;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.getLong;
import static dev.rostrum.api.wire.LittleEndian.putLong;

import java.util.Arrays;

/**
 * The bottom level of the skiplist: blocks of up to 80 sorted rows. A leaf is a header that never
 * moves, which the index and the express lanes point at, and a cell of packed rows that does.
 *
 * <pre>
 *  header  0        4      8      12     16      17       20       21      24      48
 *          | parent | slot | cell | next | count | widths | stride | lines | bases | fingerprints
 *  cell    | leaf | score time id | score time id | ...
 * </pre>
 *
 * Neighbours have close scores, so a row takes about 12 bytes rather than 24 (see {@link Column}).
 * A fingerprint is one byte of a player's hash: it finds their row without reading the others.
 *
 * <p>Any thread may read while nobody writes.
 */
final class Leaves {
  static final int MAX_ROWS = 80;

  /** Among evenly spread scores, a key is nearly always this close to its interpolated row. */
  static final int WINDOW_ROWS = 15;

  static final int NO_WINDOW = -1;

  private static final int CELL = 8;
  private static final int NEXT = 12;
  private static final int COUNT = 16;
  private static final int WIDTHS = 17;
  private static final int STRIDE = 20;
  private static final int LINES = 21;
  private static final int BASES = 24;
  private static final int FINGERPRINTS = 48;
  private static final int HEADER_BYTES = FINGERPRINTS + MAX_ROWS;

  private static final int SCORE = 0;
  private static final int TIME = 1;
  private static final int ID = 2;

  /** A cell shrinks only once this much is unused, so that a steady leaf stays where it is. */
  private static final int MAX_SPARE_LINES = 2;

  private static final long LOW_BITS = 0x0101_0101_0101_0101L;
  private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

  private final Memory memory;
  private final Ids ids;
  private final CellPool headers;
  private final RowCells cells;

  Leaves(Memory memory, Ids ids) {
    this.memory = memory;
    this.ids = ids;
    this.headers = new CellPool(memory, HEADER_BYTES);
    this.cells = new RowCells(memory, RowCells.linesFor(MAX_ROWS * 3 * Long.BYTES), CELL);
  }

  /** Returns a leaf that has no cell until it is {@link #pack packed}. */
  int create() {
    int leaf = headers.takeLines();
    int header = Memory.offset(leaf);
    Arrays.fill(memory.page(leaf), header, header + FINGERPRINTS, (byte) 0);
    return leaf;
  }

  void free(int leaf) {
    cells.give(memory.readInt(leaf, CELL), field(leaf, LINES));
    headers.giveLines(leaf);
  }

  int count(int leaf) {
    return field(leaf, COUNT);
  }

  int next(int leaf) {
    return memory.readInt(leaf, NEXT);
  }

  void setNext(int leaf, int next) {
    memory.writeInt(leaf, NEXT, next);
  }

  /** Returns the memory that a leaf takes, with its ids. */
  long bytesOf(int leaf) {
    long bytes = HEADER_BYTES + (long) field(leaf, LINES) * Memory.LINE_BYTES;
    for (int index = 0; index < count(leaf); index++) {
      bytes += ids.bytesOf(id(leaf, index));
    }
    return bytes;
  }

  private int field(int leaf, int field) {
    return memory.page(leaf)[Memory.offset(leaf) + field];
  }

  long score(int leaf, int index) {
    return word(leaf, index, SCORE);
  }

  long time(int leaf, int index) {
    return word(leaf, index, TIME);
  }

  long id(int leaf, int index) {
    return word(leaf, index, ID);
  }

  /** Reads a whole row, with one look at the header. */
  void load(int leaf, int index, Row into) {
    byte[] page = memory.page(leaf);
    int header = Memory.offset(leaf);
    int cell = getInt(page, header + CELL);
    byte[] rows = memory.page(cell);
    int scoreAt = firstRow(cell) + index * page[header + STRIDE];
    int timeAt = scoreAt + width(page, header, SCORE);
    int idAt = timeAt + width(page, header, TIME);
    into.score = Column.read(rows, scoreAt, timeAt - scoreAt, base(page, header, SCORE));
    into.time = Column.read(rows, timeAt, idAt - timeAt, base(page, header, TIME));
    ids.load(Column.read(rows, idAt, width(page, header, ID), base(page, header, ID)), into);
  }

  private long word(int leaf, int index, int column) {
    byte[] page = memory.page(leaf);
    int header = Memory.offset(leaf);
    int cell = getInt(page, header + CELL);
    int at = firstRow(cell) + index * page[header + STRIDE];
    at += column > SCORE ? width(page, header, SCORE) : 0;
    at += column > TIME ? width(page, header, TIME) : 0;
    return Column.read(
        memory.page(cell), at, width(page, header, column), base(page, header, column));
  }

  private static int firstRow(int cell) {
    return Memory.offset(cell) + RowCells.OWNER_BYTES;
  }

  private static int width(byte[] page, int header, int column) {
    return page[header + WIDTHS + column];
  }

  private static long base(byte[] page, int header, int column) {
    return getLong(page, header + BASES + column * Long.BYTES);
  }

  /** Returns the first row from {@code from} on with this fingerprint, or -1. */
  int candidate(int leaf, byte fingerprint, int from) {
    byte[] page = memory.page(leaf);
    int header = Memory.offset(leaf);
    int count = page[header + COUNT];
    long pattern = LOW_BITS * (fingerprint & 0xFF);
    for (int index = from; index < count; index += Long.BYTES) {
      long differences = getLong(page, header + FINGERPRINTS + index) ^ pattern;
      long zeros = (differences - LOW_BITS) & ~differences & HIGH_BITS;
      if (zeros != 0) {
        int match = index + (Long.numberOfTrailingZeros(zeros) >>> 3);
        return match < count ? match : -1;
      }
    }
    return -1;
  }

  /** Returns the player's row, or -1. */
  int find(int leaf, Player player, int from) {
    byte fingerprint = PlayerHasher.fingerprint(player.hash());
    int index = candidate(leaf, fingerprint, from);
    while (index >= 0 && !ids.matches(id(leaf, index), player)) {
      index = candidate(leaf, fingerprint, index + 1);
    }
    return index;
  }

  int compare(int leaf, int index, Row key, RowOrder order) {
    long score = score(leaf, index);
    return score != key.score
        ? Long.compare(score, key.score)
        : order.compare(score, time(leaf, index), id(leaf, index), ids, key);
  }

  /**
   * Returns the number of rows that sort before the key.
   *
   * @param window the first of {@link #WINDOW_ROWS} rows to try first, or {@link #NO_WINDOW}
   */
  int countBefore(int leaf, Row key, RowOrder order, int window) {
    int count = count(leaf);
    int from = Math.max(0, Math.min(window, count - WINDOW_ROWS));
    int to = window == NO_WINDOW ? count : Math.min(count, from + WINDOW_ROWS);
    int high = countScoresUpTo(leaf, key.score, from, to);
    if ((high == from && from > 0) || (high == to && to < count)) {
      high = countScoresUpTo(leaf, key.score, 0, count);
    }
    // The usual write is the latest to reach its score, and so goes right here.
    if (high == 0 || compare(leaf, high - 1, key, order) < 0) {
      return high;
    }
    int low = key.score == Long.MIN_VALUE ? 0 : countScoresUpTo(leaf, key.score - 1, 0, high);
    for (high--; low < high; ) {
      int middle = (low + high) >>> 1;
      if (compare(leaf, middle, key, order) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private int countScoresUpTo(int leaf, long score, int from, int to) {
    byte[] page = memory.page(leaf);
    int header = Memory.offset(leaf);
    int cell = getInt(page, header + CELL);
    byte[] rows = memory.page(cell);
    int first = firstRow(cell);
    int stride = page[header + STRIDE];
    long mask = Column.mask(width(page, header, SCORE));
    long base = base(page, header, SCORE);
    int low = from;
    for (int left = to - from; left > 0; left >>>= 1) {
      long middle = base + (getLong(rows, first + (low + (left >>> 1)) * stride) & mask);
      low += (left - (left >>> 1)) & -RowOrder.atMost(middle, score);
    }
    return low;
  }

  /** Adds a row to a leaf that is not full. Returns false if a word is too far from its base. */
  boolean tryInsert(int leaf, int index, long score, long time, long id, byte fingerprint) {
    byte[] page = memory.page(leaf);
    int header = Memory.offset(leaf);
    int scoreWidth = width(page, header, SCORE);
    int timeWidth = width(page, header, TIME);
    int idWidth = width(page, header, ID);
    if (!Column.fits(score, scoreWidth, base(page, header, SCORE))
        || !Column.fits(time, timeWidth, base(page, header, TIME))
        || !Column.fits(id, idWidth, base(page, header, ID))) {
      return false;
    }
    int count = page[header + COUNT];
    int stride = page[header + STRIDE];
    int lines = RowCells.linesFor((count + 1) * stride);
    if (lines > page[header + LINES]) {
      moveCell(leaf, lines, count * stride);
    }
    int cell = getInt(page, header + CELL);
    byte[] rows = memory.page(cell);
    int at = firstRow(cell) + index * stride;
    // The row is written in whole words, which run into what follows; that is then put back.
    long following = getLong(rows, index < count ? at : at + stride);
    int after = (count - index) * stride;
    long beyond = getLong(rows, at + stride + after);
    System.arraycopy(rows, at, rows, at + stride, after);
    putLong(rows, at, score - base(page, header, SCORE));
    putLong(rows, at + scoreWidth, time - base(page, header, TIME));
    putLong(rows, at + scoreWidth + timeWidth, id - base(page, header, ID));
    putLong(rows, at + stride, following);
    putLong(rows, at + stride + after, beyond);
    int mark = header + FINGERPRINTS + index;
    System.arraycopy(page, mark, page, mark + 1, count - index);
    page[mark] = fingerprint;
    page[header + COUNT] = (byte) (count + 1);
    return true;
  }

  /** Removes a row, and returns how many are left. */
  int remove(int leaf, int index) {
    byte[] page = memory.page(leaf);
    int header = Memory.offset(leaf);
    int count = page[header + COUNT] - 1;
    int stride = page[header + STRIDE];
    int cell = getInt(page, header + CELL);
    byte[] rows = memory.page(cell);
    int at = firstRow(cell) + index * stride;
    System.arraycopy(rows, at + stride, rows, at, (count - index) * stride);
    int mark = header + FINGERPRINTS + index;
    System.arraycopy(page, mark + 1, page, mark, count - index);
    page[header + COUNT] = (byte) count;
    int lines = RowCells.linesFor(count * stride);
    if (page[header + LINES] - lines > MAX_SPARE_LINES) {
      moveCell(leaf, lines + 1, count * stride);
    }
    return count;
  }

  private void moveCell(int leaf, int lines, int rowBytes) {
    int oldCell = memory.readInt(leaf, CELL);
    int oldLines = field(leaf, LINES);
    int cell = cells.take(lines, leaf);
    memory.writeInt(leaf, CELL, cell);
    memory.page(leaf)[Memory.offset(leaf) + LINES] = (byte) lines;
    if (oldCell != Memory.NONE) {
      cells.copy(oldCell, cell, RowCells.OWNER_BYTES + rowBytes);
      cells.give(oldCell, oldLines);
    }
  }

  /** Appends the leaf's rows to the buffer. */
  void unpack(int leaf, RowBuffer buffer) {
    byte[] page = memory.page(leaf);
    int header = Memory.offset(leaf);
    int count = page[header + COUNT];
    int at = unpackColumn(leaf, SCORE, 0, buffer.scores, buffer.count);
    at = unpackColumn(leaf, TIME, at, buffer.times, buffer.count);
    unpackColumn(leaf, ID, at, buffer.ids, buffer.count);
    System.arraycopy(page, header + FINGERPRINTS, buffer.fingerprints, buffer.count, count);
    buffer.count += count;
  }

  private int unpackColumn(int leaf, int column, int startInRow, long[] words, int to) {
    byte[] page = memory.page(leaf);
    int header = Memory.offset(leaf);
    int cell = getInt(page, header + CELL);
    byte[] rows = memory.page(cell);
    int width = width(page, header, column);
    long mask = Column.mask(width);
    long base = base(page, header, column);
    int stride = page[header + STRIDE];
    int at = firstRow(cell) + startInRow;
    for (int i = to, end = to + page[header + COUNT]; i < end; i++, at += stride) {
      words[i] = base + (getLong(rows, at) & mask);
    }
    return startInRow + width;
  }

  /** Replaces the leaf's rows with some of the buffer's, at least one. */
  void pack(int leaf, RowBuffer buffer, int from, int to) {
    byte[] page = memory.page(leaf);
    int header = Memory.offset(leaf);
    int timeStart = fitColumn(page, header, SCORE, buffer.scores, from, to);
    int idStart = timeStart + fitColumn(page, header, TIME, buffer.times, from, to);
    int stride = idStart + fitColumn(page, header, ID, buffer.ids, from, to);
    int count = to - from;
    page[header + STRIDE] = (byte) stride;
    page[header + COUNT] = (byte) count;
    System.arraycopy(buffer.fingerprints, from, page, header + FINGERPRINTS, count);
    int lines = RowCells.linesFor(count * stride);
    if (lines != page[header + LINES]) {
      moveCell(leaf, lines, 0);
    }
    int cell = getInt(page, header + CELL);
    byte[] rows = memory.page(cell);
    int at = firstRow(cell);
    long beyond = getLong(rows, at + count * stride);
    long scoreBase = base(page, header, SCORE);
    long timeBase = base(page, header, TIME);
    long idBase = base(page, header, ID);
    for (int i = from; i < to; i++, at += stride) {
      putLong(rows, at, buffer.scores[i] - scoreBase);
      putLong(rows, at + timeStart, buffer.times[i] - timeBase);
      putLong(rows, at + idStart, buffer.ids[i] - idBase);
    }
    putLong(rows, at, beyond);
  }

  /** Chooses a column's base and width, and returns the width. */
  private static int fitColumn(
      byte[] page, int header, int column, long[] words, int from, int to) {
    long least = words[from];
    long greatest = least;
    for (int i = from + 1; i < to; i++) {
      least = Math.min(least, words[i]);
      greatest = Math.max(greatest, words[i]);
    }
    int width = Column.widthFor(greatest - least);
    page[header + WIDTHS + column] = (byte) width;
    putLong(
        page, header + BASES + column * Long.BYTES, Column.baseFor(least, greatest - least, width));
    return width;
  }

  static void prefetchHeader(int leaf, Prefetcher prefetcher) {
    prefetcher.want(leaf);
    prefetcher.want(leaf + 1);
  }

  void prefetchRow(int leaf, int index, Prefetcher prefetcher) {
    prefetcher.want(lineOfRow(leaf, index));
    prefetcher.want(lineOfRow(leaf, index + 1));
  }

  /** Queues the rows from {@code from} up to {@code to}, or up to the leaf's end. */
  void prefetchRows(int leaf, int from, int to, Prefetcher prefetcher) {
    prefetcher.want(lineOfRow(leaf, from), lineOfRow(leaf, Math.min(to, count(leaf))));
  }

  private int lineOfRow(int leaf, int index) {
    int start = RowCells.OWNER_BYTES + index * field(leaf, STRIDE);
    return memory.readInt(leaf, CELL) + (start >>> Memory.LINE_SHIFT);
  }
}
