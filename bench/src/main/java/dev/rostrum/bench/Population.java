package dev.rostrum.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Tiers;
import dev.rostrum.api.wire.Decimals;
import dev.rostrum.api.wire.WireWriter;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * The players of a benchmark, numbered from 0. Ids and first scores are scrambled functions of the
 * number, so loading in order touches every structure at random.
 *
 * @param boardSize the players on each board; consecutive numbers share one
 */
record Population(int players, int boardSize, IdStyle ids, ScoreStyle scores) {
  static final byte[] BOARD_PREFIX = "bench:".getBytes(US_ASCII);

  static final int TIERS = 5;

  private static final byte[] USER_PREFIX = "user:".getBytes(US_ASCII);
  private static final int NINE_DIGIT_IDS = 900_000_000;

  /** A prime above any number of players, so that multiplying by it only shuffles them. */
  private static final long SHUFFLE = 2_654_435_761L;

  private static final int UUID_CHARS = 36;

  /** How ids are spelled. */
  enum IdStyle {
    /** Nine digits. */
    NUMBER,
    USER,
    UUID
  }

  /** How many players share a score. */
  enum ScoreStyle {
    SPREAD(0, 1_000_000_000, 1_000_000),
    TIED(100, 30_000, 100);

    final int least;
    final int greatest;
    final int largestAdd;

    ScoreStyle(int least, int greatest, int largestAdd) {
      this.least = least;
      this.greatest = greatest;
      this.largestAdd = largestAdd;
    }
  }

  Population {
    if (boardSize < 1 || players < 1 || players > NINE_DIGIT_IDS || players % boardSize != 0) {
      throw new IllegalArgumentException(
          "there must be 1 to " + NINE_DIGIT_IDS + " players, and they must fill whole boards");
    }
  }

  int boards() {
    return players / boardSize;
  }

  int boardOf(int player) {
    return player / boardSize;
  }

  static String boardName(int board) {
    return new String(BOARD_PREFIX, US_ASCII) + board;
  }

  /** Returns the least score of one of the {@link #TIERS} equal bands, counting from the lowest. */
  long tierFloor(int tier) {
    return scores.least + (long) (scores.greatest - scores.least) / TIERS * tier;
  }

  /** Returns the least score of the next tier up. */
  long tierCeiling(long score) {
    return IntStream.range(1, TIERS)
        .mapToLong(this::tierFloor)
        .filter(floor -> floor > score)
        .findFirst()
        .orElse(Long.MAX_VALUE);
  }

  BoardSettings tiered() {
    return BoardSettings.DEFAULT.withTiers(
        new Tiers(
            false,
            IntStream.range(0, TIERS)
                .mapToObj(tier -> new Tiers.Tier("tier" + tier, tierFloor(tier)))
                .toList()));
  }

  long firstScore(int player) {
    return scores.least + (mix(player) >>> 1) % (scores.greatest - scores.least + 1);
  }

  /** Returns the digits of a {@code NUMBER} or {@code USER} id. */
  long number(int player) {
    return ids == IdStyle.NUMBER
        ? 100_000_000 + player * SHUFFLE % NINE_DIGIT_IDS
        : 1 + player * SHUFFLE % players;
  }

  int idLength(int player) {
    return switch (ids) {
      case NUMBER -> 9;
      case USER -> USER_PREFIX.length + Decimals.digits(number(player));
      case UUID -> UUID_CHARS;
    };
  }

  void writeId(int player, WireWriter out) {
    if (ids == IdStyle.UUID) {
      byte[] text = new UUID(mix(~player), mix(mix(player))).toString().getBytes(ISO_8859_1);
      out.writeRaw(text, 0, UUID_CHARS);
    } else {
      out.writeRaw(USER_PREFIX, 0, ids == IdStyle.USER ? USER_PREFIX.length : 0);
      Decimals.write(number(player), out);
    }
  }

  private static long mix(long value) {
    return Hashing.komihash5_0().hashLongToLong(value);
  }

  @Override
  public String toString() {
    return String.format(
            Locale.ROOT,
            "%,d players%s, %s ids, %s scores",
            players,
            boards() == 1 ? "" : " on boards of " + boardSize,
            ids,
            scores)
        .toLowerCase(Locale.ROOT);
  }
}
