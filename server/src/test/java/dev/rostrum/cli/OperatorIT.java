package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.server.RespWire;
import dev.rostrum.server.TestCertificate;
import java.io.IOException;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A real process with an operator's options, and with a heap that is easy to exhaust. */
@Timeout(240)
class OperatorIT {
  private static final String TOKEN = "a-token-0123456789";

  @TempDir Path folder;

  private Launcher.Server serveInASmallHeap() throws IOException {
    return serveInASmallHeap(2);
  }

  private Launcher.Server serveInASmallHeap(int cores) throws IOException {
    ProcessBuilder serve =
        Launcher.builder(folder, List.of("serve", "--port=0", "--resp-port=0", "--sync=everysec"));
    serve.environment().put("ROSTRUM_JAVA_OPTS", "-Xmx256m -XX:ActiveProcessorCount=" + cores);
    return Launcher.serve(serve);
  }

  /** Sends batches of commands until one is refused for memory. */
  private static void fillUp(RespWire redis, int perBatch, IntFunction<List<String>> command)
      throws IOException {
    for (int from = 0; from < 20_000_000; from += perBatch) {
      if (redis
          .pipeline(IntStream.range(from, from + perBatch).mapToObj(command).toList())
          .toString()
          .contains("-OOM")) {
        return;
      }
    }
    throw new AssertionError("nothing was refused");
  }

  @Test
  void noKindOfDataExhaustsTheHeapAndTheNodeRestartsFull() throws IOException {
    Object keys;
    try (Launcher.Server server = serveInASmallHeap();
        RespWire redis = new RespWire(server.respPort())) {
      fillUp(redis, 2000, i -> List.of("ZADD", "rows", Integer.toString(i), "p".repeat(60) + i));
      assertThat(redis.ask("ZRANGE rows 0 -1").toString()).contains("ask for fewer rows");
      assertThat(redis.ask("FLUSHALL")).isEqualTo("+OK");
      Awaitility.await().until(() -> redis.ask("ZADD k 1 " + "x".repeat(900_000)).equals(":1"));
      fillUp(redis, 4, i -> List.of("ZADD", "long", "1", "x".repeat(900_000) + i));
      assertThat(redis.ask("FLUSHALL")).isEqualTo("+OK");
      Awaitility.await().until(() -> redis.ask("ZADD k 1 " + "x".repeat(900_000)).equals(":1"));
      fillUp(redis, 2000, i -> List.of("ZADD", "key" + i, "1", "m"));
      assertThat(redis.ask("SAVE")).isEqualTo("+OK");
      keys = redis.ask("DBSIZE");
    }
    try (Launcher.Server server = serveInASmallHeap();
        RespWire redis = new RespWire(server.respPort())) {
      assertThat(redis.ask("DBSIZE")).isEqualTo(keys);
    }
  }

  @Test
  void clientsThatHoardBuffersAreDroppedAndOthersNoticeNothing() throws IOException {
    List<RespWire> hoarders = new ArrayList<>();
    try (Launcher.Server server = serveInASmallHeap();
        RespWire redis = new RespWire(server.respPort())) {
      redis.fill("k", 10_000);
      String argument = "$1000000\r\n" + "x".repeat(1_000_000) + "\r\n";
      int dropped = 0;
      for (int i = 0; i < 150; i++) {
        hoarders.add(new RespWire(server.respPort()));
        try {
          hoarders
              .get(i)
              .send(
                  i % 2 == 0
                      ? "*60\r\n" + argument.repeat(i % 50 == 0 ? 59 : 5)
                      : "ZRANGE k 0 -1 WITHSCORES\r\n".repeat(300));
        } catch (SocketException reset) {
          dropped++;
        }
        assertThat(redis.ask("ZINCRBY mine 1 m")).isEqualTo("$" + (i + 1));
      }
      assertThat(dropped).isPositive();
      assertThat(folder.resolve("log"))
          .content()
          .contains("buffers are full")
          .doesNotContain("OutOf");
    } finally {
      for (RespWire each : hoarders) {
        each.close();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 8})
  void manyLargeRepliesAtOnceDoNotExhaustMemory(int cores) throws IOException {
    List<RespWire> deaf = new ArrayList<>();
    try (Launcher.Server server = serveInASmallHeap(cores);
        RespWire redis = new RespWire(server.respPort())) {
      redis.pipeline(
          IntStream.range(0, 7000)
              .mapToObj(i -> List.of("ZADD", "k", "1", "x".repeat(1000) + i))
              .toList());
      while (deaf.size() < 200) {
        deaf.add(new RespWire(server.respPort()));
      }
      for (RespWire each : deaf) {
        each.send("ZRANGE k 0 -1\r\n" + "PING\r\n".repeat(60) + "QUIT\r\n");
      }

      assertThat(redis.ask("ZCARD k")).isEqualTo(":7000");
      for (RespWire each : deaf) {
        each.drain();
        each.close();
      }
      assertThat(redis.ask("ZCARD k")).isEqualTo(":7000");
    }
  }

  @Test
  void tokensTlsAndScheduledBackupsWorkFromTheCommandLine() throws Exception {
    TestCertificate own = TestCertificate.create(folder);
    Files.writeString(folder.resolve("tokens"), "\uFEFF# staff\r\nadmin " + TOKEN + " \r\n");
    Files.writeString(folder.resolve("mine"), TOKEN + "\r\n");
    String trust = "--tls-ca=" + own.certificate();
    try (Launcher.Server server =
        Launcher.serve(
            folder,
            "--tokens=tokens",
            "--tls-cert=" + own.certificate(),
            "--tls-key=" + own.key(),
            "--backup-dir=backups",
            "--backup-every=1s",
            "--backup-keep=2")) {
      server.ask("board", "create", "b", trust, "--token-file=mine");
      Launcher.run(folder, List.of("top", "b", trust, "--port=" + server.port()))
          .failedWith("needs a token");
      Launcher.run(folder, List.of("top", "b", "--token-file=mine", "--port=" + server.port()))
          .failedWith("cannot reach");
      try (Launcher.Server source = Launcher.serve(folder, "--data=source");
          RespWire redis = new RespWire(source.respPort())) {
        redis.fill("k", 3);
        server.ask(
            "migrate",
            "redis://127.0.0.1:" + source.respPort(),
            "--resp-port=" + server.respPort(),
            trust,
            "--token-file=mine");
        assertThat(server.ask("top", "k", trust, "--token-file=mine")).contains("m2");
      }
      Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> Files.readString(folder.resolve("log")).split("backed up", -1).length > 5);
    }
    Launcher.run(
            folder,
            List.of(
                "serve",
                "--port=0",
                "--tls-cert=" + own.certificate(),
                "--tls-key=" + TestCertificate.create(folder.resolve("other")).key()))
        .failedWith("is not the key of");
    assertThat(Launcher.run(folder, List.of("top", "b", "--token", TOKEN)).err())
        .contains("--token-file")
        .doesNotContain(TOKEN);
    assertThat(folder.resolve("log")).content().doesNotContain(TOKEN);
    try (Stream<Path> files = Files.list(folder.resolve("backups"))) {
      List<Path> kept = files.filter(file -> file.toString().endsWith(".backup")).sorted().toList();
      assertThat(kept).hasSizeBetween(2, 3);
      assertThat(Launcher.run(folder, List.of("verify", kept.get(1).toString())).succeeded())
          .containsPattern("ok: [12] boards");
    }
  }

  @Test
  void anImportWaitsOutARateLimitAndANewNodeKeepsAnothersBackups() throws IOException {
    Files.writeString(folder.resolve("tokens"), "Admin " + TOKEN + " 3 # slow");
    Files.writeString(folder.resolve("mine"), TOKEN);
    Files.writeString(folder.resolve("rows.csv"), "player,score\n" + "ann,1\n".repeat(20_000));
    for (String data : List.of("old", "new")) {
      try (Launcher.Server server =
          Launcher.serve(
              folder,
              "--data=" + data,
              "--tokens=tokens",
              "--backup-dir=backups",
              "--backup-keep=1")) {
        server.ask("board", "create", "b", "--token-file=mine");
        server.ask("import", "b", "rows.csv", "--token-file=mine");
        assertThat(server.ask("export", "b", "--token-file=mine")).contains("ann,20000");
      }
    }
    assertThat(folder.resolve("backups").toFile().list((parent, name) -> name.endsWith(".backup")))
        .hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({
    "--bind=0.0.0.0, needs tokens",
    "--max-memory=9999g, at most",
    "--max-memory=lots, not a size",
    "--tls-cert=x, needs both",
    "--backup-keep=3, needs --backup-dir",
    "--tokens=absent, no such file"
  })
  void anUnsafeOrUnclearOptionStopsTheStartBeforeAnyFileIsMade(String option, String cause)
      throws IOException {
    Launcher.run(folder, List.of("serve", "--port=0", "--resp-port=off", option)).failedWith(cause);
    assertThat(folder.resolve("data")).doesNotExist();
  }
}
