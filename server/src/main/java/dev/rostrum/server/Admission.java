package dev.rostrum.server;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.redis.Forecast;
import dev.rostrum.history.HistoryService;
import dev.rostrum.persistence.NotLoggedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Everything that can refuse a request for a reason outside the state: load, memory, buffers, disk,
 * the clock and the outbox. It decides before the log, so replay never refuses. Owned by the
 * engine's thread.
 */
final class Admission {

  /** A parcel that goes through more rows than this takes milliseconds, and so runs in slices. */
  private static final int LONG_ROWS = 16_384;

  private static final int BYTES_PER_REQUEST = 64;

  /** A stored idempotency key without its result, which is rarely longer than its request. */
  private static final int KEY_BYTES = 32;

  private final Engine engine;
  private final HistoryService history;
  private final Quotas quotas;
  private final Forecast forecast;
  private final MemoryBudget memory;
  private final DiskSpace disk;
  private final ClockMonitor clock;
  private final IntSupplier freeReplyBytes;

  /** The parcels of this batch that the forecast has had no need to see so far. */
  private final List<Parcel> unseen = new ArrayList<>();

  private long inFlight;

  /** The memory that is left once the batch so far has taken all that it may. */
  private long memoryLeft;

  private long firstLeft;

  /**
   * The memory in use that a long run may reach: the one in progress, and the one last screened.
   */
  private long promised;

  private long longRunPeak;
  private long rows;

  // What is left of the other budgets after the batch so far.
  private long keyBytesLeft;
  private long carryOverBytesLeft;
  private long reservedReplyBytes;

  Admission(
      Engine engine,
      HistoryService history,
      Quotas quotas,
      MemoryBudget memory,
      DiskSpace disk,
      ClockMonitor clock,
      IntSupplier freeReplyBytes) {
    this.engine = engine;
    this.history = history;
    this.quotas = quotas;
    this.memory = memory;
    this.disk = disk;
    this.clock = clock;
    this.freeReplyBytes = freeReplyBytes;
    this.forecast = engine.newForecast();
  }

  /** Counts a parcel in. Reads give way when half of the room is taken, and writes when all is. */
  void enter(Parcel parcel) {
    int load = parcel.count + parcel.frames.size() / BYTES_PER_REQUEST;
    if (inFlight > 0 && inFlight + load > quotas.requestsInFlight() / 2) {
      boolean writesFit = inFlight + load <= quotas.requestsInFlight();
      RostrumException busy = ErrorCode.BUSY.exception("the server is overloaded; try again later");
      parcel.refuse((frames, frame) -> writesFit && Frames.isWrite(frames, frame) ? null : busy);
      load = parcel.hasWrites ? load : 0;
    }
    parcel.load = load;
    inFlight += load;
  }

  void leave(Parcel parcel) {
    inFlight -= parcel.load;
    parcel.load = 0;
  }

  /** Rejects a parcel's writes, and those of others until the next look at the disk. */
  void logFailed(Parcel parcel, NotLoggedException failure) {
    disk.onLogFailure(failure);
    refuseUnlessRepeated(parcel, disk::findRejection);
  }

  /** A keyed write that has run needs no room, and a refusal would suggest that it had not. */
  private void refuseUnlessRepeated(Parcel parcel, Parcel.Judge judge) {
    parcel.refuse(
        new Parcel.Judge() {
          @Override
          public @Nullable RostrumException refusal(byte[] frames, int frame) {
            return judge.refusal(frames, frame);
          }

          @Override
          public boolean recall(byte[] frames, int frame, WireWriter out) {
            return engine.recall(frames, frame, out);
          }
        });
  }

  void beginBatch() {
    long used = engine.bytesInUse();
    memoryLeft = memory.getFreeBytes(promised);
    carryOverBytesLeft = memory.getFreeBytesForCarryOvers();
    keyBytesLeft = quotas.idempotency().memoryBytes() - engine.getIdempotencyBytes();
    reservedReplyBytes = 0;
    firstLeft = memoryLeft;
    forecast.beginBatch();
    unseen.clear();
    if (used > quotas.memoryBytes() + quotas.memoryBytes() / 8) {
      engine.endExports(); // only what they keep of removed rows can take it this far
    }
  }

  /** Keeps the room that the batch was given, which its long parcel has yet to take. */
  void reserveForLongRun(boolean screenedHere) {
    promised = screenedHere ? longRunPeak : 0;
  }

  void longRunEnded() {
    promised = 0;
  }

  /** Screens a parcel that only reads, though it may need room for a result. */
  boolean screenAlone(Parcel parcel) {
    beginBatch();
    return assess(parcel);
  }

  /** Refuses what there is no room for, and returns whether the rest is long. */
  boolean screen(Parcel parcel) {
    if (parcel.hasWrites && disk.isSpaceLow()) {
      refuseUnlessRepeated(parcel, disk::findRejection);
    }
    if (parcel.hasWrites && (parcel.acceptsClock || clock.isTimeUnknown())) {
      refuseUnlessRepeated(parcel, clock::findRejection);
    }
    if (parcel.hasKeys) {
      refuseUnlessRepeated(parcel, this::admitKey);
    }
    if (parcel.hasWrites && history.isFull()) {
      refuseUnlessRepeated(
          parcel,
          (frames, frame) ->
              forecast.writesHistory(frames, frame)
                  ? ErrorCode.HISTORY_FULL.exception(
                      "the history's outbox is full, so boards with a history refuse writes until its database catches up")
                  : null);
    }
    long growth = forecast.boundSubmissionGrowth(parcel.count, parcel.frames.size());
    if (!parcel.needsForecast && fitsInMemory(growth)) {
      memoryLeft -= growth;
      unseen.add(parcel);
      return false;
    }
    for (Parcel earlier : unseen) { // their rows may be what this one copies
      earlier.refuse(
          (frames, frame) -> {
            forecast.assess(frames, frame);
            return null;
          });
    }
    unseen.clear();
    boolean isLong = assess(parcel);
    longRunPeak = isLong ? engine.bytesInUse() + firstLeft - memoryLeft : longRunPeak;
    return isLong;
  }

  private boolean assess(Parcel parcel) {
    rows = 0;
    refuseUnlessRepeated(parcel, (frames, frame) -> assess(frames, frame, parcel.protectsBoards));
    return parcel.needsForecast && rows > LONG_ROWS;
  }

  private @Nullable RostrumException admitKey(byte[] frames, int frame) {
    if (!Frames.has(frames, frame, Frames.KEYED)) {
      return null;
    }
    int bytes = KEY_BYTES + Frames.length(frames, frame);
    if (bytes > keyBytesLeft) {
      return ErrorCode.MEMORY_FULL.exception(
          "idempotency keys have filled --idempotency-memory (%d MiB); raise it or shorten --idempotency-window. Writes without a new key still work",
          quotas.idempotency().memoryBytes() >> 20);
    }
    keyBytesLeft -= bytes;
    return null;
  }

  private boolean fitsInMemory(long growth) {
    return growth == 0 || growth + memory.getHeadroomBytes(growth) <= memoryLeft;
  }

  private @Nullable RostrumException assess(byte[] frames, int frame, boolean protectsBoards) {
    forecast.assess(frames, frame);
    RostrumException rejection = findRejection(protectsBoards);
    if (rejection != null) {
      forecast.retract();
      return rejection;
    }
    memoryLeft -= forecast.growth();
    carryOverBytesLeft -= forecast.getCarryOverBytes();
    reservedReplyBytes += forecast.getReplyBytes();
    rows += forecast.rows();
    return null;
  }

  /** Judges the frame that the forecast has just assessed. */
  private @Nullable RostrumException findRejection(boolean protectsBoards) {
    BoardName replaced = protectsBoards ? forecast.getReplacedBoard() : null;
    if (replaced != null) {
      return ErrorCode.FORBIDDEN.exception(
          "this would empty or replace board '%s', which needs a token with admin scope", replaced);
    } else if (!fitsInMemory(forecast.growth())
        || forecast.getCarryOverBytes() > Math.max(0, carryOverBytesLeft)) {
      long reservedMib = engine.getCarryOverPlanner().getReservedBytes() >> 20;
      return ErrorCode.MEMORY_FULL.exception(
          "this could take the server past its --max-memory of %d MiB%s; reads and removals still work",
          quotas.memoryBytes() >> 20,
          reservedMib == 0 ? "" : ", of which " + reservedMib + " MiB is reserved for carry-overs");
    } else if (forecast.getReplyBytes() > forecast.getMaxReplyBytes()) {
      return ErrorCode.LIMIT_EXCEEDED.exception(
          "the reply could be over %d MiB, so nothing has changed; request fewer rows",
          forecast.getMaxReplyBytes() >> 20);
    }
    return forecast.getReplyBytes() > 0
            && reservedReplyBytes + forecast.getReplyBytes() > freeReplyBytes.getAsInt()
        ? Limits.createReplySpaceError()
        : null;
  }
}
