package dev.rostrum.api.wire;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.putInt;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;

/**
 * The envelope of requests and replies.
 *
 * <pre>
 *  offset  0          4          8        9       10
 *          +----------+----------+--------+-------+------
 *  request | length   | id       | opcode | flags | body
 *  reply   | length   | id       | status | flags | body
 *          +----------+----------+--------+-------+------
 * </pre>
 *
 * The length counts the whole frame. On the network the flags announce a write's {@link Trailers}.
 * Inside the server and its log they can also mark a Redis command, which has codes of its own and
 * a reply in RESP.
 */
public final class Frames {
  public static final int HEADER_BYTES = 10;
  public static final int STATUS_OK = 0;

  /** The tag of a player that is sent as a number. Any other tag is a length plus one. */
  public static final byte NUMERIC_PLAYER = 0;

  // The types of a score in a reply.
  public static final int WHOLE_SCORE = 1;
  public static final int REAL_SCORE = 2;

  /** Beside a score's type: each entry ends with its extra scores and its metadata. */
  public static final int DETAILED = 4;

  /** Beside a score's type: each entry of a page begins with its rank. */
  public static final int OWN_RANKS = 8;

  // The flags of a Redis command.
  public static final int RESP2 = 2;
  public static final int RESP3 = 3;

  // The flags of a write that is safe to repeat.
  public static final int SEQUENCED = 4;
  public static final int KEYED = 8;

  /** The flags of a reply that stands in for a refused request, and so keeps its turn. */
  public static final int ANSWERED = 1;

  private static final int ID = 4;
  private static final int CODE = 8;
  private static final int FLAGS = 9;

  private Frames() {}

  public static int length(byte[] bytes, int frame) {
    return getInt(bytes, frame);
  }

  public static int id(byte[] bytes, int frame) {
    return getInt(bytes, frame + ID);
  }

  public static void setId(byte[] bytes, int frame, int id) {
    putInt(bytes, frame + ID, id);
  }

  /** Returns a request's opcode or a reply's status. */
  public static int code(byte[] bytes, int frame) {
    return bytes[frame + CODE] & 0xFF;
  }

  public static int flags(byte[] bytes, int frame) {
    return bytes[frame + FLAGS] & 0xFF;
  }

  public static boolean has(byte[] bytes, int frame, int flag) {
    return (flags(bytes, frame) & flag) != 0;
  }

  public static boolean isRedis(byte[] bytes, int frame) {
    return has(bytes, frame, RESP2);
  }

  /** Refuses bytes that are not a series of whole frames. */
  public static void requireWhole(byte[] bytes, int from, int to) {
    for (int frame = from; frame < to; frame += length(bytes, frame)) {
      if (to - frame < HEADER_BYTES
          || length(bytes, frame) < HEADER_BYTES
          || length(bytes, frame) > to - frame) {
        throw ErrorCode.BAD_REQUEST.exception("a frame has the wrong length");
      }
    }
  }

  public static void setFlags(byte[] bytes, int frame, int flags) {
    bytes[frame + FLAGS] = (byte) flags;
  }

  public static void setCode(byte[] bytes, int frame, int code) {
    bytes[frame + CODE] = (byte) code;
  }

  /** Whether a request can change the stored state, and so goes through the log. */
  public static boolean isWrite(byte[] bytes, int frame) {
    int code = code(bytes, frame);
    return code >= Opcode.FIRST_WRITE && (isRedis(bytes, frame) || Opcode.of(code) != null);
  }

  /** Moves the bodies of whole frames together, over their headers, and returns where they end. */
  public static int joinBodies(byte[] bytes, int from, int to) {
    int end = from;
    for (int frame = from; frame < to; ) {
      int length = length(bytes, frame);
      System.arraycopy(bytes, frame + HEADER_BYTES, bytes, end, length - HEADER_BYTES);
      end += length - HEADER_BYTES;
      frame += length;
    }
    return end;
  }

  /** Starts a frame, and returns its offset for {@link #end}. */
  public static int begin(WireWriter out, int id, int code) {
    int frame = out.claim(HEADER_BYTES);
    byte[] bytes = out.array();
    setId(bytes, frame, id);
    bytes[frame + CODE] = (byte) code;
    bytes[frame + FLAGS] = 0;
    return frame;
  }

  public static void end(WireWriter out, int frame) {
    putInt(out.array(), frame, out.size() - frame);
  }

  public static void writeRequest(WireWriter out, int id, Request<?> request) {
    int frame = begin(out, id, request.opcode().code());
    setFlags(out.array(), frame, request.flags());
    request.writeBody(out);
    end(out, frame);
  }

  public static void writeError(WireWriter out, int id, RostrumException error) {
    int frame = begin(out, id, error.code().status());
    out.writeText(error.getMessage());
    end(out, frame);
  }

  /**
   * Consumes one reply frame.
   *
   * @throws RostrumException if the reply is an error
   */
  public static <R> R readReply(WireReader in, Request<R> request) {
    byte[] bytes = in.array();
    int length = length(bytes, in.position());
    int frame = in.skip(length);
    WireReader body = new WireReader(bytes, frame + HEADER_BYTES, frame + length);
    int status = code(bytes, frame);
    if (status != STATUS_OK) {
      throw new RostrumException(ErrorCode.ofStatus(status), body.readText());
    }
    return request.readResult(body);
  }
}
