package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Slow commands, with other clients at work meanwhile. */
class LongCommandTest extends RespFixture {
  private static final int MEMBERS = 600_000;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ZUNIONSTORE out 2 big big",
        "ZRANGE big 0 -1",
        "ZREMRANGEBYSCORE big 1 +inf",
        "COPY big out",
        "ZINTERCARD 2 big big",
        "MULTI\r\nRENAME big old\r\nZUNIONSTORE out 1 old\r\nEXEC",
        "MULTI\r\nZPOPMAX big 500000\r\nEXEC"
      })
  void othersReadAndWriteWhileItRuns(String command) throws IOException {
    redis.fill("big", MEMBERS);

    RespWire slow = connect();
    slow.send(command + "\r\n");
    RespWire watcher = connect();
    int writesMeanwhile = 0;
    while (slow.socket.getInputStream().available() == 0) {
      assertThat(watcher.ask("ZINCRBY progress 1 x")).isEqualTo("$" + ++writesMeanwhile);
    }
    assertThat(writesMeanwhile).isGreaterThan(5);
    assertThat(slow.read().toString()).doesNotStartWith("-");
  }

  @Test
  void itsOwnBoardsAreSeenBeforeItOrAfterItAndNeverBetween() throws IOException {
    redis.fill("big", MEMBERS);
    RespWire slow = connect();
    slow.send("ZREMRANGEBYRANK big 0 -2\r\n");
    Set<Object> sizes = new HashSet<>();
    while (sizes.add(redis.ask("ZCARD big")) || !sizes.contains(":1")) {
      assertThat(sizes).isSubsetOf(":1", ":" + MEMBERS);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void replayAgreesWithWhatRanInSlices(int seed) throws Exception {
    node.client.createBoard("a", BoardSettings.DEFAULT);
    node.client.createBoard("b", BoardSettings.DEFAULT);
    redis.fill("base", 20_000);
    List<String> commands =
        List.of(
            "ZUNIONSTORE @ 2 base @",
            "COPY @ @ REPLACE",
            "ZRANGESTORE @ base # -1",
            "ZREMRANGEBYRANK @ # -9",
            "RENAME @ @",
            "ZRANGE @ 0 -1",
            "ZDIFFSTORE @ 2 base @",
            "ZINCRBY @ 1 m#",
            "ZINCRBY @ 1 m#",
            "ZADD @ 5 n#",
            "ZREM @ m#",
            "PEXPIRE @ #",
            "ZPOPMIN @ 17000",
            "ZCARD @",
            "DBSIZE",
            "BGSAVE",
            "WATCH @|MULTI|ZINCRBY @ 1 w|EXEC",
            "MULTI|ZUNIONSTORE @ 1 base|PEXPIRE @ #|ZINCRBY @ 1 t|EXEC");
    List<Callable<Object>> clients = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      RespWire wire = connect();
      SplittableRandom random = new SplittableRandom(10L * seed + i);
      clients.add(
          () -> {
            for (int step = 0; step < 120; step++) {
              String text =
                  Pattern.compile("[@#]")
                      .matcher(commands.get(random.nextInt(commands.size())))
                      .replaceAll(
                          blank ->
                              blank.group().equals("@")
                                  ? "abcdef".substring(random.nextInt(6)).substring(0, 1)
                                  : Integer.toString(random.nextInt(1, 900)));
              wire.pipeline(
                  Stream.of(text.split("\\|"))
                      .map(command -> List.of(command.split(" ")))
                      .toList());
              node.clock.addAndGet(TimeUnit.MILLISECONDS.toNanos(random.nextInt(-20, 40)));
            }
            return wire;
          });
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    for (Future<Object> client : threads.invokeAll(clients)) {
      client.get();
    }
    threads.shutdown();
    assertReplayAgrees();
  }
}
