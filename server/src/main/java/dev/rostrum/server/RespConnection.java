package dev.rostrum.server;

import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.redis.RedisErrors;
import dev.rostrum.engine.redis.RespWriter;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.net.ProtocolException;

/** One client of Redis's protocol. */
final class RespConnection extends Connection {
  private final NodeStatus status;
  private final RespParser parser = new RespParser();
  private final RespSession session;

  RespConnection(
      Channel channel,
      Pipeline pipeline,
      Clients clients,
      NodeStatus status,
      Runnable snapshotSoon) {
    super(Protocol.RESP, channel, pipeline, clients);
    this.status = status;
    this.session = new RespSession(parcel, new LocalCommands(status, snapshotSoon, login), login);
    status.respClients.incrementAndGet();
  }

  @Override
  int fill(byte[] bytes, int from, int to) {
    int at = from;
    try {
      while (!parcel.isFull() && !session.hasQuit() && parser.parse(bytes, at, to)) {
        if (parser.arguments.count() > 0 && !session.accept(parser.arguments)) {
          break;
        }
        at += parser.length();
      }
      if (session.hasQuit() && parcel.count == 0) {
        closeAfter(new byte[0]);
      }
    } catch (ProtocolException e) {
      if (parcel.count == 0) { // the commands before it get their replies first
        closeAfter(lastWords(RedisErrors.of("Protocol error: " + e.getMessage())));
      }
    }
    return at;
  }

  @Override
  byte[] lastWords(RostrumException cause) {
    RespWriter reply = new RespWriter(new WireWriter());
    reply.error("ERR", cause.getMessage());
    return reply.out().toByteArray();
  }

  @Override
  long bytesKept() {
    return session.bytesKept();
  }

  @Override
  int encode(byte[] replies, int from, int to) {
    return Frames.joinBodies(replies, from, to);
  }

  @Override
  public void deliver(byte[] replies, int from, int to) {
    if (parcel.kind != Parcel.Kind.CHORE) {
      super.deliver(replies, from, to);
      return;
    }
    RespWriter reply = new RespWriter(new WireWriter());
    try {
      Frames.readReply(new WireReader(replies, from, to), Request.Control.SNAPSHOT);
      reply.ok();
    } catch (RostrumException e) {
      reply.error(e);
    }
    send(Unpooled.wrappedBuffer(reply.out().toByteArray()), 0);
  }

  @Override
  void ended() {
    status.respClients.decrementAndGet();
    Parcel farewell = new Parcel(Parcel.Recipient.NOBODY);
    if (session.unwatch(farewell)) {
      pipeline.submit(farewell);
    }
  }
}
