package dev.rostrum.server;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.http.Hosts;
import dev.rostrum.http.Problem;
import dev.rostrum.http.Response;
import dev.rostrum.text.Views;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds one request at a time in a connection's bytes, with Netty's decoder. */
final class HttpParser {
  private static final int MAX_HEAD_BYTES = 16 << 10;

  /** What becomes of the connection after a response, and the header that says so. */
  enum Ending {
    KEEP_OPEN(""),
    KEEP_OPEN_AS_ASKED("connection: keep-alive\r\n"),
    CLOSE(Response.CLOSE);

    final String header;

    Ending(String header) {
      this.header = header;
    }

    static Ending of(HttpRequest request) {
      return !HttpUtil.isKeepAlive(request)
          ? CLOSE
          : request.protocolVersion().isKeepAliveDefault() ? KEEP_OPEN : KEEP_OPEN_AS_ASKED;
    }
  }

  /** The connection decides when to read on, so the decoder stays out of the channel's pipeline. */
  private static final class Decoder extends HttpRequestDecoder {
    Decoder() {
      super(
          new HttpDecoderConfig()
              .setMaxInitialLineLength(MAX_HEAD_BYTES)
              .setMaxHeaderSize(MAX_HEAD_BYTES));
    }

    @SuppressWarnings("NullAway") // it has no use for a context
    void step(ByteBuf bytes, List<Object> parts) {
      try {
        decode(null, bytes, parts);
      } catch (Exception e) {
        throw malformed(e);
      }
    }
  }

  final WireWriter body = new WireWriter();

  private final Decoder decoder = new Decoder();
  private final List<Object> parts = new ArrayList<>();
  private @Nullable HttpRequest head;
  private boolean begun;
  private boolean whole;

  boolean isMidRequest() {
    return begun;
  }

  /** Reads up to the end of a request, and returns where the rest begins. */
  int parse(byte[] bytes, int from, int to, Consumer<HttpRequest> onHead) {
    if (from == to) {
      return to;
    }
    ByteBuf in = Unpooled.wrappedBuffer(bytes).setIndex(from, to);
    for (int before = -1; !whole && in.isReadable() && in.readerIndex() != before; ) {
      before = in.readerIndex();
      begun = true;
      parts.clear();
      decoder.step(in, parts);
      for (Object part : parts) {
        accept((HttpObject) part, onHead);
      }
    }
    return in.readerIndex();
  }

  private void accept(HttpObject part, Consumer<HttpRequest> onHead) {
    if (part.decoderResult().isFailure()) {
      throw malformed(part.decoderResult().cause());
    } else if (part instanceof HttpRequest request) {
      head = request;
      checkSize(HttpUtil.getContentLength(request, 0L));
      Hosts.normalizeRequest(request);
      onHead.accept(request);
    } else if (part instanceof HttpContent content) {
      int length = content.content().readableBytes();
      checkSize((long) body.size() + length);
      int offset = body.claim(length);
      content.content().readBytes(body.array(), offset, length);
      whole = part instanceof LastHttpContent;
    }
  }

  private static void checkSize(long bytes) {
    if (bytes > Limits.MAX_FRAME_BYTES) {
      throw new Problem(
          413,
          Views.word(ErrorCode.LIMIT_EXCEEDED),
          "the body is over the limit of " + Limits.MAX_FRAME_BYTES + " bytes");
    }
  }

  /** The decoder's own words may quote a token. */
  static Problem malformed(Throwable cause) {
    return cause instanceof TooLongFrameException
        ? new Problem(
            431,
            Views.word(ErrorCode.LIMIT_EXCEEDED),
            "the URL, or the headers, are over the limit of " + MAX_HEAD_BYTES + " bytes")
        : Problem.of(ErrorCode.BAD_REQUEST.exception("that is not a well-formed HTTP/1.1 request"));
  }

  /** Returns the request if it is whole, and goes on to the next. */
  @Nullable HttpRequest take() {
    if (!whole) {
      return null;
    }
    whole = false;
    begun = false;
    return head;
  }
}
