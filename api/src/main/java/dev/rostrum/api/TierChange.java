package dev.rostrum.api;

import dev.rostrum.api.wire.WireReader;
import java.util.List;
import java.util.Optional;

/** The submitting player's tier before and after. Being in none counts as the lowest. */
public record TierChange(Move move, Optional<String> previousTier, Optional<String> tier) {
  /** Which way they went. */
  public enum Move {
    STAYED,
    PROMOTED,
    DEMOTED,
    /** They are new on the board. */
    ENTERED;

    /** The constants, in the order of their codes on the wire. */
    public static final List<Move> BY_CODE = List.of(STAYED, PROMOTED, DEMOTED, ENTERED);
  }

  static TierChange read(WireReader in) {
    return new TierChange(
        in.readChoice(Move.BY_CODE, "move"),
        in.readOptional(in::readText),
        in.readOptional(in::readText));
  }
}
