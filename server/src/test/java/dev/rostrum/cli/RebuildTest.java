package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Entry;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.history.HistoryOptions;
import dev.rostrum.history.SqlAddress;
import dev.rostrum.server.TestDatabase;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rebuild gives the original standings, or is rejected and changes nothing. */
@Timeout(120)
class RebuildTest {
  private static final BoardSettings WITH_HISTORY = BoardSettings.DEFAULT.withHistory(true);
  private static final PlayerId ANN = PlayerId.of("ann");
  private static final PlayerId BOB = PlayerId.of("bob");
  private static final PlayerId CY = PlayerId.of("cy");

  @TempDir Path directory;

  private TestNode startNode(TestDatabase database) throws IOException {
    return new TestNode(
        directory.resolve("data"), new HistoryOptions(new SqlAddress(database.url, ""), 1 << 20));
  }

  private static List<Entry> rebuildBoard(TestNode node, String source) {
    node.client.createBoard("target", BoardSettings.DEFAULT);
    Ran.terse(node, "board rebuild target --from " + source);
    List<Entry> entries = node.client.top("target", 99);
    node.client.dropBoard("target");
    return entries;
  }

  private static void assertRejected(TestNode node, String source, String cause) {
    node.client.createBoard("target", BoardSettings.DEFAULT);
    Ran.inProcess(node, "board", "rebuild", "target", "--from", source).failedWith(cause);
    assertThat(node.client.size("target")).isZero();
  }

  private static void createTwoSeasons(TestNode node, String board, double carryOverPercent) {
    node.client.createBoard(
        board, WITH_HISTORY.withSchedule(Schedule.of("season").withCarryOver(carryOverPercent)));
    node.client.submit(board, Submission.of(ANN, 100));
    node.client.closePeriod(board, "season-1");
    node.client.submit(board, Submission.of(BOB, 1));
  }

  private static void waitForShipping(TestNode node) {
    node.client.history(ANN, 1);
  }

  @Test
  void carriedOverSeasonIsRejectedAfterRenameOrDrop() throws Exception {
    try (TestNode node = new TestNode(directory)) {
      createTwoSeasons(node, "cup", 50);
      createTwoSeasons(node, "plain", 0);
      node.client.renameBoard("cup", "renamed");
      assertRejected(node, "cup:season-2", "carry-over");
      node.client.dropBoard("renamed");
      node.client.dropBoard("plain");
      assertRejected(node, "renamed:season-2", "carry-over");
      assertThat(rebuildBoard(node, "cup:season-1")).extracting(Entry::player).containsExactly(ANN);
      assertThat(rebuildBoard(node, "plain:season-2"))
          .extracting(Entry::player)
          .containsExactly(BOB);
    }
  }

  @Test
  void seasonWithVersion1RowsNeedsItsBoard() throws Exception {
    try (TestDatabase database = new TestDatabase("SQLITE", directory);
        TestNode node = startNode(database)) {
      List.of("dropped", "renamed").forEach(board -> createTwoSeasons(node, board, 50));
      createTwoSeasons(node, "plain", 0);
      node.client.dropBoard("dropped");
      node.client.createBoard("dropped", WITH_HISTORY);
      node.client.renameBoard("renamed", "live");
      waitForShipping(node);
      database.run("UPDATE rostrum_history SET metadata = ''");
      for (String board : List.of("dropped", "renamed", "live")) {
        assertRejected(node, board + ":season-2", "carry-over");
      }
      assertThat(rebuildBoard(node, "plain:season-2")).hasSize(1);
    }
  }

  @Test
  void deletedRowIsDetectedInSqlite() throws Exception {
    deletedRowIsDetectedAndErasureIsNot("SQLITE");
  }

  @ParameterizedTest
  @Tag("peers")
  @ValueSource(strings = {"MARIADB", "MYSQL", "POSTGRESQL"})
  void deletedRowIsDetectedAndErasureIsNot(String kind) throws Exception {
    try (TestDatabase database = new TestDatabase(kind, directory);
        TestNode node = startNode(database)) {
      createTwoSeasons(node, "cup", 0);
      waitForShipping(node);
      List.of(ANN, CY).forEach(player -> node.client.submit("cup", Submission.of(player, 2)));
      Ran.terse(node, "player erase cy");
      assertThat(rebuildBoard(node, "cup:season-2")).hasSize(2);
      database.run("DELETE FROM rostrum_history WHERE player = 'bob'");
      assertRejected(node, "cup:season-2", "1 of its rows");
      assertThat(rebuildBoard(node, "cup:season-1")).hasSize(1);
    }
  }

  @Test
  void uncountedPeriodNeedsAnOlderRow() throws Exception {
    Instant start = Instant.parse("2020-01-01T12:00:00Z");
    try (TestNode node = new TestNode(directory, start);
        Connection sql =
            new SqlAddress("jdbc:sqlite:" + directory.resolve("history.db"), "")
                .connect(Duration.ofSeconds(10), false);
        Statement statement = sql.createStatement()) {
      node.client.createBoard("cup", WITH_HISTORY.withSchedule(Schedule.of("day")));
      LocalDate firstDay = LocalDate.ofInstant(start, ZoneOffset.UTC);
      List.of(ANN, BOB).forEach(player -> node.client.submit("cup", Submission.of(player, 1)));
      node.clock.addAndGet(Duration.ofDays(2).toNanos());
      node.client.submit("cup", Submission.of(CY, 1));
      waitForShipping(node);
      statement.execute("DELETE FROM rostrum_progress WHERE last_row = 0");
      statement.execute("DELETE FROM rostrum_history WHERE id <= 2");
      sql.commit();
      assertRejected(node, "cup:" + firstDay, "incomplete");
      assertThat(rebuildBoard(node, "cup:" + firstDay.plusDays(2))).hasSize(1);
    }
  }

  @Test
  void rebuildAfterDropRestoresBansAndHiddenScores() throws Exception {
    try (TestNode node = new TestNode(directory)) {
      node.client.createBoard("cup", WITH_HISTORY);
      node.client.ban("cup", BOB);
      List.of(ANN, BOB, CY).forEach(player -> node.client.submit("cup", Submission.of(player, 7)));
      List.of(ANN, CY).forEach(player -> node.client.ban("cup", player));
      node.client.unban("cup", CY);
      List<Entry> expected = node.client.top("cup", 99);
      node.client.copyBoard("cup", "copy");
      List.of("cup", "copy").forEach(node.client::dropBoard);
      assertThat(rebuildBoard(node, "copy")).isEqualTo(expected);

      node.client.createBoard("cup", WITH_HISTORY);
      Ran.terse(node, "board rebuild cup");
      assertThat(node.client.top("cup", 99)).hasSize(1).isEqualTo(expected);
      node.client.unban("cup", BOB);
      assertThat(node.client.score("cup", BOB)).hasValue(7);
    }
  }

  @Test
  void sealedPeriodKeepsTheBansOfItsSealing() throws Exception {
    try (TestNode node = new TestNode(directory)) {
      node.client.createBoard("cup", WITH_HISTORY.withSchedule(Schedule.of("season,total")));
      List.of(ANN, BOB).forEach(player -> node.client.submit("cup", Submission.of(player, 7)));
      node.client.ban("cup", ANN);
      node.client.closePeriod("cup", "season-1");
      node.client.unban("cup", ANN);
      node.client.ban("cup", BOB);
      node.client.dropBoard("cup");
      assertThat(rebuildBoard(node, "cup:season-1")).extracting(Entry::player).containsExactly(BOB);
      assertThat(rebuildBoard(node, "cup:total")).extracting(Entry::player).containsExactly(ANN);
    }
  }
}
