package dev.rostrum.cluster;

import dev.rostrum.engine.clock.TrustedClock;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.ProtoUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The calls that Ratis makes to a node. It only passes entries on: the engine runs them on its own
 * thread.
 */
final class RatisHooks extends BaseStateMachine {
  private static final Logger LOG = LoggerFactory.getLogger(RatisHooks.class);

  final CommitNews news = new CommitNews();

  private final Replica replica;
  private final TrustedClock clock;
  private final Consumer<Throwable> onFatal;

  /** Where the node's state was when Ratis started. */
  private final TermIndex base;

  RatisHooks(Replica replica, TermIndex base, TrustedClock clock, Consumer<Throwable> onFatal) {
    this.replica = replica;
    this.base = base;
    this.clock = clock;
    this.onFatal = onFatal;
  }

  @Override
  public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage)
      throws IOException {
    super.initialize(server, group, storage);
    if (base.getIndex() > 0) {
      setLastAppliedTermIndex(base);
    }
    LogFiles.prepare(storage, base.getIndex());
  }

  @Override
  public @Nullable SnapshotInfo getLatestSnapshot() {
    return base.getIndex() == 0 ? null : new FileListSnapshotInfo(List.of(), base);
  }

  @Override
  public TransactionContext startTransaction(RaftClientRequest request) {
    clock.checkRestart(); // a ready leader has been given every earlier entry
    return TransactionContext.newBuilder()
        .setStateMachine(this)
        .setClientRequest(request)
        .setLogData(Proposal.stamped(request.getMessage(), clock.nowNanos()))
        .build();
  }

  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    news.committed(transaction.getLogEntry());
    Proposal.Committed entry = Proposal.Committed.of(transaction.getLogEntry());
    clock.addRecoveredTime(entry.time(), true);
    replica.committed(entry);
    updateLastAppliedTermIndex(entry.term(), entry.index());
    return CompletableFuture.completedFuture(Message.EMPTY);
  }

  @Override
  public CompletableFuture<Message> queryStale(Message request, long minIndex) {
    return Question.answer(request, replica::answer);
  }

  @Override
  public CompletableFuture<TermIndex> notifyInstallSnapshotFromLeader(
      RoleInfoProto role, TermIndex firstInLog) {
    return replica.catchUp(ProtoUtils.toRaftPeer(role.getFollowerInfo().getLeaderInfo().getId()));
  }

  @Override
  public void notifyLeaderChanged(RaftGroupMemberId member, @Nullable RaftPeerId leader) {
    if (leader != null) {
      LOG.info("node {} leads", leader);
    }
    replica.wakeHost();
  }

  @Override
  public void notifyLeaderReady() {
    replica.wakeHost();
  }

  @Override
  public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
    onFatal.accept(cause);
  }

  @Override
  public void notifyServerShutdown(RoleInfoProto role, boolean all) {
    IOException end =
        new IOException(
            "this node has been removed from its cluster or, if an error comes before this, its log has failed");
    end.setStackTrace(new StackTraceElement[0]);
    onFatal.accept(end);
  }
}
