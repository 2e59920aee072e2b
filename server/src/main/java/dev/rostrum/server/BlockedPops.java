package dev.rostrum.server;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.redis.RedisCommand;
import dev.rostrum.engine.redis.Waiters;
import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The blocking pops that found nothing. Each goes through the log again, as an ordinary pop, once
 * one of its keys has a member for it. Owned by the engine's thread.
 */
final class BlockedPops {
  /** A timeout beyond this is none, which keeps the timer's arithmetic from overflowing. */
  private static final long MAX_TIMEOUT_MILLIS = TimeUnit.DAYS.toMillis(36_500);

  private static final class Wait {
    final byte[] emptyReply;
    @Nullable Future<?> timer;
    boolean retrying;
    boolean timedOut;

    Wait(byte[] emptyReply) {
      this.emptyReply = emptyReply;
    }
  }

  private final Waiters<Parcel> waiters;
  private final EventLoop loop;
  private final NodeStatus status;
  private final Map<Parcel, Wait> waits = new HashMap<>();

  BlockedPops(Engine engine, EventLoop loop, NodeStatus status) {
    this.waiters = engine.newWaiters();
    this.loop = loop;
    this.status = status;
  }

  /** Takes the engine's reply to a blocking pop. */
  void answered(Parcel pop, byte[] reply, int from, int to) {
    if (Frames.code(reply, from) != RedisCommand.STATUS_BLOCKED) {
      finish(pop, reply, from, to);
      return;
    }
    Wait wait =
        waits.computeIfAbsent(
            pop, key -> begin(pop, new WireReader(reply, from + Frames.HEADER_BYTES, to)));
    wait.retrying = false;
    status.blockedClients = waits.size();
    giveUpIfOver(pop);
  }

  private Wait begin(Parcel pop, WireReader blocked) {
    long timeoutMillis = blocked.readLong();
    Wait wait = new Wait(blocked.readBytes());
    Set<BoardName> keys = new LinkedHashSet<>();
    while (blocked.remaining() > 0) {
      keys.add(new BoardName(blocked.readBytes()));
    }
    waiters.add(pop, List.copyOf(keys));
    if (timeoutMillis > 0 && timeoutMillis < MAX_TIMEOUT_MILLIS) {
      Runnable timeOut =
          () -> {
            wait.timedOut = true;
            giveUpIfOver(pop);
          };
      wait.timer = loop.schedule(timeOut, timeoutMillis, TimeUnit.MILLISECONDS);
    }
    return wait;
  }

  /** Ends a wait that has timed out or whose client has gone, unless a retry is under way. */
  void giveUpIfOver(Parcel pop) {
    Wait wait = waits.get(pop);
    if (wait != null && !wait.retrying && (wait.timedOut || pop.abandoned)) {
      WireWriter reply = new WireWriter();
      int frame = Frames.begin(reply, 0, Frames.STATUS_OK);
      reply.writeRaw(wait.emptyReply, 0, wait.emptyReply.length);
      Frames.end(reply, frame);
      finish(pop, reply.array(), 0, reply.size());
    }
  }

  private void finish(Parcel pop, byte[] reply, int from, int to) {
    Wait wait = waits.remove(pop);
    if (wait != null) {
      waiters.remove(pop);
      status.blockedClients = waits.size();
      if (wait.timer != null) {
        wait.timer.cancel(false);
      }
    }
    pop.recipient.deliver(reply, from, to);
  }

  /** Puts the pops that can now succeed at the head of a queue, the longest waiting first. */
  void wake(Deque<Parcel> queue) {
    if (waits.isEmpty()) {
      return;
    }
    Deque<Parcel> woken = new ArrayDeque<>();
    waiters.forEachServable(
        pop -> {
          Wait wait = requireNonNull(waits.get(pop));
          if (!wait.retrying) {
            wait.retrying = true;
            woken.push(pop);
          }
        });
    woken.forEach(queue::addFirst);
  }
}
