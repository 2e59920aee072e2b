package dev.rostrum.server;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.WireWriter;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.DecoderException;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * One client of any protocol: has what arrives cut into parcels, and writes the replies. A client
 * that sends faster than it reads is no longer read from, and one that stalls is dropped.
 *
 * <p>Owned by the channel's event loop, apart from {@link #deliver}.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a failed write closes the channel
abstract class Connection extends ChannelInboundHandlerAdapter implements Parcel.Recipient {
  /** Reading pauses when this much waits behind a parcel. */
  private static final int MAX_WAITING_BYTES = 256 << 10;

  /** A long reply goes out in pieces, so that memory is freed, and progress seen, as it is read. */
  private static final int PIECE_BYTES = 256 << 10;

  /** A request's bytes are also copied for the log and for the engine. */
  private static final int COPIES = 2;

  static final int SMALL_REPLY_BYTES = 16 << 10;
  private static final long NOT_STALLED = -1;

  final Channel channel;
  final Pipeline pipeline;
  final Login login;
  final Parcel parcel = new Parcel(this);
  final Clients clients;
  private final WireWriter inbox = new WireWriter();
  private int consumed;
  private boolean busy;
  private boolean inputEnded;
  private boolean closing;
  private boolean inactive;
  private boolean welcomed;
  private long bytesReported;
  private long parcelsSent;
  private long stalledAt = NOT_STALLED;

  Connection(Protocol protocol, Channel channel, Pipeline pipeline, Clients clients) {
    parcel.protocol = protocol;
    this.channel = channel;
    this.pipeline = pipeline;
    this.clients = clients;
    this.login = new Login(clients.tokens);
  }

  /** Moves whole requests into the empty parcel, and returns where the rest begin. */
  abstract int fill(byte[] bytes, int from, int to);

  /** Returns what tells the client why its connection ends. */
  abstract byte[] lastWords(RostrumException cause);

  /** Whether the client has done what it must before its deadline. */
  boolean isEstablished() {
    return login.isDone();
  }

  /** Called instead of admission when the node is at {@code --max-connections}. */
  void onConnectionLimitReached() {
    closeAfter(lastWords(clients.rejectConnection()));
  }

  /** Whether the protocol holds the start of a request. */
  boolean isMidRequest() {
    return false;
  }

  /**
   * Says that {@link #fill} has taken a request without a parcel, and will {@link #send} the
   * answer.
   */
  final void hold() {
    busy = true;
    parcelsSent++;
  }

  final void countIfRefusal(RostrumException fault) {
    if (fault.code() == ErrorCode.UNAUTHORIZED) {
      clients.metrics.refused(fault.code());
    }
  }

  @Override
  public final String toString() {
    return String.valueOf(channel.remoteAddress());
  }

  /** Returns the bytes that the protocol keeps between parcels. */
  long bytesKept() {
    return 0;
  }

  /** Turns reply frames into what the client reads, in place, and returns where that ends. */
  int encode(byte[] replies, int from, int to) {
    return to;
  }

  /** Called once, when the connection has closed and its last parcel is back. */
  void ended() {}

  @Override
  public final void channelActive(ChannelHandlerContext context) {
    long patience = clients.quotas.patience().toMillis();
    Future<?> deadline =
        channel
            .eventLoop()
            .schedule(
                () -> {
                  if (!welcomed || !isEstablished()) {
                    channel.close();
                  }
                },
                patience / 3,
                TimeUnit.MILLISECONDS);
    Future<?> checks =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(this::checkProgress, patience, patience, TimeUnit.MILLISECONDS);
    channel
        .closeFuture()
        .addListener(
            closed -> {
              deadline.cancel(false);
              checks.cancel(false);
              clients.remove(this);
            });
    welcomed = clients.add(this);
    if (!welcomed) {
      onConnectionLimitReached();
    }
  }

  @Override
  public final void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    // A connection in the probe reserve gets one response, and its buffers are not accounted.
    if (!closing && (welcomed || !busy)) {
      int length = bytes.readableBytes();
      int offset = inbox.claim(length);
      bytes.readBytes(inbox.array(), offset, length);
    }
    bytes.release();
  }

  @Override
  public final void channelReadComplete(ChannelHandlerContext context) {
    proceed();
  }

  @Override
  public final void channelWritabilityChanged(ChannelHandlerContext context) {
    proceed();
  }

  @Override
  public final void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      inputEnded = true;
      pipeline.abandon(parcel);
      proceed();
    }
  }

  @Override
  public final void channelInactive(ChannelHandlerContext context) {
    closing = true;
    inactive = true;
    pipeline.abandon(parcel);
    if (!busy) {
      ended();
    }
  }

  @Override
  public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    closing = true;
    channel.close();
    // A reset, or a failed TLS handshake, is nothing to report; the latter's text may hold a token.
    if (!(cause instanceof IOException || cause instanceof DecoderException)) {
      context.fireExceptionCaught(cause);
    }
  }

  /** Reaches the connections that would not call {@link #proceed}: idle ones and blocked pops. */
  final void onTokensReplaced() {
    if (!login.revalidateToken()) {
      pipeline.abandon(parcel);
      proceed();
    }
  }

  private void proceed() {
    // Closing also discards what was authorized under the old scope, such as a queued transaction.
    // The client gets the specific error when it reconnects.
    if (!busy && !closing && !login.revalidateToken()) {
      closeAfter(new byte[0]);
    }
    if (!busy && !closing && channel.isWritable()) {
      parcel.clear();
      consumed = inbox.dropBefore(fill(inbox.array(), consumed, inbox.size()));
      if (parcel.count > 0) {
        hold();
        parcel.receivedAt = System.nanoTime();
        login.limitRate(parcel);
        pipeline.submit(parcel);
      }
    }
    boolean waiting = busy || !channel.isWritable();
    int unparsed = inbox.size() - consumed;
    if (inputEnded && !waiting && !closing) {
      closeAfter(new byte[0]);
    } else if (!waiting && !closing && !login.isDone() && unparsed > Login.MAX_ANONYMOUS_BYTES) {
      drop(ErrorCode.UNAUTHORIZED.exception("Authentication required."));
    }
    // A blocked client is still read from, or its hanging up would go unseen and cost a member.
    boolean blocked = busy && parcel.kind == Parcel.Kind.BLOCKING_POP;
    if (blocked && unparsed > Limits.MAX_COMMAND_BYTES) {
      channel.close();
    }
    boolean tight = clients.isTight();
    boolean read = !waiting || blocked || unparsed < (tight ? 1 : MAX_WAITING_BYTES);
    if (read != channel.config().isAutoRead()) {
      channel.config().setAutoRead(read);
    }
    account(tight);
  }

  private void account(boolean shrink) {
    if (shrink && !busy) {
      inbox.shrink();
      parcel.frames.shrink();
    }
    long bytes =
        COPIES * (inbox.array().length + (long) parcel.frames.array().length + bytesKept())
            + unsentBytes();
    if (bytes != bytesReported) {
      bytesReported = bytes;
      clients.report(this, bytes);
    }
  }

  private long unsentBytes() {
    ChannelOutboundBuffer unsent = channel.unsafe().outboundBuffer();
    return unsent == null ? 0 : unsent.totalPendingWriteBytes();
  }

  /** Drops a client that owes the rest of a request, or a read, and has done nothing about it. */
  private void checkProgress() {
    boolean stalled =
        !busy && (closing || consumed < inbox.size() || isMidRequest() || !channel.isWritable());
    long position = stalled ? (parcelsSent << Integer.SIZE) + unsentBytes() : NOT_STALLED;
    if (stalled && position == stalledAt) {
      drop(
          ErrorCode.LIMIT_EXCEEDED.exception(
              "a request was left unfinished for %d ms", clients.quotas.patience().toMillis()));
    }
    stalledAt = position;
    account(true);
  }

  /** Closes at once. It says why only if that cannot be taken for the reply to something else. */
  final void drop(RostrumException cause) {
    if (!busy && !closing && unsentBytes() == 0) {
      channel.writeAndFlush(Unpooled.wrappedBuffer(lastWords(cause)));
    }
    closing = true;
    channel.close();
  }

  /** The parcel must be empty, so that every earlier request has had its reply. */
  final void closeAfter(byte[] lastWords) {
    closing = true;
    channel
        .writeAndFlush(Unpooled.wrappedBuffer(lastWords))
        .addListener(ChannelFutureListener.CLOSE);
  }

  @Override
  public void deliver(byte[] replies, int from, int to) {
    int end = encode(replies, from, to);
    int reserved = end - from > SMALL_REPLY_BYTES ? end - from : 0;
    if (reserved > 0 && !clients.reserve(reserved)) {
      channel.close();
      send(Unpooled.EMPTY_BUFFER, 0);
      return;
    }
    int at = from;
    for (; end - at > PIECE_BYTES; at += PIECE_BYTES) {
      channel.write(
          channel.alloc().ioBuffer(PIECE_BYTES).writeBytes(replies, at, PIECE_BYTES),
          channel.voidPromise());
    }
    send(channel.alloc().ioBuffer(end - at).writeBytes(replies, at, end - at), reserved);
  }

  /** Answers the parcel, from any thread. */
  final void send(ByteBuf bytes, int reserved) {
    if (!channel.eventLoop().inEventLoop()) {
      channel.eventLoop().execute(() -> send(bytes, reserved));
      return;
    }
    channel.writeAndFlush(bytes, channel.voidPromise());
    if (unsentBytes() > 0) {
      channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> account(false));
    }
    busy = false;
    if (inactive) {
      ended();
    } else if (parcel.endsConnection) {
      closeAfter(new byte[0]);
    } else {
      proceed();
    }
    if (reserved > 0) {
      clients.release(reserved);
    }
  }
}
