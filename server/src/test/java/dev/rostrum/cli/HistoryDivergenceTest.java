package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.History;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.history.HistoryOptions;
import dev.rostrum.history.SqlAddress;
import dev.rostrum.server.TestDatabase;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Restarts data directories whose changes differ from the database's rows. */
@Timeout(120)
class HistoryDivergenceTest {
  private static final String SELECT_PLAYERS =
      "SELECT player FROM rostrum_history WHERE player <> '' ORDER BY id";

  @TempDir Path directory;

  private TestNode startNode(String dataDirectory, String url) throws IOException {
    return new TestNode(
        directory.resolve(dataDirectory), new HistoryOptions(new SqlAddress(url, ""), 1 << 20));
  }

  private TestNode startNodeWithDatabaseDown(String dataDirectory) throws IOException {
    return startNode(dataDirectory, "jdbc:sqlite:" + directory.resolve("missing/test.db"));
  }

  private static List<String> listPlayers(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(index -> prefix + index).toList();
  }

  private static void submitPlayers(TestNode node, String prefix, int count) {
    node.client.submitBatch(
        "cup",
        listPlayers(prefix, count).stream().map(id -> Submission.of(PlayerId.of(id), 1)).toList());
  }

  private static void waitUntilShipped(TestNode node) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(
            () -> node.client.call(new History.OfPlayer(PlayerId.of("x"), "", 0, 1)).behind() == 0);
  }

  private void createBoard(TestDatabase database) throws IOException {
    try (TestNode node = startNode("original", database.url)) {
      node.client.createBoard("cup", BoardSettings.DEFAULT.withHistory(true));
      submitPlayers(node, "shipped", 40);
      waitUntilShipped(node);
    }
  }

  private List<Path> listOutboxFiles(String dataDirectory) throws IOException {
    try (Stream<Path> files = Files.list(directory.resolve(dataDirectory))) {
      return files.map(Path::getFileName).filter(n -> n.toString().endsWith(".outbox")).toList();
    }
  }

  /** The original ships 100 changes that the copy lacks. */
  private void assertOlderCopyShipsOnce(String kind, int newChangeCount, boolean crashes)
      throws Exception {
    try (TestDatabase database = new TestDatabase(kind, directory)) {
      createBoard(database);
      try (TestNode node = startNodeWithDatabaseDown("original")) {
        submitPlayers(node, "pending", 30);
        TestNode.failureOf(() -> node.client.history(PlayerId.of("x"), 1));
      }
      TestNode.crashCopy(directory.resolve("original"), directory.resolve("copy"));
      try (TestNode node = startNode("original", database.url)) {
        submitPlayers(node, "lost", 100);
        waitUntilShipped(node);
      }
      List<Path> earlierOutboxFiles = listOutboxFiles("copy");
      try (TestNode node = startNodeWithDatabaseDown("copy")) {
        submitPlayers(node, "new", newChangeCount);
        // A read waits for the changes to reach the outbox.
        TestNode.failureOf(() -> node.client.history(PlayerId.of("x"), 1));
        TestNode.crashCopy(directory.resolve("copy"), directory.resolve("crashed"));
      }
      for (Path file : crashes ? listOutboxFiles("crashed") : List.<Path>of()) {
        if (!earlierOutboxFiles.contains(file)) { // leaves the new changes in the log only
          Files.delete(directory.resolve("crashed").resolve(file));
        }
      }
      for (int restart = 0; restart < 2; restart++) {
        try (TestNode node = startNode(crashes ? "crashed" : "copy", database.url)) {
          submitPlayers(node, "restart" + restart + "-", 1);
          waitUntilShipped(node);
        }
      }
      assertThat(database.run(SELECT_PLAYERS))
          .isEqualTo(
              Stream.of(
                      listPlayers("shipped", 40),
                      listPlayers("pending", 30),
                      listPlayers("lost", 100),
                      listPlayers("new", newChangeCount),
                      List.of("restart0-0", "restart1-0"))
                  .flatMap(List::stream)
                  .toList());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100, 3000})
  void olderCopyRestartedDuringOutageShipsEachChangeOnce(int newChangeCount) throws Exception {
    assertOlderCopyShipsOnce("SQLITE", newChangeCount, false);
  }

  @Test
  void olderCopyComparesChangesThatAreNotYetInOutbox() throws Exception {
    assertOlderCopyShipsOnce("SQLITE", 150, true);
  }

  @ParameterizedTest
  @Tag("peers")
  @ValueSource(strings = {"MARIADB", "MYSQL", "POSTGRESQL"})
  void olderCopyShipsEachChangeOnceToServer(String kind) throws Exception {
    assertOlderCopyShipsOnce(kind, 150, false);
  }

  @Test
  void deletedRowsAreNotShippedAgainAfterRestart() throws Exception {
    try (TestDatabase database = new TestDatabase("SQLITE", directory)) {
      createBoard(database);
      database.run("DELETE FROM rostrum_history");
      try (TestNode node = startNode("original", database.url)) {
        submitPlayers(node, "new", 1);
        waitUntilShipped(node);
      }
      assertThat(database.run(SELECT_PLAYERS)).containsExactly("new0");
    }
  }

  @Test
  void rebuildRejectsHistoryWhoseOldRowsWereDeleted() throws Exception {
    try (TestDatabase database = new TestDatabase("SQLITE", directory)) {
      createBoard(database);
      database.run("DELETE FROM rostrum_history WHERE id < 10");
      try (TestNode node = startNode("original", database.url)) {
        node.client.createBoard("rebuilt", BoardSettings.DEFAULT);
        Ran.inProcess(node, "board", "rebuild", "rebuilt", "--from=cup")
            .failedWith("the history of 'cup' is incomplete");
      }
    }
  }
}
