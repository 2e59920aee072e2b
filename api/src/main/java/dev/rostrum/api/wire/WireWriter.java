package dev.rostrum.api.wire;

import static dev.rostrum.api.wire.LittleEndian.putInt;
import static dev.rostrum.api.wire.LittleEndian.putLong;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;

/** A growing buffer of encoded values. Not thread-safe. */
public final class WireWriter {
  private static final int INITIAL_BYTES = 256;
  private static final int MAX_KEPT_BYTES = 1 << 20;
  private static final int MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;
  private static final int MAX_VARINT_BYTES = 10;

  private byte[] bytes = new byte[INITIAL_BYTES];
  private int size;
  private int softLimit = Integer.MAX_VALUE;

  /** Returns the backing array, which a later write may replace. */
  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  /**
   * Sets the size beyond which optional content should not be written. The writer does not enforce
   * it.
   */
  public void setSoftLimit(int maxBytes) {
    softLimit = maxBytes;
  }

  public boolean exceedsSoftLimit() {
    return size > softLimit;
  }

  /** Forgets everything after the first {@code newSize} bytes. */
  public void truncate(int newSize) {
    size = newSize;
  }

  /** Forgets everything, and gives up an array that one large message has left behind. */
  public void reset() {
    size = 0;
    if (bytes.length > MAX_KEPT_BYTES) {
      bytes = new byte[INITIAL_BYTES];
    }
  }

  /** Gives up the array if nothing is in it. */
  public void shrink() {
    if (size == 0 && bytes.length > INITIAL_BYTES) {
      bytes = new byte[INITIAL_BYTES];
    }
  }

  /**
   * Says that the bytes before a position are not needed, and returns where that position is now.
   * The rest moves down only once it is the smaller part, so each byte is copied about once.
   */
  public int dropBefore(int position) {
    int rest = size - position;
    if (rest > position) {
      return position;
    }
    byte[] target =
        bytes.length > MAX_KEPT_BYTES && rest < bytes.length / 8
            ? new byte[rest + INITIAL_BYTES]
            : bytes;
    System.arraycopy(bytes, position, target, 0, rest);
    if (bytes != target) {
      bytes = target;
    }
    size = rest;
    return 0;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  public WireReader reader() {
    return new WireReader(bytes, 0, size);
  }

  /** Appends {@code count} bytes for the caller to fill, and returns their offset in the array. */
  public int claim(int count) {
    int offset = size;
    if (count > bytes.length - offset) {
      grow(count);
    }
    size = offset + count;
    return offset;
  }

  private void grow(int count) {
    bytes =
        Arrays.copyOf(
            bytes,
            Math.max(
                Math.addExact(size, count), (int) Math.min(2L * bytes.length, MAX_ARRAY_BYTES)));
  }

  public void writeByte(int value) {
    int offset = claim(1);
    bytes[offset] = (byte) value;
  }

  public void writeBoolean(boolean value) {
    writeByte(value ? 1 : 0);
  }

  public void writeInt(int value) {
    int offset = claim(Integer.BYTES);
    putInt(bytes, offset, value);
  }

  public void writeLong(long value) {
    int offset = claim(Long.BYTES);
    putLong(bytes, offset, value);
  }

  public void writeOptionalLong(OptionalLong value) {
    writeBoolean(value.isPresent());
    if (value.isPresent()) {
      writeLong(value.getAsLong());
    }
  }

  /** Writes a one-byte count, and that many numbers. */
  public void writeLongs(List<Long> values) {
    writeByte(values.size());
    values.forEach(this::writeLong);
  }

  /** Writes an unsigned LEB128 number. */
  public void writeVarint(long value) {
    int offset = claim(MAX_VARINT_BYTES);
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      bytes[offset++] = (byte) (rest | 0x80);
    }
    bytes[offset++] = (byte) rest;
    size = offset;
  }

  public void writeRaw(byte[] source, int from, int length) {
    int offset = claim(length);
    System.arraycopy(source, from, bytes, offset, length);
  }

  /** Writes a length, then the bytes. */
  public void writeBytes(byte[] source) {
    writeVarint(source.length);
    writeRaw(source, 0, source.length);
  }

  public void writeText(String text) {
    writeBytes(text.getBytes(UTF_8));
  }

  /** Writes a player whose id is a number of zero or more. */
  public void writePlayer(long number) {
    int offset = claim(1 + Long.BYTES);
    bytes[offset] = Frames.NUMERIC_PLAYER;
    putLong(bytes, offset + 1, number);
  }

  /** Claims room for the bytes of a player's id, and returns their offset in the array. */
  public int claimPlayer(int length) {
    writeVarint(length + 1L);
    return claim(length);
  }
}
