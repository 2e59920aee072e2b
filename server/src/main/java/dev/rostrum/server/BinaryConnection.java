package dev.rostrum.server;

import static dev.rostrum.api.wire.LittleEndian.getInt;

import dev.rostrum.api.Clusters;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Handshake;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import org.jspecify.annotations.Nullable;

/** One client of the binary protocol, whose frames are the engine's own. */
@SuppressWarnings("FutureReturnValueIgnored") // a failed write closes the channel
final class BinaryConnection extends Connection {
  private boolean greeted;

  BinaryConnection(Channel channel, Pipeline pipeline, Clients clients) {
    super(Protocol.BINARY, channel, pipeline, clients);
  }

  @Override
  boolean isEstablished() {
    return greeted && super.isEstablished();
  }

  @Override
  byte[] lastWords(RostrumException cause) {
    return error(0, cause);
  }

  private byte[] error(int id, RostrumException cause) {
    WireWriter reply = new WireWriter();
    reply.writeRaw(Handshake.greeting(), 0, greeted ? 0 : Handshake.BYTES);
    Frames.writeError(reply, id, cause);
    return reply.toByteArray();
  }

  @Override
  int fill(byte[] bytes, int from, int to) {
    if (greeted) {
      return takeFrames(bytes, from, to);
    } else if (to - from < Handshake.BYTES) {
      return from;
    } else if (getInt(bytes, from) != Handshake.MAGIC) {
      closeAfter(new byte[0]);
    } else if (getInt(bytes, from + Integer.BYTES) != Handshake.VERSION) {
      closeAfter(Handshake.greeting());
    } else {
      greeted = true;
      channel.writeAndFlush(Unpooled.wrappedBuffer(Handshake.greeting()), channel.voidPromise());
      return takeFrames(bytes, from + Handshake.BYTES, to);
    }
    return to;
  }

  private int takeFrames(byte[] bytes, int from, int to) {
    int start = from;
    int frame = from;
    while (to - frame >= Frames.HEADER_BYTES && !parcel.isFull()) {
      int length = Frames.length(bytes, frame);
      Opcode opcode = Opcode.of(Frames.code(bytes, frame));
      RostrumException fault = faultOf(bytes, frame, opcode);
      boolean alone = opcode != null && (opcode.isChore() || opcode.isSlow() || opcode.isSetting());
      if (parcel.count > 0 && (fault != null || alone)) {
        break; // the requests before it get their replies first
      } else if (fault == null && length > to - frame) {
        break;
      } else if (fault == null && opcode != null && opcode.isSetting()) {
        fault = takeSetting(opcode, bytes, frame);
        start = frame + length;
      } else if (fault == null) {
        parcel.admitBinary(bytes, frame, Frames.flags(bytes, frame) == 0);
      }
      if (fault != null) {
        countIfRefusal(fault);
        closeAfter(error(Frames.id(bytes, frame), fault));
        return to;
      }
      frame += length;
    }
    parcel.frames.writeRaw(bytes, start, frame - start);
    if (!login.isAdmin()) {
      parcel.refuse(this::checkScope);
    }
    return frame;
  }

  /** Returns why a frame's header ends the connection, or null if it does not. */
  private @Nullable RostrumException faultOf(byte[] bytes, int frame, @Nullable Opcode opcode) {
    long length = Integer.toUnsignedLong(Frames.length(bytes, frame));
    int flags = Frames.flags(bytes, frame);
    if (!login.isDone() && (opcode != Opcode.AUTHENTICATE || length > Login.MAX_ANONYMOUS_BYTES)) {
      return ErrorCode.UNAUTHORIZED.exception("the server needs a token");
    } else if (length > Limits.MAX_FRAME_BYTES) {
      return ErrorCode.LIMIT_EXCEEDED.exception(
          "a frame of %d bytes is over the limit of %d", length, Limits.MAX_FRAME_BYTES);
    } else if (length < Frames.HEADER_BYTES || (flags & ~(Frames.SEQUENCED | Frames.KEYED)) != 0) {
      return ErrorCode.BAD_REQUEST.exception(
          "a frame's header has length %d and flags %d", length, flags);
    }
    return null;
  }

  /** Answers at once, and returns null, if the setting is good. */
  private @Nullable RostrumException takeSetting(Opcode opcode, byte[] bytes, int frame) {
    WireReader body =
        new WireReader(bytes, frame + Frames.HEADER_BYTES, frame + Frames.length(bytes, frame));
    try {
      if (opcode == Opcode.READ_LOCALLY) {
        parcel.maxStalenessNanos = Clusters.ReadLocally.read(body).maxStaleness().toNanos();
      } else {
        authenticate(body.readBytes());
      }
    } catch (RostrumException refusal) {
      return refusal;
    }
    WireWriter reply = new WireWriter();
    Frames.end(reply, Frames.begin(reply, Frames.id(bytes, frame), Frames.STATUS_OK));
    channel.writeAndFlush(Unpooled.wrappedBuffer(reply.toByteArray()), channel.voidPromise());
    return null;
  }

  private void authenticate(byte[] token) {
    if (!login.present(token)) {
      throw ErrorCode.UNAUTHORIZED.exception(
          "%s", token.length == 0 ? "the server needs a token" : "the token is wrong");
    }
  }

  private @Nullable RostrumException checkScope(byte[] frames, int frame) {
    Opcode opcode = Opcode.of(Frames.code(frames, frame));
    return opcode == null ? null : login.refuse(Scope.neededFor(opcode));
  }
}
