package dev.rostrum.server;

import dev.rostrum.api.Done;
import java.util.concurrent.CompletableFuture;

/**
 * Where the {@link Pipeline} logs its batches: the node's own disk, or a cluster. Owned by the
 * engine's thread, apart from {@link #prune}.
 */
interface Journal {
  /**
   * Whether other nodes' batches come through it too, and so watches, and reads that must see them.
   */
  boolean isShared();

  /** Returns whether a parcel must go in a batch. It may refuse some of its requests first. */
  boolean takes(Parcel parcel);

  /**
   * Whether the engine has recently had every logged write, so that admission can judge new ones by
   * its state.
   */
  default boolean isCaughtUp() {
    return true;
  }

  /** Whether a batch is due though no parcel waits. */
  default boolean wantsBatch() {
    return false;
  }

  /**
   * Whether the next batch should wait for more than so many parcels. If so it has the pipeline
   * look again soon.
   */
  default boolean lingers(int waiting) {
    return false;
  }

  /** Refuses a parcel if no batch can be logged for now, and returns whether it did. */
  default boolean turnsAway(Parcel parcel) {
    return false;
  }

  /**
   * Logs a batch, and in time hands it back to {@link Pipeline#applyBatch}. One is open at a time.
   */
  void commit(Batch batch, long time);

  default void longRunEnded() {}

  /** Returns what completes once every later batch goes to a new file. */
  CompletableFuture<?> endSegment();

  /** Notes that so many erasures have left this node's files. */
  CompletableFuture<Done> markPurged(long erasures);

  /** Says that no snapshot needs the batches up to this one. For the snapshots' thread. */
  default void prune(long sequence) {}

  /** Hands back no more batches. */
  default void stop() {}
}
