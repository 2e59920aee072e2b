package dev.rostrum.cluster;

import dev.rostrum.api.Clusters;
import dev.rostrum.api.Done;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Printable;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.persistence.ReplicaFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.protocol.GroupInfoReply;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who is in the cluster: shows that, and changes it. Any thread may use it. */
public final class Roster {
  private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

  /** For what goes through all of a node's data. */
  private static final Duration LONG_PATIENCE = Duration.ofHours(1);

  private static final long REPORT_MILLIS = 1500;
  private static final long HANDOVER_MILLIS = 1500;

  private final Replica replica;

  Roster(Replica replica) {
    this.replica = replica;
  }

  /** A node that has yet to be added knows only its options. */
  private List<RaftPeer> nodes() {
    Collection<RaftPeer> agreed = replica.raft().getRaftConf().getCurrentPeers();
    return (agreed.isEmpty() ? replica.options.peers() : agreed)
        .stream().sorted(Comparator.comparing(peer -> peer.getId().toString())).toList();
  }

  RaftPeer find(String id) {
    RaftPeer agreed = replica.raft().getRaftConf().getPeer(RaftPeerId.valueOf(id));
    String listed = replica.options.nodes().get(id);
    if (agreed != null) {
      return agreed;
    } else if (listed == null) {
      throw ErrorCode.NO_MAJORITY.exception("the address of node %s is not known yet", id);
    }
    return Peers.of(id, listed);
  }

  private long committed() {
    return replica.raft().getRaftLog().getLastCommittedIndex();
  }

  public Clusters.Member self() {
    String id = replica.options.nodeId();
    long applied = replica.applied();
    return new Clusters.Member(
        id,
        find(id).getAddress(),
        replica.leads()
            ? Clusters.Role.LEADER
            : replica.leader().isPresent() ? Clusters.Role.FOLLOWER : Clusters.Role.CANDIDATE,
        replica.raft().getInfo().getCurrentTerm(),
        applied,
        Math.max(0, committed() - applied),
        "");
  }

  WireWriter report() {
    WireWriter out = new WireWriter();
    self().write(out);
    return out;
  }

  /** Returns how many committed entries each other node has yet to store, if this one leads. */
  public Map<String, Long> followersBehind() {
    Map<String, Long> behind = new TreeMap<>();
    for (var commit :
        replica.leads()
            ? replica.raft().getCommitInfos()
            : List.<org.apache.ratis.proto.RaftProtos.CommitInfoProto>of()) {
      behind.put(
          commit.getServer().getId().toStringUtf8(),
          Math.max(0, committed() - commit.getCommitIndex()));
    }
    behind.remove(replica.options.nodeId());
    return behind;
  }

  /** Asks every node. How far one is behind goes by whichever knows of the most entries. */
  public CompletableFuture<List<Clusters.Member>> everyNode() {
    long known = committed();
    List<CompletableFuture<Clusters.Member>> reports =
        nodes().stream().map(this::reportOf).toList();
    return CompletableFuture.allOf(reports.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            done -> {
              List<Clusters.Member> members =
                  reports.stream().map(CompletableFuture::join).toList();
              long end =
                  members.stream()
                      .mapToLong(each -> each.applied() + each.behind())
                      .reduce(known, Math::max);
              return members.stream()
                  .map(
                      each ->
                          new Clusters.Member(
                              each.id(),
                              each.address(),
                              each.role(),
                              each.term(),
                              each.applied(),
                              end - each.applied(),
                              each.problem()))
                  .toList();
            });
  }

  private CompletableFuture<Clusters.Member> reportOf(RaftPeer peer) {
    if (replica.isBootstrapping() && !peer.getId().equals(replica.raft().getId())) {
      String id = peer.getId().toString();
      String problem = replica.bootstrap.getProblem(id);
      Clusters.Role role = problem.isEmpty() ? Clusters.Role.CANDIDATE : Clusters.Role.UNREACHABLE;
      return CompletableFuture.completedFuture(
          new Clusters.Member(id, peer.getAddress(), role, 0, 0, 0, problem));
    }
    return peer.getId().equals(replica.raft().getId())
        ? CompletableFuture.completedFuture(self())
        : Question.REPORT
            .ask(replica.peers, peer, 0)
            .exceptionallyCompose(staleConnection -> Question.REPORT.ask(replica.peers, peer, 0))
            .thenApply(Clusters.Member::read)
            .orTimeout(REPORT_MILLIS, TimeUnit.MILLISECONDS)
            .exceptionally(
                failure ->
                    new Clusters.Member(
                        peer.getId().toString(),
                        peer.getAddress(),
                        Clusters.Role.UNREACHABLE,
                        0,
                        0,
                        0,
                        Peers.describe(failure)));
  }

  /**
   * Asks every member of the current configuration, including both sides of a membership change,
   * whether it supports {@code formatVersion}. The call does not block, and the future never fails.
   *
   * @return false if a member is unreachable, runs a release that does not report its version, or
   *     reports a lower one; also if this node is not a member, or the members change meanwhile
   */
  public CompletableFuture<Boolean> allMembersSupport(int formatVersion) {
    return CompletableFuture.supplyAsync(this::getConfiguredMembers, replica.threads)
        .thenCompose(
            members ->
                members.stream()
                    .map(member -> fetchFormatVersion(member).thenApply(v -> v >= formatVersion))
                    .reduce(
                        CompletableFuture.completedFuture(
                            members.contains(replica.raft().getPeer())),
                        (left, right) -> left.thenCombine(right, Boolean::logicalAnd))
                    .thenApply(supported -> supported && members.equals(getConfiguredMembers())))
        .exceptionally(unanswered -> false);
  }

  private Set<RaftPeer> getConfiguredMembers() {
    return Set.copyOf(replica.raft().getRaftConf().getAllPeers());
  }

  private CompletableFuture<Integer> fetchFormatVersion(RaftPeer member) {
    if (member.getId().equals(replica.raft().getId())) {
      return CompletableFuture.completedFuture(ReplicaFiles.getSupportedFormatVersion());
    }
    return Question.FORMAT_VERSION
        .ask(replica.peers, member, 0)
        .exceptionallyCompose(
            staleConnection -> Question.FORMAT_VERSION.ask(replica.peers, member, 0))
        .thenApply(WireReader::readInt)
        .orTimeout(REPORT_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** Passes on, in time, why each node that does not answer does not. */
  @SuppressWarnings("FutureReturnValueIgnored") // a report cannot fail
  public void explainSilence(Consumer<String> listener) {
    CompletableFuture.completedFuture(Done.DONE)
        .thenCompose(done -> everyNode())
        .exceptionally(notRunning -> List.of())
        .thenAccept(
            nodes ->
                listener.accept(
                    nodes.stream()
                        .filter(node -> !node.problem().isEmpty())
                        .map(node -> "; node " + node.id() + ": " + node.problem())
                        .collect(Collectors.joining())));
  }

  /** Has every node purge its files, and fails naming those that have not. */
  public CompletableFuture<Done> purgeEverywhere() {
    return askEveryNode(Question.PURGE, "not every node has purged its files")
        .thenApply(replies -> Done.DONE);
  }

  /** Has every node delete its recovery files, and returns the total count. */
  public CompletableFuture<Long> deleteRecoveryFilesEverywhere() {
    return askEveryNode(
            Question.DELETE_RECOVERY_FILES, "not every node has deleted its recovery files")
        .thenApply(replies -> replies.stream().mapToLong(WireReader::readLong).sum());
  }

  /** Waits for every node, then fails with {@code failurePrefix} and each node that failed. */
  private CompletableFuture<List<WireReader>> askEveryNode(
      Question question, String failurePrefix) {
    return CompletableFuture.supplyAsync(
        () -> {
          try (Peers slowPeers =
              new Peers(
                  replica.options, replica.group.getGroupId(), LONG_PATIENCE, replica.threads)) {
            Map<RaftPeerId, CompletableFuture<WireReader>> replies = new LinkedHashMap<>();
            for (RaftPeer peer : nodes()) {
              replies.put(peer.getId(), askIfReachable(question, slowPeers, peer));
            }
            StringBuilder failures = new StringBuilder();
            replies.forEach(
                (id, reply) ->
                    failures.append(
                        reply
                            .handle(
                                (body, failure) ->
                                    failure == null
                                        ? ""
                                        : "; node " + id + ": " + Peers.describe(failure))
                            .join()));
            if (!failures.isEmpty()) {
              throw ErrorCode.SERVER_FAILURE.exception("%s%s", failurePrefix, failures);
            }
            return replies.values().stream().map(CompletableFuture::join).toList();
          }
        },
        replica.threads);
  }

  /** The report comes first, since a node that is silent would be waited for long. */
  private CompletableFuture<WireReader> askIfReachable(
      Question question, Peers slowPeers, RaftPeer peer) {
    return reportOf(peer)
        .thenCompose(
            report ->
                report.problem().isEmpty()
                    ? question.ask(slowPeers, peer, 0)
                    : CompletableFuture.failedFuture(new IOException(report.problem())));
  }

  public CompletableFuture<Done> reform(Clusters.Reform request) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            switch (request.action()) {
              case ADD ->
                  add(
                      Peers.of(
                          ClusterOptions.checkedId(request.node()),
                          ClusterOptions.checkedAddress(request.address())));
              case REMOVE -> remove(member(request.node()));
              case TRANSFER_LEADER ->
                  transferTo(request.node().isEmpty() ? successor() : member(request.node()));
            }
            return Done.DONE;
          } catch (IOException | StatusRuntimeException e) {
            throw ErrorCode.SERVER_FAILURE.exception(
                "%s; see rostrum cluster status", Peers.describe(e));
          }
        },
        replica.threads);
  }

  private RaftPeer member(String id) {
    return nodes().stream()
        .filter(peer -> peer.getId().toString().equals(id))
        .findAny()
        .orElseThrow(
            () ->
                ErrorCode.BAD_REQUEST.exception(
                    "the cluster has no node '%.64s'", Printable.of(id)));
  }

  private RaftPeer leader() {
    return find(
        replica
            .leader()
            .orElseThrow(
                () ->
                    ErrorCode.NO_MAJORITY.exception(
                        "the cluster has no leader: most of its nodes must be running")));
  }

  private void add(RaftPeer node) throws IOException {
    List<RaftPeer> present = nodes();
    if (present.stream()
        .anyMatch(
            peer ->
                peer.getId().equals(node.getId()) || peer.getAddress().equals(node.getAddress()))) {
      throw ErrorCode.BAD_REQUEST.exception(
          "the cluster has a node with that id or address already");
    }
    Limits.checkCount(present.size() + 1L, Limits.MAX_CLUSTER_NODES, "the number of nodes");
    GroupInfoReply found;
    try {
      found = Peers.groupOf(replica.options, node);
    } catch (IOException e) {
      throw ErrorCode.BAD_REQUEST.exception(
          "no node answers at %s (%s); start it first, with this cluster's key",
          node.getAddress(), Peers.describe(e));
    }
    if (!found.getRaftGroupId().equals(replica.group.getGroupId())) {
      throw ErrorCode.BAD_REQUEST.exception(
          "the node at %s is of another cluster; start it on an empty directory, with a running node of this one in its --cluster",
          node.getAddress());
    } else if (!found
        .getRoleInfoProto()
        .getSelf()
        .getId()
        .toStringUtf8()
        .equals(node.getId().toString())) {
      throw ErrorCode.BAD_REQUEST.exception("the node at %s has another id", node.getAddress());
    }
    setNodes(leader(), present, Stream.concat(present.stream(), Stream.of(node)).toList());
  }

  private void remove(RaftPeer node) throws IOException {
    List<RaftPeer> present = nodes();
    List<RaftPeer> rest =
        present.stream().filter(peer -> !peer.getId().equals(node.getId())).toList();
    if (2 * answering(node).count() <= rest.size()) {
      throw ErrorCode.BAD_REQUEST.exception(
          "without node %s the cluster would have no majority running", node.getId());
    }
    RaftPeer leader = leader();
    if (leader.getId().equals(node.getId())) {
      leader = successor();
      transferTo(leader);
    }
    setNodes(leader, present, rest);
  }

  private Stream<Clusters.Member> answering(RaftPeer except) {
    return everyNode().join().stream()
        .filter(each -> each.problem().isEmpty() && !each.id().equals(except.getId().toString()));
  }

  private RaftPeer successor() {
    return find(
        answering(leader())
            .min(Comparator.comparingLong(Clusters.Member::behind))
            .orElseThrow(() -> ErrorCode.BAD_REQUEST.exception("no other node is running"))
            .id());
  }

  private void setNodes(RaftPeer leader, List<RaftPeer> present, List<RaftPeer> wanted)
      throws IOException {
    try (RaftClient client =
        Peers.connect(replica.options, replica.group.getGroupId(), leader, LONG_PATIENCE)) {
      client
          .admin()
          .setConfiguration(
              SetConfigurationRequest.Arguments.newBuilder()
                  .setServersInCurrentConf(present)
                  .setServersInNewConf(wanted)
                  .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                  .build());
    }
  }

  private void transferTo(RaftPeer node) throws IOException {
    if (!reportOf(node).join().problem().isEmpty()) {
      throw ErrorCode.BAD_REQUEST.exception("node %s does not answer", node.getId());
    }
    try (RaftClient client =
        Peers.connect(
            replica.options,
            replica.group.getGroupId(),
            leader(),
            Duration.ofMillis(2 * HANDOVER_MILLIS))) {
      client.admin().transferLeadership(node.getId(), HANDOVER_MILLIS);
    }
  }

  /** Spares the others an election, if this node leads and is about to stop. */
  public void handOver() {
    try {
      if (replica.leads() && nodes().size() > 1) {
        transferTo(successor());
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("no other node has taken over the lead: {}", Peers.describe(e));
    }
  }
}
