package dev.rostrum.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Request;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** An engine beside the {@link Model}: every request goes to both, and their answers must agree. */
final class Twin {
  final Model model = new Model();
  final RandomRequests requests;
  Engine engine;

  private final SplittableRandom random;

  Twin(long seed, int players) {
    random = new SplittableRandom(seed).split();
    requests = new RandomRequests(seed, players);
    engine = newEngine();
    facade(engine); // switches it to the current format
    run(requests.createBoards());
  }

  Engine newEngine() {
    int partitions = List.of(1, 1, 2, 3, 8).get(random.nextInt(5));
    return new Engine(partitions, ForkJoinPool.commonPool(), random.split());
  }

  static Leaderboards facade(Engine engine) {
    return new EmbeddedLeaderboards(engine, () -> EpochNanos.toInstant(RandomRequests.START));
  }

  /** Runs one batch of random length: single requests, pipelines, or rounds for several threads. */
  void runRandomBatch() {
    int style = random.nextInt(10);
    Supplier<Request<?>> source =
        switch (style) {
          case 0, 1 -> () -> requests.submit(false);
          case 2 -> requests::rank;
          default -> requests::any;
        };
    run(Stream.generate(source).limit(1 + random.nextInt(style < 3 ? 1500 : 1 << style)).toList());
  }

  void run(List<? extends Request<?>> batch) {
    long clock = requests.tick();
    WireWriter frames = new WireWriter();
    for (int id = 0; id < batch.size(); id++) {
      Frames.writeRequest(frames, id, batch.get(id));
    }
    prepareSearches(batch);
    WireWriter replies = new WireWriter();
    engine.execute(frames.array(), 0, frames.size(), clock, replies);
    engine.tidy(RandomRequests.START);
    WireReader in = replies.reader();
    for (int id = 0; id < batch.size(); id++) {
      Request<?> request = batch.get(id);
      assertThat(Frames.id(in.array(), in.position())).isEqualTo(id);
      assertThat(Model.readAnswer(in, request))
          .as("%s", request)
          .isEqualTo(model.answer(request, clock));
    }
    assertThat(in.remaining()).isZero();
  }

  /**
   * Searches ahead for some of the batch's players, as a server does, so that the writes before
   * those requests must be noticed.
   */
  private void prepareSearches(List<? extends Request<?>> batch) {
    for (Request<?> request : batch) {
      if (request.opcode().searchesBoards() && random.nextBoolean()) {
        WireWriter frame = new WireWriter();
        Frames.writeRequest(frame, 0, request);
        engine.prepareSearch(frame.array(), 0);
        engine.getPlayerLocator().step();
      }
    }
  }

  void assertSameContents() {
    assertThat(Model.contentsOf(new EmbeddedLeaderboards(engine, () -> Instant.EPOCH)))
        .isEqualTo(model.contents());
  }
}
