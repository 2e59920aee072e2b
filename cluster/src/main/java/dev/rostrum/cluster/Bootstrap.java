package dev.rostrum.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.protocol.GroupInfoReply;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.util.ProtoUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether a node without a log founds a cluster or joins one.
 *
 * <p>An empty directory may be new, or may have lost writes that the node acknowledged. In the
 * second case the node's vote could elect a leader that lacks those writes. So the node runs Ratis
 * with an empty configuration, which cannot vote, until one of these is established:
 *
 * <ul>
 *   <li>Every founder is empty, so nothing was ever committed. Each founder records that on disk
 *       ({@link Phase#CONFIRMED}), and none votes until all have. So a founder that finds a log
 *       elsewhere and has no such record has lost its data.
 *   <li>The leader's configuration does not contain this node, which then waits to be added. Only
 *       the leader is trusted, since another node's configuration may be stale.
 * </ul>
 *
 * <p>Nodes read each other's phase from the group that Ratis reports. One thread at a time drives
 * this class; any thread may call {@link #getProblem}.
 */
final class Bootstrap {
  private static final Logger LOG = LoggerFactory.getLogger(Bootstrap.class);

  enum Phase {
    /** Runs a placeholder group, so that it also rejects the entries of any leader. */
    UNCONFIRMED,
    /** Runs the founders' group with an empty configuration. */
    CONFIRMED,
    /** Runs the founders' group, and votes. */
    FOUNDER,
    /** Runs an existing cluster's group with an empty configuration, until it is added. */
    JOINER
  }

  /** A phase, and the group that Ratis runs during it. */
  record State(Phase phase, RaftGroup group) {
    boolean isFinal() {
      return phase == Phase.FOUNDER || phase == Phase.JOINER;
    }
  }

  private final Membership membership;
  private final ClusterOptions options;
  private final Executor threads;
  private final List<RaftPeer> otherNodes;

  /** Founders agree on both ids because they derive from the list that they all have. */
  private final RaftGroupId foundersId;

  private final RaftGroupId placeholderId;

  /** Why each node did not answer the latest poll, by node id. */
  private final Map<String, String> problems = new ConcurrentHashMap<>();

  private String lastLoggedReason = "";

  Bootstrap(Membership membership, Executor threads) {
    this.membership = membership;
    this.options = membership.options();
    this.threads = threads;
    this.otherNodes =
        options.peers().stream()
            .filter(peer -> !peer.getId().toString().equals(options.nodeId()))
            .toList();
    this.foundersId = deriveGroupId(options.nodes().toString());
    this.placeholderId = deriveGroupId("unconfirmed " + options.nodes());
  }

  private static RaftGroupId deriveGroupId(String name) {
    return RaftGroupId.valueOf(UUID.nameUUIDFromBytes(name.getBytes(UTF_8)));
  }

  /** Polls the other nodes once, before this one listens, and returns the state to start in. */
  State begin() throws IOException {
    State initial =
        membership.isConfirmed(foundersId)
            ? new State(Phase.CONFIRMED, RaftGroup.valueOf(foundersId))
            : new State(Phase.UNCONFIRMED, RaftGroup.valueOf(placeholderId));
    List<GroupInfoReply> replies = pollOtherNodes();
    if (replies.stream().noneMatch(Bootstrap::hasLog)) {
      requireSameList(replies);
    }
    State next = computeNextState(initial, replies);
    saveState(next);
    return next;
  }

  private void requireSameList(List<GroupInfoReply> replies) throws IOException {
    for (GroupInfoReply reply : replies) {
      if (!hasSameList(reply)) {
        throw new IOException(
            "node '"
                + reply.getRoleInfoProto().getSelf().getId().toStringUtf8()
                + "' was started with another --cluster, and has no leader yet; founding nodes need the same list");
      }
    }
  }

  /**
   * Polls the other nodes, and returns the state that follows, or {@code current} to keep waiting.
   *
   * @throws IOException if this node is a member that has lost its data
   */
  State pollNextState(State current) throws IOException {
    return computeNextState(current, pollOtherNodes());
  }

  /** Makes a state durable. It must precede running the state's group. */
  void saveState(State state) throws IOException {
    if (state.phase() == Phase.JOINER) {
      membership.saveGroup(state.group());
      return;
    }
    membership.saveGroup(RaftGroup.valueOf(foundersId, options.peers()));
    if (state.phase() != Phase.UNCONFIRMED) {
      membership.markConfirmed(foundersId);
    }
  }

  /** Returns why a node did not answer the latest poll, or an empty string if it answered. */
  String getProblem(String nodeId) {
    return problems.getOrDefault(nodeId, "");
  }

  private State computeNextState(State current, List<GroupInfoReply> replies) throws IOException {
    if (current.phase() == Phase.UNCONFIRMED && replies.stream().anyMatch(Bootstrap::hasLog)) {
      Optional<GroupInfoReply> leader = findLeader(replies);
      if (leader.isPresent()) {
        requireNotMember(leader.get().getGroup());
        return new State(Phase.JOINER, RaftGroup.valueOf(leader.get().getRaftGroupId()));
      }
      logWaiting("the cluster has data but no leader");
      return current;
    }
    List<GroupInfoReply> founders = replies.stream().filter(this::hasSameList).toList();
    if (current.phase() == Phase.UNCONFIRMED && founders.size() < otherNodes.size()) {
      logWaiting("not every node of --cluster has confirmed that it is empty too");
      return current;
    }
    boolean allConfirmed =
        founders.stream().filter(reply -> reply.getRaftGroupId().equals(foundersId)).count()
            == otherNodes.size();
    boolean anyVotes = founders.stream().anyMatch(reply -> !reply.getGroup().getPeers().isEmpty());
    return allConfirmed || anyVotes
        ? new State(Phase.FOUNDER, RaftGroup.valueOf(foundersId, options.peers()))
        : new State(Phase.CONFIRMED, RaftGroup.valueOf(foundersId));
  }

  private boolean hasSameList(GroupInfoReply reply) {
    return reply.getRaftGroupId().equals(foundersId)
        || reply.getRaftGroupId().equals(placeholderId);
  }

  private static boolean hasLog(GroupInfoReply reply) {
    return reply.getLogInfoProto().getLastEntry().getTerm() > 0
        || reply.getLogInfoProto().getLastSnapshot().getIndex() > 0;
  }

  private static boolean isLeader(GroupInfoReply reply) {
    return reply.getRoleInfoProto().getRole() == RaftPeerRole.LEADER;
  }

  /** The leader need not be in {@code --cluster}: a follower reports its address. */
  private Optional<GroupInfoReply> findLeader(List<GroupInfoReply> replies) {
    return replies.stream()
        .filter(Bootstrap::isLeader)
        .findAny()
        .or(
            () ->
                replies.stream()
                    .map(
                        reply -> reply.getRoleInfoProto().getFollowerInfo().getLeaderInfo().getId())
                    .filter(leader -> !leader.getAddress().isEmpty())
                    .map(ProtoUtils::toRaftPeer)
                    .flatMap(leader -> fetchGroupInfo(leader).stream())
                    .filter(Bootstrap::isLeader)
                    .findAny());
  }

  private void requireNotMember(RaftGroup cluster) throws IOException {
    String id = options.nodeId();
    if (cluster.getPeer(RaftPeerId.valueOf(id)) != null) {
      IOException failure =
          new IOException(
              "the cluster knows node '"
                  + id
                  + "' as a member, and this directory is empty; check --data or, if the data is lost, run rostrum cluster remove "
                  + id
                  + ", start it again, and add it");
      failure.setStackTrace(new StackTraceElement[0]); // an operator's error, not a defect
      throw failure;
    }
  }

  private List<GroupInfoReply> pollOtherNodes() {
    List<CompletableFuture<Optional<GroupInfoReply>>> replies =
        otherNodes.stream()
            .map(peer -> CompletableFuture.supplyAsync(() -> fetchGroupInfo(peer), threads))
            .toList();
    return replies.stream().flatMap(reply -> reply.join().stream()).toList();
  }

  private Optional<GroupInfoReply> fetchGroupInfo(RaftPeer peer) {
    String id = peer.getId().toString();
    try {
      GroupInfoReply reply = Peers.groupOf(options, peer);
      String actualId = reply.getRoleInfoProto().getSelf().getId().toStringUtf8();
      if (!actualId.equals(id) && !hasLog(reply) && hasSameList(reply)) {
        throw new IOException("node " + actualId + " answers at " + peer.getAddress());
      } else if (hasLog(reply) || hasSameList(reply)) {
        problems.remove(id);
      } else {
        problems.put(id, "it was started with another --cluster");
      }
      return Optional.of(reply);
    } catch (IOException e) {
      problems.put(id, Peers.describe(e));
      return Optional.empty();
    }
  }

  private void logWaiting(String reason) {
    if (!reason.equals(lastLoggedReason)) {
      lastLoggedReason = reason;
      LOG.info(
          "this node is empty and does not vote yet: {}{}",
          reason,
          problems.entrySet().stream()
              .map(problem -> "; node " + problem.getKey() + ": " + problem.getValue())
              .sorted()
              .collect(Collectors.joining()));
    }
  }
}
