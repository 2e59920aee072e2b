package dev.rostrum.engine.redis;

import static dev.rostrum.api.wire.LittleEndian.getLong;
import static java.util.Objects.requireNonNull;

import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireWriter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The Redis commands that reach the engine. Codes are stored in the log; those from 128 up write.
 * As in Redis, an arity counts the name, and a negative one is a minimum.
 */
public enum RedisCommand {
  /** Replies with its body, which lets a front end keep its own replies in order. */
  LITERAL(1, 0),
  /** The body is a client's id, or 0 if it watches nothing, a count, and that many frames. */
  EXEC_READS(2, 0),
  /** The body is a client's id, then its keys. */
  WATCH_KEYS(3, 0),
  UNWATCH_KEYS(4, 0),
  /** The arguments are the front end's text, and the names of the sections to add. */
  ENGINE_INFO(5, 0),
  ZSCORE(10, 3),
  ZMSCORE(11, -3),
  ZRANK(12, -3),
  ZREVRANK(13, -3),
  ZCARD(14, 2),
  ZCOUNT(15, 4),
  ZLEXCOUNT(16, 4),
  ZRANGE(17, -4),
  ZREVRANGE(18, -4),
  ZRANGEBYSCORE(19, -4),
  ZREVRANGEBYSCORE(20, -4),
  ZRANGEBYLEX(21, -4),
  ZREVRANGEBYLEX(22, -4),
  ZUNION(23, -3),
  ZINTER(24, -3),
  ZDIFF(25, -3),
  ZINTERCARD(26, -3),
  ZRANDMEMBER(27, -2),
  ZSCAN(28, -3),
  EXISTS(40, -2),
  TYPE(41, 2),
  KEYS(42, 2),
  SCAN(43, -2),
  DBSIZE(44, 1),
  TTL(45, 2),
  PTTL(46, 2),
  EXPIRETIME(47, 2),
  PEXPIRETIME(48, 2),
  MEMORY(49, -2),
  TICK(128, 0),
  EXEC_WRITES(129, 0),
  RESTATE_WATCH(130, 0),
  ZADD(140, -4),
  ZINCRBY(141, 4),
  ZREM(142, -3),
  ZREMRANGEBYRANK(143, 4),
  ZREMRANGEBYSCORE(144, 4),
  ZREMRANGEBYLEX(145, 4),
  ZRANGESTORE(146, -5),
  ZUNIONSTORE(147, -4),
  ZINTERSTORE(148, -4),
  ZDIFFSTORE(149, -4),
  ZPOPMIN(150, -2),
  ZPOPMAX(151, -2),
  ZMPOP(152, -4),
  BZPOPMIN(153, -3),
  BZPOPMAX(154, -3),
  BZMPOP(155, -5),
  DEL(170, -2),
  UNLINK(171, -2),
  RENAME(172, 3),
  RENAMENX(173, 3),
  COPY(174, -3),
  FLUSHDB(175, -1),
  FLUSHALL(176, -1),
  EXPIRE(177, -3),
  PEXPIRE(178, -3),
  EXPIREAT(179, -3),
  PEXPIREAT(180, -3),
  PERSIST(181, 2);

  /**
   * The status of a blocking pop that found nothing. The body is the timeout in milliseconds, the
   * reply for when that has passed, and the keys.
   */
  public static final int STATUS_BLOCKED = 1;

  /** What precedes the frames in the body of an EXEC. */
  public static final int EXEC_HEADER_BYTES = Long.BYTES + Integer.BYTES;

  private static final @Nullable RedisCommand[] BY_CODE = new RedisCommand[256];

  static {
    for (RedisCommand command : values()) {
      BY_CODE[command.code] = command;
    }
  }

  public final int code;

  /** It is 0 for a command that only a front end can send. */
  public final int arity;

  RedisCommand(int code, int arity) {
    this.code = code;
    this.arity = arity;
  }

  /** Returns the client whose watch decides a frame's transaction, or 0. */
  public static long watcherOf(byte[] frames, int frame) {
    int code = Frames.code(frames, frame);
    boolean executes =
        Frames.isRedis(frames, frame) && (code == EXEC_READS.code || code == EXEC_WRITES.code);
    return executes ? getLong(frames, frame + Frames.HEADER_BYTES) : 0;
  }

  /** Whether a frame begins, ends or depends on a watch. */
  public static boolean isAboutAWatch(byte[] frames, int frame) {
    int code = Frames.code(frames, frame);
    return Frames.isRedis(frames, frame)
        && (code == WATCH_KEYS.code || code == UNWATCH_KEYS.code || watcherOf(frames, frame) != 0);
  }

  public static RedisCommand of(int code) {
    return requireNonNull(BY_CODE[code], "the log holds a command of a later release");
  }

  public boolean writes() {
    return code >= Opcode.FIRST_WRITE;
  }

  public boolean blocks() {
    return this == BZPOPMIN || this == BZPOPMAX || this == BZMPOP;
  }

  boolean pops() {
    return this == ZPOPMIN || this == ZPOPMAX || this == ZMPOP || blocks();
  }

  /** Whether it is a write that only removes data. */
  public boolean onlyRemoves() {
    return switch (this) {
      case ZREM,
          ZREMRANGEBYRANK,
          ZREMRANGEBYSCORE,
          ZREMRANGEBYLEX,
          DEL,
          UNLINK,
          FLUSHDB,
          FLUSHALL ->
          true;
      default -> pops();
    };
  }

  /** Whether its reply may be much longer than the command. */
  public boolean listsRows() {
    return switch (this) {
      case ZRANGE, ZREVRANGE, ZRANGEBYSCORE, ZREVRANGEBYSCORE, ZRANGEBYLEX, ZREVRANGEBYLEX -> true;
      case ZUNION, ZINTER, ZDIFF, ZRANDMEMBER, ZSCAN, KEYS, SCAN, EXEC_READS, EXEC_WRITES -> true;
      default -> false;
    };
  }

  /** Starts a frame of this command, and returns its offset for {@link Frames#end}. */
  public int begin(WireWriter out, int protocol) {
    int frame = Frames.begin(out, 0, code);
    Frames.setFlags(out.array(), frame, protocol);
    return frame;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
