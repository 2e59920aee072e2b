package dev.rostrum.server;

import dev.rostrum.engine.Engine;

/**
 * How much more memory the data may take, after what the node's own work will need. Owned by the
 * engine's thread.
 */
final class MemoryBudget {
  /** Rows take whole slabs, so a write can exceed its forecast by a few of them. */
  private static final int MAX_SLAB_HEADROOM_BYTES = 1 << 20;

  private final Engine engine;
  private final long limitBytes;
  private final long heapBytes;
  private final Snapshots snapshots;
  private long usedAtRefresh;

  MemoryBudget(Engine engine, Quotas quotas, Snapshots snapshots) {
    this.engine = engine;
    this.limitBytes = quotas.memoryBytes();
    this.heapBytes = Quotas.MOST_MEMORY / 4 * 5 + IdempotencyOptions.DEFAULT.memoryBytes();
    this.snapshots = snapshots;
  }

  void refreshReservations() {
    usedAtRefresh = engine.bytesInUse();
    engine.getCarryOverPlanner().refresh();
  }

  /**
   * Returns the bytes that writes may take, which can be negative.
   *
   * @param minUsedBytes the use that a long command in progress may reach
   */
  long getFreeBytes(long minUsedBytes) {
    long used = engine.bytesInUse();
    if (Math.abs(used - usedAtRefresh) > limitBytes / 256) {
      refreshReservations();
    }
    // Pages that rows have left stay in the heap, and so limit what else can grow.
    long heapFree =
        heapBytes
            - used
            - engine.getIdempotencyBytes()
            - Math.max(engine.bytesSpare(), snapshots.getUnlistedArchiveBytes());
    return Math.min(limitBytes - Math.max(used, minUsedBytes), heapFree)
        - engine.getCarryOverPlanner().getReservedBytes();
  }

  /**
   * Returns the bytes that carry-overs may take. Their reservations are estimates, so they get a
   * quarter beyond the limit.
   */
  long getFreeBytesForCarryOvers() {
    return limitBytes / 4 * 5 - engine.bytesInUse() - snapshots.getUnlistedArchiveBytes();
  }

  /**
   * Returns what a write must leave free. Small writes need none, so that they can use all of the
   * limit.
   */
  long getHeadroomBytes(long growthBytes) {
    return Math.min(8 * growthBytes, Math.min(limitBytes / 16, MAX_SLAB_HEADROOM_BYTES));
  }

  /** Whether a snapshot should be taken so that archived periods stop counting as used. */
  boolean needsSnapshot() {
    return snapshots.getUnlistedArchiveBytes() > limitBytes / 32;
  }
}
