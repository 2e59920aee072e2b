package dev.rostrum.engine;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErasureList;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.store.Player;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The list of a node's erasures, and how far its files lag behind them. Owned by the engine's
 * thread.
 */
public final class Erasures {
  private long made;
  private long purged;

  /** Since when some have been waiting, in nanoseconds since 1970. */
  private long since;

  private long latest;

  /** Null until a key is logged. Erasures before that are only counted. */
  private @Nullable ErasureLog log;

  private boolean listsErasures = true;

  Erasures() {}

  public long made() {
    return made;
  }

  private boolean arePending() {
    return made > purged;
  }

  /** A clock that has stepped back postpones nothing for long. */
  public boolean areOverdue(long clock) {
    return arePending() && Math.abs(clock - since) >= Limits.PURGE_DELAY.toNanos();
  }

  /** Sets the key for hashing erased ids, unless there is one. */
  void initializeKey(byte[] newKey) {
    if (log == null) {
      log = new ErasureLog(new ErasureKey(newKey), getLatestTime());
    }
  }

  /** Returns the time of the latest erasure, or {@link ErasureLog#NONE}. */
  long getLatestTime() {
    return made == 0 ? ErasureLog.NONE : latest;
  }

  @Nullable ErasureLog getLog() {
    return log;
  }

  /** Returns a page of the list, which has an empty key id if no key has been logged. */
  public ErasureList.Page readPage(ErasureList.Read request) {
    return log == null
        ? new ErasureList.Page("", "", Optional.empty(), 0, 0, 0, List.of())
        : log.readPage(request);
  }

  /** Returns the key and the list as records of an {@link Image}. */
  Iterator<byte[]> freezeList() {
    return log == null ? Collections.emptyIterator() : log.freeze(Image.ERASURE_LIST);
  }

  void loadList(WireReader record) {
    byte[] key = record.readBytes();
    if (key.length == 0) {
      throw ErrorCode.BAD_REQUEST.exception("the list of erasures has an empty key");
    }
    initializeKey(key);
    requireNonNull(log).loadBlock(record);
  }

  void add(Player player, long clock) {
    if (log != null && listsErasures) {
      log.append(log.key.computeHash(player.toBytes()).toErasure(EpochNanos.toInstant(clock)));
    }
    latest = clock;
    awaitPurge(clock);
  }

  /** Runs erase requests without listing them, for a caller that lists the originals. */
  void runUnlisted(Runnable requests) {
    listsErasures = false;
    try {
      requests.run();
    } finally {
      listsErasures = true;
    }
  }

  /** A repeated write changes nothing, but it may have put an erased id in the log again. */
  void noteRepeat(long clock, long windowMillis) {
    long retryNanos =
        Math.max(Limits.IDEMPOTENCY_WINDOW.toNanos(), TimeUnit.MILLISECONDS.toNanos(windowMillis));
    if (made > 0 && clock - latest < 2 * retryNanos) {
      awaitPurge(clock);
    }
  }

  private void awaitPurge(long clock) {
    since = arePending() ? since : clock;
    made++;
  }

  /** In a cluster each node notes this for itself, outside the log. */
  public void markPurged(long count, long clock) {
    if (count > purged) {
      purged = Math.min(count, made);
      since = clock;
    }
  }

  /** For a state that has come from another node, whose purges did nothing for this one's files. */
  public void forgetPurges() {
    purged = 0;
  }

  void write(WireWriter out) {
    LongStream.of(made, purged, since, latest).forEach(out::writeLong);
  }

  void load(WireReader in) {
    made = in.readLong();
    purged = in.readLong();
    since = in.readLong();
    latest = in.readLong();
  }
}
