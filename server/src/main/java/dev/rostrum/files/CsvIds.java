package dev.rostrum.files;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PlayerId;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Players' ids, and metadata, in CSV. Text that a spreadsheet would run as a formula, or whose
 * edges are blank, gets an apostrophe in front. So does text that looks guarded already, which
 * makes this reversible.
 */
final class CsvIds {
  private static final char GUARD = '\'';
  private static final String FORMULA_STARTS = "=+-@";

  /** What a spreadsheet leaves of a long number. */
  private static final Pattern ROUNDED = Pattern.compile("\\d([.,]\\d+)?E\\+\\d\\d");

  /** What databases and spreadsheets write for a missing value. */
  private static final Set<String> ABSENT = Set.of("NULL", "\\N", "#N/A");

  /** A spreadsheet that expects another separator begins a cell at these, quotes or not. */
  private static final String BREAKS = ";\t\r\n";

  private static final String FORMULA_AHEAD =
      "(?=['\" ]*[" + FORMULA_STARTS.replace("-", "\\-") + "])";
  private static final Pattern INNER_FORMULA =
      Pattern.compile("([" + BREAKS + "])" + FORMULA_AHEAD);
  private static final Pattern INNER_GUARD = Pattern.compile("([" + BREAKS + "])'" + FORMULA_AHEAD);

  private CsvIds() {}

  private static boolean looksRounded(String text) {
    return text.length() > 4
        && text.charAt(text.length() - 3) == '+'
        && ROUNDED.matcher(text).matches();
  }

  static String write(PlayerId player) {
    if (!player.isUnicode()) {
      throw ErrorCode.BAD_REQUEST.exception(
          "the player id with the bytes %s is not UTF-8, which only --format jsonl can hold",
          HexFormat.of().formatHex(player.toBytes()));
    }
    return guard(player.toString());
  }

  static String guard(String text) {
    String inner = hasBreak(text) ? INNER_FORMULA.matcher(text).replaceAll("$1'") : text;
    return needsGuard(text) ? GUARD + inner : inner;
  }

  private static boolean hasBreak(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) <= ';' && BREAKS.indexOf(text.charAt(i)) >= 0) {
        return true;
      }
    }
    return false;
  }

  static String unguard(String field) {
    String text = unguardStart(field);
    return hasBreak(text) ? INNER_GUARD.matcher(text).replaceAll("$1") : text;
  }

  private static String unguardStart(String field) {
    return !field.isEmpty() && field.charAt(0) == GUARD && needsGuard(field.substring(1))
        ? field.substring(1)
        : field;
  }

  static PlayerId read(String field) {
    if (ABSENT.contains(field)) {
      throw ErrorCode.BAD_REQUEST.exception(
          "player '%s' looks like a missing value; remove the row, or keep it with an apostrophe first",
          field);
    } else if (hasBlankEdge(field) && unguardStart(field).equals(field)) {
      throw ErrorCode.BAD_REQUEST.exception(
          "player '%s' starts or ends with a space; remove it, or keep it with an apostrophe first",
          field);
    } else if (looksRounded(field)) {
      throw ErrorCode.BAD_REQUEST.exception(
          "player '%s' looks like a long id that a spreadsheet has rounded; save the column as text",
          field);
    }
    return PlayerId.of(unguard(field));
  }

  private static boolean needsGuard(String text) {
    int start = 0;
    while (start < text.length() && text.charAt(start) == GUARD) {
      start++;
    }
    return start < text.length()
        && (FORMULA_STARTS.indexOf(text.charAt(start)) >= 0
            || hasBlankEdge(text.substring(start))
            || ABSENT.contains(text.substring(start))
            || looksRounded(text.substring(start)));
  }

  private static boolean hasBlankEdge(String text) {
    return !text.isEmpty() && (isBlank(text.charAt(0)) || isBlank(text.charAt(text.length() - 1)));
  }

  private static boolean isBlank(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c);
  }
}
