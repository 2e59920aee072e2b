package dev.rostrum.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class LoadRunTest {
  /** A closed loop would charge the stall to one request. */
  @Test
  @Timeout(30)
  void atAFixedRateAStallIsChargedToEveryRequestThatItHeldUp() throws IOException {
    Population population =
        new Population(9, 9, Population.IdStyle.NUMBER, Population.ScoreStyle.TIED);
    LoadRun run =
        new LoadRun(new Traffic(population, false), Workload.ADD, new Pace(1, 1, 1000), false);
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      CompletableFuture<Void> server =
          CompletableFuture.runAsync(() -> answerOnlyAtTheEnd(listener));
      run.run(listener.getLocalPort(), new RespDialect(1), 400, Duration.ofSeconds(20));
      server.join();
    }
    assertThat(run.requests()).isEqualTo(400);
    assertThat(run.latencyNanos.getValueAtPercentile(50)).isGreaterThan(190_000_000);
  }

  private static void answerOnlyAtTheEnd(ServerSocket listener) {
    try (Socket socket = listener.accept()) {
      BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      assertThat(in.lines().limit(400 * 9).filter("ZINCRBY"::equals)).hasSize(400);
      socket.getOutputStream().write("$1\r\n1\r\n".repeat(400).getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
