package dev.rostrum.api;

import java.util.List;

/** How a submitted value changes a player's score. A new player's score is the value itself. */
public enum Operator {
  /** Adds the value to the score. */
  ADD,
  /** Replaces the score, unless the write is dated before the score was reached. */
  SET,
  /** Replaces the score if the value ranks better. */
  BEST;

  /** The constants, in the order of their codes on the wire. */
  public static final List<Operator> BY_CODE = List.of(ADD, SET, BEST);
}
