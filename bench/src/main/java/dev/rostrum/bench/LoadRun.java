package dev.rostrum.bench;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/**
 * One timed stream of requests from one thread, which polls and never sleeps unless it shares its
 * cores with a cluster.
 *
 * <p>At a fixed rate a request's latency counts from when it was due, not from when it went out. A
 * stall is then charged to every request that it held up: there is no coordinated omission.
 */
final class LoadRun implements LoadConnection.Listener {
  static final Duration MAX_SILENCE = Duration.ofSeconds(60);

  private static final int SAMPLE_EVERY = 97;
  private static final int MAX_SAMPLES = 300;

  final Histogram latencyNanos = new Histogram(TimeUnit.HOURS.toNanos(1), 3);

  /** Some answers of a workload that does not write. */
  final List<Answer> samples = new ArrayList<>();

  private final Traffic traffic;
  private final Workload workload;
  private final Pace pace;
  private final boolean replicated;
  private final List<LoadConnection> connections = new ArrayList<>();
  private long sent;
  private long answered;
  private long elapsedNanos;

  LoadRun(Traffic traffic, Workload workload, Pace pace, boolean replicated) {
    this.replicated = replicated;
    this.traffic = traffic;
    this.workload = workload;
    this.pace = pace;
  }

  /** Sends until either bound is reached, and waits for the last reply. */
  void run(int port, Dialect dialect, long maxRequests, Duration maxTime) throws IOException {
    try (Selector selector = Selector.open()) {
      while (connections.size() < pace.connections()) {
        connections.add(new LoadConnection(port, dialect, selector));
      }
      poll(selector, maxRequests, maxTime.toNanos());
    } finally {
      for (LoadConnection connection : connections) {
        connection.close();
      }
    }
  }

  private void poll(Selector selector, long maxRequests, long maxNanos) throws IOException {
    long start = System.nanoTime();
    long lastProgress = start;
    long quota = maxRequests;
    if (pace.rate() > 0) {
      quota = Math.min(quota, (long) (maxNanos / 1e9 * pace.rate()));
    }
    while (answered < quota) {
      long now = System.nanoTime();
      if (pace.rate() > 0) {
        sendDue(start, now, quota);
      } else if (now - start < maxNanos) {
        refill(quota);
      } else {
        quota = sent;
      }
      if ((replicated ? selector.select(1) : selector.selectNow()) > 0 || answered == sent) {
        lastProgress = now;
      } else if (now - lastProgress > MAX_SILENCE.toNanos()) {
        throw new IOException("no reply in " + MAX_SILENCE.toSeconds() + " seconds");
      }
      for (SelectionKey key : selector.selectedKeys()) {
        ((LoadConnection) key.attachment()).receive(this);
      }
      selector.selectedKeys().clear();
      for (LoadConnection connection : connections) {
        connection.flush();
      }
    }
    elapsedNanos = System.nanoTime() - start;
  }

  private void refill(long quota) throws IOException {
    for (LoadConnection connection : connections) {
      if (connection.pending() == 0) {
        long now = System.nanoTime();
        while (connection.pending() < pace.depth() && sent < quota) {
          send(connection, now);
        }
        if (replicated && workload.writes() && connection.pending() > 0) {
          connection.awaitReplicas();
        }
        connection.flush();
      }
    }
  }

  private void sendDue(long start, long now, long quota) {
    while (sent < quota) {
      long due = start + (long) (sent * 1e9 / pace.rate());
      LoadConnection connection = connections.get((int) (sent % connections.size()));
      if (due - now > 0 || connection.pending() == LoadConnection.MAX_PENDING) {
        return;
      }
      send(connection, due);
    }
  }

  private void send(LoadConnection connection, long start) {
    traffic.advance(workload);
    connection.add(traffic, start);
    sent++;
  }

  @Override
  public boolean replied(long nanos) {
    latencyNanos.recordValue(nanos);
    return answered++ % SAMPLE_EVERY == 0 && !workload.writes() && samples.size() < MAX_SAMPLES;
  }

  @Override
  public void sampled(Answer answer) {
    samples.add(answer);
  }

  long requests() {
    return answered;
  }

  double perSecond() {
    return answered * 1e9 / elapsedNanos;
  }
}
