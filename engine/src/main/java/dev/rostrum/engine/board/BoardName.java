package dev.rostrum.engine.board;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Printable;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.store.PlayerHasher;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A board's name as bytes. One instance may be re-pointed, to look names up without copying. */
public final class BoardName implements Comparable<BoardName> {
  /** Sorts before every other name. */
  public static final BoardName EMPTY = new BoardName(new byte[0]);

  private byte[] bytes;
  private int from;
  private int to;

  public BoardName(byte[] bytes) {
    this.bytes = bytes;
    this.to = bytes.length;
  }

  /** Reads the name of a new board. */
  public static BoardName readValid(WireReader in) {
    byte[] bytes = in.readBytes();
    Limits.checkCount(
        bytes.length, Limits.MAX_BOARD_NAME_BYTES, "the board name's length in bytes");
    String text = new String(bytes, UTF_8);
    if (text.isEmpty()) {
      throw ErrorCode.BAD_REQUEST.exception("the board name is empty");
    }
    if (!Arrays.equals(text.getBytes(UTF_8), bytes) || !Printable.of(text).equals(text)) {
      throw ErrorCode.BAD_REQUEST.exception("a board name must be UTF-8 with no control character");
    }
    return new BoardName(bytes);
  }

  public BoardName pointAt(byte[] array, int offset, int length) {
    from = offset;
    to = offset + length;
    if (bytes != array) { // spares the collector's write barrier
      bytes = array;
    }
    return this;
  }

  long hash(PlayerHasher hasher) {
    return hasher.hash(bytes, from, to - from);
  }

  public int length() {
    return to - from;
  }

  public byte[] toBytes() {
    return Arrays.copyOfRange(bytes, from, to);
  }

  void write(WireWriter out) {
    out.writeVarint(length());
    out.writeRaw(bytes, from, length());
  }

  private int lastColon() {
    int at = to - 1;
    while (at >= from && bytes[at] != ':') {
      at--;
    }
    return at;
  }

  /** Returns a name that shares this one's bytes, or null if there is no colon. */
  public @Nullable BoardName beforeLastColon() {
    int colon = lastColon();
    return colon < from ? null : new BoardName(bytes).pointAt(bytes, from, colon - from);
  }

  /** Whether at most {@code maxBytes} follow the last colon, and include a hyphen. */
  boolean hasHyphenatedSuffix(int maxBytes) {
    boolean hasHyphen = false;
    for (int at = to - 1; at >= Math.max(from, to - 1 - maxBytes); at--) {
      if (bytes[at] == ':') {
        return hasHyphen;
      }
      hasHyphen |= bytes[at] == '-';
    }
    return false;
  }

  String afterLastColon() {
    int start = lastColon() + 1;
    return new String(bytes, start, to - start, UTF_8);
  }

  /** Returns a name that can be kept. */
  public BoardName copy() {
    return new BoardName(toBytes());
  }

  @Override
  public int compareTo(BoardName other) {
    return Arrays.compareUnsigned(bytes, from, to, other.bytes, other.from, other.to);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BoardName name
        && Arrays.equals(bytes, from, to, name.bytes, name.from, name.to);
  }

  @Override
  public int hashCode() {
    int hash = 0;
    for (int i = from; i < to; i++) {
      hash = 31 * hash + bytes[i];
    }
    return hash;
  }

  /** Returns the name, cut short if it is longer than any created board's or period's. */
  @Override
  public String toString() {
    return new String(bytes, from, Math.min(to - from, 2 * Limits.MAX_BOARD_NAME_BYTES), UTF_8);
  }
}
