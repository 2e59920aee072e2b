package dev.rostrum.client;

import dev.rostrum.api.Done;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Handshake;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.io.IOException;
import java.util.List;

/**
 * One TCP connection: the handshake, the token and any setting, then reply frames. Owned by the
 * client's network thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a void promise reports to exceptionCaught
final class Link extends ByteToMessageDecoder {
  interface Listener {
    void connected();

    void replied(byte[] frame) throws IOException;

    /** The code is the server's, if it turned the connection down. */
    void disconnected(ErrorCode code, String cause);
  }

  private final Listener listener;
  private final List<Request<Done>> greetings;
  private boolean greeted;
  private int greetingsAnswered;
  private ErrorCode code = ErrorCode.UNAVAILABLE;
  private String cause = "the server closed the connection";

  Link(Listener listener, List<Request<Done>> greetings) {
    this.greetings = greetings;
    this.listener = listener;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    WireWriter login = new WireWriter();
    greetings.forEach(request -> Frames.writeRequest(login, 0, request));
    context.writeAndFlush(
        Unpooled.wrappedBuffer(Handshake.greeting(), login.toByteArray()), context.voidPromise());
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> unused) {
    try {
      if (!greeted && in.readableBytes() >= Handshake.BYTES) {
        checkGreeting(in.readIntLE(), in.readIntLE());
        greeted = true;
      }
      while (greeted && in.readableBytes() >= Frames.HEADER_BYTES) {
        int length = in.getIntLE(in.readerIndex());
        if (length < Frames.HEADER_BYTES || length > Limits.MAX_REPLY_FRAME_BYTES) {
          throw new IOException("the server sent a frame of " + length + " bytes");
        }
        if (in.readableBytes() < length) {
          return;
        }
        byte[] frame = new byte[length];
        in.readBytes(frame);
        if (greetingsAnswered == greetings.size()) {
          listener.replied(frame);
        } else {
          admit(frame);
        }
      }
    } catch (IOException e) {
      in.skipBytes(in.readableBytes());
      exceptionCaught(context, e);
    }
  }

  private void admit(byte[] reply) throws IOException {
    try {
      Frames.readReply(new WireReader(reply, 0, reply.length), Request.Control.PING);
    } catch (RostrumException refusal) {
      code = refusal.code();
      throw new IOException(refusal.getMessage(), refusal);
    }
    if (++greetingsAnswered == greetings.size()) {
      listener.connected();
    }
  }

  private static void checkGreeting(int magic, int version) throws IOException {
    if (magic != Handshake.MAGIC) {
      throw new IOException("it is not a Rostrum server");
    }
    if (version != Handshake.VERSION) {
      throw new IOException(
          "it speaks protocol version " + version + ", and this client " + Handshake.VERSION);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
    cause = String.valueOf(error.getMessage());
    context.close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) throws Exception {
    super.channelInactive(context);
    listener.disconnected(
        code,
        greeted
            ? cause
            : cause
                + " (check that both sides, or neither, use TLS, and that the certificate is trusted)");
  }
}
