package dev.rostrum.cluster;

import static dev.rostrum.api.wire.LittleEndian.putLong;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/**
 * One node's batch, which becomes one entry of the log.
 *
 * <pre>
 * | time, which the leader puts in | origin | number | seen | where the long part begins | frames... |
 * </pre>
 *
 * @param origin the random number of the process that made it
 * @param number counts that process's batches from 1
 * @param seen the last entry that the process had run
 * @param longFrom where in the frames those begin that should run in slices; their length if none
 *     should
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Proposal(long origin, long number, long seen, int longFrom, byte[] frames) {
  private static final int HEADER_BYTES = 3 * Long.BYTES + Integer.BYTES;

  /** A proposal that a majority has synced, and the time at which it runs. */
  public record Committed(long term, long index, long time, Proposal proposal) {
    static Committed of(LogEntryProto entry) {
      ByteString data = entry.getStateMachineLogEntry().getLogData();
      int length = Long.BYTES + HEADER_BYTES;
      WireReader header = new WireReader(data.substring(0, length).toByteArray(), 0, length);
      return new Committed(
          entry.getTerm(),
          entry.getIndex(),
          header.readLong(),
          new Proposal(
              header.readLong(),
              header.readLong(),
              header.readLong(),
              header.readInt(),
              data.substring(length).toByteArray()));
    }
  }

  public boolean hasLongPart() {
    return longFrom < frames.length;
  }

  /** Returns it as it goes to the leader. */
  Message toMessage() {
    WireWriter header = new WireWriter();
    header.writeLong(origin);
    header.writeLong(number);
    header.writeLong(seen);
    header.writeInt(longFrom);
    return Message.valueOf(
        ByteString.copyFrom(header.toByteArray()).concat(UnsafeByteOperations.unsafeWrap(frames)));
  }

  /** Returns the entry that the leader makes of that. */
  static ByteString stamped(Message proposal, long time) {
    byte[] entry = new byte[Long.BYTES + proposal.getContent().size()];
    putLong(entry, 0, time);
    proposal.getContent().copyTo(entry, Long.BYTES);
    return UnsafeByteOperations.unsafeWrap(entry);
  }
}
