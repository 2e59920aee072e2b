package dev.rostrum.server;

import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.http.Hosts;
import dev.rostrum.http.Problem;
import dev.rostrum.http.Response;
import dev.rostrum.http.Target;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import java.util.concurrent.TimeUnit;

/** Answers one HTTP request while the node loads its data: it is alive, and not ready. */
@SuppressWarnings("FutureReturnValueIgnored") // a failed write closes the channel
final class StartingResponder extends ChannelInitializer<Channel> {
  private static final int PATIENCE_SECONDS = 5;

  @Override
  protected void initChannel(Channel channel) {
    channel.eventLoop().schedule(() -> channel.close(), PATIENCE_SECONDS, TimeUnit.SECONDS);
    channel
        .pipeline()
        .addLast(
            new HttpRequestDecoder(),
            new SimpleChannelInboundHandler<HttpRequest>() {
              @Override
              protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
                WireWriter encoded = new WireWriter();
                createResponse(request)
                    .write(Response.CLOSE, request.method().equals(HttpMethod.HEAD), encoded);
                context
                    .writeAndFlush(Unpooled.wrappedBuffer(encoded.toByteArray()))
                    .addListener(ChannelFutureListener.CLOSE);
              }

              @Override
              public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                context.close();
              }
            });
  }

  private static Response createResponse(HttpRequest request) {
    if (request.decoderResult().isFailure()) {
      return HttpParser.malformed(request.decoderResult().cause()).response();
    }
    try {
      Hosts.normalizeRequest(request);
    } catch (Problem problem) {
      return problem.response();
    }
    return new Target(request.method().name(), request.uri()).path().equals("/healthz")
        ? Response.status("alive")
        : new Problem(503, "loading", "the node is loading its data").response();
  }
}
