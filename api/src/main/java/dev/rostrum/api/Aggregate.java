package dev.rostrum.api;

import java.util.List;

/** How a merge joins the scores of a player who is on several boards. */
public enum Aggregate {
  SUM,
  MIN,
  MAX;

  /** The constants, in the order of their codes on the wire. */
  public static final List<Aggregate> BY_CODE = List.of(SUM, MIN, MAX);
}
