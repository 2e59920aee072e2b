package dev.rostrum.engine.store;

import dev.rostrum.api.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Players' ids as the 64-bit words that rows hold. A number is its own word. Any other word is the
 * complement of a value above a kind:
 *
 * <pre>
 *  kind  value
 *    00  a cell of exactly the text's length
 *    01  a cell with a packed UUID
 *    11  a code of {@link Prefixes}, for an id such as user:1001
 *   010  the number of an array, for a key's empty or long member
 *   110  a cell of {@link Tails}, which holds the id's own word
 * </pre>
 *
 * Any thread may read while nobody writes.
 */
final class Ids {
  private static final int TEXT = 0b00;
  private static final int UUID = 0b01;
  private static final int NUMBERED = 0b11;
  private static final int ARRAY = 0b010;
  private static final int TAILED = 0b110;

  private static final int ARRAY_OVERHEAD_BYTES = 32;
  private static final byte[] UNUSED = {};

  private final List<byte[]> arrays = new ArrayList<>();
  private final IntStack freeArrays = new IntStack();
  private long arrayBytes;
  private final Prefixes prefixes = new Prefixes();
  private final Tails tails;
  private final Player spelled = new Player();
  private final Memory memory;
  private final PlayerHasher hasher;
  private final @Nullable CellPool[] poolsByLength = new CellPool[Limits.MAX_PLAYER_BYTES + 1];

  Ids(Memory memory, PlayerHasher hasher) {
    this.memory = memory;
    this.hasher = hasher;
    this.tails = new Tails(memory);
  }

  long arrayBytes() {
    return arrayBytes;
  }

  long store(Row row) {
    return withTail(store(row.player), row.tail);
  }

  /** Returns the word that replaces this one, for the same id with this tail. */
  long withTail(long word, Tail tail) {
    long id = bare(word);
    if (id != word) {
      tails.free(wideValue(word));
    }
    return tail.isEmpty() ? id : ~(tails.store(id, tail) << 3 | TAILED);
  }

  private long bare(long word) {
    return isWide(word, TAILED) ? tails.id(wideValue(word)) : word;
  }

  private long store(Player player) {
    if (player.isNumber()) {
      return player.number();
    }
    long code = player.isUuid() ? Prefixes.NO_CODE : prefixes.take(player.bytes(), player.length());
    return code == Prefixes.NO_CODE
        ? store(player.isUuid(), player.bytes(), 0, player.length())
        : ~(code << 2 | NUMBERED);
  }

  private long store(boolean uuid, byte[] source, int offset, int length) {
    if (length == 0 || length > Limits.MAX_PLAYER_BYTES) {
      return storeArray(Arrays.copyOfRange(source, offset, offset + length));
    }
    long cell = pool(length).take();
    System.arraycopy(
        source, offset, memory.page(CellPool.lineOf(cell)), CellPool.offset(cell), length);
    return ~(cell << 2 | (uuid ? UUID : TEXT));
  }

  private long storeArray(byte[] text) {
    if (freeArrays.isEmpty()) {
      freeArrays.push(arrays.size());
      arrays.add(UNUSED);
    }
    int number = freeArrays.pop();
    arrays.set(number, text);
    arrayBytes += text.length;
    memory.account(ARRAY_OVERHEAD_BYTES + text.length);
    return ~((long) number << 3 | ARRAY);
  }

  /** Returns a word for the same id and tail that outlives this one. */
  long copy(long word) {
    if (isWide(word, TAILED)) {
      return ~(tails.copy(wideValue(word), copy(bare(word))) << 3 | TAILED);
    } else if (isStored(word)) {
      return store(isUuid(word), page(word), offset(word), length(word));
    } else if (word < 0) {
      prefixes.retain(value(word));
    }
    return word;
  }

  void free(long word) {
    if (isWide(word, TAILED)) {
      free(bare(word));
      tails.free(wideValue(word));
    } else if (isWide(word, ARRAY)) {
      arrayBytes -= arrays.get((int) wideValue(word)).length;
      memory.account(-ARRAY_OVERHEAD_BYTES - arrays.set((int) wideValue(word), UNUSED).length);
      freeArrays.push((int) wideValue(word));
    } else if (isStored(word)) {
      pool(length(word)).give(value(word));
    } else if (word < 0) {
      prefixes.release(value(word));
    }
  }

  /** Reads the player and the tail. */
  void load(long word, Row into) {
    if (word >= 0) {
      into.player.setNumber(word);
      into.tail.clear();
    } else {
      load(bare(word), into.player);
      loadTail(word, into.tail);
    }
  }

  private void load(long id, Player into) {
    if (id >= 0) {
      into.setNumber(id);
    } else if (isStored(id)) {
      into.setStored(isUuid(id), page(id), offset(id), length(id));
    } else {
      prefixes.load(value(id), into);
    }
  }

  void loadTail(long word, Tail into) {
    if (isWide(word, TAILED)) {
      tails.load(wideValue(word), into);
    } else {
      into.clear();
    }
  }

  boolean matches(long word, Player player) {
    long id = bare(word);
    if (id >= 0 || player.isNumber()) {
      return id >= 0 && id == player.number();
    } else if (!isStored(id)) {
      return !player.isUuid() && prefixes.matches(value(id), player.bytes(), player.length());
    }
    int offset = offset(id);
    return isUuid(id) == player.isUuid()
        && Arrays.equals(page(id), offset, offset + length(id), player.bytes(), 0, player.length());
  }

  /** Not for several threads at once. */
  long hash(long word) {
    long id = bare(word);
    if (id >= 0) {
      return hasher.hash(id);
    } else if (isStored(id)) {
      return hasher.hash(page(id), offset(id), length(id));
    }
    load(id, spelled);
    return hasher.hash(spelled.bytes(), 0, spelled.length());
  }

  void prefetch(long word, Prefetcher prefetcher) {
    if (isWide(word, TAILED)) {
      prefetcher.want(CellPool.lineOf(wideValue(word)));
    } else if (isStored(word) && !isWide(word, ARRAY)) {
      prefetcher.want(CellPool.lineOf(value(word)));
      prefetcher.want(CellPool.lineOf(value(word) + length(word) - 1));
    }
  }

  private CellPool pool(int length) {
    CellPool pool = poolsByLength[length];
    if (pool == null) {
      pool = new CellPool(memory, length);
      poolsByLength[length] = pool;
    }
    return pool;
  }

  private static long value(long word) {
    return ~word >>> 2;
  }

  private static long wideValue(long word) {
    return ~word >>> 3;
  }

  /** Whether a word is of this one of the three-bit kinds. */
  private static boolean isWide(long word, int kind) {
    return word < 0 && (~word & 0b111) == kind;
  }

  static boolean hasTail(long word) {
    return isWide(word, TAILED);
  }

  /** Whether there are bytes beside the word. */
  static boolean isStored(long word) {
    return word < 0 && (~word & 0b11) != NUMBERED;
  }

  private static boolean isUuid(long word) {
    return (~word & 0b11) == UUID;
  }

  private byte[] page(long word) {
    return isWide(word, ARRAY)
        ? arrays.get((int) wideValue(word))
        : memory.page(CellPool.lineOf(value(word)));
  }

  private static int offset(long word) {
    return isWide(word, ARRAY) ? 0 : CellPool.offset(value(word));
  }

  private int length(long word) {
    return isWide(word, ARRAY) ? page(word).length : CellPool.sizeOf(memory, value(word));
  }

  /** Returns the bytes that an id and its tail take beside the word. */
  int bytesOf(long word) {
    if (isWide(word, TAILED)) {
      return tails.bytesOf(wideValue(word)) + bytesOf(bare(word));
    }
    return isStored(word) ? length(word) : 0;
  }
}
