package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.server.Programs;
import dev.rostrum.server.RespWire;
import dev.rostrum.server.TestCertificate;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Sends SIGHUP to a real process. */
@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ReloadIT {
  private static final String OLD_TOKEN = "old-token-0123456789";
  private static final String NEW_TOKEN = "new-token-0123456789";

  @TempDir Path directory;

  private void writeTokenFile(String entry) throws IOException {
    Files.writeString(directory.resolve("tokens"), entry);
  }

  private void sendHangup(Process process) throws IOException {
    Programs.run(directory, "", "sh", "-c", "kill -HUP " + process.pid());
  }

  private void waitForLogMessage(Process process, String message) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(30))
        .failFast("the node has exited", () -> !process.isAlive())
        .untilAsserted(() -> assertThat(directory.resolve("log")).content().contains(message));
  }

  /** Returns null if the connection succeeds. */
  private static ErrorCode tryConnect(Launcher.Server server, String token, Path trusted) {
    ClientOptions options = ClientOptions.DEFAULT.withToken(token).withTls(trusted);
    return TestNode.failureOf(
        () -> RostrumClient.connect("127.0.0.1", server.port(), options).close());
  }

  @Test
  void tokensAndCertificateReloadIndependentlyAndSurviveBadFiles() throws Exception {
    TestCertificate oldPem = TestCertificate.create(directory.resolve("old"));
    TestCertificate newPem = TestCertificate.create(directory.resolve("new"));
    Path certificate = Files.copy(oldPem.certificate(), directory.resolve("cert.pem"));
    Path key = Files.copy(oldPem.key(), directory.resolve("key.pem"));
    writeTokenFile("admin " + OLD_TOKEN);
    try (Launcher.Server server =
        Launcher.serve(directory, "--tokens=tokens", "--tls-cert=cert.pem", "--tls-key=key.pem")) {
      writeTokenFile("admin " + NEW_TOKEN);
      Files.copy(newPem.certificate(), certificate, StandardCopyOption.REPLACE_EXISTING);
      sendHangup(server.process());
      waitForLogMessage(server.process(), "certificate stays in use: key.pem is not the key of");
      assertThat(tryConnect(server, NEW_TOKEN, oldPem.certificate())).isNull();
      assertThat(tryConnect(server, OLD_TOKEN, oldPem.certificate()))
          .isEqualTo(ErrorCode.UNAUTHORIZED);

      writeTokenFile("root " + OLD_TOKEN);
      Files.copy(newPem.key(), key, StandardCopyOption.REPLACE_EXISTING);
      sendHangup(server.process());
      waitForLogMessage(server.process(), "reloaded the TLS certificate");
      assertThat(tryConnect(server, NEW_TOKEN, newPem.certificate())).isNull();
      assertThat(directory.resolve("log"))
          .content()
          .contains("previous tokens stay in use: tokens, line 1")
          .doesNotContain(OLD_TOKEN, NEW_TOKEN);
    }
  }

  private ProcessBuilder createServeCommand() throws IOException {
    return Launcher.builder(
        directory, List.of("serve", "--port=0", "--resp-port=0", "--tokens=tokens"));
  }

  @Test
  void reloadWorksUnderNohup() throws IOException {
    writeTokenFile("admin " + OLD_TOKEN);
    ProcessBuilder command = createServeCommand();
    command.command().add(0, "nohup");
    try (Launcher.Server server = Launcher.serve(command);
        RespWire redis = new RespWire(server.respPort())) {
      assertThat(redis.ask("AUTH " + OLD_TOKEN)).isEqualTo("+OK");
      writeTokenFile("admin " + NEW_TOKEN);
      sendHangup(server.process());
      waitForLogMessage(server.process(), "reloaded the tokens");
      assertThat(redis.read()).isEqualTo("closed");
    }
  }

  /** The token file is a FIFO, which holds the node in its start-up while the signal arrives. */
  @Test
  void hangupDuringStartupReloadsAndDoesNotStopNode() throws IOException {
    Programs.run(directory, "", "mkfifo", directory.resolve("tokens").toString());
    Process process = createServeCommand().redirectError(directory.resolve("log").toFile()).start();
    try {
      try (OutputStream fifo = Files.newOutputStream(directory.resolve("tokens"))) {
        fifo.write(("admin " + OLD_TOKEN).getBytes(UTF_8));
        Files.delete(directory.resolve("tokens"));
        writeTokenFile("admin " + NEW_TOKEN);
        sendHangup(process);
      }
      waitForLogMessage(process, "reloaded the tokens");
      assertThat(process.inputReader(UTF_8).readLine()).contains("ready");
    } finally {
      process.destroyForcibly().onExit().join();
    }
  }
}
