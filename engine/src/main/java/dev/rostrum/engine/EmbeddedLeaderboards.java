package dev.rostrum.engine;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Request;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.redis.RedisCommand;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.InstantSource;

/** Boards inside the calling process, with no network and no durability. Thread-safe. */
public final class EmbeddedLeaderboards implements Leaderboards {
  private final Engine engine;
  private final InstantSource clock;
  private final WireWriter frame = new WireWriter();
  private final WireWriter reply = new WireWriter();

  public EmbeddedLeaderboards(InstantSource clock) {
    this(new Engine(1, Runnable::run, new SecureRandom()), clock);
  }

  /** Takes over an engine. */
  public EmbeddedLeaderboards(Engine engine, InstantSource clock) {
    this.engine = engine;
    this.clock = clock;
    if (engine.isFormatVersion1()) {
      Frames.writeRequest(
          frame, 0, SystemRequests.Configure.withRandomKey(Limits.IDEMPOTENCY_WINDOW));
      engine.execute(frame.array(), 0, frame.size(), 0, reply);
    }
  }

  @Override
  public synchronized <R> R call(Request<R> request) {
    long now = EpochNanos.of(clock.instant());
    frame.truncate(0);
    reply.truncate(0);
    if (engine.needsTick(now)) {
      Frames.end(frame, RedisCommand.TICK.begin(frame, Frames.RESP2));
      engine.execute(frame.array(), 0, frame.size(), now, reply);
      frame.truncate(0);
      reply.truncate(0);
    }
    try {
      engine.tidy(now);
      engine.archives().runJobs();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Frames.writeRequest(frame, 0, request);
    engine.execute(frame.array(), 0, frame.size(), now, reply);
    if (request.opcode() == Opcode.ERASE) {
      engine.archives().scrub();
    }
    return Frames.readReply(reply.reader(), request);
  }
}
