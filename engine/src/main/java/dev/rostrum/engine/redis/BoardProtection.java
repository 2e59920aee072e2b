package dev.rostrum.engine.redis;

import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the Redis commands that would empty or replace a created board. They need an admin token,
 * as {@code board clear} does. Owned by the engine's thread.
 */
public final class BoardProtection {
  private final Catalog catalog;
  private final SpanParser spans;

  BoardProtection(Catalog catalog, SpanParser spans) {
    this.catalog = catalog;
    this.spans = spans;
  }

  /**
   * Whether a command can empty or replace a board, depending on its arguments. Any thread may ask.
   */
  public static boolean appliesTo(RedisCommand command) {
    return command.writes()
        && command != RedisCommand.ZADD
        && command != RedisCommand.ZINCRBY
        && command != RedisCommand.ZREM
        && command != RedisCommand.PERSIST;
  }

  /** Returns the created board that a command would empty or replace, or null. */
  @Nullable Board findAffectedBoard(RedisCommand command, Arguments args) {
    if (command.pops()) {
      PopRequest pop = PopRequest.parse(command, args);
      return findCreatedBoard(
          args, pop.firstKey(), pop.keyEnd(), board -> isEmptiedBy(board, pop.count()));
    }
    return switch (command) {
      case DEL, UNLINK -> findCreatedBoard(args, 1, args.count(), board -> true);
      case RENAME, RENAMENX -> findCreatedBoard(args, 1, 3, board -> true);
      case COPY -> findCreatedBoard(args, 2, 3, board -> true);
      case ZRANGESTORE,
          ZUNIONSTORE,
          ZINTERSTORE,
          ZDIFFSTORE,
          EXPIRE,
          PEXPIRE,
          EXPIREAT,
          PEXPIREAT ->
          findCreatedBoard(args, 1, 2, board -> true);
      case ZREMRANGEBYRANK, ZREMRANGEBYSCORE, ZREMRANGEBYLEX ->
          findCreatedBoard(
              args, 1, 2, board -> isEmptiedBy(board, spans.parse(command, args).size()));
      default -> null;
    };
  }

  /** A write token can remove any one entry, the last included. */
  private static boolean isEmptiedBy(Board board, long removedRows) {
    return board.size() > 1 && removedRows >= board.size();
  }

  private @Nullable Board findCreatedBoard(
      Arguments args, int firstKey, int keyEnd, Predicate<Board> isAffected) {
    for (int key = firstKey; key < keyEnd; key++) {
      Board board = catalog.find(args.key(key));
      if (!board.isKey && isAffected.test(board)) {
        return board;
      }
    }
    return null;
  }
}
