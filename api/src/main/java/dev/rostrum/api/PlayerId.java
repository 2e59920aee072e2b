package dev.rostrum.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A player's id: 1 to 256 bytes. A number stands for its decimal text, so {@code of(1001)} equals
 * {@code of("1001")}, and {@code of("01001")} is another player.
 */
public final class PlayerId {
  /** What {@link #parseNumber} returns for any other text. */
  public static final long NOT_A_NUMBER = -1;

  private static final int MAX_DIGITS = 19;

  private final long number;
  private final byte @Nullable [] text;

  private PlayerId(long number, byte @Nullable [] text) {
    this.number = number;
    this.text = text;
  }

  public static PlayerId of(long number) {
    return number >= 0 ? new PlayerId(number, null) : of(Long.toString(number));
  }

  /** Returns the id made of the text's UTF-8 bytes. */
  public static PlayerId of(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    // A broken surrogate encodes as '?', which would merge different players.
    if (!new String(bytes, UTF_8).equals(text)) {
      throw ErrorCode.BAD_REQUEST.exception("the player id is not valid Unicode");
    }
    return checked(bytes);
  }

  public static PlayerId of(UUID uuid) {
    return of(uuid.toString());
  }

  public static PlayerId of(byte[] bytes) {
    return checked(bytes.clone());
  }

  private static PlayerId checked(byte[] bytes) {
    Limits.checkPlayerLength(bytes.length);
    return unchecked(bytes);
  }

  private static PlayerId unchecked(byte[] bytes) {
    long number = parseNumber(bytes, 0, bytes.length);
    return new PlayerId(number, number == NOT_A_NUMBER ? bytes : null);
  }

  /** Returns the value of a decimal from 0 to 2^63 - 1 that has no sign and no leading zero. */
  public static long parseNumber(byte[] bytes, int offset, int length) {
    if (length == 0 || length > MAX_DIGITS || (bytes[offset] == '0' && length > 1)) {
      return NOT_A_NUMBER;
    }
    long value = 0;
    for (int i = offset; i < offset + length; i++) {
      int digit = bytes[i] - '0';
      if (digit < 0 || digit > 9) {
        return NOT_A_NUMBER;
      }
      value = value * 10 + digit;
    }
    return value < 0 ? NOT_A_NUMBER : value;
  }

  /** A member of a Redis-style key may be empty or long. */
  static PlayerId read(WireReader in) {
    int tag = in.readLength();
    return tag == Frames.NUMERIC_PLAYER ? of(in.readLong()) : unchecked(in.readRaw(tag - 1));
  }

  void write(WireWriter out) {
    if (text == null) {
      out.writePlayer(number);
    } else {
      int offset = out.claimPlayer(text.length);
      System.arraycopy(text, 0, out.array(), offset, text.length);
    }
  }

  /** Whether {@link #toString} loses nothing. */
  public boolean isUnicode() {
    return text == null || Arrays.equals(toString().getBytes(UTF_8), text);
  }

  public byte[] toBytes() {
    return text == null ? toString().getBytes(UTF_8) : text.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PlayerId id && number == id.number && Arrays.equals(text, id.text);
  }

  @Override
  public int hashCode() {
    return text == null ? Long.hashCode(number) : Arrays.hashCode(text);
  }

  /** Returns the id's bytes, read as UTF-8. */
  @Override
  public String toString() {
    return text == null ? Long.toString(number) : new String(text, UTF_8);
  }
}
