package dev.rostrum.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.rostrum.api.wire.Decimals;
import dev.rostrum.api.wire.WireWriter;
import java.util.List;
import java.util.stream.Stream;

/**
 * A Redis command with blanks, which each request fills at random: {@code key} and {@code key2} are
 * two keys, {@code m} a member of the first, {@code s} a score, and {@code new} a name that may be
 * unused.
 */
final class CommandTemplate {
  /** Those that remove members come last. */
  static final List<CommandTemplate> ON_MEMBERS =
      parse(
          "ZCARD key",
          "ZMSCORE key m m m m m",
          "ZCOUNT key s +inf",
          "ZREVRANGEBYSCORE key s -inf WITHSCORES LIMIT 0 10",
          "ZRANGE key 0 9",
          "ZRANDMEMBER key",
          "ZADD key GT s m",
          "ZADD key s m s m s m s m s m",
          "ZINCRBY key 0.1 m",
          "EXPIRE key 9000",
          "ZADD new s m",
          "SCAN 0",
          "DEL new",
          "ZREM key m");

  /** Their cost follows the key's size. */
  static final List<CommandTemplate> ON_KEYS =
      parse(
          "ZRANGE key 0 -1 WITHSCORES",
          "ZSCAN key 0 COUNT 100",
          "ZUNIONSTORE out 2 key key2",
          "ZINTERSTORE out 2 key key",
          "ZDIFFSTORE out 2 key key2",
          "ZRANGESTORE out key 0 -1",
          "COPY key out REPLACE");

  private static final int NEW_NAMES = 1_000_000;

  private final String[] words;
  private final byte[][] literals;

  private CommandTemplate(String text) {
    words = text.split(" ", -1);
    literals = Stream.of(words).map(word -> word.getBytes(US_ASCII)).toArray(byte[][]::new);
  }

  private static List<CommandTemplate> parse(String... texts) {
    return Stream.of(texts).map(CommandTemplate::new).toList();
  }

  void write(Traffic request, WireWriter out) {
    Population population = request.population;
    int board = population.boardOf(request.player);
    out.writeByte('*');
    Decimals.write(words.length, out);
    RespDialect.endLine(out);
    for (int i = 0; i < words.length; i++) {
      switch (words[i]) {
        case "key" -> RespDialect.writeBoard(board, out);
        case "key2" -> RespDialect.writeBoard((board + 1) % population.boards(), out);
        case "new" -> RespDialect.writeNumber(request.player % NEW_NAMES, out);
        case "s" -> RespDialect.writeNumber(population.firstScore(request.player), out);
        case "m" -> {
          request.pickNeighbour();
          RespDialect.writePlayer(request, out);
        }
        default -> {
          RespDialect.writeLength(literals[i].length, out);
          out.writeRaw(literals[i], 0, literals[i].length);
          RespDialect.endLine(out);
        }
      }
    }
  }

  @Override
  public String toString() {
    return String.join(" ", words);
  }
}
