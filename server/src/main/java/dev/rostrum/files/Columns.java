package dev.rostrum.files;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Submission;
import dev.rostrum.text.Views;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where a {@link Layout}'s columns are under one header, and the reading of each row. */
final class Columns {
  private static final int ABSENT = -1;
  private static final Pattern THOUSANDS = Pattern.compile("\\d{3}(\\.\\d+)?");

  private final List<String> names;
  private final List<String> keys;
  private final Spelling spelling;
  private final boolean guarded;
  private final int player;
  private final int[] scores;
  private final int at;
  private final int metadata;
  private final int reason;

  /** The other columns that have had no value yet, if there is no word on times. */
  private final BitSet unseen = new BitSet();

  /** Guarded text is that of a file for spreadsheets: see {@link CsvIds}. */
  Columns(List<String> header, Layout layout, boolean guarded) {
    this.names = header;
    this.keys = header.stream().map(Layout::key).toList();
    this.spelling = layout.spelling();
    this.guarded = guarded;
    if (!layout.isHeader(header)) {
      throw ErrorCode.BAD_REQUEST.exception(
          "it has '%.200s', and needs %s", String.join(",", header), layout.expectation());
    }
    player = find(layout.player(), "");
    scores = layout.scores().stream().mapToInt(name -> find(name, "")).toArray();
    at = "".equals(layout.at()) ? ABSENT : find(layout.at(), "at");
    metadata = find(layout.metadata(), "metadata");
    reason = find(layout.reason(), "reason");
    String further = Views.scoreName(scores.length);
    if (keys.contains(further) && layout.scores().get(0).equals("score")) {
      throw ErrorCode.BAD_REQUEST.exception("the board has no column for %s", further);
    }
    if (at == ABSENT && layout.at() == null) {
      unseen.set(0, keys.size());
      IntStream.concat(IntStream.of(player, metadata, reason), IntStream.of(scores))
          .filter(column -> column >= 0)
          .forEach(unseen::clear);
    }
  }

  private int find(@Nullable String given, String usual) {
    String key = Layout.key(given == null ? usual : given);
    if (keys.indexOf(key) != keys.lastIndexOf(key)) {
      throw ErrorCode.BAD_REQUEST.exception("there are two columns named %s", key);
    } else if (given != null && !keys.contains(key)) {
      throw ErrorCode.BAD_REQUEST.exception("there is no column named %s", given);
    }
    return keys.indexOf(key);
  }

  boolean isTimeColumn(int column) {
    return column == at;
  }

  /** Whether anything reads a column. */
  boolean uses(int column) {
    return column == player
        || column == at
        || column == metadata
        || column == reason
        || IntStream.of(scores).anyMatch(score -> score == column);
  }

  Submission read(List<String> row) {
    // A stray comma, as in 1,000, would shift the values into the wrong columns.
    if (row.size() != keys.size()
        && (row.size() < keys.size()
            ? row.size() <= lastNamed()
            : !isBlank(row.subList(keys.size(), row.size())) || hasThousandsAfterAScore(row))) {
      throw ErrorCode.BAD_REQUEST.exception(
          "it has %d fields, and the header %d", row.size(), keys.size());
    }
    if (!unseen.isEmpty()) {
      checkForTimes(row);
    }
    String note = text(row, metadata);
    return new Submission(
        guarded ? CsvIds.read(row.get(player)) : PlayerId.of(row.get(player)),
        number(row, scores[0]),
        null,
        field(row, at).isBlank() ? null : time(row),
        scores.length == 1
            ? List.of()
            : IntStream.of(scores).skip(1).mapToObj(column -> number(row, column)).toList(),
        note.isEmpty() ? null : note,
        text(row, reason));
  }

  /**
   * Spreadsheets leave out the empty fields at the end of a row, but it must have its player and
   * scores.
   */
  private int lastNamed() {
    return Math.max(player, IntStream.of(scores).max().orElseThrow());
  }

  private boolean hasThousandsAfterAScore(List<String> row) {
    return IntStream.of(scores).anyMatch(score -> THOUSANDS.matcher(row.get(score + 1)).matches());
  }

  static boolean isBlank(List<String> fields) {
    for (String field : fields) {
      if (!field.isBlank()) {
        return false;
      }
    }
    return true;
  }

  /** Ignoring times would silently break the ties another way. */
  private void checkForTimes(List<String> row) {
    for (int column = unseen.nextSetBit(0); column >= 0; column = unseen.nextSetBit(column + 1)) {
      if (Spelling.looksLikeTime(field(row, column))) {
        throw ErrorCode.BAD_REQUEST.exception(
            "column '%s' holds times; give it as --at-column, or ignore it with --no-times",
            names.get(column));
      }
      unseen.set(column, field(row, column).isBlank());
    }
  }

  private static String field(List<String> row, int column) {
    return column == ABSENT || column >= row.size() ? "" : row.get(column);
  }

  private String text(List<String> row, int column) {
    String text = field(row, column);
    return guarded ? CsvIds.unguard(text.startsWith("'") ? text : text.strip()) : text;
  }

  private long number(List<String> row, int column) {
    try {
      return spelling.number(row.get(column));
    } catch (RostrumException e) {
      throw inColumn(e, column);
    }
  }

  private Instant time(List<String> row) {
    try {
      return spelling.time(row.get(at));
    } catch (RostrumException e) {
      throw inColumn(e, at);
    }
  }

  private RostrumException inColumn(RostrumException e, int column) {
    return e.code().exception("%.300s (column %s)", e.getMessage(), names.get(column).strip());
  }
}
