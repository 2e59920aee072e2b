package dev.rostrum.server;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.redis.RedisCommand;
import org.jspecify.annotations.Nullable;

/** Which requests every node of a cluster must run, and which a cluster refuses. */
record ClusterRules(String nodeId, boolean hasHistoryDatabase) {
  /** Whether a frame goes into the log. A watch does, since any node's write may spoil it. */
  private static boolean isShared(byte[] frames, int frame) {
    return Frames.isWrite(frames, frame) || RedisCommand.isAboutAWatch(frames, frame);
  }

  static boolean usesWatch(Parcel parcel) {
    return parcel.anyFrame(RedisCommand::isAboutAWatch);
  }

  static boolean readsState(Parcel parcel) {
    return parcel.anyFrame((frames, frame) -> !Refusals.isExempt(frames, frame));
  }

  static void copyShared(Parcel parcel, WireWriter out) {
    byte[] frames = parcel.frames.array();
    for (int frame = 0; frame < parcel.frames.size(); frame += Frames.length(frames, frame)) {
      if (isShared(frames, frame)) {
        out.writeRaw(frames, frame, Frames.length(frames, frame));
      }
    }
  }

  void screen(Parcel parcel) {
    if (parcel.hasWrites || parcel.frames.size() > Limits.MAX_CLUSTER_COMMAND_BYTES) {
      parcel.refuse(this::refusal);
    }
  }

  private @Nullable RostrumException refusal(byte[] frames, int frame) {
    if (Frames.length(frames, frame) > Limits.MAX_CLUSTER_COMMAND_BYTES
        && isShared(frames, frame)) {
      return ErrorCode.LIMIT_EXCEEDED.exception(
          "in a cluster a write, or a transaction, may be up to %d MiB",
          Limits.MAX_CLUSTER_COMMAND_BYTES >> 20);
    }
    BoardSettings created = hasHistoryDatabase ? null : readNewBoardSettings(frames, frame);
    return created != null && created.history()
        ? ErrorCode.BAD_REQUEST.exception(
            "in a cluster a board can keep a history only if every node has the same --history-url")
        : null;
  }

  /** Returns the settings of the board that a frame creates, or null if it creates none. */
  static @Nullable BoardSettings readNewBoardSettings(byte[] frames, int frame) {
    if (Frames.code(frames, frame) != Opcode.CREATE_BOARD.code() || Frames.isRedis(frames, frame)) {
      return null;
    }
    try {
      WireReader body =
          new WireReader(frames, frame + Frames.HEADER_BYTES, frame + Frames.length(frames, frame));
      body.skip(body.readLength());
      return BoardSettings.read(body);
    } catch (RostrumException malformed) {
      return null; // the engine will say so
    }
  }

  /**
   * Refuses a parcel for want of a majority. A session's later writes must not overtake these, and
   * a watch must not change outside the log, so such a connection ends.
   *
   * @param sent whether its writes may have reached a leader
   */
  void refuse(Parcel parcel, boolean sent) {
    String cause =
        "node "
            + nodeId
            + " cannot reach a majority of its cluster, or has yet to catch up with it";
    RostrumException notRun = ErrorCode.NO_MAJORITY.exception("%s", cause);
    RostrumException ofWrites =
        sent && parcel.hasWrites
            ? ErrorCode.OUTCOME_UNKNOWN.exception("%s; the write may have taken effect", cause)
            : notRun;
    boolean watches = usesWatch(parcel);
    parcel.endsConnection = watches || (parcel.hasWrites && parcel.protocol == Protocol.BINARY);
    if (watches) {
      parcel.clear();
      parcel.endFrame(Refusals.beginRedisError(ofWrites, parcel.frames), 0);
    } else {
      parcel.refuse((frames, frame) -> Frames.isWrite(frames, frame) ? ofWrites : notRun);
    }
  }
}
