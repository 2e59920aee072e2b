package dev.rostrum.engine.store;

/** The allocators and scratch space of one writer. Its sets change on one thread at a time. */
public final class Partition {
  final Memory memory;
  final PlayerHasher hasher;
  final Ids ids;
  final Leaves leaves;
  final Express express;
  final Prefetcher prefetcher;
  final RowBuffer rows = new RowBuffer();
  final long[] slots = new long[IndexSegments.MAX_SLOTS];

  /** Free for the writer's use between two calls on a set. */
  public final Row scratch = new Row();

  /** Counts freed leaves. A leaf's address from before the count changed may be anything now. */
  int leavesFreed;

  private final CellPool[] tablePools = new CellPool[Integer.SIZE];

  public Partition(Memory memory, PlayerHasher hasher) {
    this.memory = memory;
    this.hasher = hasher;
    this.ids = new Ids(memory, hasher);
    this.leaves = new Leaves(memory, ids);
    this.express = new Express(memory, ids);
    this.prefetcher = new Prefetcher(memory);
    for (int size = IndexSegments.MIN_SLOTS; size <= IndexSegments.MAX_SLOTS; size *= 2) {
      tablePools[Integer.numberOfTrailingZeros(size)] = new CellPool(memory, size * Long.BYTES);
    }
  }

  CellPool tablePool(int slotCount) {
    return tablePools[Integer.numberOfTrailingZeros(slotCount)];
  }

  /** Returns the total length of the members that are longer than a player's id can be. */
  public long countLongMemberBytes() {
    return ids.arrayBytes();
  }
}
