package dev.rostrum.engine;

import java.util.Locale;

/**
 * What a state holds.
 *
 * @param digest equal for two states just when their boards are: names, settings, deadlines,
 *     players, scores, times, metadata and bans
 */
public record Summary(long boards, long players, String digest) {
  @Override
  public String toString() {
    return String.format(
        Locale.ROOT, "%,d boards, %,d entries, digest %s", boards, players, digest);
  }
}
