package dev.rostrum.cli;

import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** The TLS options for the source of a migration, and the TLS setup of a Jedis connection. */
final class RedisTlsOptions {
  /** The type of a dNSName among a certificate's subject alternative names (RFC 5280). */
  private static final Integer DNS_NAME_TYPE = 2;

  @Option(
      names = "--source-ca",
      paramLabel = "FILE",
      description = "Trust these PEM certificates for rediss://, instead of the JDK's.")
  private @Nullable Path caFile;

  @Option(
      names = "--source-cert",
      paramLabel = "FILE",
      description = "The PEM client certificate, if Redis requires one.")
  private @Nullable Path certificateFile;

  @Option(names = "--source-key", paramLabel = "FILE", description = "Its PEM key, in PKCS #8.")
  private @Nullable Path keyFile;

  /** Returns null if {@code url} does not use TLS. */
  @Nullable SSLSocketFactory createSourceSocketFactory(RedisUrl url) throws IOException {
    if ((certificateFile == null) != (keyFile == null)) {
      throw new IllegalArgumentException("--source-cert and --source-key must be given together");
    } else if (!url.tls() && (caFile != null || certificateFile != null)) {
      throw new IllegalArgumentException("--source-ca and --source-cert require a rediss:// URL");
    }
    return url.tls() ? createSocketFactory(caFile, certificateFile, keyFile) : null;
  }

  static SSLSocketFactory createSocketFactory(
      @Nullable Path caFile, @Nullable Path certificateFile, @Nullable Path keyFile)
      throws IOException {
    SslContextBuilder builder = SslContextBuilder.forClient().sslProvider(SslProvider.JDK);
    if (caFile != null) {
      builder.trustManager(caFile.toFile());
    }
    if (certificateFile != null && keyFile != null) {
      builder.keyManager(certificateFile.toFile(), keyFile.toFile());
    }
    return ((JdkSslContext) builder.build()).context().getSocketFactory();
  }

  /** Enables TLS, with verification of the certificate chain and of {@code host}. */
  static void enableTls(
      DefaultJedisClientConfig.Builder config, SSLSocketFactory socketFactory, String host) {
    SSLParameters parameters = new SSLParameters();
    if (host.contains("_")) {
      // The JDK's endpoint identification rejects such a name, whatever the certificate lists.
      config.hostnameVerifier(RedisTlsOptions::matchesDnsName);
    } else {
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
    }
    config.ssl(true).sslSocketFactory(socketFactory).sslParameters(parameters);
  }

  /** A wildcard matches the first label of {@code host} only. */
  private static boolean matchesDnsName(String host, SSLSession session) {
    String wildcard = host.replaceFirst("^[^.]+\\.", "*.");
    try {
      Collection<List<?>> names =
          ((X509Certificate) session.getPeerCertificates()[0]).getSubjectAlternativeNames();
      return names != null
          && names.stream()
              .filter(name -> DNS_NAME_TYPE.equals(name.get(0)))
              .map(name -> String.valueOf(name.get(1)))
              .anyMatch(name -> name.equalsIgnoreCase(host) || name.equalsIgnoreCase(wildcard));
    } catch (SSLPeerUnverifiedException | CertificateParsingException e) {
      throw new JedisConnectionException(
          "the TLS handshake failed, or the server's certificate is not trusted", e);
    }
  }
}
