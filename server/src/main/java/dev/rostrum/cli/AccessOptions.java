package dev.rostrum.cli;

import dev.rostrum.server.Access;
import dev.rostrum.server.Tokens;
import dev.rostrum.text.Values;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** The options that say who can reach a node. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class AccessOptions {
  private static final String VARIABLE = "ROSTRUM_TOKENS";

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      defaultValue = "127.0.0.1",
      description = "Where to listen; beyond loopback this needs tokens and TLS.")
  private InetAddress bind;

  @Option(
      names = "--tokens",
      paramLabel = "FILE",
      description = "Lines of SCOPE TOKEN [RATE]; or set " + VARIABLE + ".")
  private @Nullable Path tokenFile;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "Serve TLS with this PEM certificate chain.")
  private @Nullable Path certificates;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, in PKCS#8 PEM.")
  private @Nullable Path key;

  @Option(
      names = "--allow-plaintext",
      description = "Listen beyond loopback without TLS; tokens and data are then unencrypted.")
  private boolean allowPlaintext;

  /** What {@link #read} returned, or null before that. */
  private @Nullable Access loaded;

  synchronized Access read() throws IOException {
    loaded = new Access(bind, tokens(), tls(), allowPlaintext);
    return loaded;
  }

  /**
   * Reads the token file and the TLS files again. They are independent, so that a bad certificate
   * cannot delay a revocation. Before {@link #read} it does nothing.
   */
  synchronized void reloadFiles() {
    Access access = loaded;
    if (access == null) {
      return;
    }
    Logger log = LoggerFactory.getLogger(AccessOptions.class);
    if (tokenFile == null) {
      log.info("SIGHUP: no tokens are reloaded, since the node has no --tokens file");
    } else {
      try {
        access.tokens().replaceWith(tokens());
        log.info("reloaded the tokens from {}", tokenFile);
      } catch (IOException | RuntimeException e) {
        log.error("cannot reload --tokens; the previous tokens stay in use: {}", formatFailure(e));
      }
    }
    if (certificates != null && key != null) {
      try {
        access.replaceTls(ServerTls.load(certificates, key));
        log.info("reloaded the TLS certificate from {}", certificates);
      } catch (IOException | RuntimeException e) {
        log.error(
            "cannot reload --tls-cert and --tls-key; the previous certificate stays in use: {}",
            formatFailure(e));
      }
    }
  }

  /** The message of a {@link FileSystemException} can be only a path. */
  private static String formatFailure(Exception failure) {
    return failure instanceof FileSystemException || failure.getMessage() == null
        ? failure.toString()
        : failure.getMessage();
  }

  private Tokens tokens() throws IOException {
    String fromEnvironment = System.getenv(VARIABLE);
    if (tokenFile != null && fromEnvironment != null) {
      throw new IllegalArgumentException("give either --tokens or " + VARIABLE + ", not both");
    } else if (tokenFile != null) {
      return Tokens.parse(
          Values.secrets(tokenFile, "--tokens").lines().toList(), tokenFile.toString());
    }
    return fromEnvironment == null
        ? Tokens.NONE
        : Tokens.parse(fromEnvironment.replace(',', '\n').lines().toList(), VARIABLE);
  }

  private @Nullable SslContext tls() throws IOException {
    if (certificates == null && key == null) {
      return null;
    } else if (certificates == null || key == null) {
      throw new IllegalArgumentException("TLS needs both --tls-cert and --tls-key");
    }
    return ServerTls.load(certificates, key);
  }
}
