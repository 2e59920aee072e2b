package dev.rostrum.http;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RostrumException;
import dev.rostrum.text.Field;
import dev.rostrum.text.Json;
import dev.rostrum.text.Values;
import dev.rostrum.text.Views;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values that a client has given, by name. One that is unknown, missing or of the wrong type is
 * refused.
 */
final class Inputs {
  /** An item of {@code players} that is given as an object. */
  static final Shape PLAYER_SHAPE = Shape.of("player:id");

  final String board;

  private final Shape shape;
  private final Map<String, Object> values;

  Inputs(String board, Shape shape, Map<String, Object> values) {
    this.board = board;
    this.shape = shape;
    this.values = values;
    for (String name : values.keySet()) {
      if (!shape.members().containsKey(name)) {
        throw ErrorCode.BAD_REQUEST.exception(
            "'%.100s' is unknown here; this takes %s",
            name,
            shape.members().isEmpty() ? "nothing" : String.join(", ", shape.members().keySet()));
      }
    }
  }

  boolean has(String name) {
    return values.get(name) != null;
  }

  /** Returns null if the value is left out. */
  <T> @Nullable T optional(String name, BiFunction<Inputs, String, T> reader) {
    return has(name) ? reader.apply(this, name) : null;
  }

  private Object get(String name) {
    Object value =
        has(name) ? values.get(name) : requireNonNull(shape.members().get(name)).byDefault();
    if (value == null) {
      throw ErrorCode.BAD_REQUEST.exception("'%s' is missing", name);
    }
    return value;
  }

  private static RostrumException wrong(String name, String expected) {
    return ErrorCode.BAD_REQUEST.exception("'%s' must be %s", name, expected);
  }

  private static <T> T parse(String name, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (RostrumException e) {
      throw e.code().exception("%.300s, in '%s'", e.getMessage(), name);
    }
  }

  String text(String name) {
    return text(name, get(name));
  }

  /** Half of a surrogate pair would become a question mark, and so another name. */
  private static String text(String name, Object value) {
    if (value instanceof String text
        && text.codePoints().noneMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      return text;
    }
    throw wrong(name, "a string of valid Unicode");
  }

  <T> T parsed(String name, Function<String, T> parser) {
    return parse(name, text(name), parser);
  }

  /** A whole number may stand for its digits. */
  private static String digitsOrText(String name, Object value, String expected) {
    if (value instanceof String
        || value instanceof Integer
        || value instanceof Long
        || value instanceof BigInteger) {
      return value.toString();
    }
    throw wrong(name, expected);
  }

  long number(String name) {
    return number(name, get(name));
  }

  private static long number(String name, Object value) {
    return parse(name, digitsOrText(name, value, "a whole number"), Values::wholeNumber);
  }

  int count(String name) {
    return Limits.checkCount(number(name), Integer.MAX_VALUE, name);
  }

  PlayerId player() {
    if (!has(Field.PLAYER_HEX)) {
      return player("player", get("player"));
    }
    PlayerId player = parsed(Field.PLAYER_HEX, Inputs::parseHexId);
    // A result has both members, so a client may send both back.
    if (has("player") && !get("player").toString().equals(player.toString())) {
      throw ErrorCode.BAD_REQUEST.exception("'player' and 'player_hex' are different ids");
    }
    return player;
  }

  private static PlayerId parseHexId(String hex) {
    if (hex.length() % 2 != 0 || !hex.chars().allMatch(HexFormat::isHexDigit)) {
      throw ErrorCode.BAD_REQUEST.exception("expected two hexadecimal digits for each byte");
    }
    return PlayerId.of(HexFormat.of().parseHex(hex));
  }

  private static PlayerId player(String name, Object value) {
    return PlayerId.of(digitsOrText(name, value, "a string or a whole number"));
  }

  boolean flag(String name) {
    String value = get(name).toString();
    if (!value.equals("true") && !value.equals("false")) {
      throw wrong(name, "true or false");
    }
    return value.equals("true");
  }

  Instant time(String name) {
    return parsed(name, Values::instant);
  }

  Duration duration(String name) {
    return parsed(name, Values::duration);
  }

  <E extends Enum<E>> E choice(String name, List<E> choices) {
    return choice(name, text(name), choices);
  }

  static <E extends Enum<E>> E choice(String name, String word, List<E> choices) {
    return choices.stream()
        .filter(choice -> choice.name().equalsIgnoreCase(word.strip()))
        .findAny()
        .orElseThrow(() -> wrong(name, "one of " + choices.stream().map(Views::word).toList()));
  }

  private <T> List<T> list(String name, BiFunction<String, Object, T> reader) {
    if (!(get(name) instanceof List<?> items) || items.contains(null)) {
      throw wrong(name, "an array without nulls");
    }
    return items.stream().map(item -> reader.apply(name, item)).toList();
  }

  List<PlayerId> players() {
    return list(
        "players",
        (name, item) ->
            item instanceof Map
                ? new Inputs(board, PLAYER_SHAPE, Json.asObject(item)).player()
                : player(name, item));
  }

  List<String> texts(String name) {
    return list(name, Inputs::text);
  }

  <T> List<T> objects(String name, Shape itemShape, Function<Inputs, T> reader) {
    int[] number = {0};
    return list(
        name,
        (key, item) -> {
          number[0]++;
          try {
            if (!(item instanceof Map)) {
              throw wrong(name, "an array of objects");
            }
            return reader.apply(new Inputs(board, itemShape, Json.asObject(item)));
          } catch (RostrumException e) {
            throw e.code().exception("item %d: %s", number[0], e.getMessage());
          }
        });
  }

  /** Reads {@code value2} and so on, as far as they go. */
  List<Long> furtherColumns(String prefix) {
    int columns = 1;
    for (String name :
        values.keySet()) { // all are known, so only a column's number can follow the prefix
      if (name.length() > prefix.length() && name.startsWith(prefix) && has(name)) {
        columns = Math.max(columns, Integer.parseInt(name.substring(prefix.length())));
      }
    }
    return columns == 1
        ? List.of()
        : IntStream.rangeClosed(2, columns).mapToObj(column -> number(prefix + column)).toList();
  }
}
