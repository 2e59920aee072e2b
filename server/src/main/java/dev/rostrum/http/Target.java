package dev.rostrum.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.text.Values;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** A request's method and URL. */
public final class Target {
  static final String BOARD = "/v1/boards/{board}";

  private static final String BOARDS = "/v1/boards/";
  private static final int MAX_PARAMETERS = 64;

  /** The path, with a placeholder for the board's name. */
  final String template;

  private final String method;
  private final QueryStringDecoder url;
  private final String board;

  public Target(String method, String uri) {
    this.method = method;
    // Some clients send UTF-8 as it is, and Netty reads a character for each byte.
    this.url = decoder(new String(uri.getBytes(ISO_8859_1), UTF_8));
    String path = url.rawPath();
    int end =
        path.indexOf('/', BOARDS.length()) < 0 ? path.length() : path.indexOf('/', BOARDS.length());
    this.board = path.startsWith(BOARDS) ? path.substring(BOARDS.length(), end) : "";
    this.template = board.isEmpty() ? path : BOARD + path.substring(end);
  }

  private static QueryStringDecoder decoder(String text) {
    return new QueryStringDecoder(text, UTF_8, true, MAX_PARAMETERS, true);
  }

  public String method() {
    return method;
  }

  public String path() {
    return url.rawPath();
  }

  public boolean isApi() {
    return template.startsWith("/v1/");
  }

  String board() {
    return Values.decoded(decode(() -> decoder(board).path()), "the board's name");
  }

  Map<String, Object> query() {
    if (url.rawQuery().isEmpty()) {
      return Map.of();
    }
    Map<String, Object> values = new HashMap<>();
    decode(url::parameters)
        .forEach(
            (name, given) -> {
              if (given.size() > 1) {
                throw ErrorCode.BAD_REQUEST.exception("'%.100s' is given twice", name);
              }
              values.put(name, Values.decoded(given.get(0), "the query"));
            });
    return values;
  }

  private static <T> T decode(Supplier<T> decoding) {
    try {
      return decoding.get();
    } catch (IllegalArgumentException e) {
      throw ErrorCode.BAD_REQUEST.exception(
          "the URL has a %% without two hexadecimal digits; write a percent sign as %%25");
    }
  }
}
