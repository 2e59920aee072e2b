package dev.rostrum.engine.store;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;

/**
 * A keyed, universal hash of ids: without the key, nobody can choose ids that collide.
 *
 * <pre>
 *  bit  63                     32 31         0
 *      | index tag  (fingerprint) | partition |
 * </pre>
 *
 * The fingerprint is the tag's low byte, so that a slot of the index leads to its row by itself.
 */
public final class PlayerHasher {
  private final Hasher64 hasher;

  public PlayerHasher(long seed) {
    hasher = Hashing.polymurHash2_0(0, seed);
  }

  /** Computes the id's hash, and leaves it in the holder. */
  public void hash(Player player) {
    player.setHash(
        player.isNumber() ? hash(player.number()) : hash(player.bytes(), 0, player.length()));
  }

  public long hash(long number) {
    return hasher.hashLongToLong(number);
  }

  public long hash(byte[] bytes, int offset, int length) {
    return hasher.hashBytesToLong(bytes, offset, length);
  }

  public static int partition(long hash, int partitions) {
    return (int) (((hash & 0xFFFF_FFFFL) * partitions) >>> Integer.SIZE);
  }

  static int tag(long hash) {
    return (int) (hash >>> Integer.SIZE);
  }

  static byte fingerprint(long hash) {
    return (byte) tag(hash);
  }
}
