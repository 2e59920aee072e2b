package dev.rostrum.server;

import io.netty.handler.ssl.SslContext;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** Who can reach a node. Any thread may use it. */
public final class Access {
  public static final Access LOOPBACK =
      new Access(InetAddress.getLoopbackAddress(), Tokens.NONE, null);

  private final InetAddress bind;
  private final Tokens tokens;
  private volatile @Nullable SslContext tls;

  public Access(InetAddress bind, Tokens tokens, @Nullable SslContext tls) {
    this(bind, tokens, tls, /* allowPlaintext= */ false);
  }

  /**
   * Rejects an address beyond loopback that lacks tokens or encryption.
   *
   * @param tls null for plain TCP
   * @param allowPlaintext whether {@code tls} may be null beyond loopback
   */
  public Access(InetAddress bind, Tokens tokens, @Nullable SslContext tls, boolean allowPlaintext) {
    if (!bind.isLoopbackAddress()) {
      String prefix = "--bind " + bind.getHostAddress() + " reaches beyond this machine, so it ";
      if (!tokens.areRequired()) {
        throw new IllegalArgumentException(
            prefix + "needs tokens: give --tokens FILE or set ROSTRUM_TOKENS");
      } else if (tls == null && !allowPlaintext) {
        throw new IllegalArgumentException(
            prefix
                + "needs TLS: give --tls-cert and --tls-key, or --allow-plaintext to accept tokens and data unencrypted");
      }
    }
    this.bind = bind;
    this.tokens = tokens;
    this.tls = tls;
  }

  public InetAddress bind() {
    return bind;
  }

  public Tokens tokens() {
    return tokens;
  }

  /** Returns the context for a new connection, or null for plain TCP. */
  public @Nullable SslContext tls() {
    return tls;
  }

  /** Applies to new connections. Open ones keep the certificate of their handshake. */
  public void replaceTls(SslContext replacement) {
    if (tls == null) {
      throw new IllegalStateException("TLS cannot be enabled on a running node");
    }
    tls = replacement;
  }
}
