package dev.rostrum.server;

import static dev.rostrum.api.wire.LittleEndian.getInt;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.redis.RedisCommand;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive request frames of one connection. A connection has one parcel and waits for its
 * replies before it sends it again, which keeps its requests in order and every queue bounded.
 *
 * <p>It belongs to the pipeline from its submission until its replies are delivered.
 */
final class Parcel {
  /** Where the replies go. Called on the engine's thread; the bytes are only lent. */
  interface Recipient {
    Recipient NOBODY = (replies, from, to) -> {};

    void deliver(byte[] replies, int from, int to);
  }

  /** All but the first kind are one request, which travels alone. */
  enum Kind {
    ORDINARY,
    /** What the node does, and not the engine: see {@link Chores}. */
    CHORE,
    BLOCKING_POP
  }

  /** Decides on each frame of a parcel. */
  interface Judge {
    /** Returns why not to run the frame, or null to run it. */
    @Nullable RostrumException refusal(byte[] frames, int frame);

    /** May write the answer that a refused frame has had before, and returns whether it did. */
    default boolean recall(byte[] frames, int frame, WireWriter out) {
      return false;
    }
  }

  /** A parcel closes once its replies may hold about this many entries. */
  static final int MAX_WEIGHT = 2048;

  private static final int REQUEST_BYTES_PER_ENTRY = 64;

  final Recipient recipient;

  /** How it came, or null if it is the node's own. */
  @Nullable Protocol protocol;

  /** A reading of {@link System#nanoTime}. */
  long receivedAt;

  /** The reasons of its refusals, until they are counted. */
  final List<ErrorCode> refusals = new ArrayList<>(0);

  WireWriter frames = new WireWriter();
  Kind kind = Kind.ORDINARY;
  int count;
  boolean hasWrites;

  /** Whether a write has an idempotency key. */
  boolean hasKeys;

  boolean createsBoard;
  boolean acceptsClock;

  /** Whether its last request may look for a player on every board. */
  boolean searchesBoards;

  /** Whether it has Redis commands from a token that may not empty or replace a created board. */
  boolean protectsBoards;

  /** Whether it holds a Redis command that may cost far more than its length suggests. */
  boolean needsForecast;

  /** What it counts for among the requests in flight. */
  int load;

  /** The client whose watch decides a transaction in this parcel that writes, or 0. */
  long watcher;

  /** A bound on the bytes that restating that watch adds to the batch. */
  long watchedBytes;

  /** How stale its reads may be, in a cluster. It lasts from one use to the next. */
  long maxStalenessNanos;

  /** Whether its replies are its connection's last. */
  boolean endsConnection;

  /** Whether the client has hung up. Set on the connection's thread. */
  volatile boolean abandoned;

  private long weight;

  Parcel(Recipient recipient) {
    this.recipient = recipient;
  }

  /** Returns a slow request of the node's own, whose reply nobody wants. */
  static Parcel ofSlow(Request<?> request) {
    Parcel parcel = new Parcel(Recipient.NOBODY);
    parcel.add(request);
    parcel.needsForecast = true;
    return parcel;
  }

  /** Appends a request of the node's own. */
  void add(Request<?> request) {
    int frame = frames.size();
    Frames.writeRequest(frames, 0, request);
    admit(frames.array(), frame, 0);
  }

  /** Returns about how many entries the replies hold. */
  int weight() {
    return (int) Math.min(weight, MAX_WEIGHT);
  }

  boolean isFull() {
    return weight >= MAX_WEIGHT || kind != Kind.ORDINARY;
  }

  void clear() {
    frames.reset();
    kind = Kind.ORDINARY;
    count = 0;
    weight = 0;
    hasWrites = false;
    hasKeys = false;
    createsBoard = false;
    acceptsClock = false;
    searchesBoards = false;
    protectsBoards = false;
    needsForecast = false;
    watcher = 0;
    watchedBytes = 0;
    refusals.clear();
  }

  /** Counts in a frame that is, or will be, in {@link #frames}. */
  void admit(byte[] bytes, int frame, long rowsAsked) {
    count++;
    weight += 1 + Frames.length(bytes, frame) / REQUEST_BYTES_PER_ENTRY + rowsAsked;
    hasWrites |= Frames.isWrite(bytes, frame);
  }

  /** The same for a frame of the binary protocol. A chore or a slow request must come alone. */
  void admitBinary(byte[] bytes, int frame, boolean mayBeChore) {
    Opcode opcode = Opcode.of(Frames.code(bytes, frame));
    kind = mayBeChore && opcode != null && opcode.isChore() ? Kind.CHORE : Kind.ORDINARY;
    needsForecast = opcode != null && opcode.isSlow();
    hasKeys |= Frames.has(bytes, frame, Frames.KEYED);
    createsBoard |= opcode == Opcode.CREATE_BOARD;
    acceptsClock |= opcode == Opcode.ACCEPT_CLOCK;
    searchesBoards = opcode != null && opcode.searchesBoards();
    admit(
        bytes,
        frame,
        opcode == null ? 0 : rowsAsked(opcode, bytes, frame + Frames.length(bytes, frame)));
  }

  /** A request for rows ends with their number. One that may take long ends its parcel. */
  private static long rowsAsked(Opcode opcode, byte[] bytes, int end) {
    return switch (opcode) {
      case PAGE,
          PAGE_FROM,
          TIER_PAGE,
          SCORE_RANGE,
          EXPORT,
          LIST_BOARDS,
          LIST_BANS,
          STATISTICS,
          LIST_PERIODS,
          SEALED_SINCE ->
          unsigned(bytes, end - Integer.BYTES);
      case AROUND -> unsigned(bytes, end - Integer.BYTES) + unsigned(bytes, end - Long.BYTES);
      case TIER_SIZES -> Limits.MAX_TIERS;
      case BACKUP, SET_BAN, SHOW_PLAYER, ERASE -> MAX_WEIGHT;
      default -> opcode.isSlow() ? MAX_WEIGHT : 0;
    };
  }

  private static long unsigned(byte[] bytes, int at) {
    return Integer.toUnsignedLong(getInt(bytes, at));
  }

  /** Takes frames that another node has logged. */
  Parcel fill(byte[] bytes, int from, int to) {
    frames.writeRaw(bytes, from, to - from);
    for (int frame = from; frame < to; frame += Frames.length(bytes, frame)) {
      admit(bytes, frame, 0);
    }
    return this;
  }

  int findLastFrame() {
    int last = 0;
    while (last + Frames.length(frames.array(), last) < frames.size()) {
      last += Frames.length(frames.array(), last);
    }
    return last;
  }

  interface FrameTest {
    boolean holdsFor(byte[] frames, int frame);
  }

  boolean anyFrame(FrameTest test) {
    byte[] bytes = frames.array();
    for (int frame = 0; frame < frames.size(); frame += Frames.length(bytes, frame)) {
      if (test.holdsFor(bytes, frame)) {
        return true;
      }
    }
    return false;
  }

  /** Puts errors in the place of some requests, so that they keep their turn and are not logged. */
  void refuse(Judge judge) {
    byte[] bytes = frames.array();
    int end = frames.size();
    WireWriter rest = null;
    boolean writes = false;
    for (int frame = 0; frame < end; frame += Frames.length(bytes, frame)) {
      RostrumException refusal =
          Refusals.isExempt(bytes, frame) ? null : judge.refusal(bytes, frame);
      if (refusal != null) {
        if (rest == null) {
          rest = new WireWriter();
          rest.writeRaw(bytes, 0, frame);
        }
        long client = RedisCommand.watcherOf(bytes, frame);
        watcher = client == watcher ? 0 : watcher;
        if (!judge.recall(bytes, frame, rest)) {
          count += Refusals.write(bytes, frame, refusal, rest) - 1;
          refusals.add(refusal.code());
        }
      } else if (rest != null) {
        rest.writeRaw(bytes, frame, Frames.length(bytes, frame));
      }
      writes |= refusal == null && Frames.isWrite(bytes, frame);
    }
    if (rest != null) {
      frames = rest;
      hasWrites = writes;
    }
  }

  /** Ends and counts in the last of {@link #frames}. */
  void endFrame(int frame, long rowsAsked) {
    Frames.end(frames, frame);
    admit(frames.array(), frame, rowsAsked);
  }
}
