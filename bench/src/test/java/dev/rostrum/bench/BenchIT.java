package dev.rostrum.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** That the benchmarks run and their answers check out. No test judges a speed. */
@Timeout(300)
class BenchIT {
  private static final String SMALL =
      " --players=3000 --seconds=0.1 --workloads=add,rank,mixed,score,top,page,around";

  static String bench(String arguments) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(System.getProperty("rostrum.root") + "/rostrum", "bench"));
    Collections.addAll(command, arguments.split(" ", -1));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
    return output;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--ids=uuid --scores=tied --skewed", "--ids=user --board-size=50 --rate=20000"})
  void everyWorkloadRunsAndIsChecked(String options) throws IOException {
    int port = ServerProcess.freePort();
    String launcher = System.getProperty("rostrum.root") + "/rostrum";
    try (ServerProcess server = new ServerProcess()) {
      server.start(
          List.of(launcher, "serve", "--port=" + port, "--resp-port=off", "--http-port=off"),
          () -> accepts(port));
      assertThat(bench("load --port=" + port + " " + options + SMALL).lines())
          .filteredOn(line -> line.matches("[a-z]+ +[\\d,]+( +[\\d.]+){4} +[1-9]\\d*"))
          .hasSize(Workload.PLAIN.size() + 1);
      assertThat(bench("client --requests=3000 --rounds=1 --port=" + port))
          .containsPattern("exactly once +[\\d,]+ a second");
    }
  }

  private static boolean accepts(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }

  @Test
  void httpIsComparedWithTheBinaryProtocol() throws IOException {
    assertThat(bench("compare --parts=http --players=3000 --rounds=1 --seconds=0.01").lines())
        .filteredOn(line -> line.contains("of the row above"))
        .hasSize(2);
  }

  @Test
  void jmhMeasuresTheEngine() throws IOException {
    assertThat(bench("jmh -p players=3000 -p workload=MIXED -wi 0 -i 1 -r 100ms -foe true"))
        .containsPattern("EngineBenchmark.request .* MIXED .* ns/op");
  }

  @Test
  @Tag("peers")
  void aClusterIsComparedWithReplicas() throws IOException {
    assertThat(
            bench(
                    "compare --parts=cluster --servers=binary,valkey --players=3000 --rounds=1 --seconds=0.02")
                .lines())
        .filteredOn(line -> line.matches(".*\\dx \\|"))
        .hasSize(8);
  }

  @Test
  @Tag("peers")
  void everyOtherCommandHasARatio() throws IOException {
    assertThat(
            bench(
                    "compare --parts=tiny --servers=key,valkey --players=3000 --rounds=1 --seconds=0.02")
                .lines())
        .filteredOn(line -> line.matches("\\| `.*\\dx \\|"))
        .hasSize(CommandTemplate.ON_MEMBERS.size() + CommandTemplate.ON_KEYS.size());
  }
}
