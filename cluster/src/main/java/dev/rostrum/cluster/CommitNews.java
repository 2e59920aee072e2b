package dev.rostrum.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.jspecify.annotations.Nullable;

/**
 * Ratis's gRPC transport, with one addition. Ratis tells a follower of a commit with the next entry
 * or heartbeat, up to 200 ms later. The follower that proposed the entry has clients waiting, so it
 * is told at once.
 *
 * <p>It is public because Ratis makes one by name, which then finds the node's own among its
 * parameters.
 */
public final class CommitNews implements RpcType {
  private static final String PARAMETER = CommitNews.class.getName();

  private final Map<ClientId, Appender> followers = new ConcurrentHashMap<>();

  public CommitNews() {}

  /** Returns the name under which a node sends its requests. */
  static ClientId clientOf(String nodeId) {
    return ClientId.valueOf(UUID.nameUUIDFromBytes(nodeId.getBytes(UTF_8)));
  }

  void install(RaftProperties properties, Parameters parameters) {
    RaftConfigKeys.Rpc.setType(properties, this);
    parameters.put(PARAMETER, this, CommitNews.class);
  }

  /** Any thread may call it. */
  void committed(LogEntryProto entry) {
    Appender proposer =
        followers.get(ClientId.valueOf(entry.getStateMachineLogEntry().getClientId()));
    if (proposer != null) {
      proposer.awaited = entry.getIndex();
      proposer.notifyLogAppender();
    }
  }

  @Override
  public String name() {
    return PARAMETER;
  }

  @Override
  public RpcFactory newFactory(Parameters parameters) {
    CommitNews own = parameters.getNonNull(PARAMETER, CommitNews.class);
    return new GrpcFactory(parameters) {
      @Override
      public LogAppender newLogAppender(
          RaftServer.Division server, LeaderState leader, FollowerInfo follower) {
        Appender appender = new Appender(server, leader, follower);
        own.followers.put(clientOf(follower.getId().toString()), appender);
        return appender;
      }
    };
  }

  private static final class Appender extends GrpcLogAppender {
    volatile long awaited;
    private long told;

    Appender(RaftServer.Division server, LeaderState leader, FollowerInfo follower) {
      super(server, leader, follower);
    }

    /** A heartbeat moves a follower's commit only once it has synced what it was sent. */
    @Override
    public @Nullable AppendEntriesRequestProto newAppendEntriesRequest(
        long callId, boolean heartbeat) throws RaftLogIOException {
      AppendEntriesRequestProto usual = super.newAppendEntriesRequest(callId, heartbeat);
      long wanted = awaited;
      if (usual != null
          || wanted <= told
          || getFollower().getCommitIndex() >= wanted
          || hasPendingDataRequests()) {
        return usual;
      }
      told = wanted;
      return super.newAppendEntriesRequest(callId, true);
    }
  }
}
