package dev.rostrum.api.wire;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.getLong;
import static dev.rostrum.api.wire.LittleEndian.putInt;
import static dev.rostrum.api.wire.LittleEndian.putLong;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;

/**
 * What follows the body of a write that is safe to repeat. The frame's flags say which are there.
 *
 * <pre>
 *  | header | body | key | key length: 1 | session: 8 | confirmed: 4 |
 *                  |------- KEYED -------|--------- SEQUENCED -------|
 * </pre>
 *
 * In a session a write's id is its sequence number. Confirmed is the latest one that the client
 * will not send again, nor any before it.
 */
public final class Trailers {
  public static final int SESSION_BYTES = Long.BYTES + Integer.BYTES;

  private Trailers() {}

  public static void writeKey(byte[] key, WireWriter out) {
    out.writeRaw(key, 0, key.length);
    out.writeByte(key.length);
  }

  /** Puts a frame that has room for it at its end into a session. */
  public static void setSession(byte[] bytes, int frame, long session, int confirmed) {
    int trailer = end(bytes, frame) - SESSION_BYTES;
    Frames.setFlags(bytes, frame, Frames.flags(bytes, frame) | Frames.SEQUENCED);
    putLong(bytes, trailer, session);
    putInt(bytes, trailer + Long.BYTES, confirmed);
  }

  public static boolean hasSession(byte[] bytes, int frame) {
    return Frames.has(bytes, frame, Frames.SEQUENCED)
        && Frames.length(bytes, frame) >= Frames.HEADER_BYTES + SESSION_BYTES;
  }

  public static long session(byte[] bytes, int frame) {
    return getLong(bytes, end(bytes, frame) - SESSION_BYTES);
  }

  public static int confirmed(byte[] bytes, int frame) {
    return getInt(bytes, end(bytes, frame) - Integer.BYTES);
  }

  /** Returns where the key begins, if there is one. Refuses trailers that do not fit the frame. */
  public static int bodyEnd(byte[] bytes, int frame) {
    int end =
        Frames.has(bytes, frame, Frames.SEQUENCED)
            ? end(bytes, frame) - SESSION_BYTES
            : end(bytes, frame);
    if (Frames.has(bytes, frame, Frames.KEYED) && --end >= frame + Frames.HEADER_BYTES) {
      Limits.checkIdempotencyKey(keyLength(bytes, frame));
      end -= keyLength(bytes, frame);
    }
    if (end < frame + Frames.HEADER_BYTES) {
      throw ErrorCode.BAD_REQUEST.exception("the frame is too short for its trailers");
    }
    return end;
  }

  public static int keyLength(byte[] bytes, int frame) {
    return bytes[
            end(bytes, frame)
                - (Frames.has(bytes, frame, Frames.SEQUENCED) ? SESSION_BYTES : 0)
                - 1]
        & 0xFF;
  }

  private static int end(byte[] bytes, int frame) {
    return frame + Frames.length(bytes, frame);
  }
}
