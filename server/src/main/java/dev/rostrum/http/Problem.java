package dev.rostrum.http;

import dev.rostrum.api.RostrumException;
import dev.rostrum.text.Field;
import dev.rostrum.text.Json;
import dev.rostrum.text.Views;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.Collection;
import java.util.List;

/** A failure, as RFC 9457 reports it. */
public final class Problem extends RuntimeException {
  static final String TYPE = "application/problem+json";

  private static final long serialVersionUID = 1L;

  public final String code;

  private final int status;
  private final String headers;

  public Problem(int status, String code, String detail) {
    this(
        status,
        code,
        detail,
        switch (status) {
          case 401 -> "www-authenticate: Bearer\r\n";
          case 429, 503 -> "retry-after: 1\r\n";
          default -> "";
        });
  }

  private Problem(int status, String code, String detail, String headers) {
    super(detail, null, false, false);
    this.status = status;
    this.code = code;
    this.headers = headers;
  }

  public static Problem of(RostrumException failure) {
    int status =
        switch (failure.code()) {
          case BAD_REQUEST, LIMIT_EXCEEDED, NO_SUCH_SESSION -> 400;
          case UNAUTHORIZED -> 401;
          case FORBIDDEN -> 403;
          case NO_SUCH_BOARD -> 404;
          case BOARD_CONFLICT, PERIOD_CLOSED -> 409;
          case NO_SUCH_EXPORT -> 410;
          case SCORE_OVERFLOW, FUTURE_EVENT_TIME, OUT_OF_BOUNDS, KEY_REUSED -> 422;
          case BUSY -> 429;
          case SERVER_FAILURE -> 500;
          case NO_MAJORITY, UNAVAILABLE, OUTCOME_UNKNOWN -> 503;
          case MEMORY_FULL, DISK_FULL, HISTORY_FULL -> 507;
        };
    return new Problem(status, Views.word(failure.code()), failure.getMessage());
  }

  static Problem noSuchPath() {
    return new Problem(404, "no_such_path", "there is nothing at this path; see /openapi.json");
  }

  static Problem noSuchPlayer() {
    return new Problem(404, "no_such_player", "there is no such player on the board");
  }

  public static Problem wrongMethod(Collection<String> allowed) {
    String methods = String.join(", ", allowed);
    return new Problem(
        405, "wrong_method", "this path takes " + methods, "allow: " + methods + "\r\n");
  }

  public Response response() {
    return new Response(
        status,
        TYPE,
        headers,
        Json.toBytes(
            List.of(
                new Field("type", "about:blank"),
                new Field("title", HttpResponseStatus.valueOf(status).reasonPhrase()),
                new Field("status", status),
                new Field("detail", getMessage()),
                new Field("code", code))));
  }
}
