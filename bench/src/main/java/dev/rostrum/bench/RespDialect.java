package dev.rostrum.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.wire.Decimals;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;

/**
 * Redis's sorted-set commands, in RESP2. Redis has no command for a player's neighbours: that is a
 * rank and then a range. Here the two go out together, the range at a random depth, which spares
 * Redis the round trip that a real caller pays. So it is with a standing (a rank, the size and a
 * range), and with a tier rank (a rank, and a count of the tiers above).
 */
final class RespDialect implements Dialect {
  private static final byte[] ZADD = start(4, "ZADD");
  private static final byte[] ZINCRBY = start(4, "ZINCRBY");
  private static final byte[] ZSCORE = start(3, "ZSCORE");
  private static final byte[] ZREVRANK = start(3, "ZREVRANK");
  private static final byte[] ZREVRANGE = start(5, "ZREVRANGE");
  private static final byte[] SCORED_ZREVRANK = start(4, "ZREVRANK");
  private static final byte[] ZCARD = start(2, "ZCARD");
  private static final byte[] ZCOUNT = start(4, "ZCOUNT");
  private static final byte[] WITHSCORE = "$9\r\nWITHSCORE\r\n".getBytes(US_ASCII);
  private static final byte[] INFINITY = "$4\r\n+inf\r\n".getBytes(US_ASCII);
  private static final byte[] WITHSCORES = "$10\r\nWITHSCORES\r\n".getBytes(US_ASCII);

  /** The primary and one replica are a majority of three. */
  private static final byte[] WAITAOF =
      "*4\r\n$7\r\nWAITAOF\r\n$1\r\n1\r\n$1\r\n1\r\n$1\r\n0\r\n".getBytes(US_ASCII);

  private static final int WAITAOF_REPLY_BYTES = "*2\r\n:1\r\n:1\r\n".length();

  private final int keysPerBoard;

  /** With several keys a board, as for periods, a write goes to them all. */
  RespDialect(int keysPerBoard) {
    this.keysPerBoard = keysPerBoard;
  }

  private static byte[] start(int arguments, String name) {
    return ("*" + arguments + "\r\n$" + name.length() + "\r\n" + name + "\r\n").getBytes(US_ASCII);
  }

  @Override
  public byte[] greeting() {
    return new byte[0];
  }

  @Override
  public boolean writeWaitForReplicas(WireWriter out) {
    out.writeRaw(WAITAOF, 0, WAITAOF.length);
    return true;
  }

  /** No reply to a write holds an array. */
  @Override
  public int startOfReplicasReply(byte[] bytes, int end) {
    int start = end - WAITAOF_REPLY_BYTES;
    return start >= 0 && bytes[start] == '*' ? start : INCOMPLETE;
  }

  @Override
  public void write(Traffic request, WireWriter out) {
    switch (request.operation) {
      case SET, ADD -> {
        byte[] command = request.operation == Operation.SET ? ZADD : ZINCRBY;
        for (int key = 0; key < keysPerBoard; key++) {
          out.writeRaw(command, 0, command.length);
          writeBoard(
              request.population.boardOf(request.player) + key * request.population.boards(), out);
          writeNumber(request.value, out);
          writePlayer(request, out);
        }
      }
      case SCORE, RANK, AROUND -> {
        begin(request.operation == Operation.SCORE ? ZSCORE : ZREVRANK, request, out);
        writePlayer(request, out);
      }
      case STANDING -> {
        writeScoredRank(request, request.player, out);
        begin(ZCARD, request, out);
      }
      case TIER -> {
        writeScoredRank(request, request.player, out);
        begin(ZCOUNT, request, out);
        writeNumber(request.value, out);
        out.writeRaw(INFINITY, 0, INFINITY.length);
      }
      case FRIENDS -> {
        for (int i = 0; i < Traffic.FRIENDS; i++) {
          writeScoredRank(request, Traffic.friend(request.population, request.player, i), out);
        }
      }
      case TOP, PAGE -> {}
      case COMMAND -> request.command.write(request, out);
    }
    if (request.operation.rows > 0) {
      begin(ZREVRANGE, request, out);
      writeNumber(request.value, out);
      writeNumber(request.value + request.operation.rows - 1, out);
      out.writeRaw(WITHSCORES, 0, WITHSCORES.length);
    }
  }

  private static void writeScoredRank(Traffic request, int player, WireWriter out) {
    begin(SCORED_ZREVRANK, request, out);
    writePlayer(request.population, player, out);
    out.writeRaw(WITHSCORE, 0, WITHSCORE.length);
  }

  private int commandsOf(Operation operation) {
    return switch (operation) {
      case SET, ADD -> keysPerBoard;
      case AROUND, TIER -> 2;
      case STANDING -> 3;
      case FRIENDS -> Traffic.FRIENDS;
      default -> 1;
    };
  }

  private static void begin(byte[] command, Traffic request, WireWriter out) {
    out.writeRaw(command, 0, command.length);
    writeBoard(request.population.boardOf(request.player), out);
  }

  static void writeBoard(int board, WireWriter out) {
    writeLength(Population.BOARD_PREFIX.length + Decimals.digits(board), out);
    out.writeRaw(Population.BOARD_PREFIX, 0, Population.BOARD_PREFIX.length);
    Decimals.write(board, out);
    endLine(out);
  }

  static void writePlayer(Traffic request, WireWriter out) {
    writePlayer(request.population, request.player, out);
  }

  private static void writePlayer(Population population, int player, WireWriter out) {
    writeLength(population.idLength(player), out);
    population.writeId(player, out);
    endLine(out);
  }

  static void writeNumber(long number, WireWriter out) {
    writeLength(Decimals.digits(number), out);
    Decimals.write(number, out);
    endLine(out);
  }

  static void writeLength(int length, WireWriter out) {
    out.writeByte('$');
    Decimals.write(length, out);
    endLine(out);
  }

  static void endLine(WireWriter out) {
    out.writeByte('\r');
    out.writeByte('\n');
  }

  @Override
  public int endOfReply(Operation operation, byte[] bytes, int from, int end) {
    int at = from;
    for (int values = commandsOf(operation); values > 0; values--) {
      int line = at;
      int number = 0;
      for (at++; at < end && bytes[at] != '\r'; at++) {
        number = number * 10 + bytes[at] - '0';
      }
      at += 2;
      if (at > end) {
        return INCOMPLETE;
      }
      boolean absent = bytes[line + 1] == '-';
      if (bytes[line] == '-' || (absent && operation != Operation.COMMAND)) {
        throw new IllegalStateException(
            operation + " got " + new String(bytes, line, at - 2 - line, UTF_8));
      }
      values += bytes[line] == '*' && !absent ? number : 0;
      at += bytes[line] == '$' && !absent ? number + 2 : 0;
    }
    return at > end ? INCOMPLETE : at;
  }

  @Override
  public Answer read(Operation operation, int player, long value, WireReader reply) {
    List<String> lines = new String(reply.readRaw(reply.remaining()), UTF_8).lines().toList();
    if (EnumSet.of(Operation.RANK, Operation.STANDING, Operation.TIER, Operation.FRIENDS)
        .contains(operation)) { // each begins with the player's rank
      long rank = Long.parseLong(lines.get(operation == Operation.RANK ? 0 : 1).substring(1)) + 1;
      return new Answer(Operation.RANK, player, value, rank, List.of());
    }
    List<Long> scores = new ArrayList<>();
    int first = operation == Operation.SCORE ? 1 : operation == Operation.AROUND ? 5 : 4;
    for (int line = first; line < lines.size(); line += 4) {
      scores.add(new BigDecimal(lines.get(line)).longValueExact());
    }
    return new Answer(operation, player, value, value + 1, scores);
  }
}
