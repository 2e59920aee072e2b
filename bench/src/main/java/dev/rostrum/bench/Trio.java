package dev.rostrum.bench;

import dev.rostrum.api.Clusters;
import dev.rostrum.api.RostrumException;
import dev.rostrum.client.RostrumClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Three servers on this machine that acknowledge a write once two have synced it. The first is the
 * one that leads.
 */
final class Trio {
  private static final int SERVERS = 3;

  private final List<Integer> ports = new ArrayList<>();

  Trio() throws IOException {
    while (ports.size() < SERVERS) {
      ports.add(ServerProcess.freePort());
    }
  }

  /** Starts Rostrum's second and third node, and returns the first one's options. */
  List<String> startNodes(String program, ServerProcess process) throws IOException {
    String cluster =
        IntStream.range(0, SERVERS)
            .mapToObj(node -> node + "=127.0.0.1:" + ports.get(node))
            .collect(Collectors.joining(",", "--cluster=", ""));
    for (int node = 1; node < SERVERS; node++) {
      process.startCompanion(
          List.of(
              program,
              "serve",
              "--port=0",
              "--resp-port=off",
              "--http-port=off",
              "--partitions=1",
              "--node-id=" + node,
              cluster));
    }
    return List.of("--node-id=0", cluster);
  }

  /** Returns whether the first node now leads the other two. */
  static boolean takeTheLead(int port) {
    try (RostrumClient client = RostrumClient.connect("127.0.0.1", port)) {
      client.call(new Clusters.Reform(Clusters.Action.TRANSFER_LEADER, "0", ""));
      return client.call(new Clusters.Status(true)).stream()
          .map(Clusters.Member::role)
          .toList()
          .equals(List.of(Clusters.Role.LEADER, Clusters.Role.FOLLOWER, Clusters.Role.FOLLOWER));
    } catch (RostrumException notYet) {
      return false;
    }
  }

  /** Starts a peer's two replicas, with the primary's command. */
  void startReplicas(List<String> primary, int primaryPort, ServerProcess process)
      throws IOException {
    for (int replica = 1; replica < SERVERS; replica++) {
      List<String> command = new ArrayList<>(primary);
      Collections.addAll(
          command, "--port", "" + ports.get(replica), "--replicaof", "127.0.0.1", "" + primaryPort);
      process.startCompanion(command);
    }
  }

  static boolean areOnline(String replicationInfo) {
    return replicationInfo.lines().filter(line -> line.contains("state=online")).count()
        == SERVERS - 1;
  }
}
