package dev.rostrum.engine.archive;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.getLong;
import static dev.rostrum.api.wire.LittleEndian.putInt;
import static dev.rostrum.api.wire.LittleEndian.putLong;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.store.Row;

/**
 * Up to 32 consecutive rows of a sealed period. An anonymised row has the empty id.
 *
 * <pre>
 *  0       8      16     20    22
 *  | score | time | rank | end | ... for each row | player, tail | ... for each row
 * </pre>
 */
public final class Block {
  public static final int ROWS = 32;

  private static final int TIME = 8;
  private static final int RANK = 16;
  private static final int END = 20;
  private static final int ROW_BYTES = 22;

  final WireWriter bytes = new WireWriter();
  private final WireReader reader = new WireReader(new byte[0], 0, 0);
  private int count;

  static int blocksFor(int rows) {
    return (rows + ROWS - 1) / ROWS;
  }

  int count() {
    return count;
  }

  /** Forgets everything, and becomes that block of so many rows in all. */
  void reset(int number, int rows) {
    bytes.truncate(0);
    count = Math.min(ROWS, rows - number * ROWS);
  }

  /** Rows must be added in order. */
  public void add(int index, Row row, long rank) {
    if (index == 0) {
      bytes.claim(count * ROW_BYTES);
    }
    row.player.write(bytes);
    bytes.writeRaw(row.tail.array(), 0, row.tail.length());
    byte[] array = bytes.array();
    int at = index * ROW_BYTES;
    putLong(array, at, row.score);
    putLong(array, at + TIME, row.time);
    putInt(array, at + RANK, (int) rank);
    array[at + END] = (byte) bytes.size();
    array[at + END + 1] = (byte) (bytes.size() >>> 8);
  }

  long score(int index) {
    return getLong(bytes.array(), index * ROW_BYTES);
  }

  long time(int index) {
    return getLong(bytes.array(), index * ROW_BYTES + TIME);
  }

  int rank(int index) {
    return getInt(bytes.array(), index * ROW_BYTES + RANK);
  }

  private int end(int index) {
    return index < 0
        ? count * ROW_BYTES
        : getInt(bytes.array(), index * ROW_BYTES + END - 2) >>> 16;
  }

  void load(int index, Row into) {
    into.score = score(index);
    into.time = time(index);
    reader.wrap(bytes.array(), end(index - 1), end(index));
    into.player.read(reader, true);
    into.tail.setAfter(0, bytes.array(), reader.position(), reader.remaining());
  }
}
