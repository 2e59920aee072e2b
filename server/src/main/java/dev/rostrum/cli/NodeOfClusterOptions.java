package dev.rostrum.cli;

import dev.rostrum.cluster.ClusterKey;
import dev.rostrum.cluster.ClusterOptions;
import dev.rostrum.text.Values;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that make a node part of a cluster. */
final class NodeOfClusterOptions {
  @Option(names = "--node-id", paramLabel = "ID", description = "Which node of --cluster this is.")
  private @Nullable String nodeId;

  @Option(
      names = "--cluster",
      paramLabel = "ID=HOST:PORT,...",
      description = "The nodes, and where each listens to the others.")
  private @Nullable String nodes;

  @Option(
      names = "--cluster-key",
      paramLabel = "FILE",
      description =
          "The PEM key and certificate that the nodes share; needed beyond loopback, or with tokens.")
  private @Nullable Path key;

  /** Returns null for a single node. */
  @Nullable ClusterOptions read() throws IOException {
    if (nodeId == null && nodes == null && key == null) {
      return null;
    } else if (nodeId == null || nodes == null) {
      throw new IllegalArgumentException("a cluster's node needs both --node-id and --cluster");
    }
    return ClusterOptions.parse(
        nodeId,
        nodes,
        key == null ? null : ClusterKey.read(Values.secrets(key, "--cluster-key"), key.toString()));
  }
}
