package dev.rostrum.engine.redis;

import dev.rostrum.api.Limits;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.Catalog;

/**
 * Bounds the reply of a pop, or of a transaction that writes, before it is logged. Such a reply
 * cannot be rejected afterwards without losing members or hiding a change. Owned by the engine's
 * thread.
 */
final class ReplySizeEstimator {
  /** The longest score, and the RESP headers of a member and its score. */
  private static final int ROW_OVERHEAD_BYTES = 48;

  private final Catalog catalog;
  private final Plans plans;
  private final SpanParser spans;

  /** The bytes of earlier commands in the batch that can hold a long member. */
  private long pendingMemberBytes;

  /** The frame's reply, going by the rows that exist now. */
  private long knownBytes;

  /** What rows that earlier commands of the batch may store can add to it. */
  private long possibleBytes;

  private boolean hasPop;

  ReplySizeEstimator(Catalog catalog, Plans plans, SpanParser spans) {
    this.catalog = catalog;
    this.plans = plans;
    this.spans = spans;
  }

  void beginBatch() {
    pendingMemberBytes = 0;
  }

  void beginFrame() {
    knownBytes = 0;
    possibleBytes = 0;
    hasPop = false;
  }

  /**
   * Without a pop nothing is lost if the bound is too low, so a merely possible size rejects
   * nothing.
   */
  long getBytes() {
    return knownBytes + (hasPop ? possibleBytes : 0);
  }

  /** Counts in a command that writes, or that is part of a transaction that does. */
  void add(RedisCommand command, Arguments args, int frameBytes) {
    if (command.pops()) {
      hasPop = true;
      PopRequest pop = PopRequest.parse(command, args);
      long largest = 0;
      for (int key = pop.firstKey(); key < pop.keyEnd(); key++) {
        largest =
            Math.max(
                largest,
                boundBytes(args.key(key), Math.min(pop.count(), countPlannedRows(args.key(key)))));
      }
      knownBytes += largest;
      return;
    }
    switch (command) {
      case ZADD, ZINCRBY ->
          pendingMemberBytes += frameBytes > Limits.MAX_PLAYER_BYTES ? frameBytes : 0;
      case ZRANGE, ZREVRANGE, ZRANGEBYSCORE, ZREVRANGEBYSCORE, ZRANGEBYLEX, ZREVRANGEBYLEX -> {
        long rows = spans.parse(command, args).size();
        knownBytes += boundBytes(args.key(1), rows);
        if (plans.hasPlan(args.key(1)) && !Forecast.asksForFewRows(command, args)) {
          possibleBytes += boundBytes(args.key(1), countPlannedRows(args.key(1)) - rows);
        }
      }
      case ZRANDMEMBER -> {
        long count =
            args.count() > 2 ? Math.max(-Limits.MAX_COMMAND_ARGUMENTS, args.integer(2)) : 1;
        knownBytes +=
            boundBytes(
                args.key(1), count < 0 ? -count : Math.min(count, countPlannedRows(args.key(1))));
      }
      case ZUNION, ZINTER, ZDIFF -> {
        for (int key = 2; key < args.count() && key - 1 <= args.integer(1); key++) {
          possibleBytes += boundBytes(args.key(key), countPlannedRows(args.key(key)));
        }
      }
      default -> {}
    }
  }

  private long countPlannedRows(BoardName name) {
    return getPlannedSize(name).rows();
  }

  private Plans.Size getPlannedSize(BoardName name) {
    Board board = catalog.find(name);
    return plans.grown(name, new Plans.Size(board.size(), 0, board.getMaxIdLength()));
  }

  private long boundBytes(BoardName name, long rows) {
    int maxLength = getPlannedSize(name).maxIdLength();
    // One long member must not count for every row.
    long memberBytes =
        Math.min(
            rows * maxLength,
            rows * Limits.MAX_PLAYER_BYTES
                + catalog.arena.countLongMemberBytes()
                + pendingMemberBytes);
    return memberBytes + rows * ROW_OVERHEAD_BYTES;
  }
}
