package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Done;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.history.HistoryOptions;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class DiskFaultTest {
  private static final Submission ADD = Submission.of(PlayerId.of("ann"), 1);

  @TempDir Path folder;
  private final MoodyDisk disk = new MoodyDisk();

  private TestNode start(ClientOptions client) throws IOException {
    TestNode node =
        new TestNode(
            TestNode.options(folder.resolve("data"), Access.LOOPBACK, Quotas.DEFAULT),
            disk,
            client);
    node.client.createBoard("b", BoardSettings.DEFAULT);
    return node;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFullDiskRefusesWritesServesReadsAndRecovers(boolean withWarning) throws IOException {
    try (TestNode node = start(TestNode.PATIENT);
        RespWire redis = new RespWire(node.respPort())) {
      Leaderboards keyed = node.client.withKey("k");
      keyed.createBoard("c", BoardSettings.DEFAULT);
      disk.nearlyFull = withWarning;
      disk.writesFail = !withWarning;
      Awaitility.await().until(() -> redis.ask("DEL nothing").toString().startsWith("-MISCONF"));
      assertThat(TestNode.failureOf(() -> node.client.submit("b", ADD)))
          .isEqualTo(ErrorCode.DISK_FULL);
      assertThat(keyed.createBoard("c", BoardSettings.DEFAULT)).isTrue();
      RespFixture.expect(
          redis,
          """
          WATCH b -> +OK
          MULTI -> +OK
          ZADD b 5 bob -> +QUEUED
          EXEC -> -reads still work
          ZCARD b -> :0""");
      disk.nearlyFull = false;
      disk.writesFail = false;
      Awaitility.await()
          .until(() -> TestNode.failureOf(() -> node.client.submit("b", ADD)) == null);
      RespFixture.expect(
          redis,
          """
          WATCH other -> +OK
          MULTI -> +OK
          ZINCRBY b 1 ann -> +QUEUED
          EXEC -> [$2]""");
      try (TestNode again =
          new TestNode(TestNode.crashCopy(folder.resolve("data"), folder.resolve("copy")))) {
        assertThat(again.client.top("b", 9)).isEqualTo(node.client.top("b", 9)).hasSize(1);
      }
    }
  }

  @Test
  void aFailedSyncIsFatalAndNeitherRetriedNorAcknowledged() throws IOException {
    TestNode node = start(ClientOptions.DEFAULT.withTimeout(Duration.ofSeconds(2)));
    disk.syncsFail = true;
    int before = disk.syncs.get();
    CompletableFuture<SubmitResult> add = node.client.async().submit("b", ADD);
    Awaitility.await().until(() -> !node.fatal.isEmpty());
    disk.syncsFail = false;
    assertThat(TestNode.failureOf(() -> node.client.submit("b", ADD)))
        .isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
    assertThat(add).isCompletedExceptionally();
    assertThat(disk.syncs).hasValue(before + 1);
    assertThat(node.fatal).singleElement().isInstanceOf(SyncFailedException.class);
    node.client.close();
  }

  @Test
  void noReadShowsAWriteThatIsNotYetSynced() throws Exception {
    try (TestNode node = start(TestNode.PATIENT);
        RostrumClient reader = node.connect()) {
      CompletableFuture<SubmitResult> add =
          disk.stallAt(() -> node.client.async().submit("b", ADD));
      assertThat(reader.size("b")).isZero();
      assertThat(add).isNotDone();
      disk.stall.complete(null);
      assertThat(add.join().score()).isEqualTo(1);
    }
  }

  @Test
  void aNodeThatIsStillRecoveringDoesNotListen() throws Exception {
    int port;
    try (TestNode node = start(TestNode.PATIENT)) {
      node.client.submit("b", ADD);
      port = node.port();
    }
    NodeOptions options =
        new NodeOptions(
            folder.resolve("data"),
            port,
            OptionalInt.empty(),
            OptionalInt.empty(),
            1,
            SyncPolicy.ALWAYS,
            1,
            Access.LOOPBACK,
            Quotas.DEFAULT,
            HistoryOptions.DEFAULT,
            Duration.ofDays(1),
            null);
    FutureTask<TestNode> starting =
        new FutureTask<>(() -> new TestNode(options, disk, TestNode.PATIENT));
    disk.stallAt(() -> CompletableFuture.runAsync(starting));
    assertThat(TestNode.failureOf(() -> RostrumClient.connect("127.0.0.1", port)))
        .isEqualTo(ErrorCode.UNAVAILABLE);
    disk.stall.complete(null);
    try (TestNode node = starting.get()) {
      assertThat(node.client.size("b")).isEqualTo(1);
    }
  }

  @Test
  void stoppingAnswersTheWritesThatAreUnderWay() throws Exception {
    TestNode node = start(TestNode.PATIENT);
    try (RespWire redis = new RespWire(node.respPort())) {
      node.client.close();
      disk.stallAt(
          () -> {
            redis.send("ZADD b 1 ann\r\n");
            return redis;
          });
      FutureTask<Done> stopping =
          new FutureTask<>(
              () -> {
                node.close();
                return Done.DONE;
              });
      new Thread(stopping).start();
      Awaitility.await().until(() -> TestNode.failureOf(() -> node.connect().close()) != null);
      disk.stall.complete(null);
      assertThat(redis.read(2)).containsExactly(":1", "closed");
      stopping.get();
    }
  }
}
