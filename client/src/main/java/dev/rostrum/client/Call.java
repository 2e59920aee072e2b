package dev.rostrum.client;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.Trailers;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A request on its way, and the future of its result. */
final class Call<R> {
  /** These come before the server has looked whether it ran the write already. */
  private static final Set<ErrorCode> UNSEEN =
      EnumSet.of(
          ErrorCode.BUSY,
          ErrorCode.MEMORY_FULL,
          ErrorCode.DISK_FULL,
          ErrorCode.HISTORY_FULL,
          ErrorCode.NO_MAJORITY,
          ErrorCode.FORBIDDEN);

  final CompletableFuture<R> future = new CompletableFuture<>();
  final byte[] frame;

  /** A reading of {@link System#nanoTime}. */
  final long deadline;

  int timesSent;

  /** How many of those times a node has said that it did not run it. */
  int timesNotRun;

  /** The session that a write was first sent in. */
  long session;

  private final Request<R> request;

  private final boolean sequenced;

  Call(Request<R> request, boolean retriesWrites, long deadline) {
    this.request = request;
    this.sequenced = retriesWrites && changesBoards();
    this.deadline = deadline;
    WireWriter out = new WireWriter();
    Frames.writeRequest(out, 0, request);
    out.claim(isSequenced() ? Trailers.SESSION_BYTES : 0);
    Frames.end(out, 0);
    Limits.checkCount(out.size(), Limits.MAX_FRAME_BYTES, "the request's size in bytes");
    this.frame = out.toByteArray();
  }

  int id() {
    return Frames.id(frame, 0);
  }

  /** Whether the client has made it for itself. */
  boolean isInternal() {
    return request instanceof NodeRequests.OpenSession
        || request instanceof NodeRequests.CloseSession;
  }

  private boolean changesBoards() {
    return request.opcode().isWrite() && !isInternal();
  }

  boolean isSequenced() {
    return sequenced;
  }

  /** A cursor works only once, and only on the node that gave it. */
  boolean usesCursor() {
    return request.opcode() == Opcode.EXPORT
        || request.opcode() == Opcode.BACKUP
        || request.opcode() == Opcode.BACKUP_HISTORY;
  }

  boolean isRepeatable() {
    Opcode opcode = request.opcode();
    return opcode.isWrite() ? sequenced : !usesCursor() && opcode != Opcode.REFORM_CLUSTER;
  }

  void complete(byte[] reply) {
    try {
      future.complete(Frames.readReply(new WireReader(reply, 0, reply.length), request));
    } catch (RostrumException e) {
      if (isInternal() && e.code() == ErrorCode.OUTCOME_UNKNOWN) {
        future.completeExceptionally(
            new RostrumException(
                ErrorCode.NO_MAJORITY, String.valueOf(e.getMessage()).replaceFirst(";.*", "")));
      } else if (timesSent - timesNotRun > 1 && isSequenced() && UNSEEN.contains(e.code())) {
        fail("a connection was lost, and then " + e.getMessage());
      } else {
        future.completeExceptionally(e);
      }
    }
  }

  void fail(String cause) {
    future.completeExceptionally(
        timesSent > timesNotRun && changesBoards()
            ? ErrorCode.OUTCOME_UNKNOWN.exception("%s; the write may have taken effect", cause)
            : ErrorCode.UNAVAILABLE.exception("%s", cause));
  }
}
