package dev.rostrum.engine;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Trailers;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes a client's own retries exactly-once. A session numbers its writes, and their replies are
 * kept until the client confirms them, so nothing is stored per write for long.
 *
 * <p>Replies may be written after later requests have been taken, so a write is first {@link #admit
 * admitted}, and its reply is {@link #collect collected} afterwards. Whatever reads the kept
 * replies must collect first; the state is then the same however the log was cut into calls. Owned
 * by the engine's thread.
 */
final class Sessions {
  private static final int SESSION_OVERHEAD_BYTES = 512;

  /** Past this, opening a session forgets those that have been idle longest. */
  private static final int MAX_BYTES = 64 << 20;

  private static final class Session {
    final long id;
    final WireWriter replies = new WireWriter();

    /** Where the first unconfirmed reply begins. */
    int start;

    /** Where the search for the last repeated write ended, since repeats come in order. */
    int nextRepeat;

    int lastRepeated;

    int latest;
    int confirmed;
    long lastUsed;

    Session(long id) {
      this.id = id;
    }

    int bytes() {
      return SESSION_OVERHEAD_BYTES + replies.size() - start;
    }
  }

  /** The session idle longest comes first. */
  private final Map<Long, Session> byId = new LinkedHashMap<>(16, 0.75f, true);

  private @Nullable Session lastFound;
  private long bytes;

  /** The admitted writes: each one's session, and the number of its frame within the call. */
  private Session[] awaiting = new Session[256];

  private int[] frameNumbers = new int[awaiting.length];
  private int awaited;

  /** The first reply that has not been looked at. */
  private int nextNumber;

  private int nextOffset;

  long bytes() {
    return bytes;
  }

  /** Begins a call whose replies go to this writer. */
  void begin(WireWriter replies) {
    nextNumber = 0;
    nextOffset = replies.size();
  }

  void open(long id, long clock) {
    for (Iterator<Session> all = byId.values().iterator(); all.hasNext(); all.remove()) {
      Session oldest = all.next();
      if (bytes < MAX_BYTES && clock - oldest.lastUsed < Limits.IDEMPOTENCY_WINDOW.toNanos()) {
        break;
      }
      bytes -= oldest.bytes();
    }
    add(id).lastUsed = clock;
  }

  private Session add(long id) {
    bytes += byId.containsKey(id) ? 0 : SESSION_OVERHEAD_BYTES;
    lastFound = byId.computeIfAbsent(id, Session::new);
    return lastFound;
  }

  void close(long id) {
    Session closed = byId.remove(id);
    bytes -= closed == null ? 0 : closed.bytes();
    lastFound = null;
  }

  private Session find(long id) {
    if (lastFound == null || lastFound.id != id) {
      lastFound = byId.get(id);
    }
    if (lastFound == null) {
      throw ErrorCode.NO_SUCH_SESSION.exception("the server does not know this client's session");
    }
    return lastFound;
  }

  /** Returns whether a write is new, and so is to run. If not, it gets {@link #repeat}. */
  boolean admit(byte[] frames, int frame, int frameNumber, long clock) {
    Session session = find(Trailers.session(frames, frame));
    int sequence = Frames.id(frames, frame);
    if (sequence - session.latest <= 0) { // the numbers wrap
      return false;
    }
    int confirmed = Trailers.confirmed(frames, frame);
    Limits.checkCount(
        sequence - confirmed, Limits.MAX_UNCONFIRMED_WRITES, "the number of unconfirmed writes");
    session.latest = sequence;
    session.confirmed += Math.max(0, confirmed - session.confirmed);
    session.lastUsed = clock;
    if (awaited == awaiting.length) {
      awaiting = Arrays.copyOf(awaiting, 2 * awaited);
      frameNumbers = Arrays.copyOf(frameNumbers, 2 * awaited);
    }
    if (awaiting[awaited] != session) { // spares the collector's write barrier
      awaiting[awaited] = session;
    }
    frameNumbers[awaited++] = frameNumber;
    return true;
  }

  /** Stops waiting for the one admitted write, if any, and returns what takes its reply later. */
  Consumer<WireWriter> setAside() {
    Session session = awaited == 0 ? null : awaiting[--awaited];
    return reply -> {
      if (session != null && byId.containsValue(session)) { // unlike a lookup, this keeps the order
        keep(session, reply.array(), 0, reply.size());
      }
    };
  }

  /** Whether one more reply might decide who is forgotten next. */
  boolean isCrowded() {
    return bytes > MAX_BYTES / 2;
  }

  /** Keeps the replies of the admitted writes, which must all have been written. */
  void collect(WireWriter replies) {
    byte[] array = replies.array();
    for (int i = 0; i < awaited; ) {
      Session session = awaiting[i];
      for (; nextNumber < frameNumbers[i]; nextNumber++) {
        nextOffset += Frames.length(array, nextOffset);
      }
      int from = nextOffset;
      for (;
          i < awaited && awaiting[i] == session && frameNumbers[i] == nextNumber;
          i++, nextNumber++) {
        nextOffset += Frames.length(array, nextOffset);
      }
      keep(session, array, from, nextOffset - from);
    }
    awaited = 0;
  }

  private void keep(Session session, byte[] source, int from, int length) {
    bytes -= session.bytes();
    WireWriter kept = session.replies;
    kept.writeRaw(source, from, length);
    while (session.start < kept.size()
        && Frames.id(kept.array(), session.start) - session.confirmed <= 0) {
      session.start += Frames.length(kept.array(), session.start);
    }
    session.start = kept.dropBefore(session.start);
    session.nextRepeat = session.start;
    bytes += session.bytes();
  }

  /** Writes the reply that a write got when it first came. */
  void repeat(byte[] frames, int frame, WireWriter out) {
    Session session = find(Trailers.session(frames, frame));
    byte[] kept = session.replies.array();
    int sequence = Frames.id(frames, frame);
    int end = session.replies.size();
    int at = sequence - session.lastRepeated > 0 ? session.nextRepeat : session.start;
    while (at < end && Frames.id(kept, at) - sequence < 0) {
      at += Frames.length(kept, at);
    }
    session.nextRepeat = at;
    session.lastRepeated = sequence;
    if (at < end && Frames.id(kept, at) == sequence) {
      out.writeRaw(kept, at, Frames.length(kept, at));
      return;
    }
    throw ErrorCode.BUSY.exception("later writes of the session have overtaken this one");
  }

  /** Returns every session as records of an {@link Image}. */
  List<byte[]> freeze() {
    List<byte[]> records = new ArrayList<>();
    WireWriter out = new WireWriter();
    for (Session session : byId.values()) {
      byte[] kept = session.replies.array();
      int at = session.start;
      do {
        int from = at;
        while (at < session.replies.size() && at - from < Image.USUAL_CHUNK_BYTES) {
          at += Frames.length(kept, at);
        }
        out.truncate(0);
        out.writeByte(Image.SESSION);
        out.writeLong(session.id);
        out.writeInt(session.latest);
        out.writeInt(session.confirmed);
        out.writeLong(session.lastUsed);
        out.writeVarint(at - from);
        out.writeRaw(kept, from, at - from);
        records.add(out.toByteArray());
      } while (at < session.replies.size());
    }
    return records;
  }

  void load(WireReader record) {
    Session session = add(record.readLong());
    session.latest = record.readInt();
    session.confirmed = record.readInt();
    session.lastUsed = record.readLong();
    byte[] replies = record.readBytes();
    Frames.requireWhole(replies, 0, replies.length);
    keep(session, replies, 0, replies.length);
  }
}
