package dev.rostrum.api.wire;

/**
 * The first byte of a submission's result.
 *
 * <pre>
 *  bit  7      6       5          4         3 2 1 0
 *      missed hidden  tiers  extra scores    outcome
 * </pre>
 */
public final class ResultFlags {
  public static final int OUTCOME_MASK = 0xF;
  public static final int EXTRA_SCORES = 1 << 4;
  public static final int TIERS = 1 << 5;
  public static final int HIDDEN = 1 << 6;
  public static final int MISSED_PERIODS = 1 << 7;

  private ResultFlags() {}
}
