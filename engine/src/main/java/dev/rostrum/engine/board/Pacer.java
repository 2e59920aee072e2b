package dev.rostrum.engine.board;

import org.jspecify.annotations.Nullable;

/** Counts a command's rows, and now and then offers others a turn. Owned by one thread. */
public final class Pacer {
  /** For work that cannot pause. Nothing may be offered to it. */
  public static final Pacer NEVER = new Pacer();

  private static final int ROWS_PER_OFFER = 256;

  private @Nullable Runnable offer;
  private int rows;

  public void offerTo(@Nullable Runnable newOffer) {
    offer = newOffer;
  }

  /** Call it only where other boards may be read and written. */
  public void did(int moreRows) {
    if (offer != null && (rows += moreRows) >= ROWS_PER_OFFER) {
      rows = 0;
      offer.run();
    }
  }
}
