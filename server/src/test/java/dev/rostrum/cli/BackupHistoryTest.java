package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.History;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.NodeRequests.BackupHistory;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Request;
import dev.rostrum.api.Submission;
import dev.rostrum.history.HistoryOptions;
import dev.rostrum.persistence.Disk;
import dev.rostrum.server.BackupSchedule;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A backup holds the embedded history as of the same moment as its boards. */
@Timeout(120)
class BackupHistoryTest {
  private static final BoardSettings WITH_HISTORY = BoardSettings.DEFAULT.withHistory(true);
  private static final PlayerId ANN = PlayerId.of("ann");
  private static final Submission POINT = Submission.of(ANN, 1);
  private static final String ALL_ROWS = "SELECT * FROM rostrum_history ORDER BY id";
  private static final String ANNS_SCORES =
      "SELECT score FROM rostrum_history WHERE player = 'ann' ORDER BY id";

  @TempDir Path directory;

  private String getPath(String name) {
    return directory.resolve(name).toString();
  }

  /** Runs a statement on a data directory's history, and returns each row as text. */
  private List<String> executeSql(String data, String text) throws SQLException {
    try (Connection sql =
            DriverManager.getConnection("jdbc:sqlite:" + getPath(data + "/history.db"));
        Statement statement = sql.createStatement()) {
      List<String> lines = new ArrayList<>();
      if (statement.execute(text)) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          List<String> values = new ArrayList<>();
          for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
            values.add(rows.getString(column));
          }
          lines.add(String.join("|", values));
        }
      }
      return lines;
    }
  }

  private static void waitUntilShipped(TestNode node) {
    Awaitility.await()
        .pollDelay(Duration.ZERO)
        .until(() -> node.client.call(new History.OfPlayer(ANN, "", 0, 1)).behind() == 0);
  }

  /** Checks that ann has one row for each point, and that the restored node appends to them. */
  private void assertRestoredHistoryMatchesScore(String backup, long expectedScore)
      throws Exception {
    String data = backup + "-restored";
    Ran.offline("restore", getPath(backup), "--data", getPath(data)).succeeded();
    try (TestNode node = new TestNode(directory.resolve(data))) {
      assertThat(node.client.submit("cup", POINT).score()).isEqualTo(expectedScore + 1);
      waitUntilShipped(node);
      Ran.inProcess(node, "backup", getPath(backup + "-next")).succeeded();
    }
    assertThat(executeSql(data, ANNS_SCORES))
        .isEqualTo(LongStream.rangeClosed(1, expectedScore + 1).mapToObj(Long::toString).toList());
  }

  @Test
  void restoreReproducesEveryRow() throws Exception {
    try (TestNode node = new TestNode(directory.resolve("data"))) {
      node.client.createBoard("cup", WITH_HISTORY);
      node.client.submitBatch(
          "cup",
          IntStream.range(0, 3000) // several chunks
              .mapToObj(
                  i -> Submission.of(PlayerId.of(i), Long.MIN_VALUE + i).withMetadata("Zoë\\" + i))
              .toList());
      node.client.submit("cup", Submission.of(PlayerId.of(new byte[] {(byte) 0xFF, 0}), 1));
      node.client.submit("cup", POINT);
      node.client.remove("cup", PlayerId.of(7));
      node.client.erase(PlayerId.of(8));
      waitUntilShipped(node);
      Ran.inProcess(node, "backup", getPath("backup")).succeeded();
    }
    assertThat(Ran.offline("restore", getPath("backup"), "--data", getPath("copy")).succeeded())
        .contains("history: 3,003 rows");
    assertThat(executeSql("copy", ALL_ROWS)).isEqualTo(executeSql("data", ALL_ROWS));
    assertRestoredHistoryMatchesScore("backup", 1);
    assertRestoredHistoryMatchesScore("backup-next", 2);
  }

  @Test
  void backupHoldsRowsThatAreStillInTheOutbox() throws Exception {
    try (TestNode node = new TestNode(directory.resolve("data"))) {
      node.client.createBoard("cup", WITH_HISTORY);
      node.client.submit("cup", POINT);
      waitUntilShipped(node);
      executeSql(
          "data",
          "CREATE TRIGGER outage BEFORE INSERT ON rostrum_history BEGIN SELECT RAISE(ABORT, 'down'); END");
      node.client.submit("cup", POINT);
      node.client.history(ANN, 1); // moves the change to the outbox
      node.client.submit("cup", POINT);
      Ran.inProcess(node, "backup", getPath("backup")).succeeded();
    }
    assertThat(executeSql("data", ANNS_SCORES)).containsExactly("1");
    assertRestoredHistoryMatchesScore("backup", 3);
  }

  @Test
  void writesBetweenTheRequestsOfABackupAreNeitherLostNorDoubled() throws Exception {
    long[] scoreAtImage = {0};
    // The outbox's files are tiny, so shipping would delete those that the backup needs.
    try (TestNode node = new TestNode(directory.resolve("data"), new HistoryOptions(null, 8192))) {
      node.client.createBoard("cup", WITH_HISTORY);
      Leaderboards interleaving =
          new Leaderboards() {
            private int requestCount;
            private boolean frozen;

            @Override
            public <R> R call(Request<R> request) {
              boolean freezes = request instanceof NodeRequests.Backup && !frozen;
              boolean writes = requestCount++ < 2 || freezes || (frozen && requestCount % 4 == 0);
              for (int batch = 0; writes && batch < 5; batch++) {
                node.client.submitBatch("cup", Collections.nCopies(40, POINT));
                waitUntilShipped(node);
              }
              if (freezes) {
                scoreAtImage[0] = node.client.submit("cup", POINT).score(); // only in memory
                frozen = true;
              }
              R result = node.client.call(request);
              if (freezes) {
                node.client.submit("cup", POINT);
                waitUntilShipped(node);
              }
              return result;
            }
          };
      BackupSchedule.backUp(interleaving, directory.resolve("backup"), new Disk(0));
    }
    assertRestoredHistoryMatchesScore("backup", scoreAtImage[0]);
  }

  @Test
  void unreadableHistoryFailsTheBackupUnlessItIsLeftOut() throws Exception {
    try (TestNode node = new TestNode(directory.resolve("data"))) {
      node.client.createBoard("cup", WITH_HISTORY);
      waitUntilShipped(node);
      executeSql("data", "DROP TABLE rostrum_history");
      Ran.inProcess(node, "backup", getPath("backup")).failedWith("--no-history");
      Ran.inProcess(node, "backup", getPath("backup"), "--no-history").succeeded();
    }
    assertThat(Ran.offline("restore", getPath("backup"), "--data", getPath("copy")).succeeded())
        .contains("1 boards", "history: the backup holds none");
  }

  @Test
  void purgeWaitsForABackupThatPinsTheOutbox() throws IOException {
    try (TestNode node = new TestNode(directory.resolve("data"))) {
      node.client.createBoard("cup", WITH_HISTORY);
      long cursor = node.client.call(new BackupHistory(0, BackupHistory.Step.CONTINUE)).cursor();
      node.client.submit("cup", POINT);
      node.client.erase(ANN);
      CompletableFuture<Ran> purge =
          CompletableFuture.supplyAsync(() -> Ran.inProcess(node, "player", "erase", "x", "--now"));
      Awaitility.await().during(Duration.ofSeconds(2)).until(() -> !purge.isDone());
      node.client.call(new BackupHistory(cursor, BackupHistory.Step.CANCEL));
      purge.join().succeeded();
    }
  }

  @Test
  void restoredHistoryStillDetectsDeletedRowsAndNotErasedOnes() throws Exception {
    try (TestNode node = new TestNode(directory.resolve("data"))) {
      for (String board : List.of("partial", "whole")) {
        node.client.createBoard(board, WITH_HISTORY);
        List.of("ann", "bob", "cy")
            .forEach(id -> node.client.submit(board, Submission.of(PlayerId.of(id), 1)));
      }
      waitUntilShipped(node);
      executeSql("data", "DELETE FROM rostrum_history WHERE board = 'partial' AND player = 'bob'");
      Ran.inProcess(node, "backup", getPath("backup")).succeeded();
      node.client.erase(PlayerId.of("cy"));
      Ran.inProcess(node, "erasures", getPath("list.erasures")).succeeded();
    }
    Ran.offline("restore", getPath("backup"), "--data", getPath("copy")).succeeded();
    try (TestNode node = new TestNode(directory.resolve("copy"))) {
      node.client.createBoard("target", BoardSettings.DEFAULT);
      Ran.inProcess(node, "board", "rebuild", "target", "--from", "partial").failedWith("deleted");
      Ran.inProcess(node, "board", "rebuild", "target", "--from", "whole").succeeded();
      assertThat(node.client.size("target")).isEqualTo(2);
    }
  }
}
