package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Entry;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PeriodInfo;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Season;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.engine.Sha256;
import dev.rostrum.persistence.BackupFile;
import dev.rostrum.persistence.Disk;
import dev.rostrum.persistence.Inspection;
import dev.rostrum.persistence.Salvage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneRulesProvider;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** Periods on a running node: its clock, its files, and Redis's commands. */
class PeriodTest extends RespFixture {
  private static final PlayerId ANN = PlayerId.of("ann");

  private void at(String time) {
    node.clock.set(EpochNanos.of(Instant.parse(time)));
  }

  private void create(Schedule schedule) {
    at("2127-01-01T15:00:00Z");
    node.client.createBoard("cup", BoardSettings.DEFAULT.withSchedule(schedule));
  }

  private List<PeriodInfo> awaitSealed(int count) {
    return Awaitility.await()
        .until(() -> node.client.sealedSince("cup", 0, 99), found -> found.size() == count);
  }

  private List<Path> files(String suffix) throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("data0"))) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  @Test
  void aLateScoreCountsForYesterdayOnlyWithinTheGrace() throws IOException {
    create(Schedule.of("day,total").in(ZoneId.of("Asia/Shanghai")));
    Submission late = Submission.of(ANN, 5).at(Instant.parse("2127-01-01T15:59:58Z"));
    at("2127-01-01T16:00:03Z");
    SubmitResult first = node.client.withKey("k").submit("cup", late);
    assertThat(first.missedPeriods()).isEmpty();
    at("2127-01-01T16:05:00Z");
    assertThat(node.client.submit("cup", late).missedPeriods()).containsExactly("2127-01-01");
    assertThat(node.client.withKey("k").submit("cup", late)).isEqualTo(first);
    at("2127-01-01T15:59:59Z"); // nothing reopens
    assertThat(node.client.submit("cup", late).missedPeriods()).containsExactly("2127-01-01");
    expect(
        """
        ZINCRBY cup 1 bob -> $1
        ZSCORE cup ann -> $15
        ZSCORE cup:previous-day ann -> $5
        ZREVRANGE cup:2127-01-01 0 -1 WITHSCORES -> [$ann, $5]
        ZSCAN cup:2127-01-01 0 -> [$0, [$ann, $5]]
        ZREVRANGE cup:day 0 -1 -> [$bob]
        ZADD cup 1 x 1 erased:1 -> -no id may begin
        ZADD cup:day 1 x -> -needs the whole board
        ZREM cup:previous-day ann -> -is sealed
        ZUNIONSTORE out 1 cup:previous-day -> -is sealed
        ZUNIONSTORE out 1 cup:day -> :1
        RENAME out cup:2128-01-01 -> -has periods
        DEL out cup -> -has periods
        ZPOPMAX cup -> -has periods
        ZREM cup bob -> :1
        EXISTS out cup:day -> :1""");
  }

  @Test
  void aWatchOnAPeriodSeesWritesToItsBoard() throws IOException {
    create(Schedule.of("day"));
    expect("WATCH cup:day -> +OK");
    node.client.submit("cup", Submission.of(ANN, 1));
    expect("MULTI -> +OK\nZINCRBY cup 1 ann -> +QUEUED");
    redis.ask("EXEC");
    assertThat(node.client.score("cup", ANN)).hasValue(1);
  }

  @Test
  void aNameThatWouldCollideIsRefused() throws IOException {
    expect("ZADD a:2027-W01 1 x -> :1\nZADD b:other 1 x -> :1");
    BoardSettings weekly = BoardSettings.DEFAULT.withSchedule(Schedule.of("week"));
    assertThatThrownBy(() -> node.client.createBoard("a", weekly))
        .hasMessageContaining("'a:2027-W01' exists");
    node.client.createBoard("b", weekly);
    assertThat(
            TestNode.failureOf(
                () -> node.client.createBoard("b:previous-week", BoardSettings.DEFAULT)))
        .isEqualTo(ErrorCode.BOARD_CONFLICT);
    assertThat(TestNode.failureOf(() -> node.client.renameBoard("b", "a")))
        .isEqualTo(ErrorCode.BOARD_CONFLICT);
    node.client.submit("b", Submission.of(ANN, 1));
    node.client.renameBoard("b", "c");
    expect("ZCARD c:week -> :1\nZCARD b:week -> :0");
  }

  @Test
  void repeatedCloseOfTheSeasonAliasIsRejectedForAnHour() {
    create(Schedule.of("season").withCarryOver(50));
    node.client.submit("cup", Submission.of(ANN, 80));
    assertThat(node.client.closePeriod("cup", "season")).isEqualTo("season-1");
    at("2127-01-01T15:59:59Z");
    assertThatThrownBy(() -> node.client.closePeriod("cup", "season"))
        .hasMessageContainingAll("season-1 was closed", "name it: season-2");
    assertThat(node.client.score("cup", ANN)).hasValue(40);
    assertThat(node.client.closePeriod("cup", "season-2")).isEqualTo("season-2");
    at("2127-01-01T17:00:00Z");
    assertThat(node.client.closePeriod("cup", "season")).isEqualTo("season-3");
  }

  @Test
  void zoneRulesAreLoggedBeforeTheBoardThatUsesThem() throws IOException {
    create(Schedule.of("day").in(ZoneId.of("Europe/Berlin")));
    String version = ZoneRulesProvider.getVersions("Europe/Berlin").lastKey();
    assertThat(Files.readString(files(".log").get(0), ISO_8859_1))
        .containsSubsequence("Europe/Berlin", version, "cup", "Europe/Berlin");
  }

  private void fill(int players) {
    for (int first = 0; first < players; first += 4000) {
      node.client.submitBatch(
          "cup",
          IntStream.range(first, first + 4000)
              .mapToObj(i -> Submission.of(PlayerId.of("p" + i), i))
              .toList());
    }
  }

  private long usedMemory() throws IOException {
    return Long.parseLong(
        redis.ask("INFO memory").toString().replaceAll("(?s).*used_memory:(\\d+).*", "$1"));
  }

  @Test
  void aSealedPeriodLeavesMemoryAndComesBackFromABackup() throws IOException {
    create(Schedule.of("day"));
    fill(200_000);
    List<Entry> page = node.client.page("cup", 123_456, 40);
    long before = usedMemory();
    at("2127-01-09T00:00:00Z");
    awaitSealed(1);
    Awaitility.await().until(() -> usedMemory() < before / 4);
    assertThat(node.client.around("cup:2127-01-01", page.get(0).player(), 0, 39)).isEqualTo(page);

    BackupSchedule.backUp(node.client, folder.resolve("backup"), new Disk(0));
    BackupFile.restore(folder.resolve("backup"), folder.resolve("restored"), new Disk(0));
    try (TestNode restored = new TestNode(folder.resolve("restored"))) {
      assertThat(restored.client.page("cup:2127-01-01", 123_456, 40)).isEqualTo(page);
    }
  }

  @Test
  void anErasureAnonymisesAtOnceAndAPurgeRewritesTheArchive() throws IOException {
    create(Schedule.of("day"));
    node.client.submit(
        "cup", Submission.of(PlayerId.of("gdpr-subject"), 9).withMetadata("Real Name"));
    node.client.submit("cup", Submission.of(ANN, 1));
    at("2127-01-02T01:00:00Z");
    List<PeriodInfo> sealed = awaitSealed(1);
    assertThat(sealed.get(0).checksum())
        .isEqualTo(
            HexFormat.of()
                .formatHex(
                    Sha256.newDigest().digest("1\tgdpr-subject\t9\n2\tann\t1\n".getBytes(UTF_8))));
    node.client.erase(PlayerId.of("gdpr-subject"));
    expect("ZREVRANGE cup:previous-day 0 -1 -> [$erased:1, $ann]");
    node.client.purge();
    for (String suffix : List.of(".archive", ".snapshot", ".log")) {
      assertThat(files(suffix))
          .isNotEmpty()
          .allSatisfy(
              file ->
                  assertThat(
                          Files.readString(file, ISO_8859_1)
                              .matches("(?s).*(gdpr-subject|Real Name).*"))
                      .isFalse());
    }
    crash();
    expect("ZREVRANGE cup:previous-day 0 -1 -> [$erased:1, $ann]");
    assertThat(awaitSealed(1)).isEqualTo(sealed);
  }

  @Test
  void retentionDeletesTheFileOnceNoSnapshotListsIt() throws IOException {
    create(Schedule.of("day").withRetention(Duration.ofDays(2)));
    node.client.submit("cup", Submission.of(ANN, 1));
    at("2127-01-03T00:00:00Z");
    awaitSealed(1);
    node.client.snapshot();
    at("2127-01-05T00:00:00Z");
    assertThat(TestNode.failureOf(() -> node.client.top("cup:2127-01-01", 1)))
        .isEqualTo(ErrorCode.NO_SUCH_BOARD);
    node.client.snapshot();
    assertThat(files(".archive")).hasSize(1);
    node.client.submit("cup", Submission.of(ANN, 1));
    node.client.snapshot();
    assertThat(files(".archive")).isEmpty();
  }

  @Test
  void retentionCountsFromTheEndOfALongReview() {
    create(Schedule.of("day").withReview(true).withRetention(Duration.ofDays(2)));
    node.client.submit("cup", Submission.of(ANN, 1));
    at("2127-01-09T00:00:00Z");
    node.client.sealPeriod("cup", "2127-01-01");
    at("2127-01-10T23:59:59Z");
    awaitSealed(1);
    at("2127-01-11T00:00:00Z");
    assertThat(node.client.sealedSince("cup", 0, 9)).isEmpty();
  }

  @Test
  void aDamagedArchiveIsAnErrorAndNeverAWrongAnswer() throws IOException {
    create(Schedule.of("day,total"));
    node.client.submit("cup", Submission.of(ANN, 1));
    at("2127-01-03T00:00:00Z");
    awaitSealed(1);
    node.client.snapshot();
    Path file = files(".archive").get(0);
    byte[] bytes = Files.readAllBytes(file);
    bytes[12] ^= 1;
    Files.write(file, bytes);
    assertThatThrownBy(() -> node.client.rank("cup:2127-01-01", ANN))
        .hasMessageContaining("fails its checksum");
    assertThatThrownBy(
            () -> BackupSchedule.backUp(node.client, folder.resolve("backup"), new Disk(0)))
        .hasMessageContaining("fails its checksum");
    expect("ZREVRANK cup:2127-01-01 ann -> -fails its checksum\nZREVRANK cup ann -> :0");

    Path copy = TestNode.crashCopy(folder.resolve("data0"), folder.resolve("copy"));
    assertThat(Inspection.of(copy).damage()).singleElement().asString().contains(".archive");
    Files.delete(copy.resolve(file.getFileName()));
    assertThatThrownBy(() -> new TestNode(copy)).hasMessageContaining("the file is missing");
    assertThat(Salvage.repair(copy, new Disk(0)).losses())
        .singleElement()
        .asString()
        .contains("cup:2127-01-01");
    new TestNode(copy).close();
  }

  @Test
  void aCarryOverHoldsUpOnlyItsOwnBoard() throws IOException {
    create(
        Schedule.of("season")
            .withSeasons(
                List.of(
                    Season.parse("one:2127-01-01..2127-01-01"),
                    Season.parse("two:2127-01-02..2127-01-09")))
            .withCarryOver(10));
    fill(400_000);
    at("2127-01-02T00:00:00Z");
    CompletableFuture<List<Entry>> top = node.client.async().top("cup", 2);
    int writesMeanwhile = 0;
    while (!top.isDone()) {
      assertThat(redis.ask("ZINCRBY progress 1 x")).isEqualTo("$" + ++writesMeanwhile);
    }
    assertThat(writesMeanwhile).isGreaterThan(5);
    assertThat(top.join())
        .extracting(entry -> entry.player() + "=" + entry.score())
        .containsExactly("p399999=39999", "p399998=39999");
    assertReplayAgrees();
  }

  @Test
  void aScoreDatedAheadIsAddedToWhatIsCarriedOver() {
    create(
        Schedule.of("season")
            .withSeasons(
                List.of(
                    Season.parse("one:2127-01-01..2127-01-01"),
                    Season.parse("two:2127-01-02..2127-01-09")))
            .withCarryOver(50));
    at("2127-01-01T23:59:59Z");
    node.client.submit("cup", Submission.of(ANN, 10));
    node.client.submit("cup", Submission.of(ANN, 1).at(Instant.parse("2127-01-02T00:00:01Z")));
    at("2127-01-02T00:00:00Z");
    assertThat(node.client.score("cup", ANN)).hasValue(6);
  }
}
