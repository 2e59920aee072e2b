package dev.rostrum.text;

import dev.rostrum.api.PlayerId;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A named value of a result. A {@code Number} is one in JSON too; a score is text, so nothing
 * rounds it. A list of fields is an object.
 */
public record Field(String name, @Nullable Object value) {
  /** The field that holds the bytes of a player id that is not UTF-8, in hexadecimal. */
  public static final String PLAYER_HEX = "player_hex";

  /** A value that is rows of its own: an array in JSON, and otherwise a second table. */
  public record Table(List<List<Field>> rows) {}

  /** A value that is an object of its own. */
  public record Group(List<Field> fields) {}

  public static <T> Field table(String name, List<T> items, Function<T, List<Field>> view) {
    return new Field(name, new Table(items.stream().map(view).toList()));
  }

  /** Returns {@code row}, with {@link #PLAYER_HEX} appended if its player id is not UTF-8. */
  public static List<Field> addPlayerHex(List<Field> row) {
    for (Field field : row) {
      if (field.value() instanceof PlayerId player
          && !player.isUnicode()
          && row.stream().noneMatch(other -> other.name().equals(PLAYER_HEX))) {
        Field hex = new Field(PLAYER_HEX, HexFormat.of().formatHex(player.toBytes()));
        return Stream.concat(row.stream(), Stream.of(hex)).toList();
      }
    }
    return row;
  }

  public static Field score(String name, long score) {
    return new Field(name, Long.toString(score));
  }

  public static Field score(String name, OptionalLong score) {
    return new Field(name, Objects.toString(Views.orNull(score), null));
  }
}
