package dev.rostrum.engine.store;

import java.util.Arrays;

/**
 * The storage for leaves' rows, in sizes of whole lines.
 *
 * <p>Leaves pass through every size as they fill, in waves, which would leave a plain pool full of
 * holes. So each size is kept dense: the last cell moves into the place of one that is given back.
 * A cell starts with the address of its leaf, which is told of the move. Owned by a partition's
 * writer.
 */
final class RowCells {
  static final int OWNER_BYTES = Integer.BYTES;

  private final Memory memory;
  private final int ownerField;
  private final IntStack[] slabs;
  private final int[] cellsInLastSlab;

  /** An owner keeps its cell's address at offset {@code ownerField}. */
  RowCells(Memory memory, int maxLines, int ownerField) {
    this.memory = memory;
    this.ownerField = ownerField;
    this.slabs = new IntStack[maxLines + 1];
    this.cellsInLastSlab = new int[maxLines + 1];
    Arrays.setAll(slabs, lines -> new IntStack());
  }

  static int linesFor(int rowBytes) {
    return (OWNER_BYTES + rowBytes + Memory.LINE_BYTES - 1) >>> Memory.LINE_SHIFT;
  }

  /** Rows are written eight bytes at a time, so a slab's last line stays free as a margin. */
  private static int cellsPerSlab(int lines) {
    return (Memory.SLAB_LINES - 1) / lines;
  }

  int take(int lines, int owner) {
    if (slabs[lines].isEmpty() || cellsInLastSlab[lines] == cellsPerSlab(lines)) {
      slabs[lines].push(memory.takeSlab());
      cellsInLastSlab[lines] = 0;
    }
    int cell = slabs[lines].peek() + cellsInLastSlab[lines]++ * lines;
    memory.writeInt(cell, 0, owner);
    return cell;
  }

  void give(int cell, int lines) {
    int last = slabs[lines].peek() + --cellsInLastSlab[lines] * lines;
    if (last != cell) {
      copy(last, cell, lines * Memory.LINE_BYTES);
      memory.writeInt(memory.readInt(cell, 0), ownerField, cell);
    }
    if (cellsInLastSlab[lines] == 0) {
      memory.returnSlab(slabs[lines].pop());
      cellsInLastSlab[lines] = cellsPerSlab(lines);
    }
  }

  void copy(int from, int to, int bytes) {
    System.arraycopy(
        memory.page(from), Memory.offset(from), memory.page(to), Memory.offset(to), bytes);
  }
}
