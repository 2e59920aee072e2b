package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The redis-server that REDIS_SERVER names, on a free loopback port. */
public final class RealRedis implements AutoCloseable {
  public static final String PROGRAM =
      Objects.requireNonNullElse(System.getenv("REDIS_SERVER"), "redis-server");

  public final int port;
  private final Process process;

  /** {@code options} are appended to the command line, and override the defaults. */
  public RealRedis(Path folder, String... options) throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    List<String> command =
        new ArrayList<>(
            List.of(
                PROGRAM,
                "--bind",
                "127.0.0.1",
                "--port",
                "" + port,
                "--save",
                "",
                "--hz",
                "500",
                "--databases",
                "1"));
    command.addAll(List.of(options));
    process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    assertThat(
            process.inputReader(UTF_8).lines().anyMatch(line -> line.contains("Ready to accept")))
        .isTrue();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
