package dev.rostrum.engine.redis;

import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * The commands that take the lowest or highest members. The engine never waits: a blocking pop that
 * finds nothing says so, and the server sends it again later. Owned by the engine's thread.
 */
final class PopCommands {
  private final Catalog catalog;
  private final Rows rows;

  PopCommands(Catalog catalog, Rows rows) {
    this.catalog = catalog;
    this.rows = rows;
  }

  void pop(Arguments args, boolean highest, RespWriter reply) {
    RedisErrors.checkSyntax(args.count() <= 3);
    boolean counted = args.count() == 3;
    long count = counted ? args.integer(2, 0, "value is out of range, must be positive") : 1;
    Span span = Span.byScore(catalog.find(args.key(1)), highest).slice(0, count);
    Rows.Shape shape = counted && reply.isResp3() ? Rows.Shape.PAIRS : Rows.Shape.FLAT;
    Rows.beginArray(span.size(), shape, reply);
    take(span, shape, reply);
  }

  /** Runs BZPOPMIN or BZPOPMAX, and returns the reply's status. */
  int blockingPop(Arguments args, boolean highest, boolean mayBlock, RespWriter reply) {
    int end = args.count() - 1;
    long timeout = timeoutMillis(args, end);
    Board board = firstFilled(args, 1, end);
    if (board == null) {
      return nothing(args, 1, end, mayBlock ? timeout : -1, reply);
    }
    reply.array(3);
    reply.bulk(board.name().toBytes());
    take(Span.byScore(board, highest).slice(0, 1), Rows.Shape.FLAT, reply);
    return Frames.STATUS_OK;
  }

  /** Runs ZMPOP or BZMPOP, and returns the reply's status. */
  int multiPop(Arguments args, boolean hasTimeout, boolean mayBlock, RespWriter reply) {
    int first = hasTimeout ? 3 : 2;
    long keys = args.integer(first - 1, 1, "numkeys should be greater than 0");
    RedisErrors.checkSyntax(keys < args.count() - first);
    int end = first + (int) keys;
    RedisErrors.checkSyntax(args.is(end, "MIN") || args.is(end, "MAX"));
    boolean counted = args.is(end + 1, "COUNT") && end + 2 < args.count();
    long count = counted ? args.integer(end + 2, 1, "count should be greater than 0") : 1;
    RedisErrors.checkSyntax(args.count() == end + (counted ? 3 : 1));
    long timeout = hasTimeout ? timeoutMillis(args, 1) : -1;
    Board board = firstFilled(args, first, end);
    if (board == null) {
      return nothing(args, first, end, mayBlock ? timeout : -1, reply);
    }
    Span span = Span.byScore(board, args.is(end, "MAX")).slice(0, count);
    reply.array(2);
    reply.bulk(board.name().toBytes());
    reply.array(span.size());
    take(span, Rows.Shape.PAIRS, reply);
    return Frames.STATUS_OK;
  }

  /**
   * Admission rejects a pop whose reply may be too long. The limit depends on the heap, so in
   * replay it must not decide whether rows go.
   */
  private void take(Span span, Rows.Shape shape, RespWriter reply) {
    try {
      rows.write(span, shape, reply);
    } catch (RostrumException tooLong) {
      throw tooLong
          .code()
          .exception("%d members were popped, but %s", span.size(), tooLong.getMessage());
    } finally {
      rows.remove(span);
    }
  }

  private @Nullable Board firstFilled(Arguments args, int first, int end) {
    for (int i = first; i < end; i++) {
      Board board = catalog.find(args.key(i));
      if (board.size() > 0) {
        return board;
      }
    }
    return null;
  }

  private static long timeoutMillis(Arguments args, int index) {
    double millis =
        Math.ceil(1000 * ScoreText.real(args, index, "timeout is not a float or out of range"));
    RedisErrors.check(millis < 0x1p63, "timeout is out of range");
    RedisErrors.check(millis >= 0, "timeout is negative");
    return (long) millis;
  }

  /** A negative timeout means not to wait. */
  private static int nothing(Arguments args, int first, int end, long timeout, RespWriter reply) {
    if (timeout < 0) {
      reply.nullArray();
      return Frames.STATUS_OK;
    }
    WireWriter out = reply.out();
    RespWriter afterTimeout = new RespWriter(out).use(new WireWriter(), reply.protocol());
    afterTimeout.nullArray();
    out.writeLong(timeout);
    out.writeBytes(afterTimeout.out().toByteArray());
    for (int i = first; i < end; i++) {
      out.writeBytes(args.bytes(i));
    }
    return RedisCommand.STATUS_BLOCKED;
  }
}
