package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Entry;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.History;
import dev.rostrum.api.Limits;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.files.StagedRows;
import dev.rostrum.history.HistoryOptions;
import dev.rostrum.history.SqlAddress;
import dev.rostrum.persistence.BackupFile;
import dev.rostrum.persistence.Disk;
import dev.rostrum.server.BackupSchedule;
import dev.rostrum.server.Http;
import dev.rostrum.server.TestDatabase;
import dev.rostrum.server.TestNode;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

@Timeout(120)
class HistoryTest {
  private static final PlayerId ANN = PlayerId.of("ann");
  private static final BoardSettings KEPT = BoardSettings.DEFAULT.withHistory(true);

  @TempDir Path folder;

  private TestNode start(String data, TestDatabase database, long outboxBytes) throws IOException {
    return new TestNode(
        folder.resolve(data), new HistoryOptions(new SqlAddress(database.url, ""), outboxBytes));
  }

  private static List<String> story(TestNode node, PlayerId player) {
    return node.client.history(player, 99).stream()
        .map(
            c ->
                String.join(
                        " ",
                        c.board() + c.period(),
                        Views.word(c.kind()),
                        "" + Views.orNull(c.delta()),
                        "" + Views.orNull(c.score()),
                        c.reason())
                    .strip())
        .toList();
  }

  private static List<Entry> all(TestNode node, String board) {
    return node.client.top(board, Limits.MAX_PAGE_ROWS);
  }

  private static void assertRebuilds(TestNode node, String options, List<Entry> expected) {
    node.client.createBoard("new", BoardSettings.DEFAULT);
    Ran.terse(node, "board rebuild new " + options);
    assertThat(all(node, "new")).isNotEmpty().isEqualTo(expected);
    node.client.dropBoard("new");
  }

  @Test
  void sqlite() throws Exception {
    recordsRebuildsErasesAndImports("SQLITE");
  }

  @ParameterizedTest
  @Tag("peers")
  @ValueSource(strings = {"MARIADB", "MYSQL", "POSTGRESQL"})
  void recordsRebuildsErasesAndImports(String kind) throws Exception {
    try (TestDatabase database = new TestDatabase(kind, folder);
        TestNode node = start("data", database, 1 << 20);
        Jedis resp = new Jedis("127.0.0.1", node.respPort())) {
      node.client.createBoard("cup", KEPT);
      node.client.createBoard("plain", BoardSettings.DEFAULT);
      Ran.terse(node, "submit cup ann 5 --reason 任务'\\ --also plain 1");
      resp.zincrby("cup", 2, "ann");
      resp.zpopmax("cup");
      List<PlayerId> alike =
          Stream.concat(
                  Stream.of("ann", "ann ", "Ann", "a\0b", "a\\x00b", "🎮", "x".repeat(256))
                      .map(PlayerId::of),
                  Stream.of(PlayerId.of(new byte[] {-1, '\\'})))
              .toList();
      alike.forEach(
          player ->
              node.client.submit("cup", Submission.of(player, Long.MIN_VALUE).withMetadata("m\0")));
      assertThat(story(node, ANN))
          .containsExactly(
              "cup add " + Long.MIN_VALUE + " " + Long.MIN_VALUE,
              "cup remove -7 null",
              "cup add 2 7",
              "cup add 5 5 任务'\\");
      assertThat(Ran.terse(node, "player history ann --board cup --limit 1 --before 3"))
          .contains("delta:5,score:5")
          .doesNotContain("delta:2");

      List<Entry> before = all(node, "cup");
      Instant then = EpochNanos.toInstant(node.clock.getAndAdd(1_000_000_000));
      node.client.renameBoard("cup", "old");
      node.client.remove("old", ANN);
      assertRebuilds(node, "--from old", all(node, "old"));
      assertRebuilds(node, "--from cup --as-of " + then, before);
      resp.zunionstore("old", "plain");
      List<Entry> stored = all(node, "old");
      node.client.dropBoard("old");
      node.client.createBoard("old", KEPT);
      Ran.terse(node, "board rebuild old");
      assertThat(all(node, "old")).hasSize(1).isEqualTo(stored);
      assertThatThrownBy(() -> resp.expire("old", 60)).hasMessageContaining("keeps a history");

      Ran.terse(node, "player erase ann --now");
      assertThat(database.run("SELECT id FROM rostrum_history WHERE player = 'ann'")).isEmpty();
      alike.stream().skip(1).forEach(player -> assertThat(story(node, player)).hasSize(1));

      database.run(
          "CREATE TABLE points (who VARCHAR(9), total DECIMAL(20, 3), seen "
              + (kind.equals("MARIADB") || kind.equals("MYSQL") ? "DATETIME)" : "TIMESTAMP)"));
      database.run(
          "INSERT INTO points VALUES ('=kit', 1000, '2020-01-02 03:04:05'), ('bo', 2.125, NULL)");
      List<String> importing =
          List.of(
              "import",
              "plain",
              "--sql-url",
              database.url,
              "--score-column",
              "total",
              "--zone",
              "Asia/Shanghai",
              "--query");
      Function<String, Ran> query =
          rest ->
              Ran.inProcess(
                  node,
                  Stream.concat(
                          importing.stream(),
                          Stream.of("SELECT who AS player, total, seen AS at FROM points " + rest))
                      .toArray(String[]::new));
      query.apply("ORDER BY total DESC").failedWith("row 2: '2.1250' is not a whole number");
      query.apply("WHERE total > 9").succeeded();
      assertThat(all(node, "plain"))
          .extracting(e -> e.player() + " " + e.score() + " " + e.reachedAt())
          .containsExactly("=kit 1000 2020-01-01T19:04:05Z");
    }
  }

  @ParameterizedTest
  @Tag("peers")
  @ValueSource(strings = {"MARIADB", "MYSQL", "POSTGRESQL"})
  void anOutageLosesNoRowAndStopsOnlyTheBoardsWithAHistory(String kind) throws Exception {
    long accepted = 1;
    try (TestDatabase database = new TestDatabase(kind, folder)) {
      try (TestNode node = start("data", database, 64 << 10)) {
        node.client.createBoard("cup", KEPT);
        node.client.createBoard("plain", BoardSettings.DEFAULT);
        story(node, ANN);
        database.loseNextCommitReply();
        node.client.submit("cup", Submission.of(ANN, 1));
        Awaitility.await()
            .until(
                () ->
                    new Http(node).metric("rostrum_history_failures_total") > 0
                        && !story(node, ANN).isEmpty());
        database.setDown(true);
        // Rows on their way to the outbox count twice for a moment, so the first rejection can be
        // early.
        while (new Http(node).metric("rostrum_history_outbox_bytes") < 64 << 10) {
          for (;
              TestNode.failureOf(() -> node.client.submit("cup", Submission.of(ANN, 1))) == null;
              accepted++) {
            assertThat(accepted).isLessThan(2000);
          }
        }
        assertThat(TestNode.failureOf(() -> node.client.remove("cup", ANN)))
            .isEqualTo(ErrorCode.HISTORY_FULL);
        node.client.submit("plain", Submission.of(ANN, 1));
        Awaitility.await().until(() -> new Http(node).metric("rostrum_history_failing") == 1);
        assertThat(new Http(node).metric("rostrum_history_behind_changes")).isPositive();
        Ran.inProcess(node, "player", "erase", "bob", "--now")
            .failedWith("the history's database cannot be written");
      }
      database.setDown(false);
      try (TestNode node = start("data", database, 64 << 10)) {
        Awaitility.await()
            .until(
                () ->
                    TestNode.failureOf(() -> node.client.submit("cup", Submission.of(ANN, 1)))
                        == null);
        story(node, ANN);
      }
      assertThat(database.run("SELECT score FROM rostrum_history WHERE player = 'ann' ORDER BY id"))
          .isEqualTo(LongStream.rangeClosed(1, accepted + 1).mapToObj(Long::toString).toList());
    }
  }

  @Test
  void aRebuildThatStoppedGoesOnThoughItHasAddedToTheHistory() throws IOException {
    try (TestNode node = new TestNode(folder)) {
      node.client.createBoard("cup", KEPT);
      node.client.submitBatch(
          "cup", IntStream.range(0, 9000).mapToObj(i -> Submission.of(PlayerId.of(i), i)).toList());
      List<Entry> before = all(node, "cup");
      node.client.dropBoard("cup");
      node.clock.addAndGet(1_000_000_000);
      node.client.createBoard("cup", KEPT);
      BoardInfo target = node.client.describeBoard("cup");
      RebuildCommand rebuild = new RebuildCommand();
      rebuild.board = "cup";
      try (StagedRows rows = new StagedRows(target, List.of(), true)) {
        rows.read(rebuild.source(node.client, target));
        ImportTest.sendOnlyTheStart(node.client, "cup", rows);
      }
      assertThat(Ran.terse(node, "board rebuild cup")).contains("imported:1000");
      assertThat(all(node, "cup")).isEqualTo(before);
    }
  }

  @Test
  void neitherAnErasureNorARestoreBringsARowOrItsIdAgain() throws Exception {
    Path backup = folder.resolve("backup");
    try (TestDatabase database = new TestDatabase("SQLITE", folder)) {
      try (TestNode node = start("data", database, 1 << 20)) {
        node.client.createBoard("cup", KEPT);
        node.client.submit("cup", Submission.of(ANN, 1));
        BackupSchedule.backUp(node.client, backup, new Disk(0));
        Ran.terse(node, "player erase ann --now");
      }
      BackupFile.restore(backup, folder.resolve("restored"), new Disk(0));
      try (TestNode node = start("restored", database, 1 << 20)) {
        node.client.submit("cup", Submission.of(PlayerId.of("bob"), 1));
        story(node, ANN);
        Files.createFile(folder.resolve("restored/history.db"));
        Ran.inProcess(node, "player", "erase", "cy", "--now").failedWith("no erasure reaches it");
      }
      assertThat(database.run("SELECT id || player FROM rostrum_history ORDER BY id"))
          .containsExactly("1", "3bob");
    }
  }

  @Test
  void eachPeriodHasItsRowsAndCanBeRebuilt() throws IOException {
    try (TestNode node = new TestNode(folder.resolve("data"))) {
      node.client.createBoard("s", KEPT.withSchedule(Schedule.of("season,total")));
      node.client.submit("s", Submission.of(ANN, 5));
      node.client.closePeriod("s", "season");
      Stream.of("ann", "bob").forEach(player -> Ran.terse(node, "submit s " + player + " 1"));
      node.client.remove("s", ANN);
      assertThat(story(node, ANN))
          .containsExactlyInAnyOrder(
              "sseason-1 add 5 5",
              "stotal add 5 5",
              "sseason-2 add 1 1",
              "stotal add 1 6",
              "sseason-2 remove -1 null",
              "stotal remove -6 null");
      for (String period : List.of("s:season-1", "s:season-2", "s:total")) {
        assertRebuilds(node, "--from " + period, all(node, period));
      }
    }
  }

  @Test
  void aSlicedPruneAndTheWritesBesideItAreReplayedToTheSameRows() throws Exception {
    try (TestDatabase live = new TestDatabase("SQLITE", folder);
        TestDatabase replayed =
            new TestDatabase("SQLITE", Files.createDirectory(folder.resolve("replayed")));
        TestNode node = start("data", live, 1 << 30);
        RostrumClient other = RostrumClient.connect("127.0.0.1", node.port())) {
      List.of("big", "small").forEach(board -> node.client.createBoard(board, KEPT));
      for (int first = 0; first < 30_000; first += 10_000) {
        node.client.submitBatch(
            "big",
            IntStream.range(first, first + 10_000)
                .mapToObj(i -> Submission.of(PlayerId.of(i), i % 99).at(Instant.EPOCH))
                .toList());
      }
      for (CompletableFuture<Long> prune =
              node.client.async().removeInactive("big", Instant.ofEpochSecond(1));
          !prune.isDone(); ) {
        other.submit("small", Submission.of(ANN, 1));
      }
      Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> node.client.call(new History.OfPlayer(ANN, "", 0, 1)).behind() == 0);
      try (Stream<Path> files =
          Files.list(TestNode.crashCopy(folder.resolve("data"), folder.resolve("copy")))) {
        files
            .filter(file -> file.toString().endsWith(".outbox"))
            .forEach(file -> file.toFile().delete());
      }
      try (TestNode again = start("copy", replayed, 1 << 30)) {
        Awaitility.await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> again.client.call(new History.OfPlayer(ANN, "", 0, 1)).behind() == 0);
      }
      String rows = "SELECT kind || player || changed_at FROM rostrum_history ORDER BY id";
      assertThat(replayed.run(rows)).hasSizeGreaterThan(60_000).isEqualTo(live.run(rows));
    }
  }

  @Test
  void anErasedPlayerLeavesTheEmbeddedDatabasesFiles() throws IOException {
    try (TestNode node = new TestNode(folder)) {
      node.client.createBoard("cup", KEPT);
      node.client.submitBatch(
          "cup",
          IntStream.range(0, 5000)
              .mapToObj(i -> Submission.of(PlayerId.of(i % 7 == 0 ? "forget-me" : "f" + i), i))
              .toList());
      assertThat(story(node, PlayerId.of("forget-me"))).isNotEmpty();
      Ran.terse(node, "player erase forget-me --now");
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file :
            files
                .filter(each -> !each.endsWith("lock") && !each.toString().endsWith("-shm"))
                .toList()) {
          assertThat(Files.readString(file, ISO_8859_1).contains("forget-me"))
              .as("%s", file)
              .isFalse();
        }
      }
      assertThat(story(node, PlayerId.of("f1"))).hasSize(1);
    }
  }
}
