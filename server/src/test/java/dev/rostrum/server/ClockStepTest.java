package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class ClockStepTest {
  private static final Instant START = Instant.parse("2127-03-10T12:00:00Z");
  private static final PlayerId ANN = PlayerId.of("ann");

  @TempDir Path directory;
  private TestNode node;

  @BeforeEach
  void startNode() throws IOException {
    node = new TestNode(directory, START);
    node.client.createBoard(
        "cup",
        BoardSettings.DEFAULT.withSchedule(Schedule.of("day").withRetention(Duration.ofDays(2))));
    submit();
  }

  @AfterEach
  void stopNode() throws IOException {
    node.close();
  }

  private long submit() {
    return node.client.submit("cup", Submission.of(ANN, 1)).score();
  }

  private void passTime(Duration time) {
    node.clock.addAndGet(time.toNanos());
  }

  private double readMetric(String name) throws IOException {
    return new Http(node).metric("rostrum_" + name);
  }

  private void restartAt(Instant time) throws IOException {
    node.close();
    node = new TestNode(directory, time);
  }

  @Test
  void briefStepOfAYearChangesNothing() throws IOException {
    try (RespWire redis = new RespWire(node.respPort())) {
      RespFixture.expect(redis, "ZADD key 1 member -> :1\nEXPIRE key 3600 -> :1");
      for (int days : new int[] {365, -365}) {
        node.wallClockStep.set(Duration.ofDays(days).toNanos());
        submit();
        assertThat(readMetric("clock_step_seconds")).isEqualTo(days * 86_400.0);
        passTime(Duration.ofSeconds(4));
        submit();
        node.wallClockStep.set(0);
      }
      assertThat(submit()).isEqualTo(6);
      assertThat(node.client.rank("cup", ANN).orElseThrow().reachedAt())
          .isBefore(START.plusSeconds(9));
      assertThat(readMetric("clock_step_seconds")).isZero();
      RespFixture.expect(redis, "TTL key -> :3592");
    }
  }

  @Test
  void stepIsAdoptedAfterTenMinutes() {
    node.wallClockStep.set(Duration.ofDays(1).toNanos());
    assertThat(submit()).isEqualTo(2);
    passTime(Duration.ofSeconds(599));
    assertThat(submit()).isEqualTo(3);
    passTime(Duration.ofSeconds(1));
    assertThat(submit()).as("the score on the next day").isEqualTo(1);
  }

  @Test
  void stepOfOverSevenDaysNeedsAcceptance() throws IOException {
    node.wallClockStep.set(Duration.ofDays(8).toNanos());
    submit();
    passTime(Duration.ofHours(1));
    assertThat(submit()).isEqualTo(3);
    Awaitility.await().until(() -> readMetric("clock_steps_total") == 1);
    assertThatThrownBy(() -> node.client.acceptClock(START))
        .hasMessageContaining("wall clock reads 2127-03-18T13:00:00Z");
    assertThat(new Http(node).ask("POST /v1/clock/accept {'now':'2127-03-18T13:01:00Z'}").status())
        .isEqualTo(200);
    assertThat(submit()).isEqualTo(1);
  }

  @Test
  void restartAYearAheadServesReadsAndLosesNothing() throws IOException {
    restartAt(START.plus(Duration.ofDays(365)));
    assertThatThrownBy(this::submit).hasMessageContaining("rostrum clock accept");
    assertThat(node.client.score("cup", ANN)).hasValue(1);
    node.wallClockStep.set(Duration.ofDays(-365).plusMinutes(30).toNanos());
    Awaitility.await().until(() -> TestNode.failureOf(this::submit) == null);
    assertThat(node.client.score("cup", ANN)).hasValue(2);
  }

  @Test
  void retentionCountsFromTheSealingAfterDowntime() throws IOException {
    Instant restart = START.plus(Duration.ofDays(30));
    restartAt(restart);
    node.client.acceptClock(restart);
    Awaitility.await().until(() -> node.client.sealedSince("cup", 0, 9).size() == 1);
    restartAt(restart.plus(Duration.ofHours(47)));
    assertThat(node.client.score("cup:2127-03-10", ANN)).hasValue(1);
    passTime(Duration.ofHours(1));
    assertThat(node.client.sealedSince("cup", 0, 9)).isEmpty();
  }

  @Test
  void idleNodeLogsTheTimeSoThatShortDowntimeNeedsNoAcceptance() throws IOException {
    node.client.dropBoard("cup");
    node.client.createBoard("cup", BoardSettings.DEFAULT.withSchedule(Schedule.of("month")));
    passTime(Duration.ofDays(21));
    node.client.size("cup");
    restartAt(Instant.parse("2127-04-01T01:00:00Z"));
    assertThat(submit()).isEqualTo(1);
  }

  @Test
  void restartAYearAheadKeepsIdempotencyKeys() throws IOException {
    node.client.dropBoard("cup");
    node.client.createBoard("cup", BoardSettings.DEFAULT);
    node.client.withKey("key").submit("cup", Submission.of(ANN, 5));
    restartAt(START.plus(Duration.ofDays(365)));
    assertThat(node.client.score("cup", ANN)).hasValue(5);
    restartAt(START.plusSeconds(60));
    assertThat(node.client.withKey("key").submit("cup", Submission.of(ANN, 5)).score())
        .isEqualTo(5);
  }

  @Test
  void clockThatStartsIn1970IsCorrectedAtOnce() throws IOException {
    restartAt(Instant.EPOCH);
    node.wallClockStep.set(EpochNanos.of(START.plus(Duration.ofDays(1))));
    assertThat(submit()).as("the score on the next day").isEqualTo(1);
  }
}
