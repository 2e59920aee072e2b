package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.PlayerId;
import io.lettuce.core.RedisClient;
import io.lettuce.core.ScoredValue;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RScoredSortedSet;
import org.redisson.api.RedissonClient;
import org.redisson.client.protocol.ScoredEntry;
import org.redisson.config.Config;
import redis.clients.jedis.AbstractTransaction;
import redis.clients.jedis.resps.Tuple;

/** Real clients, with their default settings, do a leaderboard's work. */
@Timeout(60)
class RedisClientsTest {
  @TempDir Path folder;
  private TestNode node;
  private String port;

  @BeforeEach
  void start() throws IOException {
    node = new TestNode(folder.resolve("data"));
    port = Integer.toString(node.respPort());
  }

  @AfterEach
  void stop() throws IOException {
    node.close();
  }

  @Test
  void jedis() {
    try (var client = redis.clients.jedis.RedisClient.create("127.0.0.1", node.respPort());
        AbstractTransaction transaction = client.multi()) {
      transaction.zadd("cup", Map.of("ann", 5.0, "bob", 7.0));
      transaction.zincrby("cup", 2.5, "ann");
      assertThat(transaction.exec()).containsExactly(2L, 7.5);
      assertThat(client.zrevrangeWithScores("cup", 0, 0)).containsExactly(new Tuple("ann", 7.5));
      assertThat(client.zrevrank("cup", "bob")).isEqualTo(1);
    }
  }

  @Test
  void lettuce() {
    try (RedisClient client = RedisClient.create("redis://127.0.0.1:" + port)) {
      RedisCommands<String, String> commands = client.connect().sync();
      commands.zadd("cup", 7, "bob");
      assertThat(commands.zincrby("cup", 7.5, "ann")).isEqualTo(7.5);
      assertThat(commands.zrevrangeWithScores("cup", 0, 0))
          .containsExactly(ScoredValue.just(7.5, "ann"));
      assertThat(commands.zrevrank("cup", "bob")).isEqualTo(1);
    }
  }

  @Test
  void redisson() {
    Config config = new Config();
    config.useSingleServer().setAddress("redis://127.0.0.1:" + port);
    RedissonClient client = Redisson.create(config);
    try {
      RScoredSortedSet<Long> cup = client.getScoredSortedSet("cup");
      cup.add(7, 1002L);
      assertThat(cup.addScore(1001L, 7.5)).isEqualTo(7.5);
      assertThat(cup.entryRangeReversed(0, 0)).containsExactly(new ScoredEntry<>(7.5, 1001L));
      assertThat(cup.revRank(1002L)).isEqualTo(1);
      assertThat(cup.count(7, false, Double.MAX_VALUE, true)).isEqualTo(1);
      assertThatThrownBy(cup::pollFirst).hasMessageContaining("Lua");
    } finally {
      client.shutdown(0, 5, TimeUnit.SECONDS);
    }
  }

  @ParameterizedTest
  @Tag("peers")
  @ValueSource(strings = {"redis_py.py", "ioredis.js", "node_redis.js"})
  void script(String script) throws IOException {
    String program =
        script.endsWith(".js")
            ? "node"
            : Objects.requireNonNullElse(System.getenv("REDIS_PYTHON"), "python3");
    assertThat(run("", program, "src/test/resources/clients/" + script, port))
        .isEqualTo("ann 7.5 1\n");
  }

  @Test
  @Tag("peers")
  void redisCliPipe() throws IOException {
    String input =
        "ZINCRBY cup 1 ann\r\n".repeat(500) + RespWire.encode(List.of("ZADD", "cup", "1", "bob"));
    assertThat(run(input, tool("redis-cli"), "-p", port, "--pipe"))
        .contains("errors: 0, replies: 501");
    assertThat(run("", tool("redis-cli"), "-p", port, "ZSCORE", "cup", "ann")).isEqualTo("500\n");
  }

  @Test
  @Tag("peers")
  void redisBenchmark() throws IOException {
    assertThat(
            run(
                "",
                tool("redis-benchmark"),
                "-p",
                port,
                "-n",
                "2000",
                "-q",
                "ZINCRBY",
                "cup",
                "1",
                "ann"))
        .contains("requests per second")
        .doesNotContain("WARN", "ERR");
    assertThat(node.client.score("cup", PlayerId.of("ann")).orElseThrow()).isBetween(2000L, 2050L);
  }

  private static String tool(String name) {
    return Path.of(RealRedis.PROGRAM).resolveSibling(name).toString();
  }

  private String run(String input, String... command) throws IOException {
    return Programs.run(folder, input, command);
  }
}
