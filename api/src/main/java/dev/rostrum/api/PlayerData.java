package dev.rostrum.api;

import java.util.List;
import java.util.Optional;

/**
 * Everything that a node holds on one player.
 *
 * @param boards the boards and Redis-style keys that know them, by name
 */
public record PlayerData(boolean bannedEverywhere, List<OnBoard> boards) {
  /**
   * What one board holds.
   *
   * @param banned whether they are banned from this board in particular
   * @param entry its rank is 0 while a ban hides it
   */
  public record OnBoard(String board, boolean banned, Optional<Entry> entry) {}
}
