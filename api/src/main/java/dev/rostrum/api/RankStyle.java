package dev.rostrum.api;

import java.util.List;

/** What players with equal scores are called. Their order is the same in every style. */
public enum RankStyle {
  /** 1, 2, 3, 4: no rank is shared. */
  ORDINAL,
  /** 1, 2, 2, 4. */
  COMPETITION,
  /** 1, 2, 2, 3. */
  DENSE;

  /** The constants, in the order of their codes on the wire. */
  public static final List<RankStyle> BY_CODE = List.of(ORDINAL, COMPETITION, DENSE);
}
