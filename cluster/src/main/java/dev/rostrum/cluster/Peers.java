package dev.rostrum.cluster;

import dev.rostrum.api.Printable;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLException;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupInfoReply;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.exceptions.GroupMismatchException;
import org.apache.ratis.protocol.exceptions.TimeoutIOException;
import org.apache.ratis.retry.RetryPolicies;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;

/** Sends requests to the other nodes. Any thread may use it, and none is kept waiting. */
final class Peers implements AutoCloseable {
  static final Duration USUAL_PATIENCE = Duration.ofSeconds(3);

  private final ClusterOptions options;
  private final RaftGroupId group;
  private final Duration patience;
  private final Executor threads;
  private final ClientId clientId;

  /** Ratis would take the number of an earlier process's call for a retry of that. */
  private final AtomicLong calls = new AtomicLong(new SecureRandom().nextLong() >>> 2);

  private final Map<String, RaftClient> byAddress = new ConcurrentHashMap<>();

  Peers(ClusterOptions options, RaftGroupId group, Duration patience, Executor threads) {
    this.options = options;
    this.clientId = CommitNews.clientOf(options.nodeId());
    this.group = group;
    this.patience = patience;
    this.threads = threads;
  }

  static RaftPeer of(String id, String address) {
    return RaftPeer.newBuilder().setId(id).setAddress(address).build();
  }

  /** Returns a client that tries each request once. */
  static RaftClient connect(
      ClusterOptions options, RaftGroupId group, RaftPeer peer, Duration patience) {
    return RaftClient.newBuilder()
        .setRaftGroup(RaftGroup.valueOf(group, peer))
        .setLeaderId(peer.getId())
        .setProperties(RatisSettings.ofClient(patience))
        .setParameters(RatisSettings.parameters(options))
        .setRetryPolicy(RetryPolicies.noRetry())
        .build();
  }

  /** Asks a node which cluster it is of, and waits for the answer. */
  static GroupInfoReply groupOf(ClusterOptions options, RaftPeer peer) throws IOException {
    try (RaftClient client = connect(options, RaftGroupId.randomId(), peer, USUAL_PATIENCE)) {
      var groups = client.getGroupManagementApi(peer.getId());
      List<RaftGroupId> ids = groups.list().getGroupIds();
      if (ids.isEmpty()) {
        throw new IOException("it is starting or stopping");
      }
      return groups.info(ids.get(0));
    } catch (StatusRuntimeException e) {
      throw new IOException(e);
    }
  }

  RaftClientRequest request(RaftPeerId to, RaftClientRequest.Type type, Message message) {
    return RaftClientRequest.newBuilder()
        .setClientId(clientId)
        .setServerId(to)
        .setGroupId(group)
        .setCallId(calls.incrementAndGet())
        .setType(type)
        .setMessage(message)
        .build();
  }

  /**
   * After a failure the next request gets a new connection, since gRPC would wait ever longer to
   * reconnect.
   */
  CompletableFuture<Message> send(RaftPeer peer, RaftClientRequest.Type type, Message message) {
    return CompletableFuture.supplyAsync(
            () ->
                byAddress.computeIfAbsent(
                    peer.getAddress(), address -> connect(options, group, peer, patience)),
            threads)
        .thenCompose(
            client ->
                client
                    .getClientRpc()
                    .sendRequestAsyncUnordered(request(peer.getId(), type, message))
                    .whenComplete(
                        (reply, failure) -> {
                          if (failure != null && byAddress.remove(peer.getAddress(), client)) {
                            closeLater(client);
                          }
                        }))
        .thenApply(Peers::contentOf);
  }

  static Message contentOf(RaftClientReply reply) {
    if (!reply.isSuccess()) {
      throw new CompletionException(reply.getException());
    }
    return reply.getMessage();
  }

  /** Returns what a person can act on, out of gRPC's layers of exceptions. */
  static String describe(Throwable failure) {
    Throwable cause = failure.getCause();
    String text =
        Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
    if (failure instanceof SSLException || failure instanceof GeneralSecurityException) {
      return "its --cluster-key is another, or it has none";
    } else if (failure instanceof GroupMismatchException) {
      return "its data directory is empty, or it is of another cluster; see its log";
    } else if (failure instanceof TimeoutIOException || failure instanceof TimeoutException) {
      return "no answer";
    }
    return cause != null
        ? describe(cause)
        : Printable.of(
            text.lines()
                .findFirst()
                .orElse("")
                .replaceFirst("^\\w+\\(\\.\\.\\) failed[^:]*: ", ""));
  }

  private void closeLater(RaftClient client) {
    threads.execute(() -> org.apache.ratis.util.IOUtils.cleanup(null, client));
  }

  @Override
  public void close() {
    byAddress.values().forEach(this::closeLater);
    byAddress.clear();
  }
}
