package dev.rostrum.server;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.AsyncLeaderboards;
import dev.rostrum.api.Clusters;
import dev.rostrum.api.Done;
import dev.rostrum.api.ErasureList;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.History;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.cluster.Replica;
import dev.rostrum.cluster.Roster;
import dev.rostrum.history.HistoryService;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Answers the requests that the node does by itself. Owned by the engine's thread. */
record Chores(
    Snapshots snapshots,
    Purges purges,
    HistoryService history,
    @Nullable Replica replica,
    AsyncLeaderboards node,
    Metrics metrics,
    Executor engineThread) {
  @SuppressWarnings("FutureReturnValueIgnored") // the reply carries the failure
  void run(Parcel parcel) {
    byte[] frame = parcel.frames.array();
    if (Frames.flags(frame, 0) == Frames.ANSWERED) {
      Frames.setFlags(frame, 0, 0);
      byte[] refusal = parcel.frames.toByteArray();
      metrics.countRefusals(parcel);
      parcel.recipient.deliver(refusal, 0, refusal.length);
      return;
    }
    CompletableFuture.completedFuture(
            new WireReader(frame, Frames.HEADER_BYTES, parcel.frames.size()))
        .thenCompose(body -> begin(requireNonNull(Opcode.of(Frames.code(frame, 0))), body))
        .whenCompleteAsync((result, failure) -> reply(parcel, result, failure), engineThread);
  }

  private CompletableFuture<?> begin(Opcode opcode, WireReader body) {
    switch (opcode) {
      case PLAYER_HISTORY -> {
        History.OfPlayer request = History.OfPlayer.read(body);
        return caughtUp().thenComposeAsync(done -> history.read(request), engineThread);
      }
      case PAST_STANDINGS -> {
        History.Standings request = History.Standings.read(body);
        return caughtUp().thenComposeAsync(done -> history.read(request), engineThread);
      }
      case CLUSTER_STATUS -> {
        boolean everyNode = body.readBoolean();
        return replica != null && everyNode
            ? replica.roster.everyNode()
            : CompletableFuture.completedFuture(
                replica == null ? List.of() : List.of(replica.roster.self()));
      }
      case REFORM_CLUSTER -> {
        if (replica == null) {
          throw ErrorCode.BAD_REQUEST.exception("the node is not part of a cluster");
        }
        Clusters.Reform request = Clusters.Reform.read(body);
        Roster roster = replica.roster;
        return caughtUp().thenCompose(done -> roster.reform(request));
      }
      case LIST_ERASURES -> {
        ErasureList.Read request = ErasureList.Read.read(body);
        return request.allowStale()
            ? CompletableFuture.completedFuture(purges.readErasures(request))
            : caughtUp().thenApplyAsync(done -> purges.readErasures(request), engineThread);
      }
      case BACKUP_HISTORY -> {
        return history.readBackupPage(NodeRequests.BackupHistory.read(body));
      }
      case DELETE_RECOVERY_FILES -> {
        body.requireEnd();
        return replica == null
            ? purges.deleteRecoveryFiles()
            : replica.roster.deleteRecoveryFilesEverywhere();
      }
      default -> {
        body.requireEnd();
        return opcode != Opcode.PURGE
            ? snapshots.take()
            : replica == null ? purges.purge() : replica.roster.purgeEverywhere();
      }
    }
  }

  /**
   * Returns what completes once the engine has every write that has been acknowledged, by any node.
   */
  private CompletableFuture<Done> caughtUp() {
    return replica == null
        ? CompletableFuture.completedFuture(Done.DONE)
        : node.call(Request.Control.PING);
  }

  private void reply(Parcel parcel, @Nullable Object result, @Nullable Throwable failure) {
    int id = Frames.id(parcel.frames.array(), 0);
    WireWriter reply = new WireWriter();
    if (failure == null) {
      Frames.begin(reply, id, Frames.STATUS_OK);
      if (result instanceof History.Page page) {
        page.write(reply);
      } else if (result instanceof ErasureList.Page page) {
        page.write(reply);
      } else if (result instanceof NodeRequests.BackupPage page) {
        page.write(reply);
      } else if (result instanceof Long count) {
        reply.writeLong(count);
      } else if (result instanceof List<?> members) {
        reply.writeInt(members.size());
        members.forEach(member -> ((Clusters.Member) member).write(reply));
      }
      Frames.end(reply, 0);
    } else {
      Frames.writeError(reply, id, errorOf(failure));
    }
    metrics.observe(parcel, reply.array(), 0, reply.size(), System.nanoTime());
    parcel.recipient.deliver(reply.array(), 0, reply.size());
  }

  static RostrumException errorOf(Throwable failure) {
    Throwable cause = failure.getCause();
    if (cause != null
        && (failure instanceof CompletionException || failure instanceof UncheckedIOException)) {
      return errorOf(cause);
    }
    return failure instanceof RostrumException refusal
        ? refusal
        : ErrorCode.SERVER_FAILURE.exception("%s", String.valueOf(failure.getMessage()));
  }
}
