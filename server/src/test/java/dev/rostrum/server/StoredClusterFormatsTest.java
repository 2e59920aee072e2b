package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.Ban;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Clusters;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.api.Ties;
import dev.rostrum.client.RostrumClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A cluster's data directory, written by a released build, must always open. The fixture is never
 * rewritten.
 *
 * <p>It is node a of a cluster of three, killed after b and c were removed, so it needs no peer and
 * can listen on any port. Its snapshot holds the boards "cup" and "seasons", a sealed season, a ban
 * and the key "snap". The Ratis log after that holds writes proposed by all three nodes, an
 * erasure, a change of leader and both removals.
 */
@Timeout(120)
class StoredClusterFormatsTest {
  private static final Instant SHORTLY_AFTER_LAST_WRITE = Instant.parse("2027-01-08T13:27:00Z");

  @TempDir Path directory;

  @Test
  void version1OpensWithItsSnapshotAndLog() throws IOException {
    FormatFixtures.unpack("1-cluster.zip", directory);
    try (TestCluster cluster = new TestCluster(directory)) {
      Files.move(directory.resolve("data"), cluster.data("a"));
      cluster.clockOffset.set(Duration.between(Instant.now(), SHORTLY_AFTER_LAST_WRITE).toNanos());
      cluster.start("a", "a");
      assertContent(cluster);
      cluster.stop("a"); // writes a snapshot in the current format
      cluster.start("a", "a");
      assertContent(cluster);
    }
  }

  private static void assertContent(TestCluster cluster) throws IOException {
    RostrumClient client = cluster.connect("a");
    assertThat(client.call(new Clusters.Status(true)))
        .extracting(Clusters.Member::id)
        .containsExactly("a");

    // Repeats of writes in the snapshot and in the log: they return the original results.
    assertThat(
            client
                .withKey("in-snapshot")
                .submitAndRank("cup", Submission.of(PlayerId.of("zoe"), 50).withMetadata("Zoë"))
                .score())
        .isEqualTo(50);
    assertThat(
            client
                .withKey("in-log")
                .submitAndRank("cup", Submission.of(PlayerId.of("ann"), 7))
                .score())
        .isEqualTo(7);

    assertThat(listScores(client, "cup")).containsExactly("zoe=50", "ann=8");
    assertThat(client.top("cup", 1).get(0).metadata()).isEqualTo("Zoë");
    assertThat(client.bans("cup", 1, 9))
        .extracting(Ban::player)
        .containsExactly(PlayerId.of("cheat"));
    assertThat(client.show(PlayerId.of("bot")).bannedEverywhere()).isTrue();
    assertThat(client.describeBoard("laps").settings())
        .isEqualTo(new BoardSettings(Order.ASC, Operator.BEST, Ties.FIRST));
    assertThat(client.top("laps", 1).get(0).reachedAt()).isEqualTo("2026-07-19T21:30:00Z");
    assertThat(listScores(client, "seasons:season-1")).containsExactly("erased:1=10", "kit=4");
    assertThat(listScores(client, "seasons:season")).containsExactly("kit=5");
    assertThat(listScores(client, "seasons:2027-01-08")).containsExactly("kit=7");
    try (RespWire redis = cluster.resp("a")) {
      RespFixture.expect(
          redis,
          """
          ZRANGE snap 0 -1 WITHSCORES -> [$b, $-inf, $a, $1.5]
          EXPIRETIME snap -> :8000000000
          ZRANGE logged 0 -1 WITHSCORES -> [$a, $3]""");
    }
  }

  private static List<String> listScores(RostrumClient client, String board) {
    return client.top(board, 9).stream()
        .map(entry -> entry.player() + "=" + entry.score())
        .toList();
  }
}
