package dev.rostrum.engine.store;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.getLong;
import static dev.rostrum.api.wire.LittleEndian.putInt;
import static dev.rostrum.api.wire.LittleEndian.putLong;

import dev.rostrum.api.Limits;
import org.jspecify.annotations.Nullable;

/**
 * The cells of the rows that have a {@link Tail}. Such a row's id word points here, so other rows
 * pay nothing.
 *
 * <pre>
 *  0         8        12
 *  | id word | length | bytes
 * </pre>
 *
 * Any thread may read while nobody writes.
 */
final class Tails {
  private static final int LENGTH = 8;
  private static final int BYTES = 12;

  /** Sizes go in steps, since each one in use takes a slab. */
  private static final int STEP = 8;

  private static final int MAX_CELL_BYTES =
      BYTES + Limits.MAX_COLUMNS * Long.BYTES + Limits.MAX_METADATA_BYTES;

  private final Memory memory;
  private final @Nullable CellPool[] pools = new CellPool[MAX_CELL_BYTES / STEP + 1];

  Tails(Memory memory) {
    this.memory = memory;
  }

  long store(long id, Tail tail) {
    return store(id, tail.array(), 0, tail.length());
  }

  private long store(long id, byte[] source, int offset, int length) {
    long cell = pool(length).take();
    putLong(page(cell), CellPool.offset(cell), id);
    putInt(page(cell), CellPool.offset(cell) + LENGTH, length);
    System.arraycopy(source, offset, page(cell), CellPool.offset(cell) + BYTES, length);
    return cell;
  }

  long copy(long cell, long id) {
    return store(id, page(cell), CellPool.offset(cell) + BYTES, length(cell));
  }

  void free(long cell) {
    pool(length(cell)).give(cell);
  }

  long id(long cell) {
    return getLong(page(cell), CellPool.offset(cell));
  }

  void load(long cell, Tail into) {
    into.setAfter(0, page(cell), CellPool.offset(cell) + BYTES, length(cell));
  }

  int bytesOf(long cell) {
    return CellPool.sizeOf(memory, cell);
  }

  private int length(long cell) {
    return getInt(page(cell), CellPool.offset(cell) + LENGTH);
  }

  private byte[] page(long cell) {
    return memory.page(CellPool.lineOf(cell));
  }

  private CellPool pool(int length) {
    int steps = (BYTES + length + STEP - 1) / STEP;
    CellPool pool = pools[steps];
    if (pool == null) {
      pool = new CellPool(memory, steps * STEP);
      pools[steps] = pool;
    }
    return pool;
  }
}
