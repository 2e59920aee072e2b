package dev.rostrum.engine.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rostrum.api.PlayerId;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.store.Player;
import java.util.Arrays;

/**
 * A command's arguments, as slices of one array. Number 0 is the command's name, which a frame
 * leaves out. Reused, and owned by one thread.
 */
public final class Arguments {
  public static final String NOT_AN_INTEGER = "value is not an integer or out of range";

  private static final int USUAL_COUNT = 64;
  private static final int MAX_KEPT_COUNT = 1 << 14;
  private static final int MAX_INTEGER_CHARS = 20;

  private final BoardName key = new BoardName(new byte[0]);
  private byte[] bytes = {};
  private int base;

  /** Each argument's offset from the base, and its length. */
  private int[] slices = new int[2 * USUAL_COUNT];

  private int count;

  public void clear() {
    count = 0;
    if (slices.length > 2 * MAX_KEPT_COUNT) {
      slices = new int[2 * USUAL_COUNT];
    }
  }

  public void add(int offsetFromBase, int length) {
    if (2 * count == slices.length) {
      slices = Arrays.copyOf(slices, 2 * slices.length);
    }
    slices[2 * count] = offsetFromBase;
    slices[2 * count++ + 1] = length;
  }

  public void pointAt(byte[] array, int newBase) {
    if (bytes != array) { // spares the collector's write barrier
      bytes = array;
    }
    base = newBase;
  }

  /** Writes the arguments from {@code first} on, as the body of a frame. */
  public void write(int first, WireWriter out) {
    for (int i = first; i < count; i++) {
      out.writeVarint(length(i));
      out.writeRaw(bytes, offset(i), length(i));
    }
  }

  void read(WireReader body) {
    clear();
    pointAt(body.array(), 0);
    add(0, 0);
    while (body.remaining() > 0) {
      int length = body.readLength();
      add(body.skip(length), length);
    }
  }

  public int count() {
    return count;
  }

  public byte[] array() {
    return bytes;
  }

  public int offset(int index) {
    return base + slices[2 * index];
  }

  public int length(int index) {
    return slices[2 * index + 1];
  }

  /** Returns the length of the longest argument from index {@code first} on. */
  int findMaxLength(int first) {
    int maxLength = 0;
    for (int i = first; i < count; i++) {
      maxLength = Math.max(maxLength, length(i));
    }
    return maxLength;
  }

  public byte[] bytes(int index) {
    return Arrays.copyOfRange(bytes, offset(index), offset(index) + length(index));
  }

  /** Returns an argument with one character for each byte, which {@link RespWriter} undoes. */
  public String text(int index) {
    return new String(bytes, offset(index), length(index), ISO_8859_1);
  }

  /** Whether there is such an argument, and it is this upper-case word in any case. */
  public boolean is(int index, String word) {
    if (index >= count || length(index) != word.length()) {
      return false;
    }
    for (int i = 0, at = offset(index); i < word.length(); i++) {
      if ((bytes[at + i] & ~0x20) != word.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  /** Returns an argument as a name, in a holder that the next call reuses. */
  BoardName key(int index) {
    return key.pointAt(bytes, offset(index), length(index));
  }

  void member(int index, Player into) {
    into.setText(bytes, offset(index), length(index));
  }

  public void requireFirstDatabase(int index) {
    long database = integer(index);
    RedisErrors.check(
        database == (int) database,
        "value is out of range, value must between -2147483648 and 2147483647");
    RedisErrors.check(database == 0, "DB index is out of range");
  }

  /** Returns the argument if it is a plain number of zero or more. */
  long numberOrNegative(int index) {
    return PlayerId.parseNumber(bytes, offset(index), length(index));
  }

  public long integer(int index) {
    return integer(index, Long.MIN_VALUE, NOT_AN_INTEGER);
  }

  /** Reads a decimal with no plus sign, space or leading zero. */
  public long integer(int index, long least, String error) {
    int at = offset(index);
    int sign = length(index) > 1 && bytes[at] == '-' ? 1 : 0;
    long magnitude = PlayerId.parseNumber(bytes, at + sign, length(index) - sign);
    long value = sign == 1 ? -magnitude : magnitude;
    if (magnitude < sign) {
      value = Long.MIN_VALUE;
      RedisErrors.check(
          length(index) == MAX_INTEGER_CHARS && text(index).equals(Long.toString(value)), error);
    }
    RedisErrors.check(value >= least, error);
    return value;
  }
}
