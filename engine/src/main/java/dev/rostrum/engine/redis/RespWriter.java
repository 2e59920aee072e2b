package dev.rostrum.engine.redis;

import static dev.rostrum.api.wire.LittleEndian.putInt;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Decimals;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.RealScores;
import dev.rostrum.engine.store.Player;

/** Writes replies in RESP2 or RESP3. Text has one character for each byte. Owned by one thread. */
public final class RespWriter {

  private static final double MILLION = 1e6;

  /** Below this, millionths are exact in a double. */
  private static final double MAX_SHORT_FRACTION = 2e9;

  /** A reply is in memory up to four times over, so a small heap has a lower limit. */
  static final int MAX_REPLY_BYTES =
      (int) Math.min(Limits.MAX_REPLY_BYTES, Runtime.getRuntime().maxMemory() / 32);

  /** Well under the limit of one command, so that none of them fails for the others' sake. */
  static final int MAX_TRANSACTION_REPLY_BYTES = MAX_REPLY_BYTES / 2;

  static final int NO_WRITE = -1;

  private WireWriter out;
  private boolean resp3;

  /**
   * Where the reply of the running write begins, or {@link #NO_WRITE}. Admission has set aside
   * space for it.
   */
  int writeReplyStart = NO_WRITE;

  public RespWriter(WireWriter out) {
    this.out = out;
  }

  public RespWriter use(WireWriter newOut, int protocol) {
    if (out != newOut) { // spares the collector's write barrier
      out = newOut;
    }
    resp3 = protocol == Frames.RESP3;
    return this;
  }

  public WireWriter out() {
    return out;
  }

  boolean isResp3() {
    return resp3;
  }

  int protocol() {
    return resp3 ? Frames.RESP3 : Frames.RESP2;
  }

  /** Rejects a reply that has become too long. */
  void checkSize() {
    if (out.size() - Math.max(0, writeReplyStart) > MAX_REPLY_BYTES) {
      throw ErrorCode.LIMIT_EXCEEDED.exception(
          "the reply would be over %d MiB; ask for fewer rows", MAX_REPLY_BYTES >> 20);
    } else if (writeReplyStart == NO_WRITE) {
      Limits.checkReplySpace(out);
    }
  }

  public void ok() {
    status("OK");
  }

  public void status(String text) {
    line('+', text);
  }

  public void error(RostrumException refusal) {
    String message = refusal.getMessage();
    String kind =
        switch (refusal.code()) {
          case BUSY -> "BUSY";
          case NO_MAJORITY -> "CLUSTERDOWN";
          case OUTCOME_UNKNOWN -> "UNCERTAIN";
          case MEMORY_FULL -> "OOM";
          case DISK_FULL, HISTORY_FULL -> "MISCONF";
          case UNAUTHORIZED -> "NOAUTH";
          case FORBIDDEN -> "NOPERM";
          default -> "ERR";
        };
    error(kind, refusal.code() == ErrorCode.BAD_REQUEST ? message : asBytes(message));
  }

  /** Only Redis's own refusals quote arguments byte by byte; the engine's are Unicode. */
  private static String asBytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  /** A line break in quoted input would end the reply early, and pass the rest off as another. */
  public void error(String kind, String message) {
    line('-', kind + " " + message.replace('\r', ' ').replace('\n', ' '));
  }

  private void line(char type, String text) {
    out.writeByte(type);
    out.writeRaw(text.getBytes(ISO_8859_1), 0, text.length());
    endLine(out.claim(2));
  }

  private void endLine(int at) {
    byte[] bytes = out.array();
    bytes[at] = '\r';
    bytes[at + 1] = '\n';
  }

  public void integer(long value) {
    number(':', value);
  }

  public void bool(boolean value) {
    integer(value ? 1 : 0);
  }

  public void array(long count) {
    number('*', count);
  }

  public void map(int pairs) {
    number(resp3 ? '%' : '*', resp3 ? pairs : 2L * pairs);
  }

  public void nullValue() {
    line(resp3 ? '_' : '$', resp3 ? "" : "-1");
  }

  public void nullArray() {
    line(resp3 ? '_' : '*', resp3 ? "" : "-1");
  }

  private void number(char type, long value) {
    int length = signedLength(value);
    int at = out.claim(length + 3);
    out.array()[at] = (byte) type;
    spell(value, length, at + 1);
    endLine(at + 1 + length);
  }

  private static int signedLength(long value) {
    return value >= 0
        ? Decimals.digits(value)
        : 1 + Decimals.digits(-Math.max(value, -Long.MAX_VALUE));
  }

  private void spell(long value, int length, int at) {
    byte[] bytes = out.array();
    if (value >= 0) {
      Decimals.spell(value, length, bytes, at);
    } else { // the last digit goes by itself, since the least long has no negative
      bytes[at] = '-';
      Decimals.spell(-(value / 10), length - 2, bytes, at + 1);
      bytes[at + length - 1] = (byte) ('0' - value % 10);
    }
  }

  /** Writes all of a string but its bytes, and returns their offset. */
  private int claimString(char type, int length) {
    if (length < 10) { // one store lays the whole header
      int at = out.claim(length + 6);
      putInt(out.array(), at, type | (('0' + length) << 8) | ('\r' << 16) | ('\n' << 24));
      endLine(at + 4 + length);
      return at + 4;
    }
    int digits = Decimals.digits(length);
    int at = out.claim(digits + length + 5);
    out.array()[at] = (byte) type;
    Decimals.spell(length, digits, out.array(), at + 1);
    endLine(at + 1 + digits);
    endLine(at + 3 + digits + length);
    return at + 3 + digits;
  }

  public void bulk(byte[] bytes) {
    int at = claimString('$', bytes.length);
    System.arraycopy(bytes, 0, out.array(), at, bytes.length);
  }

  public void bulk(String text) {
    bulk(text.getBytes(ISO_8859_1));
  }

  /** Writes text that is meant for people. */
  public void verbatim(String text) {
    int start = out.size();
    bulk(resp3 ? "txt:" + text : text);
    out.array()[start] = (byte) (resp3 ? '=' : '$');
  }

  void member(Player player) {
    int length = player.textLength();
    int at = claimString('$', length);
    player.spell(out.array(), at, length);
  }

  /** Writes a score as RESP3's double, or else as a string. */
  void score(Board board, long score) {
    double real = board.isKey ? RealScores.decode(score) : 0;
    if (!ScoreText.isPlainInteger(real)) {
      fraction(real);
      return;
    }
    long whole = board.isKey ? (long) real : score;
    int length = signedLength(whole);
    spell(whole, length, claimScore(length));
  }

  private int claimScore(int length) {
    if (!resp3) {
      return claimString('$', length);
    }
    int at = out.claim(length + 3);
    out.array()[at] = ',';
    endLine(at + 1 + length);
    return at + 1;
  }

  /** A score with up to six decimals needs none of the general algorithm. */
  private void fraction(double real) {
    double size = Math.abs(real);
    long scaled = Math.round(size * MILLION);
    if (size >= MAX_SHORT_FRACTION || scaled / MILLION != size) {
      byte[] text = ScoreText.format(real).getBytes(ISO_8859_1);
      int at = claimScore(text.length);
      System.arraycopy(text, 0, out.array(), at, text.length);
      return;
    }
    int places = 6;
    for (; scaled % 10 == 0; scaled /= 10) {
      places--;
    }
    int sign = real < 0 ? 1 : 0;
    int digits = Decimals.digits((long) size);
    int at = claimScore(sign + digits + 1 + places);
    out.array()[at] = '-';
    Decimals.spell((long) size, digits, out.array(), at + sign);
    out.array()[at + sign + digits] = '.';
    Decimals.spell(scaled, places, out.array(), at + sign + digits + 1);
  }
}
