package dev.rostrum.engine.redis;

import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The commands that set and read a key's deadline. Owned by the engine's thread. */
final class ExpiryCommands {
  static final int SECONDS = 1000;
  static final int MILLIS = 1;

  private static final List<String> CONDITIONS = List.of("NX", "XX", "GT", "LT");

  private final Catalog catalog;

  ExpiryCommands(Catalog catalog) {
    this.catalog = catalog;
  }

  void expire(RedisCommand command, Arguments args, int unit, boolean relative, RespWriter reply) {
    Set<String> given = args.count() == 3 ? Set.of() : conditions(args);
    long now = catalog.loggedMillis();
    long deadline;
    try {
      deadline = Math.addExact(Math.multiplyExact(args.integer(2), unit), relative ? now : 0);
    } catch (ArithmeticException e) {
      throw RedisErrors.of("invalid expire time in '" + command + "' command");
    }
    deadline = Math.min(deadline, Board.NEVER - 1);
    Board board = catalog.find(args.key(1));
    boolean applies =
        board.size() > 0
            && !given.contains(board.deadline() == Board.NEVER ? "XX" : "NX")
            && (deadline > board.deadline() || !given.contains("GT"))
            && (deadline < board.deadline() || !given.contains("LT"));
    if (applies && deadline <= now) {
      catalog.clear(board);
    } else if (applies) {
      catalog.setDeadline(board, deadline);
    }
    reply.bool(applies);
  }

  private static Set<String> conditions(Arguments args) {
    Set<String> given = new HashSet<>();
    for (int i = 3; i < args.count(); i++) {
      String option = args.text(i).toUpperCase(Locale.ROOT);
      RedisErrors.check(CONDITIONS.contains(option), "Unsupported option " + args.text(i));
      given.add(option);
    }
    RedisErrors.check(
        !given.contains("NX") || given.size() == 1,
        "NX and XX, GT or LT options at the same time are not compatible");
    RedisErrors.check(
        !given.contains("GT") || !given.contains("LT"),
        "GT and LT options at the same time are not compatible");
    return given;
  }

  void persist(Arguments args, RespWriter reply) {
    Board board = catalog.find(args.key(1));
    boolean expires = board.deadline() != Board.NEVER && board.size() > 0;
    if (expires) {
      catalog.setDeadline(board, Board.NEVER);
    }
    reply.bool(expires);
  }

  /** Replies with the time from {@code sinceMillis} to a key's deadline. */
  void timeLeft(Arguments args, int unit, long sinceMillis, RespWriter reply) {
    Board board = catalog.find(args.key(1));
    if (board.deadline() == Board.NEVER || board.size() == 0) {
      reply.integer(board.size() == 0 ? -2 : -1);
    } else {
      long left = Math.max(0, board.deadline() - sinceMillis);
      reply.integer(left / unit + 2 * (left % unit) / unit);
    }
  }
}
