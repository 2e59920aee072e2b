package dev.rostrum.bench;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.EmbeddedLeaderboards;
import dev.rostrum.engine.Engine;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The engine alone, from request frames to reply frames, in nanoseconds a request. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(EngineBenchmark.BATCH)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH fills the fields
public class EngineBenchmark {
  static final int BATCH = 1024;

  /** Enough different requests that their players do not stay in the processor's cache. */
  private static final int BATCHES = 4096;

  @Param("10000000")
  public int players;

  @Param("1")
  public int partitions;

  /** The threads that share a round, the caller included. More than the partitions do not help. */
  @Param("1")
  public int threads;

  @Param("NUMBER")
  public String ids;

  @Param("SPREAD")
  public String scores;

  @Param({"ADD", "RANK", "MIXED", "SCORE", "TOP", "PAGE", "AROUND"})
  public String workload;

  private final Dialect dialect = new BinaryDialect();
  private final WireWriter replies = new WireWriter();
  private ExecutorService helpers;
  private Engine engine;
  private byte[][] batches;
  private int next;
  private long clock;

  @Setup
  public void fill() {
    helpers = Executors.newFixedThreadPool(Math.max(1, threads - 1));
    engine =
        new Engine(partitions, threads == 1 ? Runnable::run : helpers, new SplittableRandom(1));
    new EmbeddedLeaderboards(engine, InstantSource.system())
        .createBoard(Population.boardName(0), BoardSettings.DEFAULT);
    Population population =
        new Population(
            players,
            players,
            Population.IdStyle.valueOf(ids),
            Population.ScoreStyle.valueOf(scores));
    Traffic traffic = new Traffic(population, false);
    for (int left = players; left > 0; left -= BATCH) {
      execute(encode(traffic, Workload.LOAD, Math.min(left, BATCH)));
    }
    batches = new byte[BATCHES][];
    Arrays.setAll(batches, i -> encode(traffic, Workload.valueOf(workload), BATCH));
  }

  private byte[] encode(Traffic traffic, Workload kind, int requests) {
    WireWriter frames = new WireWriter();
    for (int i = 0; i < requests; i++) {
      traffic.advance(kind);
      dialect.write(traffic, frames);
    }
    return frames.toByteArray();
  }

  @Benchmark
  public int request() {
    return execute(batches[next++ % BATCHES]);
  }

  private int execute(byte[] frames) {
    replies.truncate(0);
    clock += TimeUnit.MILLISECONDS.toNanos(1);
    engine.execute(frames, 0, frames.length, clock, replies);
    return dialect.endOfReply(Operation.ADD, replies.array(), 0, replies.size()); // throws an error
  }

  @TearDown
  public void stopHelpers() {
    helpers.shutdown();
  }
}
