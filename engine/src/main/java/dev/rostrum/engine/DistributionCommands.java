package dev.rostrum.engine;

import static dev.rostrum.api.wire.LittleEndian.putInt;

import dev.rostrum.api.Limits;
import dev.rostrum.api.Statistics;
import dev.rostrum.api.Ties;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Ranker;
import dev.rostrum.engine.store.Row;
import java.math.BigInteger;
import java.util.stream.LongStream;

/** The requests about how a board's scores lie. Owned by the engine's thread. */
final class DistributionCommands {
  private final Catalog catalog;
  private final Ranker ranker;
  private final Row key = new Row();

  DistributionCommands(Catalog catalog) {
    this.catalog = catalog;
    this.ranker = new Ranker(catalog.arena);
  }

  void tierSizes(WireReader in, WireWriter out) {
    Board board = BoardCommands.requireTiers(catalog.read(in));
    in.requireEnd();
    out.writeInt(board.tierCount());
    for (int tier = 0; tier < board.tierCount(); tier++) {
      out.writeText(board.settings.tiers().list().get(tier).name());
      out.writeLong(ranker.startOfTier(board, tier + 1) - ranker.startOfTier(board, tier));
    }
  }

  /** A newcomer without an id goes after their ties, unless the latest wins. */
  void rankOfScore(WireReader in, WireWriter out) {
    Board board = BoardCommands.requireCreated(catalog.read(in));
    key.setFirstOf(board.flipScore(in.readLong()));
    Entries.readExtraScores(board, in, key.tail);
    in.requireEnd();
    long position =
        board.settings.ties() == Ties.LAST
            ? board.countBefore(key)
            : ranker.countThrough(board, key);
    out.writeLong(ranker.rank(board, key, position));
  }

  void statistics(WireReader in, WireWriter out) {
    Board board = BoardCommands.requireCreated(catalog.read(in));
    int buckets =
        Limits.checkCount(in.readInt(), Limits.MAX_HISTOGRAM_BUCKETS, "the number of buckets");
    in.requireEnd();
    long size = board.size();
    out.writeBoolean(size > 0);
    if (size == 0) {
      return;
    }
    long min = scoreAbove(board, 0);
    long max = scoreAbove(board, size - 1);
    LongStream.of(size, min, max).forEach(out::writeLong);
    BigInteger words = board.sumOfScoreWords();
    // The complement of a word is -word - 1.
    out.writeBytes(
        (board.isHighFirst() ? words.add(BigInteger.valueOf(size)).negate() : words).toByteArray());
    Statistics.PERCENTS.forEach(
        percent -> out.writeLong(scoreAbove(board, (size * percent - 1) / 100)));
    writeHistogram(board, min, max, buckets, out);
  }

  /** Returns the score that comes after so many, from the least up. */
  private long scoreAbove(Board board, long others) {
    return board.flipScore(
        ranker.rowAt(board, board.isHighFirst() ? board.size() - 1 - others : others).score);
  }

  /** The distances here are unsigned, since scores may lie 2^64 - 1 apart. */
  private void writeHistogram(Board board, long min, long max, int mostBuckets, WireWriter out) {
    int countField = out.claim(Integer.BYTES);
    int buckets = 0;
    long below = 0;
    for (long low = min; mostBuckets > 0 && below < board.size(); buckets++) {
      long span = Long.divideUnsigned(max - min, mostBuckets);
      long high = Long.compareUnsigned(max - low, span) <= 0 ? max : low + span;
      long upTo = board.countUpTo(high, key);
      LongStream.of(low, high, upTo - below).forEach(out::writeLong);
      below = upTo;
      low = high + 1;
    }
    putInt(out.array(), countField, buckets);
  }
}
