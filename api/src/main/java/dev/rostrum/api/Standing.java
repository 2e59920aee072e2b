package dev.rostrum.api;

import dev.rostrum.api.wire.WireReader;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * All that a screen says about one player.
 *
 * @param playersAhead the players with a better rank
 * @param scoreAbove the score in the row above, unless this is the first; likewise below
 */
public record Standing(
    Entry entry,
    long boardSize,
    long playersAhead,
    OptionalLong scoreAbove,
    OptionalLong scoreBelow,
    Optional<TierPlace> tier) {
  /** Returns the share of the players who rank no better, so that rank 1 has 100. */
  public double percentile() {
    return 100.0 * (boardSize - playersAhead) / boardSize;
  }

  /** Returns the distance to the score above, or {@code Long.MAX_VALUE} if it is more. */
  public OptionalLong gapAbove() {
    return gapTo(scoreAbove);
  }

  public OptionalLong gapBelow() {
    return gapTo(scoreBelow);
  }

  private OptionalLong gapTo(OptionalLong other) {
    return other.stream()
        .map(score -> Math.max(score, entry.score()) - Math.min(score, entry.score()))
        .map(gap -> gap < 0 ? Long.MAX_VALUE : gap)
        .findAny();
  }

  static Standing read(WireReader in, Entry entry) {
    return new Standing(
        entry,
        in.readLong(),
        in.readLong(),
        in.readOptionalLong(),
        in.readOptionalLong(),
        TierPlace.read(in));
  }
}
