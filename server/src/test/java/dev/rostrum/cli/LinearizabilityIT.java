package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Entry;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.api.Ties;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.server.RespWire;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Clients of both ports race on four players, who lie in different partitions of a large board.
 * Each short history must have an order that respects real time and explains every answer.
 */
@Timeout(300)
class LinearizabilityIT {
  private static final int RACERS = 4;
  private static final int CLIENTS = 4;
  private static final int CALLS_EACH = 6;

  /** A call, the change that it makes to the racers' scores, and its test of the scores after. */
  private record Call(long start, long end, List<Long> change, Predicate<List<Long>> explains) {}

  @TempDir Path folder;

  private static List<Long> plus(List<Long> scores, List<Long> change) {
    return IntStream.range(0, RACERS).mapToObj(i -> scores.get(i) + change.get(i)).toList();
  }

  private static List<Long> only(int racer, long amount) {
    return IntStream.range(0, RACERS).mapToObj(i -> i == racer ? amount : 0).toList();
  }

  /** Ties go by id. */
  private static long rank(List<Long> scores, int racer) {
    return 1
        + IntStream.range(0, RACERS)
            .filter(
                i ->
                    scores.get(i) > scores.get(racer)
                        || (scores.get(i).equals(scores.get(racer)) && i < racer))
            .count();
  }

  /** Changes commute, so the set of calls done so far determines the scores. */
  private static boolean isLinearizable(
      List<Call> calls, List<Long> scores, long done, Set<Long> deadEnds) {
    List<Integer> left =
        IntStream.range(0, calls.size()).filter(i -> (done >> i & 1) == 0).boxed().toList();
    long firstEnd = left.stream().mapToLong(i -> calls.get(i).end()).min().orElse(0);
    return left.isEmpty()
        || (deadEnds.add(done)
            && left.stream()
                .anyMatch(
                    i -> {
                      List<Long> after = plus(scores, calls.get(i).change());
                      return calls.get(i).start() <= firstEnd
                          && calls.get(i).explains().test(after)
                          && isLinearizable(calls, after, done | 1L << i, deadEnds);
                    }));
  }

  @Test
  void theCheckerRejectsAStaleRead() {
    Call write = new Call(0, 2, only(0, 1), scores -> true);
    for (long readStart : new long[] {1, 3}) {
      Call read = new Call(readStart, 4, only(0, 0), scores -> scores.get(0) == 0);
      assertThat(isLinearizable(List.of(write, read), only(0, 0), 0, new HashSet<>()))
          .isEqualTo(readStart == 1);
    }
  }

  @Test
  void concurrentHistoriesAreLinearizable() throws Exception {
    ProcessBuilder serve =
        Launcher.builder(folder, List.of("serve", "--port=0", "--resp-port=0", "--partitions=8"));
    serve.environment().put("ROSTRUM_JAVA_OPTS", "-XX:ActiveProcessorCount=8");
    ExecutorService threads = Executors.newCachedThreadPool();
    List<AutoCloseable> open = new ArrayList<>();
    try (Launcher.Server server = Launcher.serve(serve);
        RostrumClient setup = RostrumClient.connect("127.0.0.1", server.port())) {
      setup.createBoard("b", new BoardSettings(Order.DESC, Operator.ADD, Ties.ID));
      setup.submitBatch(
          "b",
          IntStream.range(0, 5000)
              .mapToObj(i -> Submission.of(PlayerId.of(i), i < RACERS ? 0 : -1_000_000))
              .toList());
      List<Callable<List<Call>>> clients = new ArrayList<>();
      for (int i = 0; i < CLIENTS; i++) {
        RostrumClient binary = RostrumClient.connect("127.0.0.1", server.port());
        RespWire redis = new RespWire(server.respPort());
        Collections.addAll(open, binary, redis);
        SplittableRandom random = new SplittableRandom(i);
        clients.add(
            () -> {
              List<Call> calls = new ArrayList<>();
              while (calls.size() < CALLS_EACH) {
                calls.add(call(binary, redis, random));
              }
              return calls;
            });
      }
      List<Long> scores = only(0, 0);
      for (int round = 0; round < 500; round++) {
        List<Call> history = new ArrayList<>();
        for (Future<List<Call>> calls : threads.invokeAll(clients)) {
          history.addAll(calls.get());
        }
        assertThat(isLinearizable(history, scores, 0, new HashSet<>()))
            .as("round %d", round)
            .isTrue();
        scores = history.stream().map(Call::change).reduce(scores, LinearizabilityIT::plus);
      }
      for (AutoCloseable each : open) {
        each.close();
      }
    } finally {
      threads.shutdown();
    }
  }

  private static Call call(RostrumClient binary, RespWire redis, SplittableRandom random)
      throws IOException {
    int racer = random.nextInt(RACERS);
    PlayerId player = PlayerId.of(racer);
    long amount = random.nextInt(-3, 4);
    long start = System.nanoTime();
    switch (random.nextInt(5)) {
      case 0 -> {
        SubmitResult result = binary.submitAndRank("b", Submission.of(player, amount));
        return new Call(
            start,
            System.nanoTime(),
            only(racer, amount),
            scores ->
                scores.get(racer) == result.score()
                    && rank(scores, racer) == result.rank().orElseThrow());
      }
      case 1 -> {
        Object score = redis.ask("ZINCRBY b " + amount + " " + racer);
        return new Call(
            start,
            System.nanoTime(),
            only(racer, amount),
            scores -> score.equals("$" + scores.get(racer)));
      }
      case 2 -> {
        int other = (racer + 1) % RACERS;
        binary.submitBatch(
            "b",
            List.of(Submission.of(player, amount), Submission.of(PlayerId.of(other), -amount)));
        return new Call(
            start,
            System.nanoTime(),
            plus(only(racer, amount), only(other, -amount)),
            scores -> true);
      }
      case 3 -> {
        Object rank = redis.ask("ZREVRANK b " + racer);
        return new Call(
            start,
            System.nanoTime(),
            only(0, 0),
            scores -> rank.equals(":" + (rank(scores, racer) - 1)));
      }
      default -> {
        List<Entry> top = binary.top("b", RACERS);
        return new Call(
            start,
            System.nanoTime(),
            only(0, 0),
            scores ->
                top.stream()
                    .allMatch(
                        entry -> {
                          int who = Integer.parseInt(entry.player().toString());
                          return scores.get(who) == entry.score()
                              && rank(scores, who) == entry.rank();
                        }));
      }
    }
  }
}
