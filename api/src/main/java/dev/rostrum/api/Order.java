package dev.rostrum.api;

import java.util.List;

/** Which end of the scores is rank 1. */
public enum Order {
  /** The highest score comes first. */
  DESC,
  /** The lowest score comes first. */
  ASC;

  /** The constants, in the order of their codes on the wire. */
  public static final List<Order> BY_CODE = List.of(DESC, ASC);
}
