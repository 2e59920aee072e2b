package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Clusters;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.client.RostrumClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ClusterClockTest {
  private static final Submission POINT = Submission.of(PlayerId.of("ann"), 1);
  private static final Duration YEAR = Duration.ofDays(365);

  @TempDir Path directory;

  private static Instant submitAndGetTime(RostrumClient client) {
    client.submit("cup", POINT);
    return client.rank("cup", POINT.player()).orElseThrow().reachedAt();
  }

  @Test
  void nodeWithAWrongClockContinuesTheClustersTimeAsLeaderUntilTheStepIsAccepted()
      throws IOException {
    try (TestCluster cluster = new TestCluster(directory)) {
      cluster.foundCluster("abc");
      cluster.connect("a").createBoard("cup", BoardSettings.DEFAULT);
      cluster.stop("c");
      cluster.wallClockSteps.put("c", Duration.ofDays(3)); // a restart takes this much for downtime
      cluster.start("c", "abc");
      RostrumClient follower = cluster.connect("a");
      cluster.connect("c");
      follower.call(new Clusters.Reform(Clusters.Action.TRANSFER_LEADER, "c", ""));
      assertThat(submitAndGetTime(follower)).isBefore(Instant.now().plusSeconds(60));

      TestCluster.letters("abc").forEach(id -> cluster.wallClockSteps.put(id, YEAR));
      assertThat(submitAndGetTime(follower)).isBefore(Instant.now().plusSeconds(60));
      follower.acceptClock(Instant.now().plus(YEAR));
      TestCluster.eventually(
          () -> submitAndGetTime(follower).isAfter(Instant.now().plus(YEAR).minusSeconds(60)));
    }
  }

  @Test
  void clusterThatRestartsAYearAheadWithoutSnapshotsExpiresNothing() throws IOException {
    try (TestCluster cluster = new TestCluster(directory)) {
      cluster.foundCluster("abc");
      try (RespWire redis = cluster.resp("a")) {
        RespFixture.expect(redis, "ZADD key 1 member -> :1\nEXPIRE key 3600 -> :1");
      }
      cluster.stop("abc");
      try (Stream<Path> files = Files.walk(directory)) {
        for (Path snapshot : files.filter(file -> file.toString().endsWith(".snapshot")).toList()) {
          Files.delete(snapshot);
        }
      }
      TestCluster.letters("abc").forEach(id -> cluster.wallClockSteps.put(id, YEAR));
      cluster.start("abc", "abc");
      for (String id : List.of("a", "b", "c")) {
        cluster.connect(id);
        try (RespWire redis = cluster.resp(id)) {
          RespFixture.expect(
              redis, "ZADD other 1 member -> -rostrum clock accept\nZCARD key -> :1");
        }
      }
    }
  }
}
