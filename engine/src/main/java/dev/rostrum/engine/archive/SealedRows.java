package dev.rostrum.engine.archive;

import dev.rostrum.engine.store.Player;
import java.util.function.IntPredicate;

/** Where a sealed period's rows are for now. Owned by the engine's thread. */
public interface SealedRows {
  /** Fills a block that has been reset to this number. */
  void read(int number, Block into);

  /**
   * Returns the first position that passes the test, among those where the player may be, or -1.
   */
  int find(Player player, IntPredicate isThere);

  /** Frees the rows, which nothing will read again. */
  void release();
}
