package dev.rostrum.server;

import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.redis.RedisCommand;
import dev.rostrum.engine.redis.RespWriter;

/** The frames that stand in for a refused request, in either protocol. */
final class Refusals {
  private Refusals() {}

  /** Whether a frame only carries a reply, or keeps the engine in step with the connection. */
  static boolean isExempt(byte[] frames, int frame) {
    if (!Frames.isRedis(frames, frame)) {
      return Frames.flags(frames, frame) == Frames.ANSWERED;
    }
    return switch (RedisCommand.of(Frames.code(frames, frame))) {
      case LITERAL, WATCH_KEYS, UNWATCH_KEYS, ENGINE_INFO -> true;
      default -> false;
    };
  }

  /** Returns the offset of a frame that only needs to be ended. */
  static int beginRedisError(RostrumException refusal, WireWriter out) {
    int frame = RedisCommand.LITERAL.begin(out, Frames.RESP2);
    new RespWriter(out).error(refusal);
    return frame;
  }

  /** Returns how many frames it has written. */
  static int write(byte[] frames, int frame, RostrumException refusal, WireWriter out) {
    int start = out.size();
    if (!Frames.isRedis(frames, frame)) {
      Frames.writeError(out, Frames.id(frames, frame), refusal);
      Frames.setFlags(out.array(), start, Frames.ANSWERED);
      return 1;
    }
    Frames.end(out, beginRedisError(refusal, out));
    long watcher = RedisCommand.watcherOf(frames, frame);
    if (watcher == 0) {
      return 1;
    }
    int unwatch = RedisCommand.UNWATCH_KEYS.begin(out, Frames.RESP2);
    out.writeLong(watcher);
    Frames.end(out, unwatch);
    return 2;
  }
}
