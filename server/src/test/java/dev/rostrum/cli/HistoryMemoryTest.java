package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Change;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.history.Backlog;
import dev.rostrum.persistence.Disk;
import dev.rostrum.persistence.Storage;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A copy and a prune each record about 135 MB of history rows, more than the heap has free. */
@Timeout(180)
class HistoryMemoryTest {
  private static final int PLAYER_COUNT = 750_000;
  private static final int BATCH_SIZE = 10_000;

  /** Each history row holds the board's name. */
  private static final String COPY_NAME = "c".repeat(128);

  @TempDir Path directory;

  /** The database cannot be opened, so every row stays in the outbox. */
  private Launcher.Server startServer(String maxHeap) throws IOException {
    List<String> arguments =
        List.of(
            "serve",
            "--port=0",
            "--resp-port=0",
            "--http-port=0",
            "--data=" + directory.resolve("data"),
            "--history-url=jdbc:sqlite:" + directory.resolve("missing/history.db"));
    List<String> command =
        ChildJvm.buildCommand(
            List.of("-Xmx" + maxHeap, "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError"), arguments);
    Path log = directory.resolve("log");
    Process process = new ProcessBuilder(command).redirectError(log.toFile()).start();
    String line = String.valueOf(process.inputReader(StandardCharsets.UTF_8).readLine());
    Matcher ready = Pattern.compile("ready on 127.0.0.1:(\\d+)").matcher(line);
    assertThat(ready.find()).as("%s%n%s", line, Files.readString(log)).isTrue();
    return new Launcher.Server(directory, process, Integer.parseInt(ready.group(1)), 0);
  }

  private static RostrumClient connectTo(Launcher.Server server) {
    return RostrumClient.connect(
        "127.0.0.1", server.port(), ClientOptions.DEFAULT.withTimeout(Duration.ofSeconds(40)));
  }

  private void copyAndPrune(String maxHeap) throws IOException {
    try (Launcher.Server server = startServer(maxHeap);
        RostrumClient client = connectTo(server)) {
      client.createBoard("b", BoardSettings.DEFAULT.withHistory(true));
      for (int first = 0; first < PLAYER_COUNT; first += BATCH_SIZE) {
        List<Submission> batch =
            IntStream.range(first, first + BATCH_SIZE)
                .mapToObj(id -> Submission.of(PlayerId.of(id), id).at(Instant.EPOCH))
                .toList();
        waitUntilAccepted(() -> client.submitBatch("b", batch));
      }
      waitUntilAccepted(() -> client.copyBoard("b", COPY_NAME));
      waitUntilAccepted(() -> client.removeInactive(COPY_NAME, Instant.ofEpochSecond(1)));
    }
  }

  private static void waitUntilAccepted(Runnable write) {
    ErrorCode error;
    do {
      error = TestNode.failureOf(write);
    } while (error == ErrorCode.HISTORY_FULL);
    assertThat(error).isNull();
  }

  private void restartAndCheckChanges() throws IOException {
    try (Launcher.Server server = startServer("128m");
        RostrumClient client = connectTo(server)) {
      assertThat(client.size("b")).isEqualTo(PLAYER_COUNT);
      assertThat(client.size(COPY_NAME)).isZero();
      server.process().destroy();
      server.process().onExit().join();
    }
    try (Storage storage =
        Storage.open(
            directory.resolve("data"),
            new Disk(0),
            () -> new Engine(1, Runnable::run, new SplittableRandom(1)))) {
      long expectedCount = 2 + 3L * PLAYER_COUNT;
      assertThat(storage.engine().backlog().count()).isEqualTo(expectedCount);
      long lastId = 0;
      while (lastId < storage.outbox().last()) {
        List<Change> page = storage.outbox().readAfter(lastId, BATCH_SIZE);
        assertThat(page.get(page.size() - 1).id()).isEqualTo(lastId + page.size());
        lastId += page.size();
      }
      for (Backlog.Chunk chunk : storage.engine().backlog().waiting()) {
        assertThat(chunk.first()).isLessThanOrEqualTo(lastId + 1);
        lastId = chunk.last();
      }
      assertThat(lastId).isEqualTo(expectedCount);
    }
  }

  @Test
  void copyAndPruneFitInSmallHeap() throws IOException {
    copyAndPrune("192m");
    restartAndCheckChanges();
  }

  @Test
  void replayOfUnstoredChangesFitsInSmallHeap() throws IOException {
    copyAndPrune("1g");
    try (Stream<Path> files = Files.list(directory.resolve("data"))) {
      for (Path file : files.filter(each -> each.toString().endsWith(".outbox")).toList()) {
        Files.delete(file); // as if the node had been killed before it stored them
      }
    }
    restartAndCheckChanges();
  }
}
