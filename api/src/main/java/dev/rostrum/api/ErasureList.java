package dev.rostrum.api;

import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A node's list of erasures, which a restore applies to an older backup. The list holds keyed
 * hashes, so without the key it does not show who was erased.
 */
public final class ErasureList {
  public static final int MAX_PAGE_ERASURES = 10_000;

  private ErasureList() {}

  /** One erasure: the first 128 bits of the HMAC-SHA256 of the player's id, and the logged time. */
  public record Erasure(long hashHigh, long hashLow, Instant time) {
    public static Erasure read(WireReader in) {
      return new Erasure(in.readLong(), in.readLong(), EpochNanos.toInstant(in.readLong()));
    }

    public void write(WireWriter out) {
      out.writeLong(hashHigh);
      out.writeLong(hashLow);
      out.writeLong(EpochNanos.of(time));
    }
  }

  /**
   * Reads a page of the list, oldest erasure first.
   *
   * @param cursor 0, or the cursor of the previous page
   * @param limit at most {@link #MAX_PAGE_ERASURES}
   * @param includeKey whether to return the key, which only a backup older than the key needs
   * @param allowStale whether a cluster's node may answer without a majority
   */
  public record Read(long cursor, int limit, boolean includeKey, boolean allowStale)
      implements Request<Page> {
    /** Reads a full page, without the key, that has every acknowledged erasure. */
    public Read(long cursor) {
      this(cursor, MAX_PAGE_ERASURES, false, false);
    }

    public static Read read(WireReader in) {
      Read request = new Read(in.readLong(), in.readInt(), in.readBoolean(), in.readBoolean());
      in.requireEnd();
      if (request.cursor < 0 || request.limit < 1 || request.limit > MAX_PAGE_ERASURES) {
        throw ErrorCode.BAD_REQUEST.exception(
            "cursor must be at least 0 and limit from 1 to %d, not %d and %d",
            MAX_PAGE_ERASURES, request.cursor, request.limit);
      }
      return request;
    }

    @Override
    public Opcode opcode() {
      return Opcode.LIST_ERASURES;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeLong(cursor);
      out.writeInt(limit);
      out.writeBoolean(includeKey);
      out.writeBoolean(allowStale);
    }

    @Override
    public ErasureList.Page readResult(WireReader in) {
      return new ErasureList.Page(
          in.readText(),
          in.readText(),
          in.readOptional(() -> EpochNanos.toInstant(in.readLong())),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          in.readList(in.readInt(), () -> Erasure.read(in)));
    }
  }

  /**
   * Consecutive erasures, which are numbered from 0.
   *
   * @param keyId identifies the key; empty if the node has no key yet, and so no list
   * @param key the key in hexadecimal; empty unless it was requested
   * @param unlistedThrough the time of the latest erasure that the list lacks, because it preceded
   *     the key or was evicted
   * @param oldestIndex the index of the oldest erasure that the list has
   * @param firstIndex the index of this page's first erasure
   * @param cursor what fetches the next page, or 0 after the last
   */
  public record Page(
      String keyId,
      String key,
      Optional<Instant> unlistedThrough,
      long oldestIndex,
      long firstIndex,
      long cursor,
      List<Erasure> erasures) {
    /** Returns the index that follows this page's last erasure. */
    public long getEndIndex() {
      return firstIndex + erasures.size();
    }

    public void write(WireWriter out) {
      out.writeText(keyId);
      out.writeText(key);
      out.writeBoolean(unlistedThrough.isPresent());
      unlistedThrough.ifPresent(time -> out.writeLong(EpochNanos.of(time)));
      out.writeLong(oldestIndex);
      out.writeLong(firstIndex);
      out.writeLong(cursor);
      out.writeInt(erasures.size());
      erasures.forEach(erasure -> erasure.write(out));
    }

    /** Omits the key. */
    @Override
    public String toString() {
      return "Page[keyId=" + keyId + ", firstIndex=" + firstIndex + ", erasures=" + erasures + "]";
    }
  }
}
