package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.Printable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same random commands go to Rostrum and to a real Redis, and the replies must agree. */
@Tag("peers")
@Timeout(300)
class RedisDifferentialTest {
  private static final int CONNECTIONS = 3;
  private static final Pattern FRACTION =
      Pattern.compile("[$,]-?(0|\\d+\\.\\d+(e[-+]\\d+)?|\\d{17,})");

  @TempDir Path folder;
  private final List<RespWire> ours = new ArrayList<>();
  private final List<RespWire> theirs = new ArrayList<>();
  private TestNode node;
  private RandomRedisCommands commands;

  @ParameterizedTest
  @CsvSource({
    "1, 2, 8, 1",
    "2, 3, 8, 2",
    "3, 2, 300, 3",
    "4, 3, 300, 1",
    "5, 2, 6000, 4",
    "6, 3, 6000, 2"
  })
  void repliesAgreeAcrossCrashesAndRestarts(long seed, int protocol, int members, int partitions)
      throws IOException, InterruptedException {
    commands = new RandomRedisCommands(seed + Long.getLong("seed", 0), members);
    SplittableRandom random = new SplittableRandom(seed);
    Path data = folder.resolve("data");
    try (RealRedis redis = new RealRedis(folder)) {
      for (int life = 0; life < 4; life++) {
        try (TestNode started = new TestNode(data, partitions + life % 2, SyncPolicy.EVERYSEC, 1)) {
          node = started;
          connect(redis.port, protocol);
          compareContents();
          for (int batch = 0; batch < 200; batch++) {
            step(batch, random, members);
          }
          compareContents();
          data = life == 1 ? data : TestNode.crashCopy(data, folder.resolve("crash" + life));
        }
      }
    }
  }

  private void step(int batch, SplittableRandom random, int members)
      throws IOException, InterruptedException {
    if (batch % 25 == 0) {
      compare(0, List.of(commands.command("ZADD {key}" + " {wide} {member}".repeat(members))));
    } else if (batch % 40 == 1) {
      compare(0, List.of(commands.command("PEXPIRE {key} 20")));
      Thread.sleep(25);
    } else if (batch == 102) {
      assertThat(ours.get(0).ask("SAVE")).isEqualTo("+OK");
    }
    compare(
        1 + random.nextInt(CONNECTIONS - 1),
        Stream.generate(commands::next).limit(1L << random.nextInt(8)).toList());
  }

  private void connect(int redisPort, int protocol) throws IOException {
    disconnect();
    for (int i = 0; i < CONNECTIONS; i++) {
      ours.add(new RespWire(node.respPort()));
      theirs.add(new RespWire(redisPort));
      ours.get(i).ask("HELLO " + protocol);
      theirs.get(i).ask("HELLO " + protocol);
    }
  }

  @AfterEach
  void disconnect() throws IOException {
    for (List<RespWire> side : List.of(ours, theirs)) {
      for (RespWire wire : side) {
        wire.close();
      }
      side.clear();
    }
  }

  private void compare(int connection, List<List<String>> batch) throws IOException {
    node.clock.set(EpochNanos.of(Instant.now()));
    List<Object> actual = ours.get(connection).pipeline(batch);
    List<Object> expected = theirs.get(connection).pipeline(batch);
    for (int i = 0; i < batch.size(); i++) {
      assertThat(normal(actual.get(i)))
          .as("%s", Printable.of(batch.subList(Math.max(0, i - 5), i + 1).toString()))
          .isEqualTo(normal(expected.get(i)));
    }
  }

  /** Redis's digits are not always the shortest, and it words an unknown command otherwise. */
  private static Object normal(Object reply) {
    if (reply instanceof List<?> items) {
      return items.stream().map(RedisDifferentialTest::normal).toList();
    }
    String text = (String) reply;
    if (FRACTION.matcher(text).matches()) {
      return text.substring(0, 1) + (Double.parseDouble(text.substring(1)) + 0.0);
    }
    return text.replaceFirst("(?s)^(-ERR unknown command '\\w+').*", "$1");
  }

  private void compareContents() throws IOException {
    node.clock.set(EpochNanos.of(Instant.now()));
    RespWire our = ours.get(0);
    RespWire their = theirs.get(0);
    assertThat(our.scan("SCAN CURSOR COUNT 2"))
        .containsExactlyInAnyOrderElementsOf(their.scan("SCAN CURSOR COUNT 99"));
    for (Object name : (List<?>) their.ask("KEYS *")) {
      String key = ((String) name).substring(1);
      compare(0, List.of(List.of("ZRANGE", key, "0", "-1", "WITHSCORES")));
      for (String command : List.of("TTL ", "EXPIRETIME ", "PTTL ", "PEXPIRETIME ")) {
        long difference = integer(our.ask(command + key)) - integer(their.ask(command + key));
        assertThat(Math.abs(difference))
            .as(command + key)
            .isLessThan(command.startsWith("P") ? 30_000 : 30);
      }
      String scan = "ZSCAN " + key + " CURSOR MATCH *[0-5]";
      assertThat(scores(our.scan(scan))).isEqualTo(scores(their.scan(scan)));
    }
    for (String pattern :
        List.of("*", "?", "[a-c]", "[^a]*", "*e*", "l\\ex", "k*?", "[c-a", "le[x]*")) {
      assertThat(Set.copyOf((List<?>) our.ask("KEYS " + pattern)))
          .as(pattern)
          .isEqualTo(Set.copyOf((List<?>) their.ask("KEYS " + pattern)));
    }
  }

  private static Map<Object, Double> scores(List<Object> items) {
    Map<Object, Double> scores = new HashMap<>();
    for (int i = 0; i < items.size(); i += 2) {
      String score = ((String) items.get(i + 1)).substring(1).replace("inf", "Infinity");
      scores.put(items.get(i), Double.parseDouble(score) + 0.0);
    }
    return scores;
  }

  private static long integer(Object reply) {
    return Long.parseLong(((String) reply).substring(1));
  }
}
