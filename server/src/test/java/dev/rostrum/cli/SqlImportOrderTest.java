package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Entry;
import dev.rostrum.api.Guards;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.files.StagedRows;
import dev.rostrum.server.TestDatabase;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Repeats of an SQL import whose query returns the same rows in another order. */
class SqlImportOrderTest {
  private static final int ROW_COUNT = 9000;

  @TempDir Path directory;
  private TestNode node;
  private TestDatabase database;

  @BeforeEach
  void startNode() throws Exception {
    node = new TestNode(directory.resolve("data"));
    node.client.createBoard("b", BoardSettings.DEFAULT);
    database = new TestDatabase("SQLITE", directory);
    database.run(
        "CREATE TABLE points AS WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < "
            + ROW_COUNT
            + ") SELECT id AS player, 1 AS score FROM ids");
  }

  @AfterEach
  void stopNode() throws Exception {
    node.close();
    database.close();
  }

  private Ran runImport(String board, String clauses, String option) {
    return Ran.inProcess(
        node,
        "import",
        board,
        option,
        "--sql-url",
        database.url,
        "--query",
        "SELECT * FROM points " + clauses);
  }

  private Ran runImport(String clauses) {
    return runImport("b", clauses, "--json");
  }

  private void assertScores(String board, int expectedSize, long expectedScore) {
    assertThat(node.client.top(board, ROW_COUNT))
        .hasSize(expectedSize)
        .extracting(Entry::score)
        .containsOnly(expectedScore);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, ROW_COUNT})
  void finishedImportIsRecognizedInAnyOrder(int rowCount) {
    String query = "WHERE player <= " + rowCount + " ORDER BY player";
    runImport(query).succeeded();
    for (String direction : List.of(" DESC", " ASC")) {
      assertThat(runImport(query + direction).succeeded()).contains("\"imported\":0");
    }
    assertScores("b", rowCount, 1);
    runImport("b", query + " DESC", "--force").succeeded();
    runImport(query).succeeded();
    assertScores("b", rowCount, 2);
  }

  /** Staging from a lambda sends every row under the ordered id, as the first release did. */
  @Test
  void importStoppedByEarlierReleaseResumesOnlyInItsOrder() throws IOException {
    try (StagedRows rows = new StagedRows(node.client.describeBoard("b"), List.of(), false)) {
      rows.read(
          sink -> {
            for (int id = 1; id <= ROW_COUNT; id++) {
              sink.accept(Submission.of(PlayerId.of(id), 1));
            }
          });
      ImportTest.sendOnlyTheStart(node.client, "b", rows);
    }
    runImport("ORDER BY player DESC").failedWith("stopped, after 8000");
    assertThat(runImport("ORDER BY player").succeeded()).contains("\"imported\":1000");
    runImport("ORDER BY player DESC").succeeded();
    assertScores("b", ROW_COUNT, 1);
  }

  @Test
  void importStoppedAtItsLastBatchResumesOnlyInItsOrder() {
    node.client.createBoard(
        "bounded", BoardSettings.DEFAULT.withGuards(Guards.NONE.withScores(0, 1)));
    PlayerId lastPlayer = PlayerId.of(ROW_COUNT);
    node.client.submit("bounded", Submission.of(lastPlayer, 1));
    node.client.ban("bounded", lastPlayer); // hides the score from the rehearsal
    runImport("bounded", "ORDER BY player", "--json").failedWith("at least 8000");
    node.client.unban("bounded", lastPlayer);
    node.client.remove("bounded", lastPlayer);
    runImport("bounded", "ORDER BY player DESC", "--json").failedWith("in another order");
    runImport("bounded", "ORDER BY player", "--json").succeeded();
    assertScores("bounded", ROW_COUNT, 1);
  }

  @Test
  void clearedBoardWithPeriodsTakesTheSameImportAgain() {
    node.client.createBoard("periodic", BoardSettings.DEFAULT.withSchedule(Schedule.of("total")));
    runImport("periodic", "", "--json").succeeded();
    node.client.clearBoard("periodic");
    runImport("periodic", "", "--json").succeeded();
    assertScores("periodic", ROW_COUNT, 1);
  }
}
