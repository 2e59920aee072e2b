package dev.rostrum.files;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the columns of an import are called. A name is null if it is the usual one, and then need
 * not be there; the time's is empty if there is to be none.
 *
 * @param scores one for each of the board's score columns
 */
public record Layout(
    String player,
    List<String> scores,
    @Nullable String at,
    @Nullable String metadata,
    @Nullable String reason,
    Spelling spelling) {
  private static final Pattern NOISE = Pattern.compile("[\\h_\\-\uFEFF]+");

  /** Names match whatever their case, and with a space, an underscore or nothing between words. */
  static String key(String name) {
    return NOISE.matcher(name).replaceAll("").strip().toLowerCase(Locale.ROOT);
  }

  boolean isHeader(List<String> fields) {
    List<String> keys = fields.stream().map(Layout::key).toList();
    return keys.contains(key(player)) && keys.contains(key(scores.get(0)));
  }

  String expectation() {
    return "the columns "
        + player
        + " and "
        + scores.get(0)
        + "; name others with --player-column and --score-column";
  }
}
