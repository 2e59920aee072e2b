package dev.rostrum.history;

import dev.rostrum.api.Change;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.History;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Printable;
import dev.rostrum.api.RostrumException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rejects past standings that the rows of one period of one lineage cannot give in full.
 *
 * @param period empty for a board without periods
 */
record CompletenessCheck(Connection sql, History.Standings request, long lineage, String period) {
  private static final Pattern NUMBERED_SEASON = Pattern.compile("season-(\\d{1,9})");
  private static final Pattern WEEK = Pattern.compile("\\d{4}-W\\d\\d");
  private static final Pattern DATE =
      Pattern.compile("(?:\\d+[dw]-)?(\\d{4}-\\d\\d)(-\\d\\d)?(?:T.*)?");

  /**
   * Rejects the request if rows have been deleted. {@link RowCounts} do not cover the rows of an
   * earlier release. For those, assuming that the oldest rows are deleted first, a row from before
   * the period must remain.
   *
   * @param startRowId the row that created the board, or last cleared it or the period
   */
  void requireAllRows(long startRowId) throws SQLException {
    if (!hasRow("id = ?", startRowId) && !hasRowBeforePeriod()) {
      throw createIncompleteError("its first row, with id " + startRowId + ", has been deleted");
    }
    long deletedRowCount = RowCounts.countDeletedRows(sql, lineage, period);
    if (deletedRowCount > 0) {
      throw createIncompleteError(deletedRowCount + " of its rows have been deleted");
    }
  }

  private boolean hasRowBeforePeriod() throws SQLException {
    Matcher season = NUMBERED_SEASON.matcher(period);
    if (season.matches()) { // only these kinds cannot reach a season after it has been closed
      return hasRow(
          "lineage = ? AND period_name = ? AND kind IN ('add', 'set', 'best')",
          lineage,
          "season-" + (Integer.parseInt(season.group(1)) - 1));
    }
    Optional<Instant> earliestWrite =
        findEarliestStartDate()
            .map(
                date ->
                    date.atStartOfDay()
                        .toInstant(ZoneOffset.MAX)
                        .minus(Limits.MAX_EVENT_TIME_LEAD));
    return earliestWrite.isPresent()
        && hasRow("lineage = ? AND changed_at < ?", lineage, SqlText.of(earliestWrite.get()));
  }

  private Optional<LocalDate> findEarliestStartDate() {
    if (WEEK.matcher(period).matches()) { // a week is named after its Thursday
      return Optional.of(
          LocalDate.parse(period + "-4", DateTimeFormatter.ISO_WEEK_DATE).minusDays(6));
    }
    Matcher date = DATE.matcher(period);
    return date.matches()
        ? Optional.of(
            LocalDate.parse(date.group(1) + (date.group(2) == null ? "-01" : date.group(2))))
        : Optional.empty();
  }

  /**
   * Rejects a season that may have begun with a carry-over. If the rows do not state the setting
   * and the board still exists, the caller checks the board's settings.
   */
  void requireNoCarryOver(String board) throws SQLException {
    if (!History.isSeasonName(period)) {
      return;
    }
    String wholeBoardRows = "player = '' AND lineage = ? AND ";
    if (hasRow(
        wholeBoardRows + "metadata IN (?, ?)",
        lineage,
        Change.NO_CARRY_OVER,
        Change.CARRY_OVER_AFTER + period)) {
      return;
    }
    if (hasRow(wholeBoardRows + "metadata <> ''", lineage)) {
      throw createIncompleteError("the board has a carry-over, which the history does not list");
    }
    if (request.boardMissing()
        || hasRow(wholeBoardRows + "kind = 'drop'", lineage)
        || hasRow("player = '' AND board = ? AND lineage > ?", board, lineage)) {
      throw createIncompleteError("it does not record whether the season began with a carry-over");
    }
  }

  private boolean hasRow(String condition, Object... values) throws SQLException {
    return HistoryWriter.number(
            sql, "SELECT 1 FROM rostrum_history WHERE " + condition + " LIMIT 1", values)
        .isPresent();
  }

  private RostrumException createIncompleteError(String cause) {
    return ErrorCode.BAD_REQUEST.exception(
        "the history of '%s' is incomplete: %s", Printable.of(request.board()), cause);
  }
}
