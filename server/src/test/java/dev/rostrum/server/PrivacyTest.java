package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.Outcome;
import dev.rostrum.api.PlayerData;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class PrivacyTest {
  private static final String ID = "gdpr-subject";
  private static final String NAME = "Their Real Name";
  private static final PlayerId PLAYER = PlayerId.of(ID);

  @TempDir Path folder;
  private Path data;
  private TestNode node;

  /** Leaves the id in boards, a key, bans, kept replies, snapshots and the log. */
  @BeforeEach
  void spreadTheId() throws IOException {
    data = folder.resolve("data");
    node = new TestNode(data);
    node.client.createBoard("a", BoardSettings.DEFAULT);
    node.client.createBoard("b", BoardSettings.DEFAULT);
    node.client.submit("a", Submission.of(PlayerId.of("other"), 1));
    submitWithAKey();
    node.client.snapshot();
    node.client.ban("b", PLAYER);
    node.client.submit("b", Submission.of(PLAYER, Long.MAX_VALUE));
    node.client.snapshot();
    try (RespWire redis = new RespWire(node.respPort())) {
      redis.ask("ZADD key 1 " + ID);
    }
  }

  private List<Path> createRecoveryFiles() throws IOException {
    return List.of(
        Files.writeString(data.resolve("000000000000000003.torn"), ID),
        Files.writeString(data.resolve("000000000000000002.damaged"), ID),
        Files.writeString(
            Files.createDirectory(data.resolve("before-repair-12")).resolve("x.log"), ID));
  }

  private SubmitResult submitWithAKey() {
    return node.client
        .withKey("match-1:" + ID)
        .submit("a", Submission.of(PLAYER, 5).withMetadata(NAME));
  }

  @AfterEach
  void stop() throws IOException {
    node.close();
  }

  private List<Path> filesWithTheId() throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> files = Files.walk(data)) {
      for (Path file :
          files.filter(each -> Files.isRegularFile(each) && !each.endsWith("lock")).toList()) {
        String bytes = Files.readString(file, ISO_8859_1);
        if (bytes.contains(ID) || bytes.contains(NAME)) {
          found.add(file);
        }
      }
    }
    return found;
  }

  @Test
  void aPurgeLeavesTheIdInNoFileAndLosesNothingElse() throws IOException {
    assertThat(node.client.show(PLAYER).boards())
        .extracting(PlayerData.OnBoard::board)
        .containsExactly("a", "b", "key");
    assertThat(filesWithTheId()).hasSize(3);
    try (RostrumClient idle = node.connect()) { // its session keeps this error
      assertThat(TestNode.failureOf(() -> idle.submit("b", Submission.of(PLAYER, 1))))
          .isEqualTo(ErrorCode.SCORE_OVERFLOW);
      assertThat(node.client.erase(PLAYER)).isEqualTo(3);
      node.client.purge();
      assertThat(filesWithTheId()).isEmpty();
    }
    Path copy = TestNode.crashCopy(data, folder.resolve("copy"));
    try (Stream<Path> files = Files.list(copy)) { // a spare snapshot remains
      Files.writeString(
          files
              .filter(file -> file.toString().endsWith(".snapshot"))
              .max(Comparator.naturalOrder())
              .orElseThrow(),
          "damage");
    }
    node.close();
    node = new TestNode(copy);
    assertThat(submitWithAKey().outcome()).as("a late retry").isEqualTo(Outcome.CREATED);
    assertThat(node.client.show(PLAYER)).isEqualTo(new PlayerData(false, List.of()));
    assertThat(node.client.size("a")).isOne();
    data = copy;
    assertThat(filesWithTheId()).as("the retry is logged").isNotEmpty();
    node.clock.addAndGet(2 * Limits.PURGE_DELAY.toNanos());
    Awaitility.await().ignoreExceptions().until(() -> filesWithTheId().isEmpty());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void thePurgeComesByItselfEvenAfterARestart(boolean restart) throws IOException {
    node.client.erase(PLAYER);
    if (restart) {
      node.close();
      node = new TestNode(data);
    }
    assertThat(filesWithTheId()).isNotEmpty();
    node.clock.addAndGet(Limits.PURGE_DELAY.toNanos());
    Awaitility.await().ignoreExceptions().until(() -> filesWithTheId().isEmpty());
  }

  @Test
  void aFileThatIsNotTheNodesIsNamedAndLeftAlone() throws IOException {
    Path backup = data.resolve("monday.backup");
    BackupSchedule.backUp(node.client, backup, new Disk(0));
    node.client.erase(PLAYER);
    assertThatThrownBy(node.client::purge).hasMessageContaining("monday.backup");
    assertThat(filesWithTheId()).containsExactly(backup);
    Files.delete(backup);
    node.client.purge();
  }

  @Test
  void purgeNamesRecoveryFilesAndOnlyAnExplicitRequestDeletesThem() throws IOException {
    List<Path> recoveryFiles = createRecoveryFiles();
    node.client.erase(PLAYER);
    assertThatThrownBy(node.client::purge)
        .hasMessageContainingAll(
            "incomplete", "3.torn", "2.damaged", "before-repair-12", "delete-recovery-files");
    assertThat(filesWithTheId()).containsExactlyInAnyOrderElementsOf(recoveryFiles);

    assertThat(node.client.call(new NodeRequests.DeleteRecoveryFiles())).isEqualTo(3);
    assertThat(filesWithTheId()).isEmpty();
    node.client.purge();
  }

  @Test
  void automaticPurgeKeepsRecoveryFilesAndIsNotRetried() throws IOException {
    List<Path> recoveryFiles = createRecoveryFiles();
    node.client.erase(PLAYER);
    node.clock.addAndGet(Limits.PURGE_DELAY.toNanos());
    Awaitility.await()
        .ignoreExceptions()
        .during(Duration.ofMillis(500))
        .untilAsserted(
            () -> assertThat(filesWithTheId()).containsExactlyInAnyOrderElementsOf(recoveryFiles));

    Set<Path> snapshots = listSnapshots();
    node.clock.addAndGet(2 * Limits.PURGE_DELAY.toNanos());
    Awaitility.await().during(Duration.ofSeconds(1)).until(() -> listSnapshots().equals(snapshots));
  }

  private Set<Path> listSnapshots() throws IOException {
    try (Stream<Path> files = Files.list(data)) {
      return files
          .filter(file -> file.toString().endsWith(".snapshot"))
          .collect(Collectors.toSet());
    }
  }
}
