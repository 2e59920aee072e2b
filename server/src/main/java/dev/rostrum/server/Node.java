package dev.rostrum.server;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.cluster.ClusterOptions;
import dev.rostrum.cluster.Ledger;
import dev.rostrum.cluster.Replica;
import dev.rostrum.engine.clock.TrustedClock;
import dev.rostrum.persistence.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A running server. It has one {@link Service} for life unless it is part of a cluster and falls
 * far behind: it then ends that one, and starts another on a copy of the leader's data.
 */
public final class Node implements Closeable {
  final NodeStatus status;

  private final Service.Setting setting;
  private final Map<Protocol, Integer> ports;

  /** Null between two services, so that only one state is in memory, and after the last. */
  private volatile @Nullable Service service;

  private Node(Service.Setting setting, Service service) {
    this.status = setting.status();
    this.setting = setting;
    this.ports = service.ports();
    this.service = service;
  }

  /**
   * Returns once the node has its data and listens. In a cluster the other nodes need not be
   * running yet.
   *
   * @param onFatal told when the log cannot be written or an invariant breaks; it should end the
   *     process, since the node acknowledges no write afterwards
   */
  public static Node start(
      NodeOptions options, Disk disk, InstantSource clock, Consumer<Throwable> onFatal)
      throws IOException {
    return start(
        options,
        disk,
        new TrustedClock(() -> EpochNanos.of(clock.instant()), System::nanoTime),
        onFatal);
  }

  static Node start(NodeOptions options, Disk disk, TrustedClock clock, Consumer<Throwable> onFatal)
      throws IOException {
    NodeStatus status = new NodeStatus(clock, options.sync(), options.quotas());
    Replica replica = null;
    ClusterOptions cluster = options.cluster();
    if (cluster != null) {
      cluster.requireKeyUnlessPrivate(options.access().tokens().areRequired());
      replica = new Replica(cluster, options.data(), disk, clock, Threads.named("cluster"));
      status.lastClientId.set(Ledger.firstClientOf(replica.origin));
    }
    Clients clients =
        new Clients(
            options.quotas(), options.access().tokens(), new Metrics(options.slowRequest()));
    Service.Setting setting = new Service.Setting(options, disk, status, clients, replica, onFatal);
    Node node = new Node(setting, new Service(setting, options.ports()));
    try {
      if (replica != null) {
        replica.start(node::replaceService, onFatal);
      }
      return node;
    } catch (IOException | RuntimeException e) {
      node.close();
      throw e;
    }
  }

  private synchronized void replaceService() {
    if (service == null) {
      throw new CancellationException("the node is stopping");
    }
    try {
      endService();
      service = new Service(setting, ports);
    } catch (IOException | RuntimeException | Error e) {
      setting.onFatal().accept(e);
      throw new IllegalStateException(e);
    }
  }

  private void endService() throws IOException {
    Service ending = service;
    Replica replica = setting.replica();
    service = null;
    try {
      if (ending != null) {
        ending.close();
      }
    } finally {
      if (replica != null) {
        replica.attach(null);
      }
    }
  }

  private Service service() {
    Service present = service;
    if (present == null) {
      throw ErrorCode.UNAVAILABLE.exception(
          "the node is stopping, or loading a copy of the leader's data");
    }
    return present;
  }

  /** Returns a client inside the process, which needs no token. */
  Leaderboards localClient() {
    return new LocalClient(parcel -> service().pipeline.submit(parcel)).blocking();
  }

  long directoryId() {
    return service().storage.id();
  }

  public InetSocketAddress address() {
    return new InetSocketAddress(
        setting.options().access().bind(), port(Protocol.BINARY).orElseThrow());
  }

  public OptionalInt respPort() {
    return port(Protocol.RESP);
  }

  public OptionalInt httpPort() {
    return port(Protocol.HTTP);
  }

  private OptionalInt port(Protocol protocol) {
    Integer port = ports.get(protocol);
    return port == null ? OptionalInt.empty() : OptionalInt.of(port);
  }

  /** Hands over the lead, answers the requests that it has begun, and writes a snapshot. */
  @Override
  public synchronized void close() throws IOException {
    try (Replica replica = setting.replica()) {
      if (replica != null) {
        replica.roster.handOver();
      }
      endService();
    }
  }
}
