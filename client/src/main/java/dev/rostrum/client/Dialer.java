package dev.rostrum.client;

import dev.rostrum.api.Addresses;
import dev.rostrum.api.Clusters;
import dev.rostrum.api.Done;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.Request;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Opens connections to one server, or to the nodes of one cluster. */
final class Dialer {
  private final List<InetSocketAddress> nodes;
  private final List<Request<Done>> greetings;
  private final @Nullable SslContext tls;

  Dialer(List<InetSocketAddress> nodes, ClientOptions options) {
    if (nodes.isEmpty()) {
      throw new IllegalArgumentException("give at least one address");
    }
    this.nodes = nodes;
    Request<Done> login = new NodeRequests.Authenticate(options.token());
    this.greetings =
        options.maxStaleness().isZero()
            ? List.of(login)
            : List.of(login, new Clusters.ReadLocally(options.maxStaleness()));
    this.tls = options.tls() ? tlsContext(options.trusted()) : null;
  }

  private static SslContext tlsContext(@Nullable Path trusted) {
    try {
      SslContextBuilder builder =
          SslContextBuilder.forClient().endpointIdentificationAlgorithm("HTTPS");
      return (trusted == null ? builder : builder.trustManager(trusted.toFile())).build();
    } catch (SSLException e) {
      throw new IllegalArgumentException("cannot set up TLS: " + e.getMessage(), e);
    }
  }

  int size() {
    return nodes.size();
  }

  ChannelFuture dial(int node, EventLoop loop, Link.Listener listener) {
    InetSocketAddress address = nodes.get(node);
    return new Bootstrap()
        .group(loop)
        .channel(NioSocketChannel.class)
        .option(ChannelOption.TCP_NODELAY, true)
        .option(ChannelOption.SO_KEEPALIVE, true)
        .handler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                if (tls != null) {
                  channel
                      .pipeline()
                      .addLast(
                          tls.newHandler(
                              channel.alloc(), address.getHostString(), address.getPort()));
                }
                channel.pipeline().addLast(new Link(listener, greetings));
              }
            })
        .connect(address);
  }

  String nameOf(int node) {
    return Addresses.format(nodes.get(node));
  }

  @Override
  public String toString() {
    return nodes.stream().map(Addresses::format).collect(Collectors.joining(", "));
  }
}
