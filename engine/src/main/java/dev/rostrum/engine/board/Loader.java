package dev.rostrum.engine.board;

import dev.rostrum.engine.store.Prefetcher;

/** Copies rows between boards of the same order, in linear time. Owned by the engine's thread. */
public final class Loader {
  private static final int ROWS_PER_LOAD = 4096;

  /** Making room for more at once would be a stall of its own. */
  private static final int MAX_ROWS_RESERVED = 1 << 19;

  private final Merge merge;
  private final Prefetcher prefetcher;
  private final Pacer pacer;

  public Loader(Arena arena, Pacer pacer) {
    this.merge = new Merge(arena.partitionCount());
    this.prefetcher = new Prefetcher(arena.memory);
    this.pacer = pacer;
  }

  /** Fills an empty board with so many rows from a position on. */
  public void copy(Board source, long start, long rows, Board target) {
    if (target.isKey
        && rows > 0
        && source.sets.length == 1
        && rows == source.size()
        && target.sets[0].tryCloning(source.sets[0])) {
      target.raiseMaxIdLength(source.getMaxIdLength());
      pacer.did((int) rows);
      return;
    }
    for (long done = 0; done < rows; done += ROWS_PER_LOAD) {
      int slice = (int) Math.min(ROWS_PER_LOAD, rows - done);
      target.beginLoad(done == 0 ? Math.min(rows, MAX_ROWS_RESERVED) : 0);
      merge.select(source, start + done, slice, prefetcher);
      for (int i = 0; i < slice; i++, merge.advance()) {
        target.loadNext(merge.row());
      }
      target.endLoad();
      pacer.did(slice);
    }
  }
}
