package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Clusters;
import dev.rostrum.api.ErasureList;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.Submission;
import dev.rostrum.backup.ErasureListMirror;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.engine.RandomRequests;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What clients see of a cluster. */
@Timeout(120)
class ClusterTest {
  private static final PlayerId ANN = PlayerId.of("ann");
  private static final Submission POINT = Submission.of(ANN, 1);

  @TempDir Path folder;
  private TestCluster cluster;

  @BeforeEach
  void start() throws IOException {
    cluster = new TestCluster(folder);
    cluster.foundCluster("abc");
    cluster.connect("abc").createBoard("cup", BoardSettings.DEFAULT);
  }

  @AfterEach
  void stop() throws IOException {
    cluster.close();
  }

  @Test
  void everyNodeTakesEveryKindOfRequestOnEveryPort() throws IOException {
    List<RostrumClient> nodes = TestCluster.letters("abc").map(cluster::connect).toList();
    for (int i = 1; i <= 30; i++) {
      assertThat(nodes.get(i % 3).submit("cup", POINT).score()).isEqualTo(i);
      assertThat(nodes.get((i + 1) % 3).score("cup", ANN)).hasValue(i);
    }
    for (String id : List.of("a", "b", "c")) {
      assertThat(
              cluster
                  .http(id)
                  .with("Idempotency-Key: k")
                  .ask("POST /v1/boards/cup/submit {'player':'ann','value':5}")
                  .body())
          .contains("\"score\":\"35\"");
    }
    assertThat(
            TestNode.failureOf(
                () -> nodes.get(0).createBoard("kept", BoardSettings.DEFAULT.withHistory(true))))
        .isEqualTo(ErrorCode.BAD_REQUEST);
    try (RespWire a = cluster.resp("a");
        RespWire b = cluster.resp("b")) {
      a.send("BZPOPMIN jobs 0\r\n");
      b.ask("ZADD jobs 1 first");
      assertThat(a.read()).isEqualTo(List.of("$jobs", "$first", "$1"));

      b.ask("ZADD brief 1 x");
      b.ask("EXPIRE brief 100");
      cluster.clockOffset.addAndGet(TimeUnit.SECONDS.toNanos(101));
      assertThat(a.ask("EXISTS brief jobs")).isEqualTo(":0");

      List<String> huge = new ArrayList<>(List.of("ZADD", "huge"));
      IntStream.range(0, 9)
          .forEach(i -> Collections.addAll(huge, "1", Integer.toString(i).repeat(1_000_000)));
      assertThat(b.ask(huge).toString()).contains("up to 8 MiB");
      assertThat(b.ask(huge.subList(0, huge.size() - 2))).isEqualTo(":8");
    }
    String leader = cluster.leader();
    assertThat(cluster.http("c").ask("GET /v1/cluster").json().findValuesAsText("role"))
        .containsExactlyInAnyOrder("leader", "follower", "follower");
    assertThat(cluster.http(leader).metric("rostrum_cluster_leader")).isEqualTo(1);
    assertThat(cluster.http(leader).ask("GET /metrics").body())
        .contains(
            Pattern.compile("rostrum_cluster_\\w+")
                .matcher(Files.readString(Path.of("../packaging/alerts.yml")))
                .results()
                .map(name -> name.group())
                .toList());
    assertThat(cluster.http(leader).ask("GET /metrics").body().lines())
        .filteredOn(line -> line.startsWith("rostrum_cluster_follower_behind"))
        .hasSize(2);
    cluster.assertSameState();
  }

  @Test
  void aWatchSeesOtherNodesWritesAndOutlastsTheirRestarts() throws IOException {
    try (RespWire spoiled = cluster.resp("a");
        RespWire intact = cluster.resp("a")) {
      cluster.connect("a");
      spoiled.ask("WATCH cup");
      intact.ask("WATCH other");
      cluster.connect("b").submit("cup", POINT);
      cluster.stop("c");
      cluster.start("c", "abc");
      cluster.connect("a");
      List<List<String>> transaction =
          List.of(List.of("MULTI"), List.of("ZINCRBY", "cup", "10", "ann"), List.of("EXEC"));
      assertThat(spoiled.pipeline(transaction)).endsWith("*-1");
      assertThat(intact.pipeline(transaction)).endsWith(List.of("$11"));
    }
    cluster.assertSameState();
  }

  @Test
  void erasureAmongManyKeysReachesEveryNode() throws IOException {
    RostrumClient client = cluster.connect("a");
    try (RespWire wire = cluster.resp("b")) {
      wire.pipeline(
          IntStream.range(0, 3000)
              .mapToObj(i -> List.of("ZADD", "key" + i, "1", i % 10 == 0 ? "ann" : "bob"))
              .toList());
    }
    assertThat(client.erase(PlayerId.of("ann"))).isEqualTo(300);
    cluster.assertSameState();
  }

  @Test
  void racingRequestsAndLongCommandsLeaveEveryNodeTheSame() throws Exception {
    RostrumClient first = cluster.connect("a");
    cluster.clockOffset.set(TimeUnit.HOURS.toNanos(1));
    new RandomRequests(0, 200).createBoards().forEach(first::call);
    try (RespWire wire = cluster.resp("a")) {
      wire.fill("big", 20_000);
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Callable<Object>> racers = new ArrayList<>();
    for (String id : List.of("a", "b", "c")) {
      RostrumClient client = cluster.connect(id);
      RandomRequests requests = new RandomRequests(id.hashCode(), 200);
      racers.add(
          () -> {
            for (int round = 0; round < 15; round++) {
              Stream.generate(requests::any)
                  .limit(50)
                  .map(request -> client.async().call(request).handle((result, failure) -> 0))
                  .toList()
                  .forEach(CompletableFuture::join);
            }
            return null;
          });
      racers.add(
          () -> {
            try (RespWire wire = cluster.resp(id)) {
              for (int round = 0; round < 30; round++) {
                assertThat(
                        wire.ask(
                                round % 10 == 0
                                    ? "ZUNIONSTORE sum 2 sum big"
                                    : "ZINCRBY big 1 m" + round)
                            .toString())
                    .doesNotStartWith("-");
              }
            }
            return null;
          });
    }
    for (Future<Object> racer : threads.invokeAll(racers)) {
      racer.get();
    }
    threads.shutdown();
    cluster.assertSameState();
  }

  @Test
  void withoutAMajorityOnlyReadsThatAllowItAreAnswered() throws IOException {
    RostrumClient everywhere = cluster.connect("abc");
    RostrumClient alone = cluster.connect("a");
    Function<Duration, RostrumClient> within =
        bound -> cluster.connect("a", TestNode.PATIENT.withLocalReads(bound));
    alone.submit("cup", POINT);
    cluster.stop("bc");

    assertThat(TestNode.failureOf(() -> alone.submit("cup", Submission.of(PlayerId.of("bob"), 1))))
        .isIn(ErrorCode.OUTCOME_UNKNOWN, ErrorCode.NO_MAJORITY);
    assertThat(TestNode.failureOf(() -> everywhere.submit("cup", POINT)))
        .isEqualTo(ErrorCode.NO_MAJORITY);
    assertThat(TestNode.failureOf(() -> everywhere.score("cup", ANN)))
        .isEqualTo(ErrorCode.NO_MAJORITY);
    assertThat(TestNode.failureOf(() -> within.apply(Duration.ofSeconds(1)).score("cup", ANN)))
        .isEqualTo(ErrorCode.NO_MAJORITY);
    assertThat(within.apply(Duration.ofMinutes(5)).score("cup", ANN)).hasValue(1);
    try (RespWire wire = cluster.resp("a")) {
      assertThat(wire.ask("PING")).isEqualTo("+PONG");
      assertThat(wire.ask("ZSCORE cup ann").toString())
          .startsWith("-CLUSTERDOWN node a cannot reach a majority");
      assertThat(
              wire.pipeline(
                  List.of(List.of("READONLY", "300000"), List.of("ZSCORE", "cup", "ann"))))
          .endsWith("$1");
      assertThat(wire.ask("WATCH cup").toString()).startsWith("-CLUSTERDOWN");
      assertThat(wire.read()).isEqualTo("closed");
    }
    Http http = cluster.http("a");
    assertThat(http.ask("GET /readyz").status()).isEqualTo(503);
    assertThat(http.with("Max-Staleness: 5m").ask("GET /v1/boards/cup").status()).isEqualTo(200);
    assertThat(http.metric("rostrum_cluster_cut_off")).isEqualTo(1);
    assertThat(alone.call(new Clusters.Status(true)))
        .extracting(Clusters.Member::role)
        .endsWith(Clusters.Role.UNREACHABLE, Clusters.Role.UNREACHABLE);

    cluster.start("b", "abc");
    cluster.connect("a");
    cluster.connect("b");
    assertThat(everywhere.submit("cup", POINT).score()).isEqualTo(2);
  }

  @Test
  void aPurgeReachesEveryNodesFilesEvenOneThatWasAway() throws IOException {
    PlayerId doomed = PlayerId.of("forget-me");
    RostrumClient client = cluster.connect("ab");
    client.submit("cup", Submission.of(doomed, 1));
    client.submit("cup", POINT);
    cluster.connect("c");
    cluster.stop("c");
    cluster.connect("ab");
    client.call(new PlayerRequests.Erase(doomed));
    assertThatThrownBy(client::purge)
        .hasMessageContaining("node c")
        .hasMessageNotContaining("node a")
        .hasMessageNotContaining("node b");

    cluster.start("c", "abc");
    cluster.connect("c");
    Path recoveryFile =
        Files.writeString(cluster.data("c").resolve("000000000000000002.damaged"), "forget-me");
    assertThatThrownBy(client::purge)
        .hasMessageContainingAll("node c: the purge is incomplete", "2.damaged")
        .hasMessageNotContaining("node a");
    assertThat(recoveryFile).exists();
    assertThat(client.call(new NodeRequests.DeleteRecoveryFiles())).isOne();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file :
          files
              .filter(each -> Files.isRegularFile(each) && !each.toString().endsWith("lock"))
              .toList()) {
        assertThat(Files.readString(file, ISO_8859_1).contains("forget-me"))
            .as("%s", file)
            .isFalse();
      }
    }
    cluster.assertSameState();
  }

  @Test
  void everyNodeHasTheSameListOfErasures() throws IOException {
    RostrumClient first = cluster.connect("a");
    TestCluster.eventually(() -> !first.call(new ErasureList.Read(0)).keyId().isEmpty());
    first.erase(ANN);
    cluster.stop("c");
    cluster.connect("b").erase(PlayerId.of("bob"));
    cluster.start("c", "abc");
    ErasureList.Page expected = cluster.connect("a").call(new ErasureList.Read(0));
    assertThat(expected.erasures()).hasSize(2);
    for (String id : List.of("b", "c")) {
      assertThat(cluster.connect(id).call(new ErasureList.Read(0))).isEqualTo(expected);
    }
    cluster.stop("bc");
    assertThat(first.call(new ErasureList.Read(0, 9, false, true))).isEqualTo(expected);
  }

  @Test
  void nodeThatIsBehindLeavesItsCopyOfTheErasureListUnchanged(@TempDir Path backups)
      throws IOException {
    RostrumClient client = cluster.connect("c");
    do { // the key is logged with the first write after every member has reported its version
      client.erase(ANN);
    } while (client.call(new ErasureList.Read(0)).erasures().isEmpty());
    cluster.stop("c");
    cluster.connect("a").erase(PlayerId.of("bob"));
    createMirror("a", backups).update();
    Path file = listFiles(backups).get(0);
    String expected = Files.readString(file);

    // Without a majority, c stays at its snapshot, as a killed node does until it has a leader.
    cluster.stop("ab");
    cluster.start("c", "abc");
    ErasureListMirror mirror = createMirror("c", backups);
    mirror.update();
    assertThat(listFiles(backups)).containsExactly(file);
    assertThat(Files.readString(file)).isEqualTo(expected);

    cluster.start("ab", "abc");
    cluster.connect("c").erase(PlayerId.of("cy"));
    mirror.update();
    assertThat(listFiles(backups)).containsExactly(file);
    assertThat(Files.readString(file)).hasSizeGreaterThan(expected.length() + 32);
  }

  private ErasureListMirror createMirror(String nodeId, Path directory) {
    return new ErasureListMirror(cluster.node(nodeId).localClient(), directory, "", new Disk(0));
  }

  private static List<Path> listFiles(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.toList();
    }
  }
}
