package dev.rostrum.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Entry;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.api.Ties;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sizes that the model is too slow for: three express lanes, and an index of many segments. */
class LargeBoardTest {
  private static final int PLAYERS = 400_000;
  private static final int BATCH = 10_000;

  private final SplittableRandom random = new SplittableRandom(1);
  private final long[] scores = new long[PLAYERS];

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void ranksStayExactThroughChurnAndAllMemoryComesBack(int partitions) {
    Engine engine = new Engine(partitions, ForkJoinPool.commonPool(), random.split());
    Leaderboards boards = Twin.facade(engine);
    boards.createBoard("big", new BoardSettings(Order.ASC, Operator.ADD, Ties.ID));
    addToEveryone(boards);
    long loaded = engine.bytesInUse();
    for (int pass = 0; pass < 3; pass++) {
      addToEveryone(boards);
    }
    assertThat(engine.bytesInUse()).isLessThan(loaded * 5 / 4);
    assertRanks(boards, 1);

    IntStream.range(0, PLAYERS).filter(i -> i % 50 != 0).forEach(i -> boards.remove("big", id(i)));
    assertRanks(boards, 50);

    boards.dropBoard("big");
    while (engine.tidy(RandomRequests.START)) {
      assertThat(boards.listBoards()).isEmpty();
    }
    // Each partition keeps one empty slab for each size of cell.
    assertThat(engine.bytesInUse()).isLessThan(partitions * (1L << 20));
  }

  private static PlayerId id(int player) {
    return player % 3 == 0 ? PlayerId.of("user:" + player) : PlayerId.of(player);
  }

  private void addToEveryone(Leaderboards boards) {
    for (int first = 0; first < PLAYERS; first += BATCH) {
      List<Submission> batch = new ArrayList<>();
      for (int player = first; player < first + BATCH; player++) {
        int value = random.nextInt(50_000);
        scores[player] += value;
        batch.add(Submission.of(id(player), value));
      }
      boards.submitBatch("big", batch);
    }
  }

  private void assertRanks(Leaderboards boards, int step) {
    List<PlayerId> expected =
        IntStream.iterate(0, i -> i < PLAYERS, i -> i + step)
            .boxed()
            .sorted(
                Comparator.<Integer>comparingLong(i -> scores[i])
                    .thenComparing(i -> id(i).toString()))
            .map(LargeBoardTest::id)
            .toList();
    List<PlayerId> exported = new ArrayList<>();
    boards.export("big", entry -> exported.add(entry.player()));
    assertThat(exported).isEqualTo(expected);
    for (int index = 0; index < expected.size(); index += 37) {
      Entry entry = boards.rank("big", expected.get(index)).orElseThrow();
      assertThat(entry.rank()).isEqualTo(index + 1);
      assertThat(boards.page("big", index + 1, 1)).containsExactly(entry);
    }
  }
}
