package dev.rostrum.engine.store;

/**
 * Cells of one size that never move, addressed in bytes. Each slab chains its own free cells, so a
 * slab that empties goes back to {@link Memory} for any other use. Owned by a partition's writer.
 */
final class CellPool {
  // The notes on a slab.
  private static final int CELL_BYTES = 0;
  private static final int USED = 1;
  private static final int FIRST_FREE = 2;
  private static final int PREVIOUS_OPEN = 3;
  private static final int NEXT_OPEN = 4;

  /** A free cell holds the offset of the next one in two bytes. */
  private static final int LINK_BYTES = 2;

  private final Memory memory;
  private final int cellBytes;
  private final int stride;
  private final int cellsPerSlab;

  /** The head of the list of slabs that have a free cell. */
  private int open = Memory.NONE;

  CellPool(Memory memory, int cellBytes) {
    this.memory = memory;
    this.cellBytes = cellBytes;
    this.stride = Math.max(cellBytes, LINK_BYTES);
    this.cellsPerSlab = Memory.SLAB_BYTES / stride;
  }

  static int lineOf(long cell) {
    return (int) (cell >>> Memory.LINE_SHIFT);
  }

  /** Returns where a cell lies in the page of its {@link #lineOf line}. */
  static int offset(long cell) {
    return Memory.offset(lineOf(cell)) + ((int) cell & (Memory.LINE_BYTES - 1));
  }

  /** Returns the size of a cell of any pool. */
  static int sizeOf(Memory memory, long cell) {
    return memory.note(lineOf(cell), CELL_BYTES);
  }

  long take() {
    if (open == Memory.NONE) {
      openNewSlab();
    }
    int slab = open;
    int cell = memory.note(slab, FIRST_FREE);
    byte[] page = memory.page(slab);
    int at = Memory.offset(slab) + cell;
    memory.setNote(slab, FIRST_FREE, (page[at] & 0xFF) | (page[at + 1] & 0xFF) << 8);
    int used = memory.note(slab, USED) + 1;
    memory.setNote(slab, USED, used);
    if (used == cellsPerSlab) {
      close(slab);
    }
    return ((long) slab << Memory.LINE_SHIFT) + cell;
  }

  void give(long cell) {
    int slab = Memory.slabOf(lineOf(cell));
    chain(slab, (int) cell & (Memory.SLAB_BYTES - 1), memory.note(slab, FIRST_FREE));
    int used = memory.note(slab, USED);
    memory.setNote(slab, USED, used - 1);
    if (used == cellsPerSlab) {
      reopen(slab);
    }
    // The last open slab stays, or one cell that comes and goes would format a slab each time.
    if (used == 1 && (open != slab || memory.note(slab, NEXT_OPEN) != Memory.NONE)) {
      close(slab);
      memory.returnSlab(slab);
    }
  }

  /** Takes a cell whose size is whole lines, and returns its address in lines. */
  int takeLines() {
    return lineOf(take());
  }

  void giveLines(int address) {
    give((long) address << Memory.LINE_SHIFT);
  }

  private void openNewSlab() {
    int slab = memory.takeSlab();
    memory.setNote(slab, CELL_BYTES, cellBytes);
    memory.setNote(slab, USED, 0);
    for (int cell = (cellsPerSlab - 1) * stride; cell >= 0; cell -= stride) {
      chain(slab, cell, cell + stride);
    }
    reopen(slab);
  }

  private void chain(int slab, int cell, int next) {
    byte[] page = memory.page(slab);
    int at = Memory.offset(slab) + cell;
    page[at] = (byte) next;
    page[at + 1] = (byte) (next >>> 8);
    memory.setNote(slab, FIRST_FREE, cell);
  }

  private void reopen(int slab) {
    memory.setNote(slab, PREVIOUS_OPEN, Memory.NONE);
    memory.setNote(slab, NEXT_OPEN, open);
    if (open != Memory.NONE) {
      memory.setNote(open, PREVIOUS_OPEN, slab);
    }
    open = slab;
  }

  private void close(int slab) {
    int previous = memory.note(slab, PREVIOUS_OPEN);
    int next = memory.note(slab, NEXT_OPEN);
    if (previous == Memory.NONE) {
      open = next;
    } else {
      memory.setNote(previous, NEXT_OPEN, next);
    }
    if (next != Memory.NONE) {
      memory.setNote(next, PREVIOUS_OPEN, previous);
    }
  }
}
