package dev.rostrum.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.wire.Decimals;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Adds and ranks over HTTP, with the headers that curl sends. */
final class HttpDialect implements Dialect {
  private static final String HEADERS =
      " HTTP/1.1\r\nHost: 127.0.0.1:7422\r\nUser-Agent: rostrum-bench\r\nAccept: */*\r\n";
  private static final byte[] POST = ascii("POST /v1/boards/");
  private static final byte[] SUBMIT =
      ascii("/submit" + HEADERS + "Content-Type: application/json\r\nContent-Length: ");
  private static final byte[] PLAYER = ascii("{\"player\":\"");
  private static final byte[] VALUE = ascii("\",\"ranks\":false,\"value\":");
  private static final byte[] GET = ascii("GET /v1/boards/");
  private static final byte[] RANK = ascii("/rank?player=");
  private static final byte[] AFTER_URL = ascii(HEADERS + "\r\n");
  private static final byte[] BLANK_LINE = ascii("\r\n\r\n");
  private static final byte[] OK = ascii("HTTP/1.1 200");
  private static final byte[] END = ascii("}\n");
  private static final Pattern ENTRY = Pattern.compile("\"rank\":(\\d+),.*\"score\":\"(-?\\d+)\"");

  private static byte[] ascii(String text) {
    return text.getBytes(US_ASCII);
  }

  private static void put(byte[] text, WireWriter out) {
    out.writeRaw(text, 0, text.length);
  }

  @Override
  public byte[] greeting() {
    return new byte[0];
  }

  @Override
  public void write(Traffic request, WireWriter out) {
    if (request.operation != Operation.ADD && request.operation != Operation.RANK) {
      throw new IllegalArgumentException("over HTTP the harness only adds and ranks");
    }
    boolean adds = request.operation == Operation.ADD;
    put(adds ? POST : GET, out);
    put(Population.BOARD_PREFIX, out);
    Decimals.write(request.population.boardOf(request.player), out);
    put(adds ? SUBMIT : RANK, out);
    if (adds) {
      Decimals.write(
          PLAYER.length
              + request.population.idLength(request.player)
              + VALUE.length
              + Decimals.digits(request.value)
              + 1L,
          out);
      put(BLANK_LINE, out);
      put(PLAYER, out);
    }
    request.population.writeId(request.player, out);
    put(adds ? VALUE : AFTER_URL, out);
    if (adds) {
      Decimals.write(request.value, out);
      out.writeByte('}');
    }
  }

  /** A body is one line of JSON. */
  @Override
  public int endOfReply(Operation operation, byte[] bytes, int from, int end) {
    for (int at = from; at + END.length <= end; at++) {
      if (bytes[at] == END[0] && bytes[at + 1] == END[1]) {
        if (!Arrays.equals(bytes, from, from + OK.length, OK, 0, OK.length)) {
          throw new IllegalStateException(new String(bytes, from, at - from, UTF_8));
        }
        return at + END.length;
      }
    }
    return INCOMPLETE;
  }

  @Override
  public Answer read(Operation operation, int player, long value, WireReader reply) {
    MatchResult entry =
        ENTRY
            .matcher(new String(reply.readRaw(reply.remaining()), UTF_8))
            .results()
            .findFirst()
            .orElseThrow();
    return new Answer(
        operation,
        player,
        value,
        Long.parseLong(entry.group(1)),
        List.of(Long.parseLong(entry.group(2))));
  }
}
