package dev.rostrum.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Request;
import dev.rostrum.api.Submission;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllocationTest {
  private static final int PLAYERS = 20_000;

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void requestsAllocateNothing(int partitions) {
    Engine engine = new Engine(partitions, Runnable::run, new SplittableRandom(1));
    Twin.facade(engine).createBoard("main", BoardSettings.DEFAULT);
    WireWriter frames = new WireWriter();
    List<Request<?>> requests =
        IntStream.range(0, PLAYERS).boxed().flatMap(AllocationTest::requests).toList();
    requests.forEach(request -> Frames.writeRequest(frames, 0, request));
    WireWriter replies = new WireWriter();
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    long least = Long.MAX_VALUE;
    for (int pass = 0; pass < 4; pass++) { // the first ones grow the board and the buffers
      replies.truncate(0);
      long before = threads.getCurrentThreadAllocatedBytes();
      engine.execute(frames.array(), 0, frames.size(), RandomRequests.START, replies);
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }

    assertThat(Twin.facade(engine).size("main")).isEqualTo(PLAYERS);
    assertThat(least).as("bytes for %d requests", requests.size()).isLessThan(1024);
  }

  private static Stream<Request<?>> requests(int number) {
    PlayerId player =
        List.of(
                PlayerId.of(number),
                PlayerId.of("user:" + number),
                PlayerId.of(new UUID(number, 1)))
            .get(number % 3);
    Submission submission = Submission.of(player, number * 31L % 1000);
    return Stream.of(
        new Request.Remove("main", player),
        new Request.Submit("main", submission, number % 2 == 0),
        new Request.SubmitBatch("main", List.of(submission)),
        new Request.Score("main", player),
        new Request.Rank("main", player),
        new Request.Ranks("main", List.of(player)),
        new Request.Page("main", 1 + number, 3),
        new Request.Around("main", player, 1, 1),
        new Request.ScoreRange("main", 10, 500, 2, 3),
        new Request.Count("main", 10, 500));
  }
}
