package dev.rostrum.cli;

import dev.rostrum.api.Clusters;
import dev.rostrum.api.Printable;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The verbs that show and change a cluster. Any of its nodes takes them. */
@Command(
    name = "cluster",
    description = "Show a cluster's nodes, add or remove one, or move the lead.",
    subcommands = {
      ClusterCommand.Status.class,
      ClusterCommand.Add.class,
      ClusterCommand.Remove.class,
      ClusterCommand.TransferLeader.class
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class ClusterCommand {
  private ClusterCommand() {}

  @Command(name = "status", description = "Show each node's role, and how far behind it is.")
  static final class Status extends ClientVerb {
    @Mixin private Format format;

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      List<Clusters.Member> nodes = client.call(new Clusters.Status(true));
      if (nodes.isEmpty()) {
        throw new IllegalStateException(
            "the node is not part of a cluster; see --cluster in rostrum serve --help");
      }
      format.printAll(out, nodes.stream().map(Views::member).toList());
    }
  }

  abstract static class Reform extends ClientVerb {
    abstract Clusters.Reform request();

    abstract String outcome();

    @Override
    Duration timeout() {
      return SLOW;
    }

    @Override
    void run(RostrumClient client, PrintWriter out) {
      client.call(request());
      out.println(Printable.of(outcome()));
    }
  }

  @Command(
      name = "add",
      description =
          "Add a node that is running on an empty directory, and wait until it has caught up.")
  static final class Add extends Reform {
    @Parameters(paramLabel = "ID=HOST:PORT", description = "The node, as in its own --cluster.")
    private String node;

    @Override
    Clusters.Reform request() {
      String[] parts = node.split("=", 2);
      if (parts.length < 2) {
        throw new IllegalArgumentException("name the node as ID=HOST:PORT");
      }
      return new Clusters.Reform(Clusters.Action.ADD, parts[0], parts[1]);
    }

    @Override
    String outcome() {
      return "added " + node;
    }
  }

  @Command(
      name = "remove",
      description = "Take a node out of the cluster, whether it is running or not.")
  static final class Remove extends Reform {
    @Parameters(paramLabel = "ID", description = "The node.")
    private String node;

    @Override
    Clusters.Reform request() {
      return new Clusters.Reform(Clusters.Action.REMOVE, node, "");
    }

    @Override
    String outcome() {
      return "removed " + node + ", which stops if it is running; delete its data directory";
    }
  }

  @Command(name = "transfer-leader", description = "Make another node the leader.")
  static final class TransferLeader extends Reform {
    @Parameters(
        paramLabel = "ID",
        arity = "0..1",
        showDefaultValue = CommandLine.Help.Visibility.NEVER,
        description = "The node. Default: the follower that is least behind.")
    private String node = "";

    @Override
    Clusters.Reform request() {
      return new Clusters.Reform(Clusters.Action.TRANSFER_LEADER, node, "");
    }

    @Override
    String outcome() {
      return (node.isEmpty() ? "another node" : "node " + node) + " leads";
    }
  }
}
