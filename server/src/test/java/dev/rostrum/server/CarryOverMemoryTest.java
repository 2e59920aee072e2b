package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Season;
import dev.rostrum.api.Submission;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class CarryOverMemoryTest {
  private static final long LIMIT_BYTES = 8 << 20;
  private static final Instant START = Instant.parse("2127-03-01T12:00:00Z");
  private static final Schedule ONE_DAY_SEASONS =
      Schedule.of("season")
          .withCarryOver(100)
          .withSeasons(
              IntStream.rangeClosed(1, 9)
                  .mapToObj(
                      day ->
                          Season.parse(
                              "s%1$d:2127-03-0%1$d..2127-03-0%1$d".replace("%1$d", "" + day)))
                  .toList());

  @TempDir Path directory;
  private TestNode node;
  private long playerCount;
  private long limitBytes = LIMIT_BYTES;

  private void startNode(String name, Instant time) throws IOException {
    Quotas quotas = new Quotas(limitBytes, 10, 1 << 20, 64 << 20, Quotas.DEFAULT.patience());
    node =
        new TestNode(
            TestNode.options(directory.resolve(name), Access.LOOPBACK, quotas),
            new Disk(0),
            TestNode.PATIENT,
            time);
  }

  @AfterEach
  void stopNode() throws IOException {
    node.close();
  }

  private void fillToTheLimit(Schedule schedule) throws IOException {
    startNode("data", START);
    node.client.createBoard("cup", BoardSettings.DEFAULT.withSchedule(schedule));
    assertThatThrownBy(
            () -> {
              for (; playerCount < 1_000_000; playerCount += 1000) {
                node.client.submitBatch(
                    "cup",
                    LongStream.range(playerCount, playerCount + 1000)
                        .mapToObj(id -> Submission.of(PlayerId.of(id), id * 7919 % 100_003))
                        .toList());
              }
            })
        .hasMessageContaining("reserved for carry-overs");
  }

  private long readUsedBytes() throws IOException {
    try (RespWire redis = new RespWire(node.respPort())) {
      return Long.parseLong(
          redis.ask("INFO memory").toString().replaceAll("(?s).*used_memory:(\\d+).*", "$1"));
    }
  }

  private ErrorCode submit() {
    return TestNode.failureOf(() -> node.client.submit("cup", Submission.of(PlayerId.of(1), 0)));
  }

  @Test
  void seasonThatFillsMemoryLeavesSpaceForItsCarryOver() throws IOException {
    fillToTheLimit(ONE_DAY_SEASONS);
    node.clock.set(EpochNanos.of(Instant.parse("2127-03-02T00:00:01Z")));
    assertThat(node.client.size("cup:s2")).isEqualTo(playerCount);
    assertThat(readUsedBytes()).isBetween(LIMIT_BYTES / 2, LIMIT_BYTES);
    assertThat(submit()).as("a score during the grace period").isNull();
  }

  @Test
  void carryOversAfterDowntimeRunOneAtATime() throws IOException {
    fillToTheLimit(ONE_DAY_SEASONS);
    node.close();
    startNode("data", START.plus(Duration.ofDays(5)));
    Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(10))
        .until(
            () -> {
              assertThat(readUsedBytes()).isLessThan(LIMIT_BYTES / 4 * 5);
              return node.client.sealedSince("cup", 0, 9).size() == 5 && submit() == null;
            });
    assertThat(node.client.size("cup:s6")).isEqualTo(playerCount);
  }

  @Test
  void boardStallsWhileReviewedSeasonsFillMemoryAndResumesOnceTheyAreSealed() throws IOException {
    fillToTheLimit(ONE_DAY_SEASONS.withReview(true));
    node.clock.addAndGet(Duration.ofDays(4).toNanos());
    Awaitility.await().until(() -> new Http(node).metric("rostrum_stalled_boards") == 1);
    assertThat(readUsedBytes()).isLessThan(LIMIT_BYTES / 4 * 5);

    TestNode.crashCopy(directory.resolve("data"), directory.resolve("copy"));
    node.close();
    startNode("copy", START.plus(Duration.ofDays(4)));
    assertThat(submit()).isEqualTo(ErrorCode.MEMORY_FULL);
    for (String season : List.of("s1", "s2", "s3", "s4")) {
      Awaitility.await()
          .until(() -> TestNode.failureOf(() -> node.client.sealPeriod("cup", season)) == null);
    }
    Awaitility.await().until(() -> submit() == null);
    assertThat(node.client.size("cup:s5")).isEqualTo(playerCount);
  }

  @Test
  void retentionOfAStalledSeasonCountsFromTheRestartThatResumesIt() throws IOException {
    fillToTheLimit(ONE_DAY_SEASONS.withRetention(Duration.ofHours(3)));
    node.close();
    limitBytes = LIMIT_BYTES / 4;
    startNode("data", START.plus(Duration.ofHours(13)));
    assertThat(submit()).isEqualTo(ErrorCode.MEMORY_FULL);
    Awaitility.await().until(() -> new Http(node).metric("rostrum_stalled_boards") == 1);
    node.close();
    limitBytes = 4 * LIMIT_BYTES;
    startNode("data", START.plus(Duration.ofHours(17)));
    Awaitility.await().until(() -> node.client.sealedSince("cup", 0, 9).size() == 1);
  }
}
