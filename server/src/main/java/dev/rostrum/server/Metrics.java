package dev.rostrum.server;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.engine.redis.RedisCommand;
import dev.rostrum.text.Views;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the clients' requests, and logs the slow ones. The engine's thread writes it, apart from
 * {@link #refused} and {@link #syncs}; any thread may read it.
 */
@SuppressWarnings("EnumOrdinal") // an index within this process
final class Metrics {
  private static final Logger LOG = LoggerFactory.getLogger("slow");

  /** Redis's commands come after the opcodes. */
  private static final int REDIS = 256;

  private static final int OPERATIONS = 2 * REDIS;
  private static final int NO_OPERATION = 0;
  private static final long SLOW_LOG_PAUSE_NANOS = 100_000_000;

  final Latencies syncs = new Latencies();

  private final AtomicReferenceArray<@Nullable Latencies> latencies =
      new AtomicReferenceArray<>(Protocol.values().length * OPERATIONS);
  private final Map<String, LongAdder> errors = new ConcurrentHashMap<>();
  private final Map<String, LongAdder> refusals = new ConcurrentHashMap<>();
  private final long slowNanos;
  private final AtomicLong slowRequests = new AtomicLong();
  private long lastSlowLine = System.nanoTime() - SLOW_LOG_PAUSE_NANOS;

  Metrics(Duration slow) {
    this.slowNanos = TimeUnit.NANOSECONDS.convert(slow);
    // A rate needs the series to exist before its first event.
    Stream.of(
            ErrorCode.BUSY,
            ErrorCode.MEMORY_FULL,
            ErrorCode.DISK_FULL,
            ErrorCode.HISTORY_FULL,
            ErrorCode.NO_MAJORITY,
            ErrorCode.UNAUTHORIZED,
            ErrorCode.FORBIDDEN)
        .forEach(code -> refusals.put(Views.word(code), new LongAdder()));
    errors.put(Views.word(ErrorCode.SERVER_FAILURE), new LongAdder());
  }

  /**
   * Counts a request that was turned away for want of room or of permission. Any thread may call
   * it.
   */
  void refused(ErrorCode reason) {
    count(refusals, Views.word(reason));
  }

  /** Counts an error that a front end found by itself. Any thread may call it. */
  void failed(String code) {
    count(errors, code);
  }

  private static void count(Map<String, LongAdder> counters, String label) {
    counters.computeIfAbsent(label, key -> new LongAdder()).increment();
  }

  void countRefusals(Parcel parcel) {
    parcel.refusals.forEach(this::refused);
    parcel.refusals.clear();
  }

  /** Counts a parcel whose replies are ready. A blocking pop's wait is no latency. */
  void observe(Parcel parcel, byte[] replies, int from, int to, long now) {
    Protocol protocol = parcel.protocol;
    if (protocol == null) {
      return;
    } else if (!parcel.refusals.isEmpty()) {
      countRefusals(parcel);
    }
    long nanos = parcel.kind == Parcel.Kind.BLOCKING_POP ? 0 : now - parcel.receivedAt;
    byte[] frames = parcel.frames.array();
    int operation = NO_OPERATION;
    int run = 0;
    for (int frame = 0, reply = from;
        reply < to;
        frame += Frames.length(frames, frame), reply += Frames.length(replies, reply)) {
      int next = operationOf(frames, frame);
      if (next != operation) {
        add(protocol, operation, nanos, run);
        operation = next;
        run = 0;
      }
      run++;
      if (next >= REDIS && parcel.kind != Parcel.Kind.BLOCKING_POP) {
        if (Frames.length(replies, reply) > Frames.HEADER_BYTES
            && replies[reply + Frames.HEADER_BYTES] == '-') {
          failed("redis");
        }
      } else if (next < REDIS && Frames.code(replies, reply) != Frames.STATUS_OK) {
        failed(Views.word(ErrorCode.ofStatus(Frames.code(replies, reply))));
      }
    }
    add(protocol, operation, nanos, run);
    if (nanos >= slowNanos) {
      noteSlow(protocol, parcel, operation, nanos, now);
    }
  }

  private static int operationOf(byte[] frames, int frame) {
    return Frames.isRedis(frames, frame)
        ? REDIS + Frames.code(frames, frame)
        : Frames.flags(frames, frame) == Frames.ANSWERED
            ? NO_OPERATION
            : Frames.code(frames, frame);
  }

  private void add(Protocol protocol, int operation, long nanos, int times) {
    if (operation != NO_OPERATION) {
      int index = protocol.ordinal() * OPERATIONS + operation;
      Latencies histogram = latencies.get(index);
      if (histogram == null) {
        histogram = new Latencies();
        latencies.set(index, histogram);
      }
      histogram.add(nanos, times);
    }
  }

  private static String nameOf(int operation) {
    if (operation < REDIS) {
      Opcode opcode = Opcode.of(operation);
      return opcode == null ? "other" : Views.word(opcode);
    }
    RedisCommand command = RedisCommand.of(operation - REDIS);
    return command == RedisCommand.LITERAL ? "other" : command.toString();
  }

  /** It names no player, since an erasure could not reach the line. */
  private void noteSlow(Protocol protocol, Parcel parcel, int operation, long nanos, long now) {
    slowRequests.addAndGet(parcel.count);
    if (now - lastSlowLine >= SLOW_LOG_PAUSE_NANOS) {
      lastSlowLine = now;
      LOG.atWarn()
          .addKeyValue("millis", nanos / 1_000_000)
          .addKeyValue("operation", nameOf(operation))
          .addKeyValue("protocol", Views.word(protocol))
          .addKeyValue("pipelined", parcel.count)
          .addKeyValue("client", parcel.recipient)
          .log("slow request");
    }
  }

  List<MetricSnapshot> snapshots() {
    HistogramSnapshot.Builder requests =
        HistogramSnapshot.builder()
            .name("rostrum_request_seconds")
            .help("From reading a request to its reply, the log's sync included.");
    Set<Labels> seen = new HashSet<>();
    for (int index = 0; index < latencies.length(); index++) {
      Latencies histogram = latencies.get(index);
      if (histogram != null) {
        Labels labels =
            Labels.of(
                "operation",
                nameOf(index % OPERATIONS),
                "protocol",
                Views.word(Protocol.values()[index / OPERATIONS]));
        if (seen.add(labels)) { // unknown opcodes share a name
          requests.dataPoint(histogram.snapshot(labels));
        }
      }
    }
    return List.of(
        requests.build(),
        HistogramSnapshot.builder()
            .name("rostrum_log_sync_seconds")
            .help("The syncs of the log; in a cluster, the time until a majority has one.")
            .dataPoint(syncs.snapshot(Labels.EMPTY))
            .build(),
        counters("rostrum_errors", "Replies that were errors, refusals included.", "code", errors),
        counters(
            "rostrum_refusals",
            "Requests turned away for want of room or permission.",
            "reason",
            refusals),
        Exposition.counter(
            "rostrum_slow_requests",
            "Requests that took longer than --slow-request.",
            slowRequests.get()));
  }

  private static MetricSnapshot counters(
      String name, String help, String label, Map<String, LongAdder> values) {
    CounterSnapshot.Builder counters = CounterSnapshot.builder().name(name).help(help);
    values.forEach(
        (key, value) ->
            counters.dataPoint(
                CounterSnapshot.CounterDataPointSnapshot.builder()
                    .labels(Labels.of(label, key))
                    .value(value.doubleValue())
                    .build()));
    return counters.build();
  }
}
