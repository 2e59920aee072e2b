package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.server.RespWire;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Clients that keep a cluster busy, and remember what they were told. */
final class ClusterLoad implements AutoCloseable {
  static final PlayerId COUNTER = PlayerId.of("counter");

  private static final int PIPELINE = 100;

  final CounterHistory counter = new CounterHistory();

  /** Each write of the pipelining client gives a new player one point. These are their numbers. */
  final BitSet acknowledged = new BitSet();

  final BitSet uncertain = new BitSet();

  /** When the latest write of that client that has been acknowledged was made. */
  volatile long lastAcknowledgedFrom = System.nanoTime();

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> clients = new ArrayList<>();
  private volatile boolean stopped;

  /** Beside the client of the whole cluster, some stay with one node whatever happens to it. */
  ClusterLoad(List<String> addresses, List<Integer> respPorts) {
    clients.add(threads.submit(() -> writeThroughFailovers(addresses)));
    for (int port : respPorts) {
      clients.add(threads.submit(() -> useCounter(port, true)));
      clients.add(threads.submit(() -> useCounter(port, false)));
    }
  }

  private Void writeThroughFailovers(List<String> addresses) throws InterruptedException {
    try (RostrumClient client =
        RostrumClient.connect(
            addresses, ClientOptions.DEFAULT.withTimeout(Duration.ofSeconds(60)))) {
      for (int first = 0; !stopped; first += PIPELINE) {
        long start = System.nanoTime();
        List<CompletableFuture<SubmitResult>> writes =
            IntStream.range(first, first + PIPELINE)
                .mapToObj(
                    player -> client.async().submit("once", Submission.of(PlayerId.of(player), 1)))
                .toList();
        for (int i = 0; i < PIPELINE; i++) {
          try {
            assertThat(writes.get(i).join().score()).isEqualTo(1);
            acknowledged.set(first + i);
            lastAcknowledgedFrom = start;
          } catch (CompletionException e) {
            uncertain.set(
                first + i, ((RostrumException) e.getCause()).code() == ErrorCode.OUTCOME_UNKNOWN);
          }
        }
        Thread.sleep(5);
      }
    }
    return null;
  }

  private Void useCounter(int port, boolean increments) throws InterruptedException {
    while (!stopped) {
      try (RespWire wire = new RespWire(port)) {
        while (!stopped && call(wire, increments)) {
          Thread.sleep(10);
        }
      } catch (IOException nodeIsDown) {
        Thread.sleep(100);
      }
    }
    return null;
  }

  private boolean call(RespWire wire, boolean increments) throws IOException {
    long start = System.nanoTime();
    String reply = "closed";
    try {
      reply =
          wire.ask(increments ? "ZINCRBY audited 1 " + COUNTER : "ZSCORE audited " + COUNTER)
              .toString();
      return !reply.equals("closed");
    } finally {
      if (!reply.startsWith("-CLUSTERDOWN")) { // that one promises that nothing has changed
        OptionalLong value =
            reply.matches("\\$\\d+")
                ? OptionalLong.of(Long.parseLong(reply.substring(1)))
                : OptionalLong.empty();
        counter.calls.add(new CounterHistory.Call(start, System.nanoTime(), increments, value));
      }
    }
  }

  void stop() throws InterruptedException, ExecutionException {
    stopped = true;
    for (Future<?> client : clients) {
      client.get();
    }
  }

  @Override
  public void close() {
    stopped = true;
    threads.shutdown();
  }
}
