package dev.rostrum.engine.board;

import static java.util.Objects.requireNonNull;

import dev.rostrum.engine.store.PlayerHasher;
import org.jspecify.annotations.Nullable;

/**
 * Boards by name. A bucket is a prefix of the name's keyed hash and its chain is sorted, so the
 * table is also an order for scans that neither a write nor growth disturbs. The links are in the
 * boards, which saves two objects on each. Owned by the engine's thread.
 */
final class BoardTable {
  /** A scan's cursor is a hash, and must survive a client that reads it as a double. */
  private static final int HASH_BITS = 52;

  private final PlayerHasher hasher;
  private @Nullable Board[] buckets = new Board[16];
  private int shift = HASH_BITS - 4;
  private int size;

  BoardTable(PlayerHasher hasher) {
    this.hasher = hasher;
  }

  int size() {
    return size;
  }

  private long hash(BoardName name) {
    return name.hash(hasher) >>> -HASH_BITS;
  }

  private int bucket(long hash) {
    return (int) (hash >>> shift);
  }

  @Nullable Board get(BoardName name) {
    long hash = hash(name);
    Board board = buckets[bucket(hash)];
    while (board != null && (board.cursor != hash || !board.name.equals(name))) {
      board = board.nextInBucket;
    }
    return board;
  }

  /** Adds a board whose name no other has. */
  void add(Board board) {
    if (++size > buckets.length) {
      grow();
    }
    board.cursor = hash(board.name);
    link(board);
  }

  /** Each chain is sorted, so it only has to be cut in two. */
  private void grow() {
    @Nullable Board[] old = buckets;
    buckets = new Board[2 * old.length];
    shift--;
    for (Board first : old) {
      Board previous = null;
      for (Board board = first; board != null; board = board.nextInBucket) {
        if (buckets[bucket(board.cursor)] == null) {
          buckets[bucket(board.cursor)] = board;
          if (previous != null) {
            previous.nextInBucket = null;
          }
        }
        previous = board;
      }
    }
  }

  private void link(Board board) {
    Board previous = null;
    Board next = buckets[bucket(board.cursor)];
    for (; next != null && next.cursor < board.cursor; next = next.nextInBucket) {
      previous = next;
    }
    board.nextInBucket = next;
    setAfter(previous, board.cursor, board);
  }

  void remove(Board board) {
    Board previous = null;
    for (Board at = buckets[bucket(board.cursor)]; at != board; at = previous.nextInBucket) {
      previous = requireNonNull(at);
    }
    setAfter(previous, board.cursor, board.nextInBucket);
    board.nextInBucket = null;
    size--;
  }

  private void setAfter(@Nullable Board previous, long hash, @Nullable Board board) {
    if (previous == null) {
      buckets[bucket(hash)] = board;
    } else {
      previous.nextInBucket = board;
    }
  }

  /** Returns the first board from a cursor on. */
  @Nullable Board first(long cursor) {
    Board board = firstFrom((int) Math.min(cursor >>> shift, buckets.length));
    while (board != null && board.cursor < cursor) {
      board = after(board);
    }
    return board;
  }

  @Nullable Board after(Board board) {
    return board.nextInBucket != null ? board.nextInBucket : firstFrom(bucket(board.cursor) + 1);
  }

  private @Nullable Board firstFrom(int first) {
    for (int bucket = first; bucket < buckets.length; bucket++) {
      if (buckets[bucket] != null) {
        return buckets[bucket];
      }
    }
    return null;
  }
}
