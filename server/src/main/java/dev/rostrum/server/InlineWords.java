package dev.rostrum.server;

import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.redis.Arguments;
import java.net.ProtocolException;
import java.util.HexFormat;

/** Splits an inline command into words, with Redis's quotes and escapes. */
final class InlineWords {
  private static final String ESCAPES = "nrtba";
  private static final String ESCAPED = "\n\r\t\b\7";

  private final WireWriter words = new WireWriter();

  void split(byte[] line, int from, int to, Arguments into) throws ProtocolException {
    words.truncate(0);
    for (int at = from; at < to; ) {
      if (isSpace(line[at])) {
        at++;
        continue;
      }
      int start = words.size();
      while (at < to && !isSpace(line[at])) {
        if (line[at] == '"' || line[at] == '\'') {
          at = readQuoted(line, at, to);
        } else {
          words.writeByte(line[at++]);
        }
      }
      into.add(start, words.size() - start);
    }
    into.pointAt(words.array(), 0);
  }

  private static boolean isSpace(byte next) {
    return next == ' ' || next == '\t' || next == '\r';
  }

  /** Returns the position after the closing quote, which must end the word. */
  private int readQuoted(byte[] line, int opening, int to) throws ProtocolException {
    byte quote = line[opening];
    int at = opening + 1;
    for (; at < to && line[at] != quote; at++) {
      boolean escapes = line[at] == '\\' && at + 1 < to && (quote == '"' || line[at + 1] == quote);
      if (!escapes) {
        words.writeByte(line[at]);
      } else if (line[++at] == 'x'
          && at + 2 < to
          && HexFormat.isHexDigit(line[at + 1])
          && HexFormat.isHexDigit(line[at + 2])) {
        words.writeByte(
            16 * HexFormat.fromHexDigit(line[at + 1]) + HexFormat.fromHexDigit(line[at + 2]));
        at += 2;
      } else {
        int escape = ESCAPES.indexOf(line[at]);
        words.writeByte(escape < 0 ? line[at] : ESCAPED.charAt(escape));
      }
    }
    if (at == to || (at + 1 < to && !isSpace(line[at + 1]))) {
      throw new ProtocolException("unbalanced quotes in request");
    }
    return at + 1;
  }
}
