package dev.rostrum.engine.board;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.Percent;
import dev.rostrum.engine.store.Prefetcher;
import dev.rostrum.engine.store.Row;

/**
 * Turns a position, which is the number of rows before a row, into a rank in the board's style and
 * into a tier. Tiers are numbered from the best, and the number past the last stands for none.
 * Everything takes O(log N). Owned by one thread.
 */
public final class Ranker {
  private final Merge merge;
  private final Prefetcher prefetcher;
  private final Row key = new Row();

  public Ranker(Arena arena) {
    this.merge = new Merge(arena.partitionCount());
    this.prefetcher = new Prefetcher(arena.memory);
  }

  /** Returns a row, in a holder that the next call reuses. */
  public Row rowAt(Board board, long position) {
    return rowsFrom(board, position, 1).row();
  }

  /** Starts at a position, to read about so many rows before the next call. */
  Merge rowsFrom(Board board, long position, int rows) {
    merge.select(board, position, rows, prefetcher);
    return merge;
  }

  public long rank(Board board, Row row, long position) {
    if (!board.isDense()) {
      return 1 + playersAhead(board, row, position);
    }
    key.setFirstOf(row, board.order.extraColumns);
    if (board.sealed == null) {
      return 1L + requireNonNull(board.distinct).list.countBefore(key);
    }
    int ahead = board.sealed.countBefore(key);
    return ahead == 0 ? 1 : 1 + board.sealed.rankAt(ahead - 1);
  }

  /** Returns the number of players with a better rank. */
  long playersAhead(Board board, Row row, long position) {
    if (!board.sharesRanks()) {
      return position;
    }
    key.setFirstOf(row, board.order.extraColumns);
    return board.countBefore(key);
  }

  /** Returns the number of players whose scores are at least as good as a row's. */
  public long countThrough(Board board, Row row) {
    key.setFirstOf(row, board.order.extraColumns);
    return key.skipTies(board.order.extraColumns) ? board.countBefore(key) : board.size();
  }

  /** Players who share a rank share a tier. */
  int tierOf(Board board, Row row, long position) {
    TierBands bands = board.bands;
    if (bands != null) {
      return bands.tierOf(row.score);
    }
    long ahead = playersAhead(board, row, position);
    int tier = 0;
    while (tier < board.tierCount() && ahead >= quota(board, tier)) {
      tier++;
    }
    return tier;
  }

  /** Returns the position of a tier's first row. */
  public long startOfTier(Board board, int tier) {
    TierBands bands = board.bands;
    if (bands != null && (board.sealed == null || tier == 0)) {
      return bands.playersAbove(tier);
    } else if (bands != null) { // nothing has counted an archive's rows
      key.setFirstOf(board.flipScore(board.settings.tiers().list().get(tier - 1).threshold()));
      return key.skipTies(0) ? board.countBefore(key) : board.size();
    }
    long quota = tier == 0 ? 0 : quota(board, tier - 1);
    return quota == 0 || !board.sharesRanks()
        ? quota
        : countThrough(board, rowAt(board, quota - 1));
  }

  /** Rounds up, so that the best tier is never empty. */
  private static long quota(Board board, int tier) {
    long share = board.settings.tiers().list().get(tier).threshold();
    return (board.size() * share + Percent.WHOLE - 1) / Percent.WHOLE;
  }

  /** Returns the number of ranks above the tier that starts at a position. */
  public long ranksAbove(Board board, long start) {
    return !board.isDense() || start == 0 ? start : rank(board, rowAt(board, start - 1), start - 1);
  }
}
