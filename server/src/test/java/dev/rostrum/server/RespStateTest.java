package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.Entry;
import dev.rostrum.api.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What must hold across time, other clients and crashes. */
class RespStateTest extends RespFixture {
  @Test
  void anExpiryThatAReadHasSeenIsLoggedSoAnEarlierClockRevivesNothing() throws IOException {
    expect(
        "ZADD k 1 a -> :1\nEXPIRE k 1000 -> :1\nZADD stays 1 a -> :1\nEXPIRE stays 5000 -> :1\nSAVE -> +OK");
    passSeconds(1001);
    expect("ZCARD k -> :0");
    crash();
    expect("KEYS * -> [$stays]");
    passSeconds(5001);
    expect("DBSIZE -> :0");
  }

  @Test
  void replayAgreesOnWhichWatchedTransactionsRan() throws IOException {
    RespWire other = connect();
    String attempt = "MULTI -> +OK\nZINCRBY tally %d n -> +QUEUED\nEXEC -> %s";
    expect("WATCH k -> +OK");
    other.ask("ZADD k 1 a");
    other.ask("DEL k");
    other.ask("SAVE");
    expect(attempt.formatted(1, "*-1"));
    expect("ZADD k 1 a -> :1\nEXPIRE k 10 -> :1\nWATCH k -> +OK");
    passSeconds(11);
    expect(attempt.formatted(10, "*-1"));
    expect("WATCH k -> +OK\n" + attempt.formatted(100, "[$100]"));
    redis.send("WATCH k\nZADD k 1 a\nMULTI\nZINCRBY tally 1000 n\nEXEC\n");
    assertThat(redis.read(5)).last().isEqualTo("*-1");
    crash();
    expect("ZSCORE tally n -> $100");
  }

  @Test
  void racingOptimisticIncrementsLoseNoneAndReplayTheSame() throws IOException {
    redis.ask("ZADD k 0 n");
    List<RespWire> racers = List.of(connect(), connect(), connect(), connect());
    int wins = 0;
    for (int round = 0; round < 50; round++) {
      for (RespWire racer : racers) {
        racer.ask("WATCH k");
      }
      for (RespWire racer : racers) {
        racer.send("MULTI\nZINCRBY k 1 n\nEXEC\n");
      }
      for (RespWire racer : racers) {
        wins += racer.read(3).get(2).equals("*-1") ? 0 : 1;
      }
    }
    assertThat(wins).isEqualTo(50);
    crash();
    expect("ZSCORE k n -> $50");
  }

  @Test
  void aTransactionThatIsCutShortInTheLogLeavesNoPart() throws IOException {
    redis.send("ZADD before 1 a\n");
    redis.read();
    redis.send("MULTI\nZADD x 1 a\nZADD y 1 a\nEXEC\n");
    redis.read(4);
    Path copy = TestNode.crashCopy(folder.resolve("data0"), folder.resolve("torn"));
    Path log = copy.resolve("000000000000000001.log");
    Files.delete(copy.resolve("synced"));
    byte[] bytes = Files.readAllBytes(log);
    Files.write(log, Arrays.copyOf(bytes, new String(bytes, ISO_8859_1).lastIndexOf("y\1")));
    try (TestNode torn = new TestNode(copy);
        RespWire wire = new RespWire(torn.respPort())) {
      assertThat(wire.ask("KEYS *")).isEqualTo(List.of("$before"));
    }
  }

  private RespWire blockOn(String command, int blocked) throws IOException {
    RespWire wire = connect();
    wire.send(command + "\n");
    awaitBlocked(blocked);
    return wire;
  }

  private void awaitBlocked(int count) throws IOException {
    while (!redis.ask("INFO clients").toString().contains("blocked_clients:" + count + "\r")) {
      assertThat(Thread.interrupted()).isFalse();
    }
  }

  @Test
  void blockedPopsAreServedInTurnAndLogged() throws IOException {
    RespWire gone = blockOn("BZPOPMIN q 0" + "\nPING".repeat(200_000), 1);
    RespWire first = blockOn("BZPOPMIN other q 0\nPING", 2);
    RespWire second = blockOn("BZMPOP 0 1 q MAX COUNT 2", 3);
    RespWire third = blockOn("BZPOPMAX q 0", 4);
    gone.close();
    awaitBlocked(3);
    expect("ZADD q 1 a 2 b 3 c -> :3");
    assertThat(first.read(2)).hasToString("[[$q, $a, $1], +PONG]");
    assertThat(second.read()).hasToString("[$q, [[$c, $3], [$b, $2]]]");
    expect("ZADD later 4 d 5 e -> :2\nRENAME later q -> +OK");
    assertThat(third.read()).hasToString("[$q, $e, $5]");
    expect("BZPOPMIN none 0.01 -> *-1");
    crash();
    expect("ZRANGE q 0 -1 -> [$d]");
  }

  @Test
  void aScanReturnsEveryLastingMemberWhileScoresMoveAndTheKeyGrows() throws IOException {
    crash(); // for two partitions
    Set<String> unseen = new HashSet<>();
    redis.pipeline(
        IntStream.range(0, 1500).mapToObj(i -> List.of("ZADD", "k", "" + i, "m" + i)).toList());
    IntStream.range(0, 1500).forEach(i -> unseen.add("$m" + i));
    int added = grow(0, 15_000);
    String cursor = "0";
    int steps = 0;
    do {
      List<?> reply = (List<?>) redis.ask("ZSCAN k " + cursor);
      cursor = ((String) reply.get(0)).substring(1);
      ((List<?>) reply.get(1)).forEach(unseen::remove);
      added = grow(added, steps++ < 8 ? 8000 : 0);
    } while (!cursor.equals("0"));
    assertThat(steps).isGreaterThan(8);
    assertThat(unseen).isEmpty();
  }

  private int grow(int from, int count) throws IOException {
    List<String> command = new ArrayList<>(List.of("ZADD", "k", "0", "m0"));
    for (int i = from; i < from + count; i++) {
      Collections.addAll(command, "" + i % 977, "" + i, "" + i % 313, "m" + i % 1500);
    }
    assertThat(redis.ask(command)).isEqualTo(":" + count);
    return from + count;
  }

  @Test
  void theLongestKeysAndMembersSurviveASnapshot() throws IOException {
    String key = "k".repeat(Limits.MAX_KEY_BYTES);
    List<String> members =
        Stream.of("a", "b", "c", "d", "e").map(c -> c.repeat(Limits.MAX_MEMBER_BYTES)).toList();
    for (String member : members) {
      redis.ask(List.of("ZADD", key, "1", member));
    }
    assertThat(redis.ask(List.of("ZADD", key + "k", "1", "a")).toString())
        .contains("over the limit");
    expect("SAVE -> +OK");
    crash();
    assertThat(
            redis
                .ask(List.of("ZRANGE", key, "0", "-1"))
                .equals(members.stream().map(m -> "$" + m).toList()))
        .isTrue();
    assertThat(node.client.top(key, 5)).hasSize(5);
    for (int i = 0; i < 16; i++) {
      redis.ask(
          List.of("ZADD", "wide", Integer.toString(i), Integer.toHexString(i).repeat(1 << 20)));
    }
    assertThatThrownBy(() -> node.client.top("wide", 16)).hasMessageContaining("over 16 MiB");
    List<Entry> exported = new ArrayList<>();
    node.client.export(key, exported::add);
    assertThat(exported).hasSize(5);
  }

  @Test
  void replacedRowsAreFreedAsFastAsNewOnesCome() throws IOException {
    redis.pipeline(
        IntStream.range(0, 20_000).mapToObj(i -> List.of("ZADD", "k", "" + i, "" + i)).toList());
    redis.send("MULTI\n" + "ZUNIONSTORE week 1 k\n".repeat(60) + "INFO memory\nEXEC\n");
    String used = redis.read(63).get(62).toString().replaceAll("(?s).*used_memory:(\\d+).*", "$1");
    assertThat(Long.parseLong(used)).isLessThan(8 << 20);
  }

  @Test
  void transactionWhoseReplySizeCannotBeKnownRunsAndReportsTheOverflow() throws IOException {
    redis.ask(List.of("ZADD", "big", "1", "m".repeat(Limits.MAX_MEMBER_BYTES)));
    redis.send("MULTI\n" + "ZSCAN big 0\n".repeat(200) + "ZADD w 1 a\nEXEC\n");
    assertThat(redis.read(203).get(202).toString()).startsWith("-ERR the transaction has run");
    crash();
    expect("ZCARD w -> :1");
  }

  @Test
  void randomMembersAreDistinctUnlessTheCountIsNegative() throws IOException {
    expect("ZRANDMEMBER k -> $\0\nZRANDMEMBER k -3 -> []\nZADD k 1 a 2 b 3 c 4 d -> :4");
    Set<Object> samples = new HashSet<>();
    for (int i = 0; i < 300; i++) {
      Set<Object> sample = Set.copyOf((List<?>) redis.ask("ZRANDMEMBER k 2"));
      assertThat(sample).hasSize(2);
      samples.add(sample);
    }
    assertThat(samples).hasSize(6);
    assertThat((List<?>) redis.ask("ZRANDMEMBER k 9 WITHSCORES")).hasSize(8);
    assertThat((List<?>) redis.ask("ZRANDMEMBER k -9")).hasSize(9);
    expect("ZRANDMEMBER k -9223372036854775807 -> -out of range");
  }
}
