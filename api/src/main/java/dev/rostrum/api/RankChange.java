package dev.rostrum.api;

import java.util.OptionalLong;

/**
 * An entry beside the player's rank in the period before.
 *
 * @param previousRank empty if they were not in that period
 */
public record RankChange(Entry entry, OptionalLong previousRank) {
  /** Returns how many ranks they have climbed, which is negative for a fall. */
  public OptionalLong change() {
    return previousRank.stream().map(before -> before - entry.rank()).findAny();
  }
}
