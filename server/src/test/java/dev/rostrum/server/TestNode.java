package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RostrumException;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.engine.clock.TrustedClock;
import dev.rostrum.history.HistoryOptions;
import dev.rostrum.persistence.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A node in this process, on a clock that the test sets, and a client of it. */
public final class TestNode implements Closeable {
  static final ClientOptions PATIENT = ClientOptions.DEFAULT.withTimeout(Duration.ofSeconds(60));

  /** The wall clock and the monotonic clock, so that setting it is the passing of time. */
  public final AtomicLong clock;

  /** Added to the wall clock alone. */
  public final AtomicLong wallClockStep = new AtomicLong();

  public final RostrumClient client;

  final List<Throwable> fatal = new CopyOnWriteArrayList<>();
  private final Node node;
  private final ClientOptions clientOptions;

  public TestNode(Path data) throws IOException {
    this(data, 1, SyncPolicy.ALWAYS, 1);
  }

  public TestNode(Path data, int partitions, SyncPolicy sync, int cores) throws IOException {
    this(
        new NodeOptions(
            data,
            0,
            OptionalInt.of(0),
            OptionalInt.of(0),
            partitions,
            sync,
            cores,
            Access.LOOPBACK,
            Quotas.DEFAULT,
            HistoryOptions.DEFAULT,
            Duration.ofDays(1),
            null),
        new Disk(0),
        PATIENT);
  }

  TestNode(Path data, Quotas quotas, Disk disk) throws IOException {
    this(options(data, Access.LOOPBACK, quotas), disk, PATIENT);
  }

  TestNode(NodeOptions options, Disk disk, ClientOptions clientOptions) throws IOException {
    this(options, disk, clientOptions, Instant.now());
  }

  /** A node that starts at {@code start}. */
  public TestNode(Path data, Instant start) throws IOException {
    this(options(data, Access.LOOPBACK, Quotas.DEFAULT), new Disk(0), PATIENT, start);
  }

  TestNode(NodeOptions options, Disk disk, ClientOptions clientOptions, Instant start)
      throws IOException {
    this.clock = new AtomicLong(EpochNanos.of(start));
    this.clientOptions = clientOptions;
    node =
        Node.start(
            options,
            disk,
            new TrustedClock(() -> clock.get() + wallClockStep.get(), clock::get),
            fatal::add);
    client = connect();
  }

  /** A node whose history goes to this place. */
  public TestNode(Path data, HistoryOptions history) throws IOException {
    this(
        new NodeOptions(
            data,
            0,
            OptionalInt.of(0),
            OptionalInt.of(0),
            2,
            SyncPolicy.ALWAYS,
            1,
            Access.LOOPBACK,
            Quotas.DEFAULT,
            history,
            Duration.ofDays(1),
            null),
        new Disk(0),
        PATIENT);
  }

  static NodeOptions options(Path data, Access access, Quotas quotas) {
    return new NodeOptions(
        data,
        0,
        OptionalInt.of(0),
        OptionalInt.of(0),
        1,
        SyncPolicy.ALWAYS,
        1,
        access,
        quotas,
        HistoryOptions.DEFAULT,
        Duration.ofDays(1),
        null);
  }

  public int port() {
    return node.address().getPort();
  }

  public int respPort() {
    return node.respPort().orElseThrow();
  }

  public int httpPort() {
    return node.httpPort().orElseThrow();
  }

  RostrumClient connect() {
    return RostrumClient.connect("127.0.0.1", port(), clientOptions);
  }

  /** Returns the code that a call fails with, or null if it succeeds. */
  public static ErrorCode failureOf(Runnable call) {
    try {
      call.run();
      return null;
    } catch (RostrumException e) {
      return e.code();
    }
  }

  /** Copies an idle node's files, which are what a crash would leave. */
  public static Path crashCopy(Path data, Path copy) throws IOException {
    Files.createDirectories(copy);
    try (Stream<Path> files = Files.list(data)) {
      for (Path file : files.filter(each -> !each.endsWith("lock")).toList()) {
        Files.copy(file, copy.resolve(file.getFileName()));
      }
    }
    return copy;
  }

  @Override
  public void close() throws IOException {
    client.close();
    node.close();
    assertThat(fatal).isEmpty();
  }
}
