package dev.rostrum.cli;

import dev.rostrum.text.Values;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import javax.net.ssl.SSLException;

/** Reads a node's certificate and key, and proves that they work together. */
final class ServerTls {
  private static final int MAX_HANDSHAKE_TURNS = 10;

  private ServerTls() {}

  static SslContext load(Path certificates, Path key) throws IOException {
    SslContextBuilder builder;
    try {
      builder =
          SslContextBuilder.forServer(
              new ByteArrayInputStream(Values.bytes(certificates)),
              new ByteArrayInputStream(Values.bytes(key)));
    } catch (IllegalArgumentException e) {
      throw new IOException(
          String.valueOf(e.getMessage()).contains("private key")
              ? key
                  + " must hold an unencrypted RSA or EC key in PKCS#8; convert it with: openssl pkcs8 -topk8 -nocrypt"
              : certificates + " holds no PEM certificate",
          e);
    }
    try {
      SslContext context = builder.build();
      shakeHands(context);
      return context;
    } catch (SSLException | DecoderException e) {
      throw new IOException(
          key
              + " is not the key of the first certificate in "
              + certificates
              + ", or the rest are not its issuers",
          e);
    }
  }

  /** Only a handshake shows a mismatch, so one takes place in memory. */
  private static void shakeHands(SslContext context) throws SSLException {
    SslHandler caller =
        SslContextBuilder.forClient()
            .trustManager(InsecureTrustManagerFactory.INSTANCE)
            .build()
            .newHandler(ByteBufAllocator.DEFAULT);
    EmbeddedChannel client = new EmbeddedChannel(caller);
    EmbeddedChannel server = new EmbeddedChannel(context.newHandler(ByteBufAllocator.DEFAULT));
    try {
      for (int turn = 0; turn < MAX_HANDSHAKE_TURNS && !caller.handshakeFuture().isDone(); turn++) {
        relay(client, server);
        relay(server, client);
      }
    } finally { // each reload would otherwise leak pooled buffers
      client.finishAndReleaseAll();
      server.finishAndReleaseAll();
    }
    if (!caller.handshakeFuture().isSuccess()) {
      throw new SSLException("the handshake failed");
    }
  }

  private static void relay(EmbeddedChannel from, EmbeddedChannel to) {
    for (Object bytes; (bytes = from.readOutbound()) != null; ) {
      to.writeInbound(bytes);
    }
  }
}
