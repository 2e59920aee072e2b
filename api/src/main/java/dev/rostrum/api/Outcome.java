package dev.rostrum.api;

import java.util.List;

/** What a submission did. */
public enum Outcome {
  /** The player is new on the board. */
  CREATED(0),
  CHANGED(1),
  /** The score stays as it was, and so does the time when it was reached. */
  UNCHANGED(2),
  /** A {@code set} was dated before the current score was reached, and was ignored. */
  STALE(3),
  /** The player is new, and the board is full of better ones. Nothing is kept. */
  BELOW_CAP(4);

  /** The constants, in the order of their codes on the wire. */
  public static final List<Outcome> BY_CODE =
      List.of(CREATED, CHANGED, UNCHANGED, STALE, BELOW_CAP);

  private final int code;

  Outcome(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }
}
