package dev.rostrum.server;

import dev.rostrum.cluster.ClusterOptions;
import dev.rostrum.engine.Engine;
import dev.rostrum.history.HistoryOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * How to run a node.
 *
 * @param port the port of the binary protocol, or 0 for any free one
 * @param respPort the same for Redis's protocol, unless that is off
 * @param httpPort the same for HTTP
 * @param slowRequest a request that takes this long is logged
 * @param cores the number of cores to size the thread pools for
 * @param cluster null for a single node
 */
public record NodeOptions(
    Path data,
    int port,
    OptionalInt respPort,
    OptionalInt httpPort,
    int partitions,
    SyncPolicy sync,
    int cores,
    Access access,
    Quotas quotas,
    HistoryOptions history,
    Duration slowRequest,
    @Nullable ClusterOptions cluster) {
  public static final int DEFAULT_HTTP_PORT = 7422;
  public static final int DEFAULT_RESP_PORT = 7421;

  private static final int MAX_DEFAULT_PARTITIONS = 2;
  private static final int CORES_PER_PARTITION = 4;

  public NodeOptions {
    checkPort(port);
    respPort.ifPresent(NodeOptions::checkPort);
    httpPort.ifPresent(NodeOptions::checkPort);
    Engine.checkPartitions(partitions);
    if (cluster != null && sync != SyncPolicy.ALWAYS) {
      throw new IllegalArgumentException(
          "a cluster syncs every write, so it takes no --sync everysec");
    }
  }

  /** Returns the ports that are not off. */
  Map<Protocol, Integer> ports() {
    Map<Protocol, Integer> ports = new EnumMap<>(Map.of(Protocol.BINARY, port));
    respPort.ifPresent(number -> ports.put(Protocol.RESP, number));
    httpPort.ifPresent(number -> ports.put(Protocol.HTTP, number));
    return ports;
  }

  /** Returns the options of a node on any free ports of the loopback interface, without RESP. */
  public static NodeOptions local(Path data) {
    return new NodeOptions(
        data,
        0,
        OptionalInt.empty(),
        OptionalInt.of(0),
        1,
        SyncPolicy.ALWAYS,
        1,
        Access.LOOPBACK,
        Quotas.DEFAULT,
        HistoryOptions.DEFAULT,
        Duration.ofDays(1),
        null);
  }

  private static void checkPort(int port) {
    if (port < 0 || port > 65_535) {
      throw new IllegalArgumentException("a port must be from 0 to 65535, not " + port);
    }
  }

  /** Partitions speed up writes and slow down ranks, so there are few. */
  public static int defaultPartitions(int cores) {
    return Math.max(1, Math.min(MAX_DEFAULT_PARTITIONS, cores / CORES_PER_PARTITION));
  }
}
