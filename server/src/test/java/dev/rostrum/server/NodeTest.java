package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Done;
import dev.rostrum.api.Entry;
import dev.rostrum.api.Limits;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Submission;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.engine.Model;
import dev.rostrum.engine.RandomRequests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class NodeTest {
  @TempDir Path data;

  /** With eight cores the sockets have threads of their own. */
  @ParameterizedTest
  @CsvSource({"1, 1, ALWAYS, 1", "2, 4, EVERYSEC, 1", "3, 2, ALWAYS, 8", "4, 3, EVERYSEC, 8"})
  void pipelinedRequestsMatchTheModelAcrossSnapshotsAndARestart(
      long seed, int partitions, SyncPolicy sync, int cores) throws IOException {
    Model model = new Model();
    RandomRequests requests = new RandomRequests(seed, 5000);
    try (TestNode node = new TestNode(data, partitions, sync, cores);
        RostrumClient other = node.connect()) {
      pipeline(node, model, requests.createBoards());
      for (int round = 0; round < 30; round++) {
        CompletableFuture<Done> snapshot = other.async().call(Request.Control.SNAPSHOT);
        node.clock.set(requests.tick());
        pipeline(node, model, Stream.generate(requests::any).limit(1L << (round % 12)).toList());
        snapshot.join();
      }
    }
    try (TestNode node = new TestNode(data, 9 - partitions, sync, cores)) {
      model.answer(
          new NodeRequests.MarkPurged(0), node.clock.get()); // months later, expiries are due
      assertThat(Model.contentsOf(node.client)).isEqualTo(model.contents());
    }
    try (Stream<Path> files = Files.list(data)) {
      assertThat(files.filter(file -> file.toString().endsWith(".snapshot"))).hasSize(2);
    }
  }

  private static void pipeline(TestNode node, Model model, List<? extends Request<?>> batch) {
    List<CompletableFuture<Object>> answers = new ArrayList<>();
    for (Request<?> request : batch) {
      answers.add(
          node.client
              .async()
              .call(request)
              .handle((result, e) -> e == null ? result : ((RostrumException) e).code()));
    }
    for (int i = 0; i < batch.size(); i++) {
      assertThat(answers.get(i).join())
          .as("%s", batch.get(i))
          .isEqualTo(model.answer(batch.get(i), node.clock.get()));
    }
  }

  /** Each batch moves points between two players, so one state always has the same total. */
  @ParameterizedTest
  @CsvSource({"1, 1", "4, 8"})
  void concurrentClientsSeeEveryRankExactlyOnce(int partitions, int cores) throws IOException {
    List<PlayerId> players = LongStream.range(0, 3000).mapToObj(PlayerId::of).toList();
    List<Long> allRanks = LongStream.rangeClosed(1, players.size()).boxed().toList();
    ExecutorService threads = Executors.newCachedThreadPool();
    try (TestNode node = new TestNode(data, partitions, SyncPolicy.EVERYSEC, cores)) {
      node.client.createBoard("b", BoardSettings.DEFAULT);
      node.client.submitBatch("b", players.stream().map(id -> Submission.of(id, 0)).toList());
      AtomicBoolean reading = new AtomicBoolean(true);
      CompletableFuture<?>[] writers = new CompletableFuture<?>[3];
      Arrays.setAll(
          writers,
          seed ->
              CompletableFuture.runAsync(() -> transfer(node, players, seed, reading), threads));
      Set<Entry> leaders = new HashSet<>();
      for (int i = 0; i < 60 || leaders.size() < 3; i++) {
        List<Entry> page = node.client.top("b", players.size());
        List<Entry> ranked =
            node.client.ranks("b", players).stream().map(Optional::orElseThrow).toList();
        for (List<Entry> answer : List.of(page, ranked)) {
          assertThat(answer.stream().map(Entry::rank).sorted().toList()).isEqualTo(allRanks);
          assertThat(answer.stream().map(Entry::player).distinct()).hasSameSizeAs(players);
          assertThat(answer.stream().mapToLong(Entry::score).sum()).isZero();
        }
        leaders.add(page.get(0));
      }
      reading.set(false);
      CompletableFuture.allOf(writers).join();
    } finally {
      threads.shutdown();
    }
  }

  private static void transfer(TestNode node, List<PlayerId> players, int seed, AtomicBoolean go) {
    SplittableRandom random = new SplittableRandom(seed);
    try (RostrumClient client = node.connect()) {
      while (go.get()) {
        List<Submission> batch = new ArrayList<>();
        for (int pairs = random.nextInt(300); pairs >= 0; pairs--) {
          batch.add(Submission.of(players.get(random.nextInt(players.size())), 1));
          batch.add(Submission.of(players.get(random.nextInt(players.size())), -1));
        }
        client.submitBatch("b", batch);
      }
    }
  }

  @Test
  void aLongLogTriggersSnapshotsAndIsPruned() throws IOException {
    List<Submission> batch =
        Collections.nCopies(Limits.MAX_BATCH_ITEMS, Submission.of(PlayerId.of("x".repeat(256)), 1));
    Path firstSegment = data.resolve("000000000000000001.log");
    try (TestNode node = new TestNode(data, 1, SyncPolicy.EVERYSEC, 1)) {
      node.client.createBoard("b", BoardSettings.DEFAULT);
      assertThat(firstSegment).exists();
      for (int i = 0; i < 200 && Files.exists(firstSegment); i++) {
        node.client.submitBatch("b", batch);
      }
      assertThat(firstSegment).doesNotExist();
    }
  }
}
