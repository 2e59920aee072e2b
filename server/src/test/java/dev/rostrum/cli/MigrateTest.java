package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.server.RealRedis;
import dev.rostrum.server.RespWire;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import me.tongfei.progressbar.ProgressBar;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;

@Tag("peers")
@Timeout(120)
class MigrateTest {
  private TestNode node;
  private RealRedis redis;
  private RespWire theirs;
  private RespWire ours;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    node = new TestNode(folder.resolve("data"));
    redis = new RealRedis(folder);
    theirs = new RespWire(redis.port);
    ours = new RespWire(node.respPort());
    node.client.createBoard("all", BoardSettings.DEFAULT);
  }

  @AfterEach
  void stop() throws IOException {
    theirs.close();
    ours.close();
    redis.close();
    node.close();
  }

  private Ran migrate(String options) {
    String line =
        "migrate redis://127.0.0.1:"
            + redis.port
            + " --resp-port="
            + node.respPort()
            + " "
            + options;
    return Ran.inProcess(node, line.split(" ", -1));
  }

  private List<String> board() {
    return node.client.top("all", 9).stream().map(e -> e.player() + "=" + e.score()).toList();
  }

  @Test
  void matchingSortedSetsComeOverWithTheirTimesToLive() throws IOException {
    theirs.pipeline(
        IntStream.range(0, 6000)
            .mapToObj(
                i -> List.of("ZADD", i < 250 ? "lb:" + i : "lb:\377", i + ".25", "m\0\377" + i))
            .toList());
    for (String command :
        List.of("ZADD lb:0 -inf ", "EXPIRE lb:1 5000", "SET lb:text 1", "ZADD other 1 a")) {
      theirs.ask(command);
    }
    assertThat(migrate("--match lb:* --json").succeeded())
        .isEqualTo("{\"keys\":251,\"verified\":6001}\n");
    for (String command :
        List.of("ZRANGE lb:\377 0 -1 WITHSCORES", "ZRANGE lb:0 0 -1 WITHSCORES", "TTL lb:2")) {
      assertThat(ours.ask(command)).isEqualTo(theirs.ask(command));
    }
    assertThat(ours.ask("TTL lb:1").toString()).matches(":(49\\d\\d|5000)");
    assertThat(ours.ask("DBSIZE")).isEqualTo(":251");
    assertThat(Ran.inProcess(node, "top", "lb:0", "--json").succeeded())
        .contains("\"score\":\"0.25\",\"at\":null", "-inf");

    ours.ask("ZADD lb:0 1 stray");
    migrate("--match lb:*").failedWith("already has scores under 'lb:0'");
    migrate("--match lb:* --replace").succeeded();
    assertThat(ours.ask("ZCARD lb:0")).isEqualTo(":2");
  }

  private RedisMasters connectToSource() {
    return new RedisMasters(
        new HostAndPort("127.0.0.1", redis.port),
        address -> new Jedis(address, MigrateCommand.CONFIG));
  }

  @Test
  void keyCreatedAfterScanFailsVerification() throws IOException {
    theirs.ask("ZADD lb:early 1 a");
    try (RedisMasters masters = connectToSource()) {
      RedisSource source = new RedisSource(masters, "lb:*");
      theirs.ask("ZADD other 1 a");
      source.requireNoNewKeys();
      theirs.ask("ZADD lb:late 1 a");
      assertThatThrownBy(source::requireNoNewKeys).hasMessageContaining("'lb:late' appeared");
    }
  }

  @Test
  void aCopyThatDiffersFromTheSourceIsReported() throws IOException {
    theirs.ask("ZADD k 1 a 2 b");
    try (RedisMasters source = connectToSource();
        Jedis target = new Jedis("127.0.0.1", node.respPort(), MigrateCommand.CONFIG);
        ProgressBar bar = new ProgressLine(new PrintWriter(new StringWriter())).bar("", 0)) {
      KeyMigration migration = new KeyMigration(new RedisSource(source, "*"), target);
      for (String change : List.of("ZINCRBY k 1 a", "ZREM k b", "EXPIRE k 9")) {
        migration.copy(bar);
        theirs.ask(change);
        assertThatThrownBy(() -> migration.verify(bar)).hasMessageContaining("'k' differs");
      }
    }
  }

  @Test
  void shardsMergeWithTheirPackedTimesAndRedissonsMembers() {
    Config config = new Config();
    config.useSingleServer().setAddress("redis://127.0.0.1:" + redis.port);
    RedissonClient client = Redisson.create(config);
    long[][] rows = { // player, points, seconds since 2026
      {1001, 7, 30}, {Long.MAX_VALUE, 7, 10}, {-5, 7, 20}, {3, -2, 5}, {4, 1, 1}, {4, 8, 2}
    };
    for (int i = 0; i < rows.length; i++) {
      client
          .getScoredSortedSet("shard:" + i % 2)
          .add((double) ((rows[i][1] << 24) + (0xFF_FFFF - rows[i][2])), rows[i][0]);
    }
    client.shutdown(0, 5, TimeUnit.SECONDS);
    String options =
        "--into all --redisson-long --time-bits 24 --time-unit seconds --time-inverted --time-since ";

    migrate(options + "2026-01-01T00:00:00Z").succeeded();

    assertThat(board()).containsExactly("4=9", Long.MAX_VALUE + "=7", "-5=7", "1001=7", "3=-2");
    assertThat(node.client.top("all", 1).get(0).reachedAt()).isEqualTo("2026-01-01T00:00:02Z");
    migrate(options + "2026-01-01T00:00:00Z").failedWith("already has scores");
    migrate(options + "2200-01-01T00:00:00Z --replace").failedWith("in the future");
    assertThat(board()).hasSize(5);
  }

  @Test
  void theUrlMayHoldAPasswordWithReservedCharacters() throws IOException {
    theirs.ask("ZADD k 1 a");
    theirs.ask("CONFIG SET requirepass p@ss:/%41");
    String url = "redis://:p%40ss%3A%2F%2541@127.0.0.1:" + redis.port;
    migrate("--json").failedWith("NOAUTH");
    Ran.inProcess(node, "migrate", url, "--resp-port=" + node.respPort()).succeeded();
    assertThat(ours.ask("ZCARD k")).isEqualTo(":1");
  }

  @Test
  void aMistakeIsNamedAndChangesNothing() throws IOException {
    theirs.ask("ZADD k 1 ann 2.5 bob");
    migrate("--into all")
        .failedWith("member 'bob' of 'k': the score 2.5 is not a 64-bit whole number");
    migrate("--into all --redisson-long").failedWith("not a Long");
    migrate("--into all --time-bits 20").failedWith("needs --time-unit");
    theirs.ask("ZADD all 0.5 a");
    ours.ask("ZADD all 9 kept");
    migrate("--match all --replace").failedWith("the score 0.5 is not");
    assertThat(ours.ask("ZREM all kept")).isEqualTo(":1");
    migrate("--match none").failedWith("no sorted set that matches none");
    String self = "redis://127.0.0.1:" + redis.port;
    Ran.inProcess(node, "migrate", self, "--replace", "--resp-port=" + redis.port)
        .failedWith("is not Rostrum's");
    Ran mistyped = Ran.inProcess(node, "migrate", "redis://:se cret@127.0.0.1");
    mistyped.failedWith("the URL must be like");
    assertThat(mistyped.err()).doesNotContain("cret");
    assertThat(board()).isEmpty();
    assertThat(theirs.ask("ZCARD k")).isEqualTo(":2");
  }
}
