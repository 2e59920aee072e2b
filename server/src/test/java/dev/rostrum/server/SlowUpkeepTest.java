package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.Aggregate;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.BoardSubmission;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.RankStyle;
import dev.rostrum.api.Request;
import dev.rostrum.api.Submission;
import dev.rostrum.api.Upkeep;
import dev.rostrum.client.RostrumClient;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Copies, merges and prunes of large boards, with other clients at work meanwhile. */
class SlowUpkeepTest extends RespFixture {
  private void fill(String board, int players) {
    node.client.createBoard(board, BoardSettings.DEFAULT.withRanks(RankStyle.DENSE));
    for (int first = 0; first < players; first += 10_000) {
      node.client.submitBatch(
          board,
          IntStream.range(first, first + 10_000)
              .mapToObj(i -> Submission.of(PlayerId.of(i), i % 977))
              .toList());
    }
  }

  static Stream<Request<Long>> slowRequests() {
    return Stream.of(
        new Upkeep.Copy("big", "out"),
        new Upkeep.Prune("big", Instant.now().plusSeconds(3000), false),
        new Upkeep.MergeBoards("out", List.of("big"), Aggregate.SUM));
  }

  @ParameterizedTest
  @MethodSource("slowRequests")
  void othersWriteWhileItRuns(Request<Long> request) throws IOException {
    fill("big", 400_000);
    CompletableFuture<Long> slow = node.client.async().call(request);
    int writesMeanwhile = 0;
    while (!slow.isDone()) {
      assertThat(redis.ask("ZINCRBY progress 1 x")).isEqualTo("$" + ++writesMeanwhile);
    }
    assertThat(writesMeanwhile).isGreaterThan(5);
    assertThat(slow.join()).isEqualTo(400_000);
  }

  @Test
  void oneThatIsSentAgainRunsOnce() throws IOException {
    fill("a", 200_000);
    fill("b", 10_000);
    try (FlakyLink link = new FlakyLink(node.port(), 1);
        RostrumClient client = RostrumClient.connect("127.0.0.1", link.port(), TestNode.PATIENT)) {
      for (int round = 0; round < 3; round++) {
        CompletableFuture<Long> merge =
            client.async().mergeBoards("a", List.of("a", "b"), Aggregate.SUM);
        redis.ask("ZINCRBY pause 1 x");
        redis.ask("ZINCRBY pause 1 x");
        link.cutNow();
        assertThat(merge.join()).isEqualTo(200_000);
      }
    }
    assertThat(node.client.score("a", PlayerId.of(5))).hasValue(20);
  }

  @Test
  void replayAgreesWithWhatRanInSlices() throws Exception {
    fill("base", 20_000);
    List<Callable<Object>> clients = new ArrayList<>();
    for (int seed = 0; seed < 4; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      clients.add(
          () -> {
            try (RostrumClient client = node.connect()) {
              for (int step = 0; step < 200; step++) {
                Request<?> write = randomWrite(random);
                TestNode.failureOf(
                    () ->
                        (random.nextInt(4) == 0 ? client.withKey("k" + random.nextInt(90)) : client)
                            .call(write));
                node.clock.addAndGet(TimeUnit.MILLISECONDS.toNanos(random.nextInt(-20, 40)));
              }
            }
            return random;
          });
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    for (Future<Object> client : threads.invokeAll(clients)) {
      client.get();
    }
    threads.shutdown();
    assertReplayAgrees();
  }

  private Request<?> randomWrite(SplittableRandom random) {
    String board = "b" + random.nextInt(4);
    String other = "b" + random.nextInt(4);
    Submission score = Submission.of(PlayerId.of(random.nextInt(9)), 3);
    Instant now = EpochNanos.toInstant(node.clock.get());
    return switch (random.nextInt(14)) {
      case 0, 1 -> new Upkeep.Copy(random.nextBoolean() ? "base" : other, board);
      case 2, 3 ->
          new Upkeep.MergeBoards(
              board, List.of(board, random.nextBoolean() ? "base" : other), Aggregate.SUM);
      case 4 -> new Upkeep.Prune(board, now.minusSeconds(random.nextInt(20)), false);
      case 5 -> new Upkeep.Rename(board, other);
      case 6 -> new Upkeep.Expire(board, now.plusMillis(random.nextInt(900)));
      case 7 -> new Request.DropBoard(board);
      case 8 ->
          new PlayerRequests.SetBan(
              random.nextBoolean() ? null : board, score.player(), random.nextBoolean());
      case 9 -> new PlayerRequests.Erase(score.player());
      case 10 ->
          new PlayerRequests.SubmitAll(
              List.of(new BoardSubmission("base", score), new BoardSubmission(board, score)), true);
      default -> new Request.Submit(board, score, false);
    };
  }
}
