package dev.rostrum.engine.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.wire.Decimals;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.Arrays;
import java.util.UUID;

/**
 * A reusable holder of one player's id, in its shortest form: a number, the 16 bytes of a UUID, or
 * text. Each id has exactly one form, and ids compare as their text does. Owned by one thread.
 */
public final class Player {
  static final int UUID_BYTES = 16;

  private static final long TEXT = -1;
  private static final long UUID = -2;

  /** The id itself, or else {@link #TEXT} or {@link #UUID} for what {@link #bytes} holds. */
  private long number;

  private byte[] bytes = new byte[Limits.MAX_PLAYER_BYTES];
  private int length;
  private long hash;

  public void setNumber(long id) {
    number = id;
  }

  public void setText(byte[] source, int offset, int count) {
    number = PlayerId.parseNumber(source, offset, count);
    if (number >= 0) {
      return;
    }
    if (count == IdText.UUID_CHARS && IdText.packUuid(source, offset, bytes)) {
      number = UUID;
      length = UUID_BYTES;
    } else {
      setStored(false, source, offset, count);
    }
  }

  /** Takes bytes that are already in their shortest form. */
  void setStored(boolean uuid, byte[] source, int offset, int count) {
    number = uuid ? UUID : TEXT;
    length = count;
    if (Math.max(count, bytes.length) > Limits.MAX_PLAYER_BYTES) { // a long member comes or goes
      bytes = new byte[Math.max(count, Limits.MAX_PLAYER_BYTES)];
    }
    System.arraycopy(source, offset, bytes, 0, count);
  }

  void setNumbered(byte[] prefix, long suffix) {
    setStored(false, prefix, 0, prefix.length);
    int digits = Decimals.digits(suffix);
    Decimals.spell(suffix, digits, bytes, length);
    length += digits;
  }

  /** Becomes the empty id, which sorts before every other. */
  void setLowest() {
    number = TEXT;
    length = 0;
  }

  public void copyFrom(Player other) {
    number = other.number;
    hash = other.hash;
    if (number < 0) {
      setStored(other.isUuid(), other.bytes, 0, other.length);
    }
  }

  public boolean isNumber() {
    return number >= 0;
  }

  public long number() {
    return number;
  }

  boolean isUuid() {
    return number == UUID;
  }

  byte[] bytes() {
    return bytes;
  }

  int length() {
    return length;
  }

  /** Returns the hash that {@link PlayerHasher#hash} last gave this holder. */
  public long hash() {
    return hash;
  }

  void setHash(long newHash) {
    hash = newHash;
  }

  /** Reads an id in the protocol's encoding. A key's member may be empty or long. */
  public void read(WireReader in, boolean isMember) {
    int tag = in.readLength();
    if (tag == Frames.NUMERIC_PLAYER) {
      number = in.readLong();
      if (number < 0) {
        throw ErrorCode.BAD_REQUEST.exception("a negative player id must be sent as text");
      }
    } else {
      if (!isMember) {
        Limits.checkPlayerLength(tag - 1);
      }
      setText(in.array(), in.skip(tag - 1), tag - 1);
    }
  }

  /** Writes the id in the protocol's encoding. */
  public void write(WireWriter out) {
    if (isNumber()) {
      out.writePlayer(number);
    } else {
      int offset = out.claimPlayer(textLength());
      spell(out.array(), offset, textLength());
    }
  }

  /** Puts the id's text, whose length is {@link #textLength}, in an array. */
  public void spell(byte[] text, int offset, int textLength) {
    if (isNumber()) {
      Decimals.spell(number, textLength, text, offset);
    } else if (isUuid()) {
      IdText.spellUuid(bytes, text, offset);
    } else {
      System.arraycopy(bytes, 0, text, offset, length);
    }
  }

  public byte[] toBytes() {
    byte[] text = new byte[textLength()];
    spell(text, 0, text.length);
    return text;
  }

  /** Compares the ids' text, byte by byte. */
  public int compareText(Player other) {
    if (isNumber() && other.isNumber()) {
      return IdText.compareDecimals(number, other.number);
    }
    if (number == other.number) {
      return Arrays.compareUnsigned(bytes, 0, length, other.bytes, 0, other.length);
    }
    int mine = textLength();
    int theirs = other.textLength();
    for (int i = 0; i < Math.min(mine, theirs); i++) {
      int difference = charAt(i) - other.charAt(i);
      if (difference != 0) {
        return difference;
      }
    }
    return mine - theirs;
  }

  /** The prefix is ASCII, and no start of a number or a UUID. */
  public boolean startsWith(String prefix) {
    boolean matches = number == TEXT && length >= prefix.length();
    for (int i = 0; matches && i < prefix.length(); i++) {
      matches = bytes[i] == prefix.charAt(i);
    }
    return matches;
  }

  public int textLength() {
    if (isNumber()) {
      return Decimals.digits(number);
    }
    return isUuid() ? IdText.UUID_CHARS : length;
  }

  private int charAt(int index) {
    if (isNumber()) {
      return IdText.decimalChar(number, index);
    }
    return isUuid() ? IdText.uuidChar(bytes, index) : bytes[index] & 0xFF;
  }

  @Override
  public String toString() {
    return new String(toBytes(), UTF_8);
  }
}
