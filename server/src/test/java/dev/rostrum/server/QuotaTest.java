package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.KeyedWrite;
import dev.rostrum.api.Limits;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Request;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.api.wire.Handshake;
import java.io.IOException;
import java.net.SocketException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class QuotaTest {
  private static final int MIB = 1 << 20;
  private static final Duration USUAL = Quotas.DEFAULT.patience();

  @TempDir Path folder;
  private final MoodyDisk disk = new MoodyDisk();
  private final List<RespWire> wires = new ArrayList<>();
  private TestNode node;

  private RespWire start(Quotas quotas) throws IOException {
    node = new TestNode(folder.resolve("data"), quotas, disk);
    node.client.createBoard("b", BoardSettings.DEFAULT);
    return connect();
  }

  private RespWire connect() throws IOException {
    wires.add(new RespWire(node.respPort()));
    return wires.get(wires.size() - 1);
  }

  @AfterEach
  void stop() throws IOException {
    for (RespWire wire : wires) {
      wire.close();
    }
    node.close();
  }

  private static List<Submission> players(long from, int count) {
    return LongStream.range(from, from + count)
        .mapToObj(id -> Submission.of(PlayerId.of(id), id))
        .toList();
  }

  @Test
  void atTheMemoryLimitGrowthIsRefusedAndNothingIsEvicted() throws IOException {
    RespWire redis = start(new Quotas(8 * MIB, 10, MIB, 64 * MIB, USUAL));
    long[] size = {0};
    ErrorCode refusal;
    while ((refusal =
            TestNode.failureOf(() -> node.client.submitBatch("b", players(size[0], 1000))))
        == null) {
      size[0] += 1000;
    }
    assertThat(refusal).isEqualTo(ErrorCode.MEMORY_FULL);
    assertThat(size[0]).isBetween(100_000L, 8L * MIB / 10);
    assertThat(node.client.size("b")).isEqualTo(size[0]);
    RespFixture.expect(
        redis,
        """
        COPY b c -> -OOM
        ZUNIONSTORE c 1 b -> -OOM
        ZUNION 1 b -> -OOM
        ZRANGESTORE c b 0 -1 -> -OOM
        ZRANGESTORE c b 0 9 -> :10
        ZREVRANK b 0 -> :%d
        ZREMRANGEBYRANK b 0 99999 -> :100000"""
            .formatted(size[0] - 1));
    assertThat(node.client.submitBatch("b", players(0, 1000))).hasSize(1000);
    try (TestNode replayed =
        new TestNode(TestNode.crashCopy(folder.resolve("data"), folder.resolve("copy")))) {
      assertThat(replayed.client.size("b")).isEqualTo(size[0] - 99_000);
    }
  }

  @Test
  void aChainOfCopiesInOnePipelineCannotOutrunTheLimit() throws IOException {
    RespWire redis = start(new Quotas(8 * MIB, 10, MIB, 64 * MIB, USUAL));
    redis.fill("k0", 10_000);
    List<Object> replies =
        redis.pipeline(
            IntStream.range(0, 100)
                .mapToObj(i -> List.of("COPY", "k" + i, "k" + (i + 1)))
                .toList());
    assertThat(Collections.frequency(replies, ":1")).isBetween(5, 30);
    assertThat(
            redis.pipeline(Collections.nCopies(100, List.of("ZRANGESTORE", "k1", "k0", "0", "9"))))
        .containsOnly(":10");
  }

  @Test
  void neitherCanRowsThatAreAddedOrRenamedInTheSameBatch() throws IOException {
    RespWire redis = start(new Quotas(8 * MIB, 10, MIB, 64 * MIB, USUAL));
    redis.send(
        "MULTI\r\n"
            + IntStream.range(0, 300)
                .mapToObj(i -> "ZADD new 1 " + "x".repeat(200) + i + "\r\n")
                .collect(Collectors.joining())
            + IntStream.range(0, 300)
                .mapToObj(i -> "COPY new d" + i + "\r\n")
                .collect(Collectors.joining())
            + "EXEC\r\n");
    assertThat(redis.read(602).get(601).toString()).startsWith("-OOM");
    redis.fill("k", 10_000);
    redis.send(
        IntStream.range(0, 100)
            .mapToObj(i -> "COPY k tmp\r\nRENAME tmp d" + i + "\r\n")
            .collect(Collectors.joining()));
    assertThat(Collections.frequency(redis.read(200), "+OK")).isBetween(5, 30);
  }

  @Test
  void exportsEndBeforeWhatTheyKeepOutgrowsTheLimit() throws IOException {
    RespWire redis = start(new Quotas(8 * MIB, 10, MIB, 64 * MIB, USUAL));
    redis.fill("k", 100_000);
    long cursor = 0;
    for (int i = 0; i < Limits.MAX_OPEN_EXPORTS; i++) {
      cursor = node.client.call(new Request.Export("k", 0, 1)).cursor();
    }
    for (int i = 0; i < 19; i++) {
      assertThat(redis.ask("ZREMRANGEBYRANK k 0 4999")).isEqualTo(":5000");
    }
    Request.Export next = new Request.Export("k", cursor, 1);
    assertThat(TestNode.failureOf(() -> node.client.call(next)))
        .isEqualTo(ErrorCode.NO_SUCH_EXPORT);
  }

  @Test
  void fullKeyBudgetRejectsOnlyNewKeysUntilTheWindowPasses() throws IOException {
    start(
        new Quotas(
            8 * MIB, 10, MIB, 64 * MIB, USUAL, new IdempotencyOptions(Duration.ofDays(3), MIB)));
    Submission add = Submission.of(PlayerId.of(1), 1);
    node.client.withKey("first").submit("b", add);
    List<CompletableFuture<SubmitResult>> writes =
        IntStream.range(0, 30_000)
            .mapToObj(
                i ->
                    node.client
                        .async()
                        .call(new KeyedWrite<>("key" + i, new Request.Submit("b", add, false))))
            .toList();
    long accepted =
        writes.stream()
            .filter(write -> write.handle((result, failure) -> failure == null).join())
            .count();
    Runnable keyed = () -> node.client.withKey(UUID.randomUUID().toString()).submit("b", add);
    assertThatThrownBy(() -> IntStream.range(0, 3000).forEach(i -> keyed.run()))
        .hasMessageContainingAll("--idempotency-memory", "--idempotency-window");
    assertThat(node.client.submit("b", add).score()).isGreaterThan(accepted + 1);
    Awaitility.await().until(() -> new Http(node).metric("rostrum_idempotency_bytes") > 900_000);

    node.clock.addAndGet(TimeUnit.DAYS.toNanos(2));
    assertThat(node.client.withKey("first").submit("b", add).score()).isEqualTo(1);
    node.clock.addAndGet(TimeUnit.DAYS.toNanos(2));
    Awaitility.await().until(() -> TestNode.failureOf(keyed) == null);
  }

  @Test
  void fiveThousandConnectionsAreServedAndOneMoreIsTurnedAway() throws IOException {
    start(new Quotas(64 * MIB, 5001, MIB, 64 * MIB, USUAL));
    while (wires.size() < 5000) {
      connect();
    }
    for (RespWire wire : wires) {
      wire.send("ZINCRBY b 1 ann\r\n");
    }
    Set<Object> replies = new HashSet<>();
    for (RespWire wire : wires) {
      replies.add(wire.read());
    }
    assertThat(replies).hasSize(5000).contains("$1", "$5000");
    assertThat(connect().read(2)).containsExactly("-ERR max number of clients reached", "closed");
    assertThat(TestNode.failureOf(node::connect)).isEqualTo(ErrorCode.BUSY);
    wires.get(0).close();
    Awaitility.await().until(() -> TestNode.failureOf(() -> node.connect().close()) == null);
  }

  @Test
  void underOverloadReadsGiveWayFirstAndAllComesBack() throws Exception {
    RespWire redis = start(new Quotas(64 * MIB, 100, 1000, 64 * MIB, USUAL));
    RespWire first = connect();
    disk.stallAt(
        () -> {
          first.send("ZINCRBY b 1 ann\r\n".repeat(400));
          return first;
        });
    assertThat(redis.ask("ZCARD b").toString()).startsWith("-BUSY");
    RespWire second = connect();
    second.send("ZINCRBY b 1 ann\r\n".repeat(200));
    Awaitility.await().pollDelay(Duration.ofMillis(300)).until(() -> true);
    assertThat(redis.pipeline(Collections.nCopies(400, List.of("ZINCRBY", "b", "1", "ann"))))
        .allMatch(reply -> reply.toString().startsWith("-BUSY"));
    assertThat(TestNode.failureOf(() -> node.client.size("b"))).isEqualTo(ErrorCode.BUSY);
    disk.stall.complete(null);
    assertThat(first.read(400)).endsWith("$400");
    assertThat(second.read(200)).endsWith("$600");
    assertThat(redis.pipeline(Collections.nCopies(5000, List.of("ZSCORE", "b", "ann"))))
        .containsOnly("$600");
  }

  @Test
  void aClientThatStopsReadingIsPausedThenDropped() throws IOException {
    RespWire redis = start(new Quotas(64 * MIB, 10, MIB, 32 * MIB, Duration.ofSeconds(1)));
    redis.fill("k", 5000);
    RespWire deaf = connect();
    deaf.send("ZRANGE k 0 -1 WITHSCORES\r\nZINCRBY b 1 ann\r\n".repeat(2000));
    Awaitility.await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> redis.ask("INFO clients").toString().contains("connected_clients:1\r"));
    assertThat(node.client.score("b", PlayerId.of("ann")).orElseThrow()).isLessThan(500);
    assertThat(deaf.drain()).isLessThan(32 * MIB);
  }

  @Test
  void aDribbledRequestIsDroppedAndAnIdleConnectionIsNot() throws IOException {
    RespWire idle = start(new Quotas(64 * MIB, 10, MIB, 32 * MIB, Duration.ofSeconds(1)));
    try (RespWire binary = new RespWire(node.port())) {
      RespWire dribbler = connect();
      binary.send("RSTM\1\0\0\0" + "\0\0\1\0");
      assertThatThrownBy(
              () -> {
                for (int i = 0; i < 400; i++) {
                  dribbler.send("x");
                  LockSupport.parkNanos(50_000_000);
                }
              })
          .isInstanceOf(SocketException.class);
      assertThat(binary.drain()).isGreaterThan(Handshake.BYTES);
    }
    assertThat(idle.ask("PING")).isEqualTo("+PONG");
  }

  @Test
  void aLongPipelineMayBeSentBeforeAnythingIsRead() throws IOException {
    RespWire redis = start(Quotas.DEFAULT);
    String word = "x".repeat(1000);
    assertThat(redis.pipeline(Collections.nCopies(30_000, List.of("ECHO", word))))
        .containsOnly("$" + word);
  }
}
