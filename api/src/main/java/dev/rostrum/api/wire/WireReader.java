package dev.rostrum.api.wire;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.getLong;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RostrumException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A cursor over encoded values. Reading past its end throws {@link ErrorCode#BAD_REQUEST}, and no
 * length is trusted before it is checked. Not thread-safe.
 */
public final class WireReader {
  private byte[] bytes;
  private int position;
  private int end;

  public WireReader(byte[] bytes, int from, int end) {
    this.bytes = bytes;
    this.position = from;
    this.end = end;
  }

  /** Points this reader at other bytes. */
  public void wrap(byte[] newBytes, int from, int newEnd) {
    if (bytes != newBytes) { // spares the collector's write barrier
      bytes = newBytes;
    }
    position = from;
    end = newEnd;
  }

  public byte[] array() {
    return bytes;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return end - position;
  }

  /** Steps over {@code count} bytes, and returns their offset in the array. */
  public int skip(int count) {
    int offset = position;
    if (count < 0 || count > end - offset) {
      throw truncated();
    }
    position = offset + count;
    return offset;
  }

  public int readByte() {
    return bytes[skip(1)] & 0xFF;
  }

  public boolean readBoolean() {
    return readByte() != 0;
  }

  public int readInt() {
    return getInt(bytes, skip(Integer.BYTES));
  }

  public long readLong() {
    return getLong(bytes, skip(Long.BYTES));
  }

  /** Reads an unsigned LEB128 number. */
  public long readVarint() {
    int first = readByte();
    return first < 0x80 ? first : readLongVarint(first);
  }

  private long readLongVarint(int first) {
    long value = first & 0x7F;
    for (int shift = 7; shift < Long.SIZE; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw ErrorCode.BAD_REQUEST.exception("a varint is longer than 10 bytes");
  }

  /** Reads a varint that stands for a length. */
  public int readLength() {
    long length = readVarint();
    if (length < 0 || length > Integer.MAX_VALUE) {
      throw truncated();
    }
    return (int) length;
  }

  public byte[] readBytes() {
    return readRaw(readLength());
  }

  public byte[] readRaw(int length) {
    int offset = skip(length);
    return Arrays.copyOfRange(bytes, offset, offset + length);
  }

  public String readText() {
    return new String(readBytes(), UTF_8);
  }

  public <T> List<T> readList(int count, Supplier<T> item) {
    return Stream.generate(item).limit(count).toList();
  }

  /** Reads a one-byte count, and that many numbers. */
  public List<Long> readLongs() {
    return readList(readByte(), this::readLong);
  }

  /** Reads whether a value follows, and the value. */
  public <T> Optional<T> readOptional(Supplier<T> value) {
    return readBoolean() ? Optional.of(value.get()) : Optional.empty();
  }

  public OptionalLong readOptionalLong() {
    return readBoolean() ? OptionalLong.of(readLong()) : OptionalLong.empty();
  }

  /** Reads a byte that stands for one of {@code choices}, counting from 0. */
  public <T> T readChoice(List<T> choices, String field) {
    int code = readByte();
    if (code >= choices.size()) {
      throw ErrorCode.BAD_REQUEST.exception("unknown %s code %d", field, code);
    }
    return choices.get(code);
  }

  public void requireEnd() {
    if (position != end) {
      throw ErrorCode.BAD_REQUEST.exception("%d bytes follow the last field", remaining());
    }
  }

  private static RostrumException truncated() {
    return ErrorCode.BAD_REQUEST.exception("the frame ends inside a field");
  }
}
