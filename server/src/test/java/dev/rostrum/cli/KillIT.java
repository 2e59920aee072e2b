package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.server.RespWire;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes under {@code kill -9}. {@code -Dkills=N} sets the rounds for each sync policy. */
class KillIT {
  private static final int KILLS = Integer.getInteger("kills", 4);
  private static final int PLAYERS = 3000;

  @TempDir Path folder;
  private volatile boolean going = true;
  private volatile boolean snapshotTaken;
  private final AtomicLong binaryWrites = new AtomicLong();
  private final AtomicLong respWrites = new AtomicLong();

  @ParameterizedTest
  @ValueSource(strings = {"always", "everysec"})
  void noAcknowledgedWriteIsLostAndNoneIsAppliedTwice(String sync) throws Exception {
    SplittableRandom random = new SplittableRandom(sync.hashCode());
    Launcher.Server server = Launcher.serve(folder, "--sync=" + sync);
    int port = server.port();
    int respPort = server.respPort();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      server.ask("board", "create", "b");
      List<Future<?>> load =
          List.of(
              threads.submit(() -> addInOrder(port, "x")),
                  threads.submit(() -> addInOrder(port, "y")),
              threads.submit(() -> transact(respPort)),
                  threads.submit(() -> keepSnapshotting(respPort)));
      for (int kill = 0; kill < KILLS; kill++) {
        awaitProgress(load);
        Thread.sleep(random.nextInt(200));
        server.close();
        server =
            Launcher.serve(
                Launcher.builder(
                    folder,
                    List.of(
                        "serve",
                        "--sync=" + sync,
                        "--port=" + port,
                        "--resp-port=" + respPort,
                        "--partitions=" + random.nextInt(1, 4))));
      }
      awaitProgress(load);
      going = false;
      for (Future<?> each : load) {
        each.get(2, TimeUnit.MINUTES);
      }
      assertThat(folder.resolve("log")).content().contains(".snapshot");
      System.out.printf(
          "%d kills: %s binary writes, %s transactions%n", KILLS, binaryWrites, respWrites);
    } finally {
      going = false;
      server.close();
      threads.shutdown();
    }
  }

  private void awaitProgress(List<Future<?>> load) throws Exception {
    long binary = binaryWrites.get();
    long resp = respWrites.get();
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                (binaryWrites.get() > binary + 2 * PLAYERS
                        && respWrites.get() > resp
                        && snapshotTaken)
                    || load.stream().anyMatch(Future::isDone));
    for (Future<?> each : load) {
      if (each.isDone()) {
        each.get();
      }
    }
  }

  /** The client retries by itself, so each player's n-th add must return exactly n. */
  private void addInOrder(int port, String prefix) {
    try (RostrumClient client =
        RostrumClient.connect(
            "127.0.0.1", port, ClientOptions.DEFAULT.withTimeout(Duration.ofMinutes(1)))) {
      for (long round = 1; going; round++) {
        List<CompletableFuture<SubmitResult>> adds =
            IntStream.range(0, PLAYERS)
                .mapToObj(
                    i -> client.async().submit("b", Submission.of(PlayerId.of(prefix + i), 1)))
                .toList();
        assertThat(adds.stream().map(add -> add.join().score()).distinct()).containsExactly(round);
        binaryWrites.addAndGet(PLAYERS);
      }
    }
  }

  /** A transaction whose reply was lost is there whole or not at all. */
  private void transact(int port) {
    long acknowledged = 0;
    long sent = 0;
    while (going) {
      try (RespWire redis = new RespWire(port)) {
        for (List<?> scores; going; respWrites.incrementAndGet()) {
          sent++;
          Object reply =
              redis
                  .pipeline(
                      List.of(
                          List.of("MULTI"),
                          List.of("ZINCRBY", "left", "1", "m"),
                          List.of("ZINCRBY", "right", "1", "m"),
                          List.of("EXEC")))
                  .get(3);
          if (reply.equals("closed")) {
            break;
          }
          scores = (List<?>) reply;
          assertThat(scores.get(0)).isEqualTo(scores.get(1));
          long score = Long.parseLong(scores.get(0).toString().substring(1));
          assertThat(score).isBetween(acknowledged + 1, sent);
          acknowledged = score;
          sent = score;
        }
      } catch (IOException killed) {
        LockSupport.parkNanos(20_000_000);
      }
    }
  }

  private void keepSnapshotting(int port) {
    while (going) {
      try (RespWire redis = new RespWire(port)) {
        Object reply = redis.ask("SAVE");
        assertThat(reply).isIn("+OK", "closed");
        if (reply.equals("+OK") && binaryWrites.get() > 0) {
          snapshotTaken = true;
        }
      } catch (IOException killed) {
        LockSupport.parkNanos(20_000_000);
      }
    }
  }
}
