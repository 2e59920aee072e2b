package dev.rostrum.cluster;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/** What one node asks of another, outside the log. It goes as its code and one number. */
enum Question {
  /** Its role, and how far it has come. */
  REPORT(1),
  PURGE(2),
  /** The page of its image at a cursor. */
  PAGE(3),
  /** The changes in its outbox after an id. */
  CHANGES(4),
  /** The newest format version that it supports. The first release replies with an error. */
  FORMAT_VERSION(5),
  /** Replies with the number of recovery files that it deleted. */
  DELETE_RECOVERY_FILES(6);

  private final int code;

  Question(int code) {
    this.code = code;
  }

  interface Answerer {
    CompletableFuture<WireWriter> answer(Question question, long argument);
  }

  CompletableFuture<WireReader> ask(Peers peers, RaftPeer peer, long argument) {
    WireWriter out = new WireWriter();
    out.writeByte(code);
    out.writeLong(argument);
    return peers
        .send(
            peer, RaftClientRequest.staleReadRequestType(RaftLog.INVALID_LOG_INDEX), toMessage(out))
        .thenApply(
            reply -> {
              WireReader in = readerOf(reply);
              if (!in.readBoolean()) {
                throw ErrorCode.SERVER_FAILURE.exception("%s", in.readText());
              }
              return in;
            });
  }

  /** A failure goes back as text, so that no exception is serialised. */
  static CompletableFuture<Message> answer(Message request, Answerer answerer) {
    return CompletableFuture.completedFuture(readerOf(request))
        .thenCompose(in -> answerer.answer(ofCode(in.readByte()), in.readLong()))
        .handle(
            (body, failure) -> {
              WireWriter out = new WireWriter();
              out.writeBoolean(failure == null);
              if (failure == null) {
                out.writeRaw(body.array(), 0, body.size());
              } else {
                out.writeText(Peers.describe(failure));
              }
              return toMessage(out);
            });
  }

  private static Question ofCode(int code) {
    return Stream.of(values())
        .filter(each -> each.code == code)
        .findAny()
        .orElseThrow(
            () -> ErrorCode.BAD_REQUEST.exception("this release does not know question %d", code));
  }

  private static Message toMessage(WireWriter out) {
    return Message.valueOf(UnsafeByteOperations.unsafeWrap(out.array(), 0, out.size()));
  }

  private static WireReader readerOf(Message message) {
    return new WireReader(message.getContent().toByteArray(), 0, message.getContent().size());
  }
}
