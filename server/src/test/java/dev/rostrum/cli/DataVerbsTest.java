package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.server.RespWire;
import dev.rostrum.server.SyncPolicy;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class DataVerbsTest {
  @TempDir Path folder;
  private Path data;

  @BeforeEach
  void chooseDirectory() {
    data = folder.resolve("data");
  }

  private String path(String name) {
    return folder.resolve(name).toString();
  }

  private static String stateIn(String output) {
    return output
        .lines()
        .filter(line -> line.contains("digest"))
        .findFirst()
        .orElseThrow()
        .replaceAll(".*: ", "");
  }

  private List<Path> files(String suffix) throws IOException {
    try (Stream<Path> files = Files.list(data)) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  /** Damages the first place that holds this text. */
  private static void damage(Path file, String text) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[new String(bytes, ISO_8859_1).indexOf(text)] ^= 1;
    Files.write(file, bytes);
  }

  /** Leaves a crashed node's directory, with one batch for each player. */
  private void logPlayers(String... players) throws IOException {
    try (TestNode node = new TestNode(folder.resolve("live"))) {
      node.client.createBoard("b", BoardSettings.DEFAULT);
      for (String player : players) {
        node.client.submit("b", Submission.of(PlayerId.of(player), 1));
      }
      TestNode.crashCopy(folder.resolve("live"), data);
    }
  }

  private List<String> playersAfterAStart() throws IOException {
    try (TestNode node = new TestNode(data)) {
      return node.client.top("b", 10).stream().map(entry -> entry.player().toString()).toList();
    }
  }

  @Test
  void aBackupUnderWritesIsOneMomentAndRestores() throws Exception {
    try (TestNode node = new TestNode(data, 2, SyncPolicy.EVERYSEC, 1);
        RespWire redis = new RespWire(node.respPort())) {
      redis.fill("first", 100_000);
      redis.fill("second", 100_000);
      AtomicBoolean going = new AtomicBoolean(true);
      FutureTask<Integer> writer =
          new FutureTask<>(
              () -> {
                int moves = 0;
                for (; going.get(); moves++) {
                  String member = "m" + moves * 7919L % 100_000;
                  redis.pipeline(
                      List.of(
                          List.of("MULTI"),
                          List.of("ZINCRBY", "first", "50000", member),
                          List.of("ZINCRBY", "second", "50000", member),
                          List.of("EXEC")));
                }
                return moves;
              });
      new Thread(writer).start();
      Ran.inProcess(node, "backup", path("copy")).succeeded();
      going.set(false);
      assertThat(writer.get()).isPositive();
      Ran.inProcess(node, "backup", path("copy")).failedWith("already exists");
      Ran.offline("verify", data.toString()).failedWith("in use");
    }
    Ran.offline("restore", path("copy"), "--data", data.toString())
        .failedWith("already holds data");
    String state =
        stateIn(Ran.offline("restore", path("copy"), "--data", path("restored")).succeeded());
    assertThat(state).startsWith("2 boards, 200,000 entries");
    assertThat(stateIn(Ran.offline("verify", path("copy")).succeeded())).isEqualTo(state);
    assertThat(stateIn(Ran.offline("verify", path("restored")).succeeded())).isEqualTo(state);
    try (TestNode node = new TestNode(folder.resolve("restored"));
        RespWire redis = new RespWire(node.respPort())) {
      assertThat(redis.ask("ZRANGE first 0 -1 WITHSCORES"))
          .isEqualTo(redis.ask("ZRANGE second 0 -1 WITHSCORES"));
      redis.ask("ZINCRBY first 1 m1");
    }
    assertThat(stateIn(Ran.offline("verify", path("restored")).succeeded())).isNotEqualTo(state);
  }

  @Test
  void aDamagedOrShortBackupRestoresNothing() throws IOException {
    try (TestNode node = new TestNode(data)) {
      node.client.createBoard("arena", BoardSettings.DEFAULT);
      Ran.inProcess(node, "backup", path("copy")).succeeded();
    }
    byte[] whole = Files.readAllBytes(folder.resolve("copy"));
    damage(folder.resolve("copy"), "arena");
    Ran.offline("restore", path("copy"), "--data", path("restored")).failedWith("checksum");
    Files.write(folder.resolve("copy"), Arrays.copyOf(whole, whole.length - Integer.BYTES));
    Ran.offline("restore", path("copy"), "--data", path("restored")).failedWith("cut short");
    assertThat(folder.resolve("restored")).doesNotExist();
  }

  @Test
  void aRepairSalvagesPastAGapAndKeepsTheOriginals() throws IOException {
    logPlayers("ann", "bobby", "cy", "di");
    assertThat(Ran.offline("repair", data.toString()).succeeded()).startsWith("nothing to repair");
    Path segment = files(".log").get(0);
    damage(segment, "bobby");
    byte[] original = Files.readAllBytes(segment);
    assertThatThrownBy(() -> new TestNode(data)).hasMessageContaining("batch 4 at offset");
    Ran.offline("verify", data.toString()).failedWith("will refuse to start");

    String report = Ran.offline("repair", data.toString()).succeeded();
    assertThat(report).containsOnlyOnce("lost:").contains("lost: the writes of batch 4, after 2");
    assertThat(Path.of(report.strip().replaceAll("(?s).* in ", "")).resolve(segment.getFileName()))
        .hasBinaryContent(original);
    assertThat(stateIn(Ran.offline("verify", data.toString()).succeeded()))
        .isEqualTo(stateIn(report));
    assertThat(playersAfterAStart()).containsExactly("ann", "cy", "di");
  }

  @Test
  void originalsOfARepairOutlastAnErasureUntilTheyAreDeletedOnRequest() throws IOException {
    logPlayers("ann", "bobby", "cy");
    damage(files(".log").get(0), "bobby");
    String report = Ran.offline("repair", data.toString()).succeeded();
    Path originals = Path.of(report.strip().replaceAll("(?s).* in ", ""));
    try (TestNode node = new TestNode(data)) {
      Ran.inProcess(node, "player", "erase", "nobody", "--now").failedWith(originals.toString());
      assertThat(originals).isNotEmptyDirectory();
      assertThat(Ran.terse(node, "delete-recovery-files")).isEqualTo("{deleted:1}");
      assertThat(originals).doesNotExist();
    }
  }

  @Test
  void aRepairKeepsTheWritesOfASessionWhoseOpeningIsLost() throws IOException {
    logPlayers("ann", "bob");
    byte[] bytes = Files.readAllBytes(files(".log").get(0));
    bytes[40] ^= 1;
    Files.write(files(".log").get(0), bytes);
    assertThat(Ran.offline("repair", data.toString()).succeeded()).contains("batch 1,");
    assertThat(playersAfterAStart()).containsExactly("ann", "bob");
  }

  @Test
  void aLostManifestCostsNothing() throws IOException {
    logPlayers("ann");
    Files.delete(data.resolve("manifest"));
    assertThat(Ran.offline("repair", data.toString()).succeeded()).contains("nothing lost");
    assertThat(playersAfterAStart()).containsExactly("ann");
  }

  @Test
  void neitherDoesAForeignOne() throws IOException {
    logPlayers("ann");
    new TestNode(folder.resolve("other")).close();
    Files.copy(
        folder.resolve("other/manifest"),
        data.resolve("manifest"),
        StandardCopyOption.REPLACE_EXISTING);
    assertThat(Ran.offline("repair", data.toString()).succeeded()).contains("nothing lost");
    assertThat(playersAfterAStart()).containsExactly("ann");
  }

  @Test
  void aSnapshotAloneIsEnoughToRepairFrom() throws IOException {
    logPlayers("ann");
    playersAfterAStart();
    for (Path file : files("")) {
      if (!file.toString().endsWith(".snapshot")) {
        Files.delete(file);
      }
    }
    assertThat(Ran.offline("repair", data.toString()).succeeded())
        .contains("any writes after batch");
    assertThat(playersAfterAStart()).containsExactly("ann");
  }

  @Test
  void verifyAlsoChecksWhatAStartWouldNotRead() throws IOException {
    for (String board : List.of("arena", "b")) {
      try (TestNode node = new TestNode(data)) {
        node.client.createBoard(board, BoardSettings.DEFAULT);
      }
    }
    Ran.offline("verify", data.toString()).succeeded();
    damage(files(".snapshot").get(0), "arena");
    Ran.offline("verify", data.toString()).failedWith("fails its checksum; a node can still start");
    Ran.offline("verify", folder.toString()).failedWith("not a Rostrum data directory");
  }

  @Test
  void withNoSoundSnapshotARepairKeepsTheRowsBeforeTheDamage() throws IOException {
    try (TestNode node = new TestNode(folder.resolve("live"));
        RespWire redis = new RespWire(node.respPort())) {
      redis.fill("b", 100_000);
      Ran.inProcess(node, "backup", path("copy")).succeeded();
    }
    Ran.offline("restore", path("copy"), "--data", data.toString()).succeeded();
    damage(files(".snapshot").get(0), "m50000");
    assertThat(Ran.offline("repair", data.toString()).succeeded())
        .contains("players from there on")
        .containsPattern("1 boards, [34]\\d,\\d+ entries");
    assertThat(playersAfterAStart()).startsWith("m99999");
  }

  @Test
  void aKeyMakesASubmitSafeToRepeat() throws IOException {
    try (TestNode node = new TestNode(data)) {
      node.client.createBoard("b", BoardSettings.DEFAULT);
      String first = Ran.inProcess(node, "submit", "b", "ann", "5", "--key", "k").succeeded();
      assertThat(Ran.inProcess(node, "submit", "b", "ann", "5", "--key", "k").succeeded())
          .isEqualTo(first);
      Ran.inProcess(node, "submit", "b", "ann", "6", "--key", "k").failedWith("other content");
      Ran.inProcess(node, "submit", "b", "ann", "6", "--key", "").failedWith("key is empty");
    }
  }
}
