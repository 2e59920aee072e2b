package dev.rostrum.http;

import dev.rostrum.text.Field;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The members of a JSON object or of a query, from a description such as {@code "player:id
 * limit:int=10 at?:time tier:text? entries:[Entry]"}. A question mark after a name lets the member
 * be left out, as a default does, and one after a type lets it be null. A {@code player} member
 * implies an optional {@code player_hex}.
 */
record Shape(Map<String, Member> members) {
  private static final Pattern MEMBER = Pattern.compile("(\\w+)(\\??):([^?=]+)(\\??)(?:=(.*))?");

  record Member(String type, boolean required, boolean nullable, @Nullable String byDefault) {
    /** Whether this is a request's {@code player}, which {@code player_hex} can replace. */
    boolean hasHexAlternative() {
      return type.equals("id");
    }

    boolean isAlwaysPresent() {
      return required && !hasHexAlternative();
    }
  }

  static Shape of(String description) {
    Map<String, Member> members = new LinkedHashMap<>();
    for (String word :
        description.isEmpty() ? new String[0] : description.strip().split("\\s+", -1)) {
      Matcher parts = MEMBER.matcher(word);
      if (!parts.matches()) {
        throw new IllegalArgumentException(word);
      }
      members.put(
          parts.group(1),
          new Member(
              parts.group(3),
              parts.group(2).isEmpty() && parts.group(5) == null,
              !parts.group(4).isEmpty(),
              parts.group(5)));
      if (parts.group(1).equals("player")) {
        members.put(Field.PLAYER_HEX, new Member("hex", false, false, null));
      }
    }
    return new Shape(members);
  }
}
