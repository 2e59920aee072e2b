package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.backup.BackupRestorer;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class BackupScheduleTest {
  private static final PlayerId ANN = PlayerId.of("ann");
  private static final PlayerId BOB = PlayerId.of("bob");

  @TempDir Path directory;
  private final List<Throwable> fatalErrors = new CopyOnWriteArrayList<>();
  private Node node;
  private BackupSchedule schedule;
  private int restoreCount;

  private Leaderboards startNode(String data) throws IOException {
    node =
        Node.start(
            NodeOptions.local(directory.resolve(data)),
            new Disk(0),
            InstantSource.system(),
            fatalErrors::add);
    return node.localClient();
  }

  private void startSchedule() throws IOException {
    BackupSchedule.Plan plan =
        new BackupSchedule.Plan(directory.resolve("backups"), Duration.ofHours(1), 1);
    schedule = BackupSchedule.start(plan, node, new Disk(0), InstantSource.system());
    TestCluster.eventually(() -> !listFiles(".backup").isEmpty());
  }

  @AfterEach
  void stopNode() throws Exception {
    schedule.stop();
    node.close();
    assertThat(fatalErrors).isEmpty();
  }

  private List<Path> listFiles(String suffix) throws IOException {
    try (Stream<Path> files = Files.list(directory.resolve("backups"))) {
      return files.filter(file -> file.toString().endsWith(suffix)).toList();
    }
  }

  private BackupRestorer.Report restoreBackup() throws IOException {
    return BackupRestorer.restoreWithAdjacentLists(
        listFiles(".backup").get(0), directory.resolve("restored" + restoreCount++), new Disk(0));
  }

  private static void createBoard(Leaderboards client) {
    client.createBoard("cup", BoardSettings.DEFAULT.withHistory(true));
    List.of(ANN, BOB).forEach(player -> client.submit("cup", Submission.of(player, 1)));
    client.history(ANN, 1);
  }

  @Test
  void listFollowsErasuresAndSurvivesAStartOnAnOlderCopy() throws Exception {
    Leaderboards client = startNode("data");
    createBoard(client);
    node.close();
    TestNode.crashCopy(directory.resolve("data"), directory.resolve("older"));
    client = startNode("data");
    startSchedule();
    assertThat(restoreBackup().historyRowCount()).contains(3L);
    client.erase(ANN);
    TestCluster.eventually(() -> restoreBackup().erasureCount() == 1);
    assertThat(restoreBackup().historyRowCount()).contains(2L);

    stopNode();
    startNode("older").erase(BOB);
    startSchedule();
    TestCluster.eventually(() -> listFiles(".erasures").size() == 2);
    BackupRestorer.Report report = restoreBackup();
    assertThat(report.erasureCount()).isEqualTo(2);
    assertThat(report.historyRowCount()).contains(1L);
  }

  @Test
  void listAppliesToAScheduledBackupThatIsOlderThanTheKey() throws Exception {
    FormatFixtures.unpack("1.zip", directory);
    Leaderboards client = startNode("data");
    Files.move(
        directory.resolve("backup"),
        Files.createDirectory(directory.resolve("backups"))
            .resolve(
                String.format("rostrum-%08x-99990101T000000Z.backup", (int) node.directoryId())));
    client.acceptClock(Instant.now()); // the fixture's last write may be long ago
    client.erase(PlayerId.of("kit"));
    startSchedule();
    TestCluster.eventually(() -> !listFiles(".erasures").isEmpty());
    assertThat(restoreBackup().erasureCount()).isOne();
  }

  @Test
  void unreadableHistoryIsReportedAndTheBoardsAreStillBackedUp() throws Exception {
    createBoard(startNode("data"));
    try (var sql =
            DriverManager.getConnection("jdbc:sqlite:" + directory.resolve("data/history.db"));
        var statement = sql.createStatement()) {
      statement.execute("DROP TABLE rostrum_history");
    }
    startSchedule();
    TestCluster.eventually(() -> node.status.backupFailed);
    BackupRestorer.Report report = restoreBackup();
    assertThat(report.state().toString()).startsWith("1 boards, 2 entries");
    assertThat(report.historyRowCount()).isEmpty();
  }

  @Test
  void backupDatedInTheFutureIsRotatedFirst() throws Exception {
    startNode("data");
    startSchedule();
    schedule.stop();
    Path first = listFiles(".backup").get(0);
    Path future =
        Files.move(
            first,
            first.resolveSibling(
                first.getFileName().toString().replaceFirst("-\\d{8}T", "-29990101T")));
    schedule =
        BackupSchedule.start(
            new BackupSchedule.Plan(directory.resolve("backups"), Duration.ofSeconds(1), 2),
            node,
            new Disk(0),
            InstantSource.system());
    TestCluster.eventually(() -> !Files.exists(future));
  }
}
