package dev.rostrum.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.KeyedWrite;
import dev.rostrum.api.Request;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.text.Field;
import dev.rostrum.text.Json;
import dev.rostrum.text.Values;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One operation of the API: where it is, what it takes and gives, and its translation. GET and
 * DELETE take their values in the query, and the other methods as a JSON object.
 */
public record Route<R>(
    String method,
    String path,
    String summary,
    Shape takes,
    String gives,
    Function<Inputs, Request<R>> request,
    BiFunction<R, Inputs, List<Field>> view) {

  /** The header that lets a cluster's node answer a read by itself. */
  public static final String MAX_STALENESS = "Max-Staleness";

  /** The place is a method and a path, in which {@code ~} stands for a board's. */
  static <R> Route<R> of(
      String place,
      String summary,
      String takes,
      String gives,
      Function<Inputs, Request<R>> request,
      BiFunction<R, Inputs, List<Field>> view) {
    int space = place.indexOf(' ');
    return new Route<>(
        place.substring(0, space),
        place.substring(space + 1).replace("~", Target.BOARD),
        summary,
        Shape.of(takes),
        gives,
        request,
        view);
  }

  /** For a result that is one value. */
  static <R> Route<R> single(
      String place,
      String summary,
      String takes,
      String gives,
      Function<Inputs, Request<R>> request) {
    return of(
        place,
        summary,
        takes,
        gives,
        request,
        (result, in) ->
            gives.isEmpty()
                ? List.of()
                : List.of(new Field(gives.substring(0, gives.indexOf(':')), result)));
  }

  /** For a result that is a list. */
  static <T> Route<List<T>> list(
      String place,
      String summary,
      String takes,
      String gives,
      Function<Inputs, Request<List<T>>> request,
      Function<T, List<Field>> view) {
    return of(
        place,
        summary,
        takes,
        gives,
        request,
        (items, in) -> List.of(Field.table(gives.substring(0, gives.indexOf(':')), items, view)));
  }

  boolean takesBody() {
    return !method.equals("GET") && !method.equals("DELETE");
  }

  public Call<R> bind(Target target, WireWriter body, @Nullable String idempotencyKey) {
    Map<String, Object> query = target.query();
    if (takesBody() ? !query.isEmpty() : body.size() > 0) {
      throw ErrorCode.BAD_REQUEST.exception(
          "%s takes its values %s",
          method,
          takesBody() ? "as a JSON body, and not in the query" : "in the query, and no body");
    }
    Inputs inputs =
        new Inputs(target.board(), takes, body.size() == 0 ? query : Json.readObject(decode(body)));
    Request<R> plain = request.apply(inputs);
    return new Call<>(
        idempotencyKey == null || !plain.opcode().isWrite()
            ? plain
            : new KeyedWrite<>(unquote(idempotencyKey), plain),
        result -> view.apply(result, inputs));
  }

  private static String decode(WireWriter body) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(body.array(), 0, body.size())).toString();
    } catch (CharacterCodingException e) {
      throw ErrorCode.BAD_REQUEST.exception("the body is not UTF-8");
    }
  }

  /** The header's draft standard quotes the key, and most clients do not. */
  private static String unquote(String header) {
    String key =
        Values.decoded(new String(header.getBytes(ISO_8859_1), UTF_8), "the idempotency key");
    return key.length() >= 2 && key.startsWith("\"") && key.endsWith("\"")
        ? key.substring(1, key.length() - 1)
        : key;
  }
}
