package dev.rostrum.engine;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErasureList;
import dev.rostrum.api.ErasureList.Erasure;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The append-only list of erasures under one key, at 24 bytes each. Above {@link #MAX_ERASURES} it
 * evicts its oldest block. Written bytes never change, so an image shares the blocks instead of
 * copying them. Owned by the engine's thread.
 *
 * <pre>
 *  record = type, key, unlisted through, index of the oldest, length, (hash, time)...   a block
 * </pre>
 */
final class ErasureLog {
  static final int MAX_ERASURES = 1 << 20;
  static final int BLOCK_ERASURES = 1024;

  /** The value of {@link #unlistedThrough} if the list lacks no erasure. */
  static final long NONE = Long.MIN_VALUE;

  private static final int ERASURE_BYTES = 3 * Long.BYTES;

  final ErasureKey key;

  /** The time of the latest erasure that the list lacks, in nanoseconds since 1970. */
  long unlistedThrough;

  private final List<byte[]> blocks = new ArrayList<>();
  private final WireWriter encoded = new WireWriter();
  private long oldestIndex;
  private int size;

  ErasureLog(ErasureKey key, long unlistedThrough) {
    this.key = key;
    this.unlistedThrough = unlistedThrough;
  }

  void append(Erasure erasure) {
    if (size == MAX_ERASURES) {
      for (int i = 0; i < BLOCK_ERASURES; i++) {
        unlistedThrough = Math.max(unlistedThrough, EpochNanos.of(get(oldestIndex + i).time()));
      }
      blocks.remove(0);
      oldestIndex += BLOCK_ERASURES;
      size -= BLOCK_ERASURES;
    }
    if (size % BLOCK_ERASURES == 0) {
      blocks.add(new byte[BLOCK_ERASURES * ERASURE_BYTES]);
    }
    encoded.truncate(0);
    erasure.write(encoded);
    System.arraycopy(
        encoded.array(),
        0,
        blocks.get(size / BLOCK_ERASURES),
        size % BLOCK_ERASURES * ERASURE_BYTES,
        ERASURE_BYTES);
    size++;
  }

  private Erasure get(long index) {
    int position = (int) (index - oldestIndex);
    int offset = position % BLOCK_ERASURES * ERASURE_BYTES;
    return Erasure.read(
        new WireReader(blocks.get(position / BLOCK_ERASURES), offset, offset + ERASURE_BYTES));
  }

  List<Erasure> getAll() {
    return getRange(oldestIndex, oldestIndex + size);
  }

  private List<Erasure> getRange(long fromIndex, long toIndex) {
    return LongStream.range(fromIndex, toIndex).mapToObj(this::get).toList();
  }

  /** Whether an erasure at this time, if the list ever had it, may have been evicted since. */
  boolean mayHaveEvicted(Instant time) {
    return oldestIndex > 0 && EpochNanos.of(time) <= unlistedThrough;
  }

  ErasureList.Page readPage(ErasureList.Read request) {
    long endIndex = oldestIndex + size;
    long fromIndex = Math.min(endIndex, Math.max(oldestIndex, request.cursor()));
    long toIndex = Math.min(endIndex, fromIndex + request.limit());
    return new ErasureList.Page(
        key.computeId(),
        request.includeKey() ? HexFormat.of().formatHex(key.toBytes()) : "",
        unlistedThrough == NONE
            ? Optional.empty()
            : Optional.of(EpochNanos.toInstant(unlistedThrough)),
        oldestIndex,
        fromIndex,
        toIndex < endIndex ? toIndex : 0,
        getRange(fromIndex, toIndex));
  }

  /** Returns the list as it is now, in at least one record of {@code recordType}. */
  Iterator<byte[]> freeze(int recordType) {
    WireWriter header = new WireWriter();
    header.writeByte(recordType);
    header.writeBytes(key.toBytes());
    header.writeLong(unlistedThrough);
    header.writeLong(oldestIndex);
    List<byte[]> frozenBlocks = blocks.isEmpty() ? List.of(new byte[0]) : List.copyOf(blocks);
    int frozenSize = size;
    return IntStream.range(0, frozenBlocks.size())
        .mapToObj(
            block -> {
              int count = Math.min(BLOCK_ERASURES, frozenSize - block * BLOCK_ERASURES);
              WireWriter record = new WireWriter();
              record.writeRaw(header.array(), 0, header.size());
              record.writeVarint((long) count * ERASURE_BYTES);
              record.writeRaw(frozenBlocks.get(block), 0, count * ERASURE_BYTES);
              return record.toByteArray();
            })
        .iterator();
  }

  /** Loads a record from just after its key. */
  void loadBlock(WireReader record) {
    unlistedThrough = record.readLong();
    oldestIndex = record.readLong();
    byte[] block = record.readBytes();
    for (WireReader in = new WireReader(block, 0, block.length); in.remaining() > 0; ) {
      append(Erasure.read(in));
    }
  }
}
