package dev.rostrum.client;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a server. Start from {@link #DEFAULT}.
 *
 * @param timeout how long a call may take, reconnecting included
 * @param token empty for a server without tokens
 * @param trusted a PEM file of the certificates to trust, or null for the JDK's
 * @param retriesWrites whether a write is sent again, to take effect once, after a lost connection
 * @param maxStaleness zero for linearizable reads; see {@link #withLocalReads}
 */
public record ClientOptions(
    Duration timeout,
    String token,
    boolean tls,
    @Nullable Path trusted,
    boolean retriesWrites,
    Duration maxStaleness) {
  public static final ClientOptions DEFAULT =
      new ClientOptions(Duration.ofSeconds(10), "", false, null, true, Duration.ZERO);

  public ClientOptions {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("the timeout must be positive");
    }
    requireNonNull(token, "the token");
    if (maxStaleness.isNegative()) {
      throw new IllegalArgumentException("the bound on staleness must not be negative");
    }
  }

  public ClientOptions withTimeout(Duration newTimeout) {
    return new ClientOptions(newTimeout, token, tls, trusted, retriesWrites, maxStaleness);
  }

  public ClientOptions withToken(String newToken) {
    return new ClientOptions(timeout, newToken, tls, trusted, retriesWrites, maxStaleness);
  }

  /** Uses TLS, and checks the server's certificate against the JDK's and the host's name. */
  public ClientOptions withTls() {
    return new ClientOptions(timeout, token, true, null, retriesWrites, maxStaleness);
  }

  /** Uses TLS, and trusts only the certificates in a PEM file. */
  public ClientOptions withTls(Path trustedCertificates) {
    return new ClientOptions(
        timeout, token, true, trustedCertificates, retriesWrites, maxStaleness);
  }

  /** A write whose connection is lost then fails at once, with an unknown outcome. */
  public ClientOptions withoutWriteRetries() {
    return new ClientOptions(timeout, token, tls, trusted, false, maxStaleness);
  }

  /**
   * Lets a cluster's node answer reads by itself. They then miss no write that was acknowledged
   * longer ago than the bound, nor any made through the same node. The client picks a node at
   * random instead of the leader.
   */
  public ClientOptions withLocalReads(Duration bound) {
    return new ClientOptions(timeout, token, tls, trusted, retriesWrites, bound);
  }

  /** Leaves the token out. */
  @Override
  public String toString() {
    return "ClientOptions[timeout=" + timeout + ", tls=" + tls + "]";
  }
}
