package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Entry;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.client.RostrumClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class RetryTest {
  private static final PlayerId ANN = PlayerId.of("ann");
  private static final Submission ADD = Submission.of(ANN, 5);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKeyedWriteGetsItsFirstResultAcrossARestartUntilTheWindowEnds(boolean clean)
      throws IOException {
    SubmitResult first;
    try (TestNode node = new TestNode(folder.resolve("data"))) {
      assertThat(TestNode.failureOf(() -> node.client.withKey("match-1").submit("b", ADD)))
          .isEqualTo(ErrorCode.NO_SUCH_BOARD);
      node.client.createBoard("b", BoardSettings.DEFAULT);
      first = node.client.withKey("match-1").submitAndRank("b", ADD);
      node.client.submit("b", Submission.of(PlayerId.of("bob"), 9));
      TestNode.crashCopy(folder.resolve("data"), folder.resolve("crashed"));
    }
    try (TestNode node = new TestNode(folder.resolve(clean ? "data" : "crashed"))) {
      Leaderboards keyed = node.client.withKey("match-1");
      node.clock.addAndGet(TimeUnit.HOURS.toNanos(23));
      assertThat(keyed.submitAndRank("b", ADD)).isEqualTo(first);
      assertThat(TestNode.failureOf(() -> keyed.submitAndRank("b", Submission.of(ANN, 6))))
          .isEqualTo(ErrorCode.KEY_REUSED);
      assertThat(node.client.score("b", ANN)).hasValue(5);
      node.clock.addAndGet(TimeUnit.HOURS.toNanos(2));
      assertThat(keyed.submitAndRank("b", ADD).score()).isEqualTo(10);
    }
  }

  @Test
  void theClientsOwnRetriesTakeEffectOnce() throws IOException {
    try (TestNode node = new TestNode(folder, 2, SyncPolicy.EVERYSEC, 1);
        FlakyLink link = new FlakyLink(node.port(), 1);
        RostrumClient client = RostrumClient.connect("127.0.0.1", link.port(), TestNode.PATIENT)) {
      client.createBoard("b", BoardSettings.DEFAULT);
      for (int round = 0; round < 100; round++) {
        List<CompletableFuture<SubmitResult>> adds =
            Stream.generate(() -> client.async().submit("b", Submission.of(ANN, 1)))
                .limit(200)
                .toList();
        assertThat(adds.stream().map(add -> add.join().score()))
            .containsExactlyElementsOf(
                LongStream.rangeClosed(200L * round + 1, 200L * round + 200).boxed().toList());
      }
      assertThat(link.cuts.get()).isGreaterThan(10);
    }
  }

  @Test
  void withoutRetriesAWriteIsNeverSentTwice() throws IOException {
    try (TestNode node = new TestNode(folder, 1, SyncPolicy.EVERYSEC, 1);
        FlakyLink link = new FlakyLink(node.port(), 1);
        RostrumClient client =
            RostrumClient.connect(
                "127.0.0.1", link.port(), TestNode.PATIENT.withoutWriteRetries())) {
      node.client.createBoard("b", BoardSettings.DEFAULT);
      List<ErrorCode> failures =
          Stream.generate(() -> TestNode.failureOf(() -> client.submit("b", Submission.of(ANN, 1))))
              .limit(5000)
              .filter(Objects::nonNull)
              .toList();
      assertThat(failures).containsOnly(ErrorCode.OUTCOME_UNKNOWN);
      assertThat(node.client.score("b", ANN).orElseThrow())
          .isBetween(5000L - failures.size(), 5000L);
    }
  }

  @Test
  void aClientThatWasIdleForDaysCarriesOn() throws IOException {
    try (TestNode node = new TestNode(folder)) {
      node.client.createBoard("b", BoardSettings.DEFAULT);
      node.clock.addAndGet(TimeUnit.DAYS.toNanos(3));
      try (RostrumClient other = node.connect()) {
        other.submit("b", ADD);
      }
      assertThat(node.client.submit("b", ADD).score()).isEqualTo(10);
    }
  }

  @Test
  void tiesKeepTheirOrderWhenTheClockStepsBackAcrossARestart() throws IOException {
    List<PlayerId> arrivals = Stream.of("d", "c", "b", "a").map(PlayerId::of).toList();
    for (int life = 0; life < 2; life++) {
      try (TestNode node = new TestNode(folder)) {
        node.client.createBoard("b", BoardSettings.DEFAULT);
        for (PlayerId player : arrivals.subList(2 * life, 2 * life + 2)) {
          node.clock.addAndGet(-TimeUnit.DAYS.toNanos(1 + 5 * life));
          node.client.submit("b", Submission.of(player, 7));
        }
        assertThat(node.client.top("b", 4).stream().map(Entry::player))
            .containsExactlyElementsOf(arrivals.subList(0, 2 * life + 2));
      }
    }
  }
}
