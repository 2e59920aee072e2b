package dev.rostrum.api.wire;

/**
 * The first byte of a submission.
 *
 * <pre>
 *  bit  7 6      5           4          3       2       1 0
 *       reason metadata  extra values  ranks   dated   operator (3: the board's own)
 * </pre>
 */
public final class SubmitFlags {
  public static final int OPERATOR_MASK = 0b11;
  public static final int BOARD_OPERATOR = 0b11;
  public static final int DATED = 1 << 2;
  public static final int RANKS = 1 << 3;
  public static final int EXTRA_VALUES = 1 << 4;
  public static final int METADATA = 1 << 5;
  public static final int REASON = 1 << 6;
  public static final int ALL = (1 << 7) - 1;

  private SubmitFlags() {}
}
