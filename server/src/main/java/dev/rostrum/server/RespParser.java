package dev.rostrum.server;

import dev.rostrum.api.Limits;
import dev.rostrum.engine.redis.Arguments;
import java.net.ProtocolException;

/**
 * Finds the arguments of one command: an array of strings, or an inline line. It keeps its place in
 * a command that has yet to arrive whole, so each byte is looked at once.
 */
final class RespParser {
  /** An inline command, or the line that gives a length. */
  static final int MAX_LINE_BYTES = 64 << 10;

  private static final int MAX_LENGTH_CHARS = 20;
  private static final int INCOMPLETE = -1;

  final Arguments arguments = new Arguments();

  private final InlineWords inline = new InlineWords();

  /** The bytes of the command that are dealt with. */
  private int length;

  /** The strings still to come, or 0 between commands. */
  private int missing;

  /** How far the search for the end of an inline command has got. */
  private int searched;

  private long number;

  int length() {
    return length;
  }

  /**
   * Returns whether a whole command starts at {@code from}; it may have no arguments. After false,
   * the next call must be for the same command, though its bytes may have moved.
   */
  boolean parse(byte[] bytes, int from, int to) throws ProtocolException {
    if (missing == 0) {
      if (from == to) {
        return false;
      }
      arguments.clear();
      if (bytes[from] != '*') {
        return parseInline(bytes, from, to);
      }
      int next = readNumber(bytes, from + 1, to, "invalid multibulk length");
      if (next == INCOMPLETE) {
        return false;
      }
      check(number, Limits.MAX_COMMAND_ARGUMENTS, "the number of arguments");
      missing = (int) Math.max(0, number);
      length = next - from;
    }
    while (missing > 0) {
      if (!readString(bytes, from, to)) {
        return false;
      }
    }
    arguments.pointAt(bytes, from);
    return true;
  }

  private boolean readString(byte[] bytes, int from, int to) throws ProtocolException {
    int at = from + length;
    if (at < to && bytes[at] != '$') {
      throw new ProtocolException("expected '$', got '" + (char) (bytes[at] & 0xFF) + "'");
    }
    int start = readNumber(bytes, at + 1, to, "invalid bulk length");
    if (start == INCOMPLETE) {
      return false;
    } else if (number < 0) {
      throw new ProtocolException("invalid bulk length");
    }
    check(number, Limits.MAX_MEMBER_BYTES, "an argument's length in bytes");
    int end = start + (int) number;
    check(end - from, Limits.MAX_COMMAND_BYTES, "the command's length in bytes");
    if (to - end < 2) {
      return false;
    } else if (bytes[end] != '\r' || bytes[end + 1] != '\n') {
      throw new ProtocolException("an argument is longer than its stated length");
    }
    arguments.add(start - from, end - start);
    length = end + 2 - from;
    missing--;
    return true;
  }

  /** Leaves a line's value in {@link #number}, and returns where the next line starts. */
  private int readNumber(byte[] bytes, int from, int to, String error) throws ProtocolException {
    int first = from < to && bytes[from] == '-' ? from + 1 : from;
    int at = first;
    long value = 0;
    for (int digit; at < to && (digit = bytes[at] - '0') >= 0 && digit <= 9; at++) {
      value = Math.min(10 * value + digit, Integer.MAX_VALUE);
    }
    if (to - at < 2 && at - first < MAX_LENGTH_CHARS) {
      return INCOMPLETE;
    } else if (at == first
        || at - first >= MAX_LENGTH_CHARS
        || bytes[at] != '\r'
        || bytes[at + 1] != '\n') {
      throw new ProtocolException(error);
    }
    number = first == from ? value : -value;
    return at + 2;
  }

  private static void check(long value, int limit, String what) throws ProtocolException {
    if (value > limit) {
      throw new ProtocolException(what + " is over the limit of " + limit);
    }
  }

  private boolean parseInline(byte[] bytes, int from, int to) throws ProtocolException {
    while (from + searched < to && bytes[from + searched] != '\n') {
      check(++searched, MAX_LINE_BYTES, "an inline command's length in bytes");
    }
    if (from + searched == to) {
      return false;
    }
    inline.split(bytes, from, from + searched, arguments);
    length = searched + 1;
    searched = 0;
    return true;
  }
}
