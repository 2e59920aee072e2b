package dev.rostrum.engine.redis;

import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.engine.board.BoardName;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the boards that frames of either protocol may touch. It may name too many, such as an
 * option that looks like a key, and never too few. Owned by one thread.
 */
final class Footprint {
  /** What a request does to a board. */
  enum Use {
    READ,
    WRITE,
    /** A write that may add or move players, and so take stamps. */
    FILL
  }

  interface Visitor {
    /** Returns whether to go on. The name is only lent. */
    boolean visit(BoardName name, Use use);
  }

  private final WireReader body = new WireReader(new byte[0], 0, 0);
  private final BoardName name = new BoardName(new byte[0]);

  /** Returns false if the visitor did, or if a frame may touch any board at all. */
  boolean visit(byte[] frames, int from, int to, Visitor visitor) {
    boolean bounded = true;
    for (int frame = from; frame < to && bounded; frame += Frames.length(frames, frame)) {
      body.wrap(frames, frame + Frames.HEADER_BYTES, frame + Frames.length(frames, frame));
      if (Frames.isRedis(frames, frame)) {
        bounded = visitRedis(RedisCommand.of(Frames.code(frames, frame)), visitor);
      } else if (Frames.flags(frames, frame) != Frames.ANSWERED) {
        bounded = visitBinary(Opcode.of(Frames.code(frames, frame)), visitor);
      }
    }
    return bounded;
  }

  /** Whether a frame may write one of the boards that it names, and that a test picks. */
  boolean writesAny(byte[] frames, int frame, Predicate<BoardName> picked) {
    int inner = frame + Frames.HEADER_BYTES + RedisCommand.EXEC_HEADER_BYTES;
    int end = frame + Frames.length(frames, frame);
    boolean any = false;
    if (Frames.isRedis(frames, frame)
        && Frames.code(frames, frame) == RedisCommand.EXEC_WRITES.code) {
      for (; inner < end; inner += Frames.length(frames, inner)) {
        any |= writesAny(frames, inner, picked);
      }
      return any;
    }
    boolean[] found = {false};
    visit(
        frames,
        frame,
        end,
        (board, use) -> {
          found[0] |= use != Use.READ && picked.test(board);
          return true;
        });
    return found[0];
  }

  private boolean visitBinary(@Nullable Opcode opcode, Visitor visitor) {
    try {
      return opcode == null
          || switch (opcode) {
            case PLAYER_HISTORY, PAST_STANDINGS, CLUSTER_STATUS, REFORM_CLUSTER, READ_LOCALLY ->
                true;
            case PING, SNAPSHOT, PURGE, MARK_PURGED, AUTHENTICATE, OPEN_SESSION, CLOSE_SESSION ->
                true;
            case BACKUP -> body.readLong() != 0;
            case LOCATE_PLAYER, ACCEPT_CLOCK -> true;
            case CONFIGURE, SET_ZONE_RULES -> false;
            case LIST_BOARDS, SHOW_PLAYER, ERASE -> false;
            case SET_BAN -> body.readBoolean() && visitor.visit(nextName(), Use.WRITE);
            case LIST_BANS -> !body.readBoolean() || visitor.visit(nextName(), Use.READ);
            case SUBMIT_ALL -> visitSome(body.readInt(), Use.FILL, visitor);
            case PRUNE, CLOSE_PERIOD, ADVANCE, LIMIT_BOARD_TIME ->
                visitor.visit(nextName(), Use.WRITE);
            case RENAME -> visitSome(2, Use.WRITE, visitor);
            case COPY ->
                visitor.visit(nextName(), Use.READ) && visitor.visit(nextName(), Use.WRITE);
            case MERGE ->
                visitor.visit(nextName(), Use.WRITE)
                    && visitSome(body.readInt(), Use.READ, visitor);
            default -> visitor.visit(nextName(), opcode.isWrite() ? Use.FILL : Use.READ);
          };
    } catch (RostrumException malformed) {
      return true; // it will be refused before it touches anything
    }
  }

  private boolean visitRedis(RedisCommand command, Visitor visitor) {
    Use use = command.writes() ? Use.WRITE : Use.READ;
    return switch (command) {
      case LITERAL, UNWATCH_KEYS, TICK, ENGINE_INFO -> true;
      case KEYS, SCAN, DBSIZE, FLUSHDB, FLUSHALL, RESTATE_WATCH -> false;
      case EXEC_READS, EXEC_WRITES -> {
        boolean watches = body.readLong() != 0; // keys that only the engine knows
        body.readInt();
        yield !watches
            && visit(body.array(), body.position(), body.position() + body.remaining(), visitor);
      }
      case WATCH_KEYS -> {
        body.readLong();
        yield visitRest(Use.WRITE, visitor);
      }
      case ZADD, ZINCRBY -> visitor.visit(nextName(), Use.FILL);
      case ZRANGESTORE, ZUNIONSTORE, ZINTERSTORE, ZDIFFSTORE ->
          visitor.visit(nextName(), Use.FILL) && visitRest(Use.READ, visitor);
      case COPY -> visitor.visit(nextName(), Use.READ) && visitor.visit(nextName(), Use.FILL);
      case RENAME, RENAMENX ->
          visitor.visit(nextName(), Use.WRITE) && visitor.visit(nextName(), Use.FILL);
      case ZUNION,
          ZINTER,
          ZDIFF,
          ZINTERCARD,
          EXISTS,
          MEMORY,
          DEL,
          UNLINK,
          ZMPOP,
          BZMPOP,
          BZPOPMIN,
          BZPOPMAX ->
          visitRest(use, visitor);
      default -> visitor.visit(nextName(), use);
    };
  }

  private boolean visitSome(int count, Use use, Visitor visitor) {
    for (int left = count; left > 0; left--) {
      if (!visitor.visit(nextName(), use)) {
        return false;
      }
    }
    return true;
  }

  private boolean visitRest(Use use, Visitor visitor) {
    while (body.remaining() > 0) {
      if (!visitor.visit(nextName(), use)) {
        return false;
      }
    }
    return true;
  }

  private BoardName nextName() {
    int length = body.readLength();
    return name.pointAt(body.array(), body.skip(length), length);
  }
}
