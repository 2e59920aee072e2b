package dev.rostrum.engine.store;

import dev.rostrum.api.PlayerId;
import java.util.Arrays;

/**
 * The few prefixes of ids such as {@code user:1001}, so that each such id is only a code: its
 * number, and its prefix's slot here. A slot is free again once no id uses it.
 *
 * <p>Any thread may read while nobody writes.
 */
final class Prefixes {
  static final long NO_CODE = -1;

  private static final int MAX_PREFIX_BYTES = 24;
  private static final int SLOT_BITS = 4;
  private static final int SLOTS = 1 << SLOT_BITS;
  private static final long MAX_NUMBER = (1L << 57) - 1;

  private final byte[][] texts = new byte[SLOTS][0];
  private final long[] users = new long[SLOTS];

  /** Returns an id's code, which counts as in use, or {@link #NO_CODE}. */
  long take(byte[] id, int length) {
    int end = length;
    while (end > 0 && id[end - 1] >= '0' && id[end - 1] <= '9') {
      end--;
    }
    // A name that merely ends in digits would hold a slot for one player.
    if (end == 0 || end > MAX_PREFIX_BYTES || !isSeparator(id[end - 1])) {
      return NO_CODE;
    }
    long number = PlayerId.parseNumber(id, end, length - end);
    int slot = number < 0 || number > MAX_NUMBER ? -1 : slotFor(id, end);
    return slot < 0 ? NO_CODE : retain(number << SLOT_BITS | slot);
  }

  private static boolean isSeparator(byte character) {
    return character > ' ' && !Character.isLetter(character);
  }

  private int slotFor(byte[] id, int length) {
    int free = -1;
    for (int slot = 0; slot < SLOTS; slot++) {
      if (Arrays.equals(texts[slot], 0, texts[slot].length, id, 0, length)) {
        return slot;
      }
      free = free < 0 && users[slot] == 0 ? slot : free;
    }
    if (free >= 0) {
      texts[free] = Arrays.copyOf(id, length);
    }
    return free;
  }

  long retain(long code) {
    users[slot(code)]++;
    return code;
  }

  void release(long code) {
    users[slot(code)]--;
  }

  void load(long code, Player into) {
    into.setNumbered(texts[slot(code)], code >>> SLOT_BITS);
  }

  boolean matches(long code, byte[] id, int length) {
    byte[] prefix = texts[slot(code)];
    return length > prefix.length
        && PlayerId.parseNumber(id, prefix.length, length - prefix.length) == code >>> SLOT_BITS
        && Arrays.equals(prefix, 0, prefix.length, id, 0, prefix.length);
  }

  private static int slot(long code) {
    return (int) code & (SLOTS - 1);
  }
}
