package dev.rostrum.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.PlayerLocator;
import dev.rostrum.engine.redis.RedisCommand;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ManyBoardsTest {
  private static final PlayerId ANN = PlayerId.of("ann");

  private final Engine engine = new Engine(1, Runnable::run, new SplittableRandom(1));
  private final Leaderboards boards = Twin.facade(engine);

  /** A cost that is linear in the number of names makes this take many minutes. */
  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void creatingABoardWithPeriodsDoesNotScanTheOtherNames() {
    WireWriter frame = new WireWriter();
    for (int key = 0; key < 200_000; key++) {
      frame.reset();
      RedisCommand.ZADD.begin(frame, Frames.RESP2);
      List.of("key" + key + ":2026-06-01", "1", "ann").forEach(frame::writeText);
      Frames.end(frame, 0);
      engine.execute(frame.array(), 0, frame.size(), RandomRequests.START, new WireWriter());
    }
    BoardSettings daily = BoardSettings.DEFAULT.withSchedule(Schedule.of("day"));
    for (int board = 0; board < 20_000; board++) {
      assertThat(boards.createBoard("board" + board, daily)).isTrue();
    }
    assertThatThrownBy(() -> boards.createBoard("key77", daily))
        .hasMessageContaining("'key77:2026-06-01' exists");
  }

  @Test
  void searchInStepsFindsThePlayerOnBoardsThatChangeMeanwhile() {
    int boardCount = 5000;
    IntStream.range(0, boardCount)
        .forEach(board -> boards.createBoard("board" + board, BoardSettings.DEFAULT));
    Set<String> expected = new TreeSet<>();
    SplittableRandom random = new SplittableRandom(2);
    WireWriter frame = new WireWriter();
    Frames.writeRequest(frame, 0, new PlayerRequests.Show(ANN));
    PlayerLocator.Search search = engine.prepareSearch(frame.array(), 0);
    int stepCount = 0;
    for (; !search.isComplete(); stepCount++) {
      engine.getPlayerLocator().step();
      String scored = "board" + random.nextInt(boardCount);
      String banned = "board" + random.nextInt(boardCount);
      boards.submit(scored, Submission.of(ANN, 1));
      boards.ban(banned, ANN);
      boards.copyBoard(scored, "copy" + stepCount);
      Collections.addAll(expected, scored, banned, "copy" + stepCount);
    }
    assertThat(stepCount).isGreaterThan(5);
    assertThat(boards.show(ANN).boards().stream().map(held -> held.board()))
        .containsExactlyElementsOf(expected);
  }
}
