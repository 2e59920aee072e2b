package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.server.FreePorts;
import dev.rostrum.server.Programs;
import dev.rostrum.server.RealRedis;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Migrates from Redis Clusters, as restricted users, and over TLS. */
@Tag("peers")
@Timeout(180)
class MigrateSourcesTest {
  private static final int MASTER_COUNT = 3;
  private static final int SLOTS_PER_MASTER = 5462;
  private static final int KEY_COUNT = 250;
  private static final String ALL_VERIFIED = "{\"keys\":250,\"verified\":250}\n";

  @TempDir Path directory;
  private final List<RealRedis> servers = new ArrayList<>();
  private final List<Jedis> connections = new ArrayList<>();
  private TestNode node;
  private Jedis target;

  @BeforeEach
  void startNode() throws IOException {
    node = new TestNode(directory.resolve("data"));
    target = new Jedis("127.0.0.1", node.respPort());
  }

  @AfterEach
  void stopServers() throws IOException {
    connections.forEach(Jedis::close);
    servers.forEach(RealRedis::close);
    target.close();
    node.close();
  }

  private Jedis startRedis(String... options) throws IOException {
    RealRedis server = new RealRedis(Files.createTempDirectory(directory, "redis"), options);
    servers.add(server);
    Jedis connection = new Jedis("127.0.0.1", server.port);
    connections.add(connection);
    return connection;
  }

  /** Starts the masters, and then one node without slots. Key {@code lb:N} has the score N. */
  private void startCluster() throws IOException {
    List<String> busPorts = Stream.generate(() -> "" + FreePorts.next()).limit(4).toList();
    for (int index = 0; index <= MASTER_COUNT; index++) {
      Jedis server = startRedis("--cluster-enabled", "yes", "--cluster-port", busPorts.get(index));
      if (index < MASTER_COUNT) {
        server.clusterAddSlotsRange(
            index * SLOTS_PER_MASTER, Math.min(16_384, (index + 1) * SLOTS_PER_MASTER) - 1);
      }
      server.clusterSetConfigEpoch(index + 1);
      for (int peer = 0; peer < index; peer++) {
        server.sendCommand(
            Protocol.Command.CLUSTER,
            "MEET",
            "127.0.0.1",
            "" + servers.get(peer).port,
            busPorts.get(peer));
      }
    }
    for (Jedis server : connections) {
      Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  server.clusterInfo().contains("cluster_state:ok")
                      && server.clusterNodes().lines().filter(l -> l.contains("master")).count()
                          == connections.size());
    }
    for (int score = 0; score < KEY_COUNT; score++) {
      getMaster("lb:" + score).zadd("lb:" + score, score, "player" + score % 5);
    }
  }

  private Jedis getMaster(String key) {
    return connections.get(JedisClusterCRC16.getSlot(key) / SLOTS_PER_MASTER);
  }

  private void createReadOnlyUser(String keyPattern) {
    connections.forEach(
        server -> server.aclSetUser("reader", "on", ">p+w", keyPattern, "+@read", "+@connection"));
  }

  private String buildUrl(String credentials, int serverIndex) {
    return "redis://" + credentials + "127.0.0.1:" + servers.get(serverIndex).port;
  }

  private List<String> buildArguments(String url, String... options) {
    return Stream.concat(
            Stream.of(
                "migrate",
                url,
                "--json",
                "--port=" + node.port(),
                "--resp-port=" + node.respPort()),
            Stream.of(options))
        .toList();
  }

  private Ran runMigrate(String url, String... options) {
    return Ran.offline(buildArguments(url, options).toArray(String[]::new));
  }

  @Test
  void copiesAndMergesEveryMasterOfCluster() throws IOException {
    startCluster();
    getMaster("lb:7").expire("lb:7", 5000);

    assertThat(runMigrate(buildUrl("", 0)).succeeded()).isEqualTo(ALL_VERIFIED);
    for (int score = 0; score < KEY_COUNT; score++) {
      assertThat(target.zscore("lb:" + score, "player" + score % 5)).isEqualTo(score);
    }
    assertThat(target.ttl("lb:7")).isBetween(4800L, 5000L);

    node.client.createBoard("merged", BoardSettings.DEFAULT);
    runMigrate(buildUrl("", 1), "--into=merged").succeeded();
    assertThat(node.client.top("merged", 9))
        .extracting(entry -> entry.score())
        .containsExactly(6325L, 6275L, 6225L, 6175L, 6125L);
  }

  @Test
  void readOnlyUserFindsMastersFromReplica() throws IOException {
    startCluster();
    connections.get(MASTER_COUNT).clusterReplicate(connections.get(0).clusterMyId());
    createReadOnlyUser("~lb:*");
    String url = buildUrl("reader:p+w@", MASTER_COUNT);

    assertThat(runMigrate(url, "--match=lb:*").succeeded()).isEqualTo(ALL_VERIFIED);
    runMigrate(url, "--replace").failedWith("the literal prefix of --match");

    connections.get(MASTER_COUNT).configSet("cluster-preferred-endpoint-type", "unknown-endpoint");
    assertThat(runMigrate(url, "--match=lb:*", "--replace").succeeded()).isEqualTo(ALL_VERIFIED);
    assertThat(runMigrate(url, "--match=lb:9", "--replace").succeeded()).contains("\"keys\":1,");
  }

  @Test
  void reshardingOrUnreachableMasterFailsBeforeCopying() throws IOException {
    startCluster();
    int slot = 2 * SLOTS_PER_MASTER;
    connections.get(2).clusterSetSlotMigrating(slot, connections.get(MASTER_COUNT).clusterMyId());
    runMigrate(buildUrl("", 0)).failedWith("hash slot " + slot + " is migrating");

    servers.get(1).close();
    connections.get(2).clusterSetSlotStable(slot);
    runMigrate(buildUrl("", 0))
        .failedWith("cannot connect to Redis at 127.0.0.1:" + servers.get(1).port);
    assertThat(target.dbSize()).isZero();
  }

  @Test
  void readOnlyUserMigratesSelectedDatabase() throws IOException {
    Jedis source = startRedis("--databases", "3");
    source.select(2);
    source.zadd("scores:lb", 7, "ann");
    createReadOnlyUser("~*:lb");

    runMigrate(buildUrl("reader:p+w@", 0) + "/2").succeeded();

    assertThat(target.zscore("scores:lb", "ann")).isEqualTo(7);
  }

  @Test
  void hostNameMayContainUnderscore() throws IOException {
    Jedis source = startRedis();
    source.zadd("lb", 7, "ann");
    source.configSet("requirepass", "p@ss");

    runMigrateInChildJvm("redis://:p%40ss@game_redis.test:" + servers.get(0).port).succeeded();

    assertThat(target.zscore("lb", "ann")).isEqualTo(7);
  }

  private Ran runMigrateInChildJvm(String url, String... options) throws IOException {
    String hostsOption =
        ChildJvm.createHostsOption(directory, "game_redis.test", "other_redis.test", "other.test");
    return ChildJvm.runCommand(
        directory, ChildJvm.buildCommand(List.of(hostsOption), buildArguments(url, options)));
  }

  /** Creates NAME.pem and NAME.key in the test's directory. */
  private void createCertificate(String name, String opensslOptions) throws IOException {
    String command =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2"
            + " -subj /CN=%1$s -out %1$s.pem -keyout %1$s.key ".formatted(name)
            + opensslOptions;
    Programs.run(
        directory,
        "",
        new ProcessBuilder(command.strip().split(" ", -1)).directory(directory.toFile()));
  }

  @Test
  void tlsUsesPrivateCaAndClientCertificateAndVerifiesHostName() throws IOException {
    createCertificate("ca", "");
    createCertificate("other-ca", "");
    createCertificate(
        "leaf",
        "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE"
            + " -addext subjectAltName=IP:127.0.0.1,DNS:game_redis.test");
    int tlsPort = FreePorts.next();
    Jedis source =
        startRedis(
            "--tls-port", "" + tlsPort,
            "--tls-cert-file", directory + "/leaf.pem",
            "--tls-key-file", directory + "/leaf.key",
            "--tls-ca-cert-file", directory + "/ca.pem",
            "--tls-auth-clients", "no");
    source.zadd("lb", 7, "ann");
    String url = "rediss://127.0.0.1:" + tlsPort;
    String trustCa = "--source-ca=" + directory + "/ca.pem";

    runMigrate(url, trustCa).succeeded();
    assertThat(target.zscore("lb", "ann")).isEqualTo(7);
    runMigrate(url).failedWith("see --source-ca");
    runMigrate(buildUrl("", 0), trustCa).failedWith("require a rediss:// URL");

    String underscoreUrl = "rediss://game_redis.test:" + tlsPort;
    runMigrateInChildJvm(underscoreUrl, trustCa, "--replace").succeeded();
    runMigrateInChildJvm(underscoreUrl, "--source-ca=" + directory + "/other-ca.pem")
        .failedWith("certificate is not trusted");
    runMigrateInChildJvm("rediss://other_redis.test:" + tlsPort, trustCa)
        .failedWith("hostname verification");
    runMigrateInChildJvm("rediss://other.test:" + tlsPort, trustCa)
        .failedWith("No subject alternative DNS name");

    source.configSet("tls-auth-clients", "yes");
    runMigrate(url, trustCa, "--replace").failedWith("--source-cert");
    runMigrate(
            url,
            trustCa,
            "--replace",
            "--source-cert=" + directory + "/leaf.pem",
            "--source-key=" + directory + "/leaf.key")
        .succeeded();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void replacingBoardKeepsBans(boolean hasPeriods) throws IOException {
    Jedis source = startRedis();
    source.zadd("lb", 7, "ann");
    source.zadd("lb", 99, "cheat");
    node.client.createBoard(
        "cup",
        hasPeriods
            ? BoardSettings.DEFAULT.withSchedule(Schedule.of("season,total"))
            : BoardSettings.DEFAULT);
    node.client.submit("cup", Submission.of(PlayerId.of("stale"), 1));
    node.client.ban("cup", PlayerId.of("cheat"));

    runMigrate(buildUrl("", 0), "--into=cup", "--replace").succeeded();
    assertThat(target.zrevrange("cup", 0, -1)).containsExactly("ann");

    node.client.unban("cup", PlayerId.of("cheat"));
    node.client.ban(PlayerId.of("ann"));
    runMigrate(buildUrl("", 0), "--into=cup", "--replace").succeeded();
    node.client.unban(PlayerId.of("ann"));
    assertThat(target.zrevrangeWithScores("cup", 0, -1))
        .extracting(member -> member.getElement() + "=" + member.getScore())
        .containsExactly("cheat=99.0", "ann=7.0");
  }

  @Test
  void replaceRejectsRostrumSource() throws IOException {
    try (TestNode other = new TestNode(directory.resolve("other"));
        Jedis source = new Jedis("127.0.0.1", other.respPort())) {
      source.zadd("lb", 7, "ann");
      String url = "redis://127.0.0.1:" + other.respPort();
      runMigrate(url).succeeded();
      runMigrate(url, "--replace").failedWith("the URL is a Rostrum node's");
    }
  }
}
