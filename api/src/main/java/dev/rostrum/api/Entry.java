package dev.rostrum.api;

import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * A player's place on a board. Ranks start at 1.
 *
 * @param value the score: a {@code Long} on a board, a {@code Double} on a Redis-style key
 * @param reachedAt when the score was reached; a Redis-style key keeps no times, and gives 1970
 * @param extraScores the score columns after the first
 * @param metadata empty if it has none
 */
public record Entry(
    long rank,
    PlayerId player,
    Number value,
    Instant reachedAt,
    List<Long> extraScores,
    String metadata) {
  /** Returns where the next page begins, or the previous one ends. */
  public Cursor cursor() {
    return Cursor.of(this);
  }

  /**
   * Returns the score.
   *
   * @throws RostrumException if it is a Redis-style key's, and not a whole number that fits
   */
  public long score() {
    return exact(value);
  }

  static long exact(Number score) {
    if (score instanceof Double real && (real != Math.rint(real) || Math.abs(real) >= 0x1p63)) {
      throw ErrorCode.BAD_REQUEST.exception(
          "the score %s is not a 64-bit whole number; read it with Entry.value()", real);
    }
    return score.longValue();
  }

  static Number readScore(WireReader in, int type) {
    long bits = in.readLong();
    return (type & Frames.REAL_SCORE) != 0 ? (Number) Double.longBitsToDouble(bits) : (Number) bits;
  }

  /** Reads a rank, and the score and time that follow unless it is 0. */
  static Optional<Entry> readRanked(WireReader in, PlayerId player) {
    long rank = in.readLong();
    return rank == 0 ? Optional.empty() : Optional.of(read(in, rank, player));
  }

  static Entry read(WireReader in, long rank, PlayerId player) {
    int type = in.readByte();
    return withDetails(in, type, rank, readScore(in, type), in.readLong(), player);
  }

  private static Entry withDetails(
      WireReader in, int type, long rank, Number score, long time, PlayerId player) {
    boolean detailed = (type & Frames.DETAILED) != 0;
    return new Entry(
        rank,
        player,
        score,
        EpochNanos.toInstant(time),
        detailed ? in.readLongs() : List.of(),
        detailed ? in.readText() : "");
  }

  static List<Entry> readPage(WireReader in) {
    long firstRank = in.readLong();
    int count = in.readInt();
    int type = in.readByte();
    List<Entry> entries = new ArrayList<>(Math.min(count, Limits.MAX_PAGE_ROWS));
    for (int i = 0; i < count; i++) {
      long rank = (type & Frames.OWN_RANKS) != 0 ? in.readLong() : firstRank + i;
      entries.add(
          withDetails(in, type, rank, readScore(in, type), in.readLong(), PlayerId.read(in)));
    }
    return Collections.unmodifiableList(entries);
  }
}
