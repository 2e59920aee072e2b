package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Clusters;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.cluster.ClusterKey;
import dev.rostrum.cluster.ClusterOptions;
import dev.rostrum.history.HistoryOptions;
import dev.rostrum.history.SqlAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a cluster comes to be, and changes. */
@Timeout(120)
class ClusterGrowthTest {
  private static final Submission POINT = Submission.of(PlayerId.of("ann"), 1);

  @TempDir Path folder;

  private ClusterKey newKey(String name) throws Exception {
    TestCertificate made = TestCertificate.create(folder.resolve(name));
    return ClusterKey.read(
        Files.readString(made.key()) + Files.readString(made.certificate()), name);
  }

  private static void reform(
      RostrumClient client, Clusters.Action action, String node, String address) {
    client.call(new Clusters.Reform(action, node, address));
  }

  @Test
  void aSingleNodeGrowsIntoAClusterThatKeepsItsArchivesAndItsHistory() throws Exception {
    try (TestDatabase database = new TestDatabase("SQLITE", folder);
        TestCluster cluster = new TestCluster(folder)) {
      cluster.history = new HistoryOptions(new SqlAddress(database.url, ""), 1 << 20);
      cluster.key = newKey("ours");
      try (TestNode single = new TestNode(cluster.data("a"), cluster.history)) {
        single.client.createBoard("cup", BoardSettings.DEFAULT.withHistory(true));
        single.client.createBoard("s", BoardSettings.DEFAULT.withSchedule(Schedule.of("season")));
        List.of("cup", "s").forEach(board -> single.client.submit(board, POINT));
        single.client.closePeriod("s", "season");
        TestCluster.eventually(() -> !single.client.sealedSince("s", 0, 9).isEmpty());
      }
      assertThatThrownBy(() -> cluster.start("a", "abc"))
          .hasMessageContaining("list only this node");
      cluster.start("a", "a");
      RostrumClient client = cluster.connect("abcd");

      // The database takes no rows from here until the seed has gone, so they must come with the
      // copy.
      client.history(POINT.player(), 1);
      database.run(
          "CREATE TRIGGER outage BEFORE INSERT ON rostrum_history BEGIN SELECT RAISE(ABORT, 'down'); END");
      client.submit("cup", POINT);
      TestCluster.eventually(() -> cluster.http("a").metric("rostrum_history_failing") == 1);
      for (String id : List.of("b", "c")) {
        cluster.start(id, "a" + id);
        reform(client, Clusters.Action.ADD, id, cluster.peerAddress(id));
      }
      assertThat(cluster.connect("c").top("s:season-1", 9)).hasSize(1);
      reform(client, Clusters.Action.TRANSFER_LEADER, "c", "");
      assertThat(cluster.leader()).isEqualTo("c");
      cluster.assertSameState();

      cluster.key = newKey("theirs");
      cluster.start("d", "cd");
      assertThatThrownBy(() -> reform(client, Clusters.Action.ADD, "d", cluster.peerAddress("d")))
          .hasMessageContaining("this cluster's key");

      cluster.stop("a");
      // A client of several nodes may change nodes, which fails a request that cannot be repeated.
      RostrumClient leaderClient = cluster.connect("c");
      assertThatThrownBy(() -> reform(leaderClient, Clusters.Action.REMOVE, "b", ""))
          .hasMessageContaining("no majority running");
      reform(leaderClient, Clusters.Action.REMOVE, "a", "");
      assertThat(client.call(new Clusters.Status(true)))
          .extracting(Clusters.Member::id)
          .containsExactly("b", "c");
      database.run("DROP TRIGGER outage");
      for (String id : List.of("b", "c", "b")) {
        client.submit("cup", POINT);
        reform(client, Clusters.Action.TRANSFER_LEADER, id, "");
      }
      RostrumClient follower = cluster.connect("c");
      TestCluster.eventually(() -> follower.history(POINT.player(), 9).size() >= 5);
      assertThat(database.run("SELECT score FROM rostrum_history WHERE player = 'ann' ORDER BY id"))
          .containsExactly("1", "2", "3", "4", "5");
      assertThatThrownBy(() -> new TestNode(cluster.data("a")))
          .hasMessageContaining("needs --node-id");
    }
  }

  @Test
  void founderThatHasLostItsDiskMustBeAddedAgain() throws IOException {
    try (TestCluster cluster = new TestCluster(folder)) {
      cluster.start("a", "acd"); // a mistake, which the next start corrects
      cluster.stop("a");
      cluster.foundCluster("abc");
      RostrumClient client = cluster.connect("ab");
      client.createBoard("cup", BoardSettings.DEFAULT);
      cluster.connect("c").submit("cup", POINT);
      cluster.stop("c");
      cluster.connect("ab");
      Files.move(cluster.data("c"), cluster.data("d"));
      assertThatThrownBy(() -> cluster.start("d", "abd"))
          .hasMessageContaining("belongs to node 'c'");
      assertThatThrownBy(() -> cluster.start("e", "e"))
          .hasMessageContaining("must list other nodes");
      assertThatThrownBy(() -> cluster.start("c", "abc")).hasMessageContaining("cluster remove c");
      reform(cluster.connect("ab"), Clusters.Action.REMOVE, "c", "");
      cluster.start("c", "abc");
      reform(client, Clusters.Action.ADD, "c", cluster.peerAddress("c"));
      assertThat(cluster.connect("c").submit("cup", POINT).score()).isEqualTo(2);
      cluster.stop("a");
      cluster.assertSameState();
    }
  }

  /** Asserts that none of {@code ids} has a leader for several election timeouts. */
  private static void assertNoLeader(TestCluster cluster, String ids) {
    Awaitility.await()
        .during(Duration.ofSeconds(3))
        .atMost(Duration.ofSeconds(5))
        .ignoreException(RostrumException.class)
        .until(
            () -> {
              for (String id : TestCluster.letters(ids).toList()) {
                assertThat(cluster.getRoster(id).self().role())
                    .as("node %s", id)
                    .isEqualTo(Clusters.Role.CANDIDATE);
              }
              return true;
            });
  }

  @Test
  void clusterIsFoundedOnlyOnceEveryFounderHasStarted() throws IOException {
    try (TestCluster cluster = new TestCluster(folder)) {
      cluster.start("ab", "abc");
      assertNoLeader(cluster, "ab");
      assertThat(cluster.connect("a", TestNode.PATIENT).call(new Clusters.Status(true)))
          .extracting(Clusters.Member::role)
          .containsExactly(
              Clusters.Role.CANDIDATE, Clusters.Role.CANDIDATE, Clusters.Role.UNREACHABLE);
      cluster.start("c", "abc");
      cluster.connect("c").createBoard("cup", BoardSettings.DEFAULT);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"bc", "cb"})
  void emptiedNodeDoesNotFormAMajorityWithAStaleNode(String startOrder) throws IOException {
    try (TestCluster cluster = new TestCluster(folder)) {
      cluster.foundCluster("abc");
      cluster.connect("c").createBoard("cup", BoardSettings.DEFAULT);
      cluster.stop("c");
      // A killed node has no snapshot. With one, Ratis itself would ignore an empty node's vote.
      try (Stream<Path> files = Files.list(cluster.data("c"))) {
        for (Path snapshot : files.filter(file -> file.toString().endsWith(".snapshot")).toList()) {
          Files.delete(snapshot);
        }
      }
      cluster.connect("ab").submit("cup", POINT);
      cluster.stop("ab");
      Files.move(cluster.data("b"), folder.resolve("lost"));

      cluster.start(startOrder, "abc");
      assertNoLeader(cluster, "bc");

      cluster.start("a", "abc");
      RostrumClient client = cluster.connect("ac");
      assertThat(client.score("cup", POINT.player())).hasValue(1);
      TestCluster.eventually(() -> !cluster.fatal.isEmpty());
      assertThat(cluster.fatal.remove(0)).hasMessageContaining("cluster remove b");
      cluster.stop("b");
      reform(client, Clusters.Action.REMOVE, "b", "");
      cluster.start("b", "abc");
      reform(client, Clusters.Action.ADD, "b", cluster.peerAddress("b"));
      assertThat(cluster.connect("b").score("cup", POINT.player())).hasValue(1);
    }
  }

  @Test
  void founderWithASnapshotButNoLogRefusesToStart() throws IOException {
    try (TestCluster cluster = new TestCluster(folder)) {
      cluster.foundCluster("ab");
      cluster.connect("b").createBoard("cup", BoardSettings.DEFAULT);
      cluster.stop("b");
      try (Stream<Path> files = Files.list(cluster.data("b").resolve("raft"))) {
        Files.move(
            files.filter(Files::isDirectory).findAny().orElseThrow(), folder.resolve("lost"));
      }
      assertThatThrownBy(() -> cluster.start("b", "ab")).hasMessageContaining("but no log");
    }
  }

  @Test
  void aTornEndOfTheLogIsCutOffAndDamageBeforeItIsRefused() throws IOException {
    try (TestCluster cluster = new TestCluster(folder)) {
      try (TestNode single = new TestNode(cluster.data("a"))) {
        single.client.createBoard("cup", BoardSettings.DEFAULT);
      }
      cluster.start("a", "a");
      cluster.connect("a").submit("cup", POINT);
      cluster.stop("a");
      Path segment;
      try (Stream<Path> files = Files.walk(folder)) {
        segment =
            files
                .filter(file -> file.toString().contains("log_inprogress"))
                .findAny()
                .orElseThrow();
      }
      byte[] sound = Files.readAllBytes(segment);
      byte[] damaged = sound.clone();
      damaged[30] ^= 1;
      Files.write(segment, damaged);
      assertThatThrownBy(() -> cluster.start("a", "a"))
          .hasMessageContaining("is damaged at byte 8");

      byte[] torn = Arrays.copyOf(sound, sound.length + 4096);
      System.arraycopy(sound, 8, torn, sound.length, 20);

      torn[sound.length] = (byte) 0xFF;
      torn[sound.length + 1] =
          0x0F; // an entry of 2,047 bytes, of which the later sectors are blank
      torn[torn.length - 1] = 1;
      Files.write(segment, torn);
      cluster.start("a", "a");
      assertThat(cluster.connect("a").submit("cup", POINT).score()).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a|a|needs ID=HOST:PORT",
        "a|a=localhost|is not HOST:PORT",
        "a|a=x:1,a=y:1|twice",
        "a|a=x:1,b=x:1|twice",
        "b|a=x:1|not among",
        "a|a/b=x:1|no id",
        "a|a=192.0.2.1:7430|needs --cluster-key"
      })
  void aBadListIsNamed(String id, String list, String cause) {
    assertThatThrownBy(() -> ClusterOptions.parse(id, list, null).requireKeyUnlessPrivate(false))
        .hasMessageContaining(cause);
  }
}
