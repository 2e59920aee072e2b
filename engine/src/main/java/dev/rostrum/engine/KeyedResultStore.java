package dev.rostrum.engine;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.getLong;
import static dev.rostrum.api.wire.LittleEndian.putInt;
import static dev.rostrum.api.wire.LittleEndian.putLong;
import static java.util.Objects.requireNonNull;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.store.PlayerHasher;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A FIFO of write results with a hash index, at about 45 bytes for a single write. Records are
 * appended to 64 KiB blocks and never modified, so a snapshot needs only the list of blocks.
 *
 * <pre>
 *  record  | key: 12 | content hash: 4 | millis after the block's base: 4 | length: varint | packed result |
 *  packed  | mask | the non-zero bytes among the next eight | mask | ...
 *  address | block number: 18 bits | offset / 4: 14 bits |
 * </pre>
 *
 * The index is many small open-addressing tables of addresses, because growing one large table
 * would stall the engine. Owned by the engine's thread.
 */
final class KeyedResultStore {
  private static final int BLOCK_BYTES = 64 << 10;
  private static final int OFFSET_BITS = 14;
  private static final int BLOCK_NUMBER_MASK = (1 << (Integer.SIZE - OFFSET_BITS)) - 1;
  private static final int ALIGNMENT = 4;

  /** No record is at offset 0, so that no address equals {@link #EMPTY}. */
  private static final int FIRST_OFFSET = ALIGNMENT;

  private static final int EMPTY = 0;
  private static final int TABLE_BITS = 12;
  private static final int MIN_TABLE_SLOTS = 4;

  private static final int KEY_LOW = 8;
  private static final int CONTENT_HASH = 12;
  private static final int MILLIS = 16;
  private static final int LENGTH = 20;

  /** A write's result under the 96-bit hash of its idempotency key. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Result(long keyHigh, int keyLow, int contentHash, long millis, byte[] body) {}

  private static final class Block {
    final byte[] bytes;
    final long baseMillis;
    int end = FIRST_OFFSET;

    Block(int capacity, long baseMillis) {
      this.bytes = new byte[capacity];
      this.baseMillis = baseMillis;
    }
  }

  private final PlayerHasher hasher;
  private final WireWriter packed = new WireWriter();

  /** A ring, indexed by block number modulo its length. */
  private @Nullable Block[] blocks = new Block[4];

  private int firstBlock;
  private int blockCount;
  private int firstOffset = FIRST_OFFSET;

  private final int[][] tables = new int[1 << TABLE_BITS][0];
  private final int[] tableSizes = new int[tables.length];

  private long allocatedBytes;
  private long resultCount;
  private long resultBytes;

  KeyedResultStore(PlayerHasher hasher) {
    this.hasher = hasher;
  }

  long getAllocatedBytes() {
    return allocatedBytes;
  }

  long getResultCount() {
    return resultCount;
  }

  /** Returns the total length of the results before packing. */
  long getResultBytes() {
    return resultBytes;
  }

  /** Returns the newest result for a key. */
  @Nullable Result find(long keyHigh, int keyLow) {
    long hash = hasher.hash(keyHigh);
    int[] table = tables[toTableIndex(hash)];
    int address = table.length == 0 ? EMPTY : table[findSlot(table, hash, keyHigh, keyLow)];
    return address == EMPTY
        ? null
        : decode(findBlock(address), toOffset(address), new WireReader(packed.array(), 0, 0));
  }

  /** Appends a result whose time is not before that of any earlier one. */
  void append(Result result) {
    encodeBody(result.body());
    int length = LENGTH + packed.size();
    Block block = blockCount == 0 ? null : getBlock(firstBlock + blockCount - 1);
    if (block == null
        || block.end + length > BLOCK_BYTES
        || result.millis() - block.baseMillis > Integer.MAX_VALUE) {
      block = addBlock(Math.max(BLOCK_BYTES, FIRST_OFFSET + length), result.millis());
    }
    int offset = block.end;
    putLong(block.bytes, offset, result.keyHigh());
    putInt(block.bytes, offset + KEY_LOW, result.keyLow());
    putInt(block.bytes, offset + CONTENT_HASH, result.contentHash());
    putInt(block.bytes, offset + MILLIS, (int) (result.millis() - block.baseMillis));
    System.arraycopy(packed.array(), 0, block.bytes, offset + LENGTH, packed.size());
    block.end = align(offset + length);
    index(result, toAddress(firstBlock + blockCount - 1, offset));
    resultCount++;
    resultBytes += result.body().length;
  }

  /** Returns the time of the oldest result, or {@link Long#MAX_VALUE} if there is none. */
  long getOldestMillis() {
    return blockCount == 0 ? Long.MAX_VALUE : readMillis(getBlock(firstBlock), firstOffset);
  }

  void removeOldest() {
    Block block = getBlock(firstBlock);
    WireReader reader = new WireReader(block.bytes, 0, 0);
    Result oldest = decode(block, firstOffset, reader);
    unindex(oldest, toAddress(firstBlock, firstOffset));
    resultCount--;
    resultBytes -= oldest.body().length;
    firstOffset = align(reader.position());
    if (firstOffset == block.end) {
      allocatedBytes -= block.bytes.length;
      blocks[firstBlock++ & (blocks.length - 1)] = null;
      blockCount--;
      firstOffset = FIRST_OFFSET;
    }
  }

  /** Returns the present results, oldest first. Later changes to the store do not affect it. */
  Iterator<Result> freeze() {
    Iterator<Block> frozen =
        IntStream.range(0, blockCount).mapToObj(i -> getBlock(firstBlock + i)).toList().iterator();
    return new Iterator<>() {
      private long remaining = resultCount;
      private @Nullable Block block = frozen.hasNext() ? frozen.next() : null;
      private int offset = firstOffset;
      private final WireReader reader = new WireReader(new byte[0], 0, 0);

      @Override
      public boolean hasNext() {
        return remaining > 0;
      }

      @Override
      public Result next() {
        if (offset == requireNonNull(block).end) {
          block = frozen.next();
          offset = FIRST_OFFSET;
        }
        Result result = decode(block, offset, reader);
        offset = align(reader.position());
        remaining--;
        return result;
      }
    };
  }

  private Block addBlock(int capacity, long baseMillis) {
    if (blockCount == blocks.length) {
      @Nullable Block[] larger = new Block[2 * blocks.length];
      for (int i = 0; i < blockCount; i++) {
        larger[(firstBlock + i) & (larger.length - 1)] = getBlock(firstBlock + i);
      }
      blocks = larger;
    }
    Block block = new Block(capacity, baseMillis);
    blocks[(firstBlock + blockCount++) & (blocks.length - 1)] = block;
    allocatedBytes += capacity;
    return block;
  }

  /** Results are mostly small 64-bit integers, so dropping zero bytes halves them. */
  private void encodeBody(byte[] body) {
    packed.reset();
    packed.writeVarint(body.length);
    int maskOffset = 0;
    for (int i = 0; i < body.length; i++) {
      if (i % Byte.SIZE == 0) {
        maskOffset = packed.size();
        packed.writeByte(0);
      }
      if (body[i] != 0) {
        packed.writeByte(body[i]);
        packed.array()[maskOffset] |= (byte) (1 << (i % Byte.SIZE));
      }
    }
  }

  /** Leaves {@code reader} at the end of the record. */
  private static Result decode(Block block, int offset, WireReader reader) {
    reader.wrap(block.bytes, offset + LENGTH, block.bytes.length);
    byte[] body = new byte[reader.readLength()];
    int mask = 0;
    for (int i = 0; i < body.length; i++) {
      mask = i % Byte.SIZE == 0 ? reader.readByte() : mask >> 1;
      body[i] = (mask & 1) == 0 ? 0 : (byte) reader.readByte();
    }
    return new Result(
        getLong(block.bytes, offset),
        getInt(block.bytes, offset + KEY_LOW),
        getInt(block.bytes, offset + CONTENT_HASH),
        readMillis(block, offset),
        body);
  }

  private static long readMillis(Block block, int offset) {
    return block.baseMillis + getInt(block.bytes, offset + MILLIS);
  }

  private void index(Result result, int address) {
    long hash = hasher.hash(result.keyHigh());
    int tableIndex = toTableIndex(hash);
    if (4 * (tableSizes[tableIndex] + 1) > 3 * tables[tableIndex].length) {
      resize(tableIndex, Math.max(MIN_TABLE_SLOTS, 2 * tables[tableIndex].length));
    }
    int[] table = tables[tableIndex];
    int slot = findSlot(table, hash, result.keyHigh(), result.keyLow());
    tableSizes[tableIndex] += table[slot] == EMPTY ? 1 : 0;
    table[slot] = address;
  }

  private void unindex(Result result, int address) {
    long hash = hasher.hash(result.keyHigh());
    int tableIndex = toTableIndex(hash);
    int[] table = tables[tableIndex];
    int mask = table.length - 1;
    int vacant = findSlot(table, hash, result.keyHigh(), result.keyLow());
    if (table[vacant] != address) {
      return; // the key expired and was used again
    }
    for (int slot = (vacant + 1) & mask; table[slot] != EMPTY; slot = (slot + 1) & mask) {
      if (((slot - (int) hashKeyAt(table[slot])) & mask) >= ((slot - vacant) & mask)) {
        table[vacant] = table[slot];
        vacant = slot;
      }
    }
    table[vacant] = EMPTY;
    if (8 * --tableSizes[tableIndex] < table.length) {
      resize(tableIndex, tableSizes[tableIndex] == 0 ? 0 : table.length / 2);
    }
  }

  private void resize(int tableIndex, int slotCount) {
    int[] table = new int[slotCount];
    for (int address : tables[tableIndex]) {
      if (address != EMPTY) {
        int slot = (int) hashKeyAt(address) & (slotCount - 1);
        while (table[slot] != EMPTY) {
          slot = (slot + 1) & (slotCount - 1);
        }
        table[slot] = address;
      }
    }
    allocatedBytes += (long) Integer.BYTES * (slotCount - tables[tableIndex].length);
    tables[tableIndex] = table;
  }

  /** Returns the key's slot, or the empty slot that ends its probe sequence. */
  private int findSlot(int[] table, long hash, long keyHigh, int keyLow) {
    for (int slot = (int) hash & (table.length - 1); ; slot = (slot + 1) & (table.length - 1)) {
      int address = table[slot];
      if (address == EMPTY
          || (getLong(findBlock(address).bytes, toOffset(address)) == keyHigh
              && getInt(findBlock(address).bytes, toOffset(address) + KEY_LOW) == keyLow)) {
        return slot;
      }
    }
  }

  private long hashKeyAt(int address) {
    return hasher.hash(getLong(findBlock(address).bytes, toOffset(address)));
  }

  private static int toTableIndex(long hash) {
    return (int) (hash >>> (Long.SIZE - TABLE_BITS));
  }

  private Block getBlock(int blockNumber) {
    return requireNonNull(blocks[blockNumber & (blocks.length - 1)]);
  }

  private Block findBlock(int address) {
    return getBlock(address >>> OFFSET_BITS);
  }

  private static int toAddress(int blockNumber, int offset) {
    return (blockNumber & BLOCK_NUMBER_MASK) << OFFSET_BITS | offset / ALIGNMENT;
  }

  private static int toOffset(int address) {
    return (address & ((1 << OFFSET_BITS) - 1)) * ALIGNMENT;
  }

  private static int align(int offset) {
    return (offset + ALIGNMENT - 1) & -ALIGNMENT;
  }
}
