package dev.rostrum.engine;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.getLong;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Trailers;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.FormatVersion;
import dev.rostrum.engine.store.PlayerHasher;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Runs each keyed write once within the window. A write that fails changes nothing, and leaves its
 * key free. Nothing is evicted early: admission rejects new keys when their budget is full.
 *
 * <p>Times are the latest logged millisecond, which never steps back, so it does not matter when an
 * expired result is removed. Keys often hold a player's id, so only their hashes are stored. Owned
 * by the engine's thread.
 */
final class IdempotencyKeys {
  private static final int REMOVALS_PER_STEP = 256;

  // Format 1 evicted the oldest results beyond this size, and its logs must replay the same way.
  private static final long VERSION_1_MAX_BYTES = 256 << 20;
  private static final int VERSION_1_OVERHEAD_BYTES = 176;

  private final FormatVersion format;
  private final PlayerHasher hasher;
  private final MessageDigest digest = Sha256.newDigest();
  private KeyedResultStore results;
  private long windowMillis = Limits.IDEMPOTENCY_WINDOW.toMillis();

  /** Older results expired under an earlier window, and a longer one must not revive them. */
  private long minLiveMillis = Long.MIN_VALUE;

  IdempotencyKeys(FormatVersion format, PlayerHasher hasher) {
    this.format = format;
    this.hasher = hasher;
    this.results = new KeyedResultStore(hasher);
  }

  long bytes() {
    return results.getAllocatedBytes();
  }

  long getWindowMillis() {
    return windowMillis;
  }

  void setWindow(long newWindowMillis, long nowMillis) {
    minLiveMillis = getMinLiveMillis(nowMillis);
    windowMillis = newWindowMillis;
  }

  private long getMinLiveMillis(long nowMillis) {
    return nowMillis == Long.MIN_VALUE
        ? minLiveMillis
        : Math.max(minLiveMillis, nowMillis - windowMillis);
  }

  /**
   * Replies to a keyed frame, and returns whether it had to run. No earlier reply may still be
   * waiting.
   */
  boolean answer(byte[] frames, int frame, long millis, WireWriter out, Runnable run) {
    int reply = out.size();
    byte[] keyHash = hashKey(frames, frame);
    if (repeat(keyHash, frames, frame, millis, out)) {
      return false;
    }
    run.run();
    if (Frames.code(out.array(), reply) == Frames.STATUS_OK) {
      byte[] body = Arrays.copyOfRange(out.array(), reply + Frames.HEADER_BYTES, out.size());
      results.append(
          new KeyedResultStore.Result(
              getLong(keyHash, 0),
              getInt(keyHash, Long.BYTES),
              hashContent(frames, frame),
              millis,
              body));
      while (format.isVersion1()
          && VERSION_1_OVERHEAD_BYTES * results.getResultCount() + results.getResultBytes()
              > VERSION_1_MAX_BYTES) {
        results.removeOldest();
      }
    }
    return true;
  }

  /** Writes a keyed frame's first reply, or returns false if its key is free. */
  boolean repeat(byte[] frames, int frame, long millis, WireWriter out) {
    return repeat(hashKey(frames, frame), frames, frame, millis, out);
  }

  private boolean repeat(byte[] keyHash, byte[] frames, int frame, long millis, WireWriter out) {
    KeyedResultStore.Result first = results.find(getLong(keyHash, 0), getInt(keyHash, Long.BYTES));
    if (first == null || first.millis() < getMinLiveMillis(millis)) {
      return false;
    } else if (first.contentHash() != hashContent(frames, frame)) {
      throw ErrorCode.KEY_REUSED.exception(
          "the idempotency key was first used for a write with other content");
    }
    int reply = Frames.begin(out, Frames.id(frames, frame), Frames.STATUS_OK);
    out.writeRaw(first.body(), 0, first.body().length);
    Frames.end(out, reply);
    return true;
  }

  private byte[] hashKey(byte[] frames, int frame) {
    digest.update(frames, Trailers.bodyEnd(frames, frame), Trailers.keyLength(frames, frame));
    return digest.digest();
  }

  private static int hashContent(byte[] frames, int frame) {
    int body = frame + Frames.HEADER_BYTES;
    return (int)
        Hashing.xxh3_64(Frames.code(frames, frame))
            .hashBytesToLong(frames, body, Trailers.bodyEnd(frames, frame) - body);
  }

  /** Removes a bounded number of expired results, and returns whether more are left. */
  boolean forgetSome(long nowMillis) {
    long minLive = getMinLiveMillis(nowMillis);
    for (int step = 0; step < REMOVALS_PER_STEP && results.getOldestMillis() < minLive; step++) {
      results.removeOldest();
    }
    return results.getOldestMillis() < minLive;
  }

  /**
   * Whether expired results hold memory only because no write has advanced the logged time for a
   * second.
   */
  boolean isOverdue(long loggedMillis, long nowMillis) {
    return results.getOldestMillis() >= getMinLiveMillis(loggedMillis)
        && results.getOldestMillis() < getMinLiveMillis(nowMillis - TimeUnit.SECONDS.toMillis(1));
  }

  /**
   * Dates every result at {@code nowMillis} or earlier, after the logged time has been moved back.
   */
  void rewind(long nowMillis) {
    Iterator<KeyedResultStore.Result> all = results.freeze();
    results = new KeyedResultStore(hasher);
    all.forEachRemaining(
        r ->
            results.append(
                new KeyedResultStore.Result(
                    r.keyHigh(),
                    r.keyLow(),
                    r.contentHash(),
                    Math.min(r.millis(), nowMillis),
                    r.body())));
    minLiveMillis = Long.MIN_VALUE;
  }

  /** Returns the present results as records of an {@link Image}, each encoded on demand. */
  Iterator<byte[]> freeze() {
    Iterator<KeyedResultStore.Result> frozen = results.freeze();
    return Stream.generate(() -> encode(frozen.next())).limit(results.getResultCount()).iterator();
  }

  private static byte[] encode(KeyedResultStore.Result result) {
    WireWriter out = new WireWriter();
    out.writeByte(Image.KEYED_RESULT);
    out.writeLong(result.keyHigh());
    out.writeInt(result.keyLow());
    out.writeInt(result.contentHash());
    out.writeLong(result.millis());
    out.writeBytes(result.body());
    return out.toByteArray();
  }

  void load(WireReader record) {
    results.append(
        new KeyedResultStore.Result(
            record.readLong(),
            record.readInt(),
            record.readInt(),
            record.readLong(),
            record.readBytes()));
  }

  /** Format 1 stored longer hashes. */
  void loadVersion1(WireReader record) {
    results.append(
        new KeyedResultStore.Result(
            record.readLong(),
            (int) record.readLong(),
            (int) record.readLong(),
            record.readLong(),
            record.readBytes()));
  }

  void writeWindow(WireWriter out) {
    out.writeLong(windowMillis);
    out.writeLong(minLiveMillis);
  }

  void loadWindow(WireReader in) {
    windowMillis = in.readLong();
    minLiveMillis = in.readLong();
  }
}
