package dev.rostrum.engine.store;

import static dev.rostrum.api.wire.LittleEndian.getLong;
import static dev.rostrum.api.wire.LittleEndian.putLong;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.Arrays;

/**
 * What a row has beyond its three words, which is usually nothing. Owned by one thread.
 *
 * <pre>
 *  | a word for each further score column | metadata |
 * </pre>
 */
public final class Tail {
  private static final byte[] EMPTY = {};

  private byte[] bytes = EMPTY;
  private int length;

  public boolean isEmpty() {
    return length == 0;
  }

  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  public void clear() {
    length = 0;
  }

  /** An empty tail has the lowest words, so that a key without one sorts first. */
  public long word(int column) {
    return length == 0 ? Long.MIN_VALUE : getLong(bytes, column * Long.BYTES);
  }

  public void setWord(int column, long word) {
    putLong(bytes, column * Long.BYTES, word);
  }

  /** Keeps the words of so many columns, or makes room for them, and nothing else. */
  public void keepColumns(int columns) {
    resize(columns * Long.BYTES);
  }

  /** Replaces what follows so many columns. */
  public void setAfter(int columns, byte[] source, int offset, int count) {
    resize(columns * Long.BYTES + count);
    System.arraycopy(source, offset, bytes, columns * Long.BYTES, count);
  }

  public void copyMetadata(Tail other, int columns) {
    setAfter(columns, other.bytes, columns * Long.BYTES, other.length - columns * Long.BYTES);
  }

  public void copyFrom(Tail other) {
    if (other.length == 0) {
      length = 0;
    } else {
      setAfter(0, other.bytes, 0, other.length);
    }
  }

  private void resize(int newLength) {
    if (newLength > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * newLength);
    }
    length = newLength;
  }

  public int compareColumns(Tail other, int columns) {
    for (int column = 0; column < columns; column++) {
      if (word(column) != other.word(column)) {
        return Long.compare(word(column), other.word(column));
      }
    }
    return 0;
  }

  int compareBytes(Tail other) {
    return Arrays.compare(bytes, 0, length, other.bytes, 0, other.length);
  }

  public void write(WireWriter out) {
    out.writeVarint(length);
    out.writeRaw(bytes, 0, length);
  }

  public void read(WireReader in) {
    int count = in.readLength();
    setAfter(0, in.array(), in.skip(count), count);
  }
}
