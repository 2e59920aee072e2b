package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.ErasureList;
import dev.rostrum.api.PlayerData;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.server.FormatFixtures;
import dev.rostrum.server.Http;
import dev.rostrum.server.RespWire;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A restore does not bring back the players who were erased after the backup. */
@Timeout(120)
class RestoreErasuresTest {
  private static final PlayerId ANN = PlayerId.of("ann");
  private static final PlayerData NO_DATA = new PlayerData(false, List.of());

  @TempDir Path directory;

  private String getPath(String name) {
    return directory.resolve(name).toString();
  }

  private TestNode startNode(String data) throws IOException {
    return new TestNode(directory.resolve(data));
  }

  private Ran runRestore(String backup, String data, String... options) {
    return Ran.offline(
        Stream.concat(
                Stream.of("restore", getPath(backup), "--data", getPath(data)), Stream.of(options))
            .toArray(String[]::new));
  }

  private List<Path> findFilesContaining(String data, String text) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> files = Files.walk(directory.resolve(data))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file, ISO_8859_1).contains(text)) {
          found.add(file);
        }
      }
    }
    return found;
  }

  @Test
  void listRemovesPlayersFromEveryStructureAndFile() throws IOException {
    // Each of these players is in only one place.
    List<PlayerId> erased =
        Stream.of("board", "key", "ban", "global-ban", "hidden", "archive", "period", "history")
            .map(where -> PlayerId.of("secret-" + where))
            .toList();
    ErasureList.Page originalList;
    try (TestNode node = startNode("data");
        RespWire redis = new RespWire(node.respPort())) {
      node.client.createBoard("cup", BoardSettings.DEFAULT.withHistory(true));
      node.client.createBoard("s", BoardSettings.DEFAULT.withSchedule(Schedule.of("season")));
      List.of("cup", "s").forEach(board -> node.client.submit(board, Submission.of(ANN, 1)));
      node.client.submit("cup", Submission.of(erased.get(0), 5).withMetadata("secret-name"));
      redis.ask("ZADD key 1 secret-key 2 ann");
      node.client.ban("cup", erased.get(2));
      node.client.call(new PlayerRequests.SetBan(null, erased.get(3), true));
      node.client.ban("cup", erased.get(4));
      node.client.submit("cup", Submission.of(erased.get(4), 5));
      node.client.submit("s", Submission.of(erased.get(5), 5));
      node.client.closePeriod("s", "season");
      Awaitility.await().until(() -> !node.client.sealedSince("s", 0, 9).isEmpty());
      node.client.submit("s", Submission.of(erased.get(6), 5));
      node.client.history(ANN, 1); // the rows so far reach the database, and the next two do not
      node.client.submit("cup", Submission.of(erased.get(7), 5));
      node.client.remove("cup", erased.get(7));
      Ran.inProcess(node, "backup", getPath("backup")).succeeded();
      erased.forEach(node.client::erase);
      assertThat(Ran.inProcess(node, "erasures", getPath("list")).succeeded())
          .startsWith("wrote 8 erasures");
      originalList = node.client.call(new ErasureList.Read(0));
    }
    assertThat(findFilesContaining("list", "secret")).isEmpty();
    assertThat(runRestore("backup", "unfiltered").succeeded()).contains("no list was applied");
    assertThat(findFilesContaining("unfiltered", "secret")).hasSize(3);

    assertThat(runRestore("backup", "restored", "--erasures", getPath("list")).succeeded())
        .contains("applied 8 made since the backup")
        .doesNotContain("lacks");
    assertThat(findFilesContaining("restored", "secret")).isEmpty();
    Ran.offline("verify", getPath("restored")).succeeded();
    try (TestNode node = startNode("restored")) {
      erased.forEach(player -> assertThat(node.client.show(player)).isEqualTo(NO_DATA));
      assertThat(node.client.top("s:season-1", 9))
          .extracting(entry -> entry.player() + "=" + entry.score())
          .containsExactly("erased:1=5", "ann=1");
      assertThat(node.client.show(ANN).boards()).hasSize(3);
      assertThat(node.client.history(ANN, 9)).hasSize(1);
      assertThat(node.client.call(new ErasureList.Read(0))).isEqualTo(originalList);
    }
  }

  @Test
  void playerWhoReturnedBeforeTheBackupIsKept() throws IOException {
    try (TestNode node = startNode("data")) {
      node.client.createBoard("cup", BoardSettings.DEFAULT);
      node.client.submit("cup", Submission.of(ANN, 1));
      Ran.inProcess(node, "backup", getPath("before")).succeeded();
      node.client.erase(ANN);
      node.client.submit("cup", Submission.of(ANN, 7));
      Ran.inProcess(node, "backup", getPath("after")).succeeded();
      Ran.inProcess(node, "erasures", getPath("first.erasures")).succeeded();
      node.clock.addAndGet(1_000_000);
      node.client.erase(ANN);
      Ran.inProcess(node, "erasures", getPath("second")).succeeded();
    }
    assertThat(runRestore("before", "a").succeeded()).contains("0 entries", "first.erasures");
    assertThat(runRestore("after", "b").succeeded()).contains("1 entries", "applied 0");
    assertThat(runRestore("after", "c", "--erasures", getPath("second")).succeeded())
        .contains("0 entries", "applied 1");
    assertThat(runRestore("before", "d", "--no-erasures").succeeded())
        .contains("1 entries", "no list was applied");
  }

  @Test
  void httpPagesAreAListUnlessOneIsMissingOrDamaged() throws IOException {
    String firstPage;
    String lastPage;
    try (TestNode node = startNode("data")) {
      node.client.createBoard("cup", BoardSettings.DEFAULT);
      node.client.submit("cup", Submission.of(ANN, 1));
      Ran.inProcess(node, "backup", getPath("backup")).succeeded();
      node.client.erase(PlayerId.of("bob"));
      node.client.erase(ANN);
      firstPage = new Http(node).ask("GET /v1/erasures?limit=1").body();
      lastPage = new Http(node).ask("GET /v1/erasures?cursor=1").body();
      assertThat(new Http(node).ask("GET /v1/erasures?limit=10001").status()).isEqualTo(400);
    }
    try (TestNode other = startNode("other")) {
      other.client.erase(ANN);
      Ran.inProcess(other, "erasures", getPath("other.erasures")).succeeded();
    }
    Path list = directory.resolve("list");
    String[] option = {"--erasures", list.toString()};
    Files.writeString(list, firstPage);
    runRestore("backup", "restored", option).failedWith("the page with cursor 1 is missing");
    Files.writeString(list, lastPage);
    runRestore("backup", "restored", option).failedWith("the page with cursor 0 is missing");
    Files.writeString(list, firstPage + lastPage.replaceFirst(" 20", " 19"));
    runRestore("backup", "restored", option).failedWith("fails its checksum");
    runRestore("backup", "restored", "--erasures", getPath("other.erasures"))
        .failedWith("different nodes");
    assertThat(runRestore("backup", "unfiltered").succeeded())
        .as("another node's list in the same directory")
        .contains("1 entries", "no list was applied");

    Files.writeString(list, firstPage + lastPage);
    assertThat(runRestore("backup", "restored", option).succeeded()).contains("0 entries");
  }

  @Test
  void version1BackupTakesTheKeyFromTheList() throws IOException {
    FormatFixtures.unpack("1.zip", directory);
    PlayerId kit = PlayerId.of("kit");
    try (TestNode node = startNode("data")) {
      node.client.acceptClock(Instant.now()); // the fixture's last write may be long ago
      node.client.erase(kit);
      Ran.inProcess(node, "erasures", getPath("keyless")).succeeded();
      Ran.inProcess(node, "erasures", getPath("keyed"), "--include-key").succeeded();
    }
    runRestore("backup", "restored", "--erasures", getPath("keyless")).failedWith("--include-key");
    assertThat(runRestore("backup", "restored", "--erasures", getPath("keyed")).succeeded())
        .contains("applied 1 made", "history: the backup holds none")
        .doesNotContain("lacks");
    try (TestNode node = startNode("restored")) {
      assertThat(node.client.show(kit)).isEqualTo(NO_DATA);
      assertThat(node.client.show(PlayerId.of("zoe")).boards()).isNotEmpty();
      Ran.inProcess(node, "erasures", getPath("again")).succeeded();
    }
    assertThat(directory.resolve("again")).hasSameTextualContentAs(directory.resolve("keyless"));
  }

  @Test
  void restoreReportsErasuresThatPrecededTheKey() throws IOException {
    try (TestNode node = startNode("empty")) { // it has logged no key, and no erasure
      Ran.inProcess(node, "backup", getPath("early")).succeeded();
      Ran.inProcess(node, "erasures", getPath("list")).failedWith("no list of erasures yet");
    }
    FormatFixtures.unpack("1.zip", directory); // it has an erasure
    try (TestNode node = startNode("data")) {
      node.client.acceptClock(Instant.now()); // the fixture's last write may be long ago
      node.client.createBoard("new", BoardSettings.DEFAULT);
      Ran.inProcess(node, "erasures", getPath("list"), "--include-key").succeeded();
    }
    assertThat(runRestore("early", "restored", "--erasures", getPath("list")).succeeded())
        .contains("the list lacks those made between the backup and 2027-01-04");
  }
}
