package dev.rostrum.cli;

import dev.rostrum.api.Addresses;
import dev.rostrum.api.Periods;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.text.Values;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A verb that talks to a server. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields
abstract class ClientVerb implements Callable<Integer> {
  /** The patience for a request that goes through all the data. */
  static final Duration SLOW = Duration.ofHours(1);

  @Spec CommandSpec spec;

  @Option(
      names = "--token-file",
      order = 92,
      paramLabel = "FILE",
      description = "Holds the token; or set ROSTRUM_TOKEN.")
  private @Nullable Path tokenFile;

  /** Declared so that a usage error does not print it. */
  @Option(names = "--token", hidden = true)
  private @Nullable String misplacedToken;

  @Option(names = "--tls", order = 93, description = "Connect with TLS.")
  private boolean tls;

  @Option(
      names = "--tls-ca",
      order = 94,
      paramLabel = "FILE",
      description = "Connect with TLS, trusting these PEM certificates.")
  private @Nullable Path trusted;

  @Option(
      names = "--allow-plaintext",
      order = 94,
      description =
          "Do not warn when a token is sent beyond loopback without TLS; or set ROSTRUM_ALLOW_PLAINTEXT=true.")
  private boolean allowPlaintext;

  @Option(
      names = "--host",
      order = 90,
      defaultValue = "${env:ROSTRUM_HOST:-127.0.0.1}",
      description = "The server's address, or a cluster's as in a,b,c:7430; or set ROSTRUM_HOST.")
  private String host;

  @Option(
      names = "--max-staleness",
      order = 95,
      paramLabel = "TIME",
      description = "Let a cluster's node answer reads by itself, if they are no staler than this.")
  private @Nullable Duration maxStaleness;

  @Option(names = "--port", order = 91, description = "The server's port; or set ROSTRUM_PORT.")
  private int port = RostrumClient.DEFAULT_PORT;

  abstract void run(RostrumClient client, PrintWriter out) throws IOException;

  void prepare() {}

  Duration timeout() {
    return ClientOptions.DEFAULT.timeout();
  }

  boolean retriesWrites() {
    return true;
  }

  final List<InetSocketAddress> nodes() {
    int defaultPort = resolvePort(System.getenv().getOrDefault("ROSTRUM_PORT", ""));
    return Stream.of(host.split(",", -1)).map(each -> Addresses.parse(each, defaultPort)).toList();
  }

  /** Returns {@code --port} if it is given, or else the value of {@code ROSTRUM_PORT}. */
  final int resolvePort(String variable) {
    if (spec.commandLine().getParseResult().hasMatchedOption("--port")
        || variable.isEmpty()
        || Settings.isServiceLink("--port", variable)) {
      return port;
    } else if (!variable.matches("\\d{1,5}")) {
      throw new IllegalArgumentException("ROSTRUM_PORT must be a number, not " + variable);
    }
    return Integer.parseInt(variable);
  }

  final ClientOptions options() throws IOException {
    String token =
        tokenFile == null
            ? System.getenv().getOrDefault("ROSTRUM_TOKEN", "")
            : Values.secrets(tokenFile, "--token-file");
    if (misplacedToken != null) {
      throw new IllegalArgumentException(
          "other users could see a token on the command line; give --token-file or set ROSTRUM_TOKEN");
    } else if (token.strip().chars().anyMatch(Character::isWhitespace)) {
      throw new IllegalArgumentException("give the client one token alone, without its scope");
    } else if (trusted != null && !Files.isRegularFile(trusted)) {
      throw new NoSuchFileException(trusted.toString());
    }
    return new ClientOptions(
        timeout(),
        token.strip(),
        tls || trusted != null,
        trusted,
        retriesWrites(),
        Objects.requireNonNullElse(maxStaleness, Duration.ZERO));
  }

  /** Warns and does not fail, since the server may be configured to accept plaintext. */
  final void warnIfTokenIsUnencrypted(ClientOptions options) {
    if (options.tls()
        || options.token().isEmpty()
        || allowPlaintext
        || Boolean.parseBoolean(System.getenv("ROSTRUM_ALLOW_PLAINTEXT"))) {
      return;
    }
    List<String> remoteNodes =
        nodes().stream().filter(ClientVerb::isBeyondLoopback).map(Addresses::format).toList();
    if (!remoteNodes.isEmpty()) {
      PrintWriter err = spec.commandLine().getErr();
      err.println(
          "rostrum: warning: the token is sent unencrypted to "
              + String.join(", ", remoteNodes)
              + "; give --tls, or --allow-plaintext to suppress this warning");
      err.flush();
    }
  }

  /** Returns false for an unknown host, to which nothing can be sent. */
  private static boolean isBeyondLoopback(InetSocketAddress node) {
    InetSocketAddress resolved = new InetSocketAddress(node.getHostString(), node.getPort());
    return !resolved.isUnresolved() && !resolved.getAddress().isLoopbackAddress();
  }

  @Override
  public final Integer call() throws IOException {
    prepare();
    ClientOptions options = options();
    warnIfTokenIsUnencrypted(options);
    try (RostrumClient client =
        RostrumClient.connect(nodes().stream().map(Addresses::format).toList(), options)) {
      run(client, spec.commandLine().getOut());
    }
    return 0;
  }

  /** A verb whose first argument is a board, and whose answer is a table or JSON. */
  @SuppressWarnings("NullAway.Init") // picocli fills the fields
  abstract static class OnBoard extends ClientVerb {
    @Parameters(index = "0", paramLabel = "BOARD", description = "The board's name.")
    String board;

    @Mixin Format format;
  }

  /** The same, for a verb that may be about one period of the board. */
  @SuppressWarnings("NullAway.Init") // picocli fills the fields
  abstract static class OnPeriod extends OnBoard {
    @Mixin private PeriodOption period;

    @Override
    final void prepare() {
      board = period.of(board);
    }
  }

  static final class PeriodOption {
    @Option(
        names = "--period",
        order = 70,
        paramLabel = "PERIOD",
        description = "Such as 2027-01-02, week or previous-day (default: the longest).")
    private @Nullable String period;

    String of(String board) {
      return period == null ? board : Periods.of(board, period);
    }
  }
}
