package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.client.RostrumClient;
import dev.rostrum.server.Access;
import dev.rostrum.server.TestCertificate;
import dev.rostrum.text.Values;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** These tests only evaluate options: they open no socket and resolve no remote name. */
class PlaintextTest {
  private static final String TOKEN = "a-token-0123456789";

  @TempDir Path directory;

  @Command
  private static final class UnconnectedVerb extends ClientVerb {
    @Override
    void run(RostrumClient client, PrintWriter out) {
      throw new AssertionError("the test must not connect");
    }
  }

  private Access readAccess(String configLine, Map<String, String> environment, String... options)
      throws IOException {
    Path tokens = Files.writeString(directory.resolve("tokens"), "admin " + TOKEN);
    Path config =
        Files.writeString(directory.resolve("conf"), "tokens = " + tokens + "\n" + configLine);
    CommandLine serve =
        new CommandLine(new ServeCommand())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .registerConverter(Duration.class, Main.converter(Values::duration));
    serve.parseArgs(
        Stream.concat(Stream.of("--bind=0.0.0.0", "--config=" + config), Stream.of(options))
            .toArray(String[]::new));
    Settings.apply(serve, environment);
    return ((AccessOptions) serve.getMixins().get("access")).read();
  }

  @Test
  void serverRejectsPlaintextBeyondLoopbackByDefault() {
    assertThatThrownBy(() -> readAccess("", Map.of()))
        .hasMessageContainingAll("needs TLS", "--tls-cert", "--allow-plaintext");
  }

  @Test
  void serverAcceptsTlsBeyondLoopback() throws Exception {
    TestCertificate pem = TestCertificate.create(directory);
    assertThat(
            readAccess("", Map.of(), "--tls-cert=" + pem.certificate(), "--tls-key=" + pem.key())
                .tls())
        .isNotNull();
  }

  @Test
  void allowPlaintextComesFromFlagThenEnvironmentThenFile() throws IOException {
    Map<String, String> allowed = Map.of("ROSTRUM_ALLOW_PLAINTEXT", "true");
    Map<String, String> denied = Map.of("ROSTRUM_ALLOW_PLAINTEXT", "false");
    assertThat(readAccess("", denied, "--allow-plaintext").tls()).isNull();
    assertThat(readAccess("allow-plaintext = false", allowed).tls()).isNull();
    assertThat(readAccess("allow-plaintext = true", Map.of()).tls()).isNull();
    assertThatThrownBy(() -> readAccess("", allowed, "--allow-plaintext=false"))
        .hasMessageContaining("needs TLS");
    assertThatThrownBy(() -> readAccess("allow-plaintext = true", denied))
        .hasMessageContaining("needs TLS");
    assertThatThrownBy(() -> readAccess("allow-plaintext = no", Map.of()))
        .hasMessageContaining("conf: Invalid value for option '--allow-plaintext'");
  }

  @ParameterizedTest
  @CsvSource({
    "--host=192.0.2.1, a-token, true",
    "'--host=127.0.0.1,192.0.2.1', a-token, true",
    "--host=192.0.2.1, '', false",
    "--host=192.0.2.1 --tls, a-token, false",
    "--host=192.0.2.1 --allow-plaintext, a-token, false",
    "'--host=localhost,127.0.0.2,[::1]', a-token, false"
  })
  void clientWarnsOnlyAboutUnencryptedTokenBeyondLoopback(
      String options, String token, boolean warningExpected) throws IOException {
    Path tokenFile = Files.writeString(directory.resolve("token"), token);
    StringWriter err = new StringWriter();
    ClientVerb verb = new UnconnectedVerb();
    new CommandLine(verb)
        .setErr(new PrintWriter(err))
        .parseArgs(
            Stream.concat(Stream.of(options.split(" ")), Stream.of("--token-file=" + tokenFile))
                .toArray(String[]::new));
    verb.warnIfTokenIsUnencrypted(verb.options());
    if (warningExpected) {
      assertThat(err.toString()).contains("unencrypted to 192.0.2.1:7420;").doesNotContain(token);
    } else {
      assertThat(err.toString()).isEmpty();
    }
  }
}
