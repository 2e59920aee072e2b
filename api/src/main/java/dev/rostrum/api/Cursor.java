package dev.rostrum.api;

import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import java.util.Base64;
import java.util.regex.Pattern;

/**
 * A point in a board's order, from {@link Entry#cursor}. It stays where it is when players move,
 * never expires, and holds the entry's id and score.
 */
public record Cursor(String token) {
  private static final Pattern TOKEN = Pattern.compile("[\\w-]*");

  /** Both ends of a board: the page after it is the first, and the page before it the last. */
  public static final Cursor EDGE = new Cursor("");

  private static final int MAX_CHARS = 2 * Limits.MAX_MEMBER_BYTES;

  public Cursor {
    if (token.length() > MAX_CHARS || token.length() % 4 == 1 || !TOKEN.matcher(token).matches()) {
      throw malformed();
    }
  }

  public static RostrumException malformed() {
    return ErrorCode.BAD_REQUEST.exception("that is not a cursor of this board");
  }

  static Cursor of(Entry entry) {
    WireWriter out = new WireWriter();
    out.writeByte(entry.value() instanceof Double ? Frames.REAL_SCORE : Frames.WHOLE_SCORE);
    out.writeLong(
        entry.value() instanceof Double real ? Double.doubleToLongBits(real) : entry.score());
    out.writeLongs(entry.extraScores());
    out.writeLong(EpochNanos.of(entry.reachedAt()));
    entry.player().write(out);
    return new Cursor(Base64.getUrlEncoder().withoutPadding().encodeToString(out.toByteArray()));
  }

  byte[] toBytes() {
    return Base64.getUrlDecoder().decode(token);
  }

  @Override
  public String toString() {
    return token;
  }
}
