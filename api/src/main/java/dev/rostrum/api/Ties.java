package dev.rostrum.api;

import java.util.List;

/** Who ranks better among players with the same score. The id's bytes settle what is left. */
public enum Ties {
  /** Whoever reached the score first. */
  FIRST,
  /** Whoever reached the score last. */
  LAST,
  /** Whoever has the lower id, byte by byte. */
  ID;

  /** The constants, in the order of their codes on the wire. */
  public static final List<Ties> BY_CODE = List.of(FIRST, LAST, ID);
}
