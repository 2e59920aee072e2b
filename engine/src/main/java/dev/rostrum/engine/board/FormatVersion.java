package dev.rostrum.engine.board;

/**
 * The format version whose rules the engine applies. A write that was acknowledged under version 1
 * must have the same effect when it is replayed, so the rules change only at a logged write. Owned
 * by the engine's thread.
 */
public final class FormatVersion {
  private static final long NOT_UPGRADED = Long.MAX_VALUE;

  private long upgradedAtMillis = NOT_UPGRADED;

  public boolean isVersion1() {
    return upgradedAtMillis == NOT_UPGRADED;
  }

  /** Returns the latest logged time before the upgrade, or {@link Long#MAX_VALUE} in version 1. */
  public long getUpgradedAtMillis() {
    return upgradedAtMillis;
  }

  public void upgrade(long latestMillis) {
    upgradedAtMillis = Math.min(upgradedAtMillis, latestMillis);
  }
}
