package dev.rostrum.cluster;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.Addresses;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Printable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/**
 * A node's place in a cluster.
 *
 * @param nodes each node's {@code HOST:PORT} by its id. Once the cluster exists, its log says who
 *     belongs to it
 * @param key what the nodes prove themselves to each other with; null for none, and no encryption
 */
public record ClusterOptions(
    String nodeId, SortedMap<String, String> nodes, @Nullable ClusterKey key) {
  /** Reads {@code a=HOST:PORT,b=HOST:PORT}. */
  public static ClusterOptions parse(String nodeId, String list, @Nullable ClusterKey key) {
    SortedMap<String, String> nodes = new TreeMap<>();
    for (String node : list.split(",", -1)) {
      String[] parts = node.split("=", 2);
      if (parts.length < 2) {
        throw ErrorCode.BAD_REQUEST.exception(
            "--cluster needs ID=HOST:PORT for each node, with commas between, and has '%.300s'",
            node);
      }
      String address = checkedAddress(parts[1]);
      if (nodes.containsValue(address) || nodes.put(checkedId(parts[0].strip()), address) != null) {
        throw ErrorCode.BAD_REQUEST.exception(
            "--cluster has the id or the address of '%s' twice", node.strip());
      }
    }
    Limits.checkCount(nodes.size(), Limits.MAX_CLUSTER_NODES, "the number of nodes");
    if (!nodes.containsKey(nodeId)) {
      throw ErrorCode.BAD_REQUEST.exception(
          "--node-id '%.64s' is not among those of --cluster: %s",
          nodeId, String.join(", ", nodes.keySet()));
    }
    return new ClusterOptions(nodeId, nodes, key);
  }

  static String checkedId(String id) {
    if (!id.matches("\\w[\\w.-]{0,62}")) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%.64s' is no id for a node: use up to 63 letters, digits, dots, dashes and underscores",
          Printable.of(id));
    }
    return id;
  }

  static String checkedAddress(String text) {
    return Addresses.format(Addresses.parse(text, 0));
  }

  /** Returns where this node listens to the others. */
  InetSocketAddress ownAddress() {
    return Addresses.parse(requireNonNull(nodes.get(nodeId)), 0);
  }

  /** Refuses to leave the port open to anyone whom the clients' ports would turn away. */
  public void requireKeyUnlessPrivate(boolean hasTokens) throws IOException {
    if (key == null
        && (hasTokens
            || !InetAddress.getByName(ownAddress().getHostString()).isLoopbackAddress())) {
      throw new IllegalArgumentException(
          "a cluster "
              + (hasTokens ? "with tokens" : "beyond this machine")
              + " needs --cluster-key FILE, the same on every node; make it with: "
              + ClusterKey.COMMAND);
    }
  }

  /** Ratis would report a taken port with three stack traces. */
  void requireFreePort() throws IOException {
    try {
      new ServerSocket(
              ownAddress().getPort(), 1, InetAddress.getByName(ownAddress().getHostString()))
          .close();
    } catch (IOException e) {
      throw new IOException(
          "cannot listen on " + nodes.get(nodeId) + " of --cluster: " + e.getMessage(), e);
    }
  }

  List<RaftPeer> peers() {
    return nodes.entrySet().stream().map(node -> Peers.of(node.getKey(), node.getValue())).toList();
  }
}
