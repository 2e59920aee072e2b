package dev.rostrum.history;

import dev.rostrum.api.Change;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.History;
import dev.rostrum.api.Limits;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Printable;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers the {@link History} requests, each on a connection of its own. Owned by one thread. */
final class HistoryReader {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  /** Bounds the time that a page of standings takes. */
  private static final int IDS_PER_PAGE = 200_000;

  private static final String SELECT =
      "SELECT " + HistoryWriter.COLUMNS + " FROM rostrum_history h WHERE ";

  private final SqlAddress address;

  /** What the latest rebuild goes through. Finding that may take a scan. */
  private @Nullable Extent extent;

  private record Extent(
      String name, Instant asOf, String period, long lineage, long after, long through) {}

  HistoryReader(SqlAddress address) {
    this.address = address;
  }

  History.Page read(History.OfPlayer request, long behind) throws SQLException {
    String name = SqlText.of(request.board());
    int colon = name.lastIndexOf(':');
    List<Object> values =
        new ArrayList<>(
            List.of(
                SqlText.of(request.player()),
                request.cursor() == 0 ? Long.MAX_VALUE : request.cursor()));
    if (!name.isEmpty()) {
      Collections.addAll(
          values, name, name.substring(0, Math.max(0, colon)), name.substring(colon + 1));
    }
    try (java.sql.Connection sql = address.connect(PATIENCE, true)) {
      List<Change> changes =
          query(
              sql,
              "player = ? AND id < ?"
                  + (name.isEmpty() ? "" : " AND (board = ? OR (board = ? AND period_name = ?))")
                  + " ORDER BY id DESC LIMIT "
                  + (request.limit() + 1),
              values.toArray());
      List<Change> page = changes.subList(0, Math.min(changes.size(), request.limit()));
      boolean more = changes.size() > page.size();
      return new History.Page(page, more ? changes.get(page.size()).id() + 1 : 0, behind);
    }
  }

  History.Page read(History.Standings request, long behind) throws SQLException {
    try (java.sql.Connection sql = address.connect(PATIENCE, true)) {
      Extent rows = extent;
      if (rows == null
          || request.cursor() == 0
          || !rows.name.equals(request.board())
          || !rows.asOf.equals(request.asOf())) {
        rows = findExtent(sql, request);
        extent = rows;
      }
      long after = Math.max(request.cursor(), rows.after);
      long through = after + Math.min(IDS_PER_PAGE, rows.through - after);
      List<Change> changes =
          query(
              sql,
              """
          id > ? AND id <= ? AND lineage = ? AND period_name = ? AND score IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM rostrum_history later WHERE later.player = h.player AND later.id > h.id AND later.id <= ?
            AND later.lineage = h.lineage AND later.period_name = h.period_name)
          ORDER BY id LIMIT\s"""
                  + Limits.MAX_HISTORY_ROWS,
              after,
              through,
              rows.lineage,
              rows.period,
              rows.through);
      long reached =
          changes.size() == Limits.MAX_HISTORY_ROWS
              ? changes.get(changes.size() - 1).id()
              : through;
      return new History.Page(changes, reached >= rows.through ? 0 : reached, behind);
    }
  }

  private static Extent findExtent(java.sql.Connection sql, History.Standings request)
      throws SQLException {
    String name = SqlText.of(request.board());
    int colon = name.lastIndexOf(':');
    String period = "";
    OptionalLong last = lastChange(sql, name, period, request.asOf());
    if (last.isEmpty() && colon > 0) {
      period = name.substring(colon + 1);
      last = lastChange(sql, name.substring(0, colon), period, request.asOf());
    }
    long through =
        last.orElseThrow(
            () ->
                ErrorCode.NO_SUCH_BOARD.exception(
                    "the history has no scores of '%s'%s; if it has periods, name one as in cup:total or cup:2027-01-02",
                    Printable.of(request.board()),
                    request.asOf().equals(History.Standings.LATEST)
                        ? ""
                        : " by " + request.asOf()));
    long lineage =
        HistoryWriter.number(sql, "SELECT lineage FROM rostrum_history WHERE id = ?", through)
            .orElse(-1);
    if (lineage < 0) {
      throw ErrorCode.BAD_REQUEST.exception(
          "the database lacks the beginning of the history of '%s'", Printable.of(request.board()));
    }
    long cleared =
        HistoryWriter.number(
                sql,
                "SELECT max(id) FROM rostrum_history WHERE player = '' AND kind = 'clear' AND lineage = ? AND period_name = ? AND id < ?",
                lineage,
                period,
                through)
            .orElse(lineage);
    CompletenessCheck check = new CompletenessCheck(sql, request, lineage, period);
    check.requireAllRows(cleared);
    check.requireNoCarryOver(period.isEmpty() ? name : name.substring(0, colon));
    return new Extent(request.board(), request.asOf(), period, lineage, cleared, through);
  }

  private static OptionalLong lastChange(
      java.sql.Connection sql, String board, String period, Instant asOf) throws SQLException {
    return HistoryWriter.number(
        sql,
        "SELECT id FROM rostrum_history WHERE board = ? AND changed_at <= ?"
            + " AND ((player <> '' AND period_name = ?) OR kind = 'rename') ORDER BY id DESC LIMIT 1",
        board,
        SqlText.of(asOf),
        period);
  }

  private static List<Change> query(java.sql.Connection sql, String condition, Object... values)
      throws SQLException {
    List<Change> changes = new ArrayList<>();
    try (PreparedStatement statement = sql.prepareStatement(SELECT + condition)) {
      HistoryWriter.bind(statement, values);
      try (ResultSet row = statement.executeQuery()) {
        while (row.next()) {
          changes.add(
              new Change(
                  row.getLong(1),
                  Instant.parse(row.getString(2)),
                  Change.Kind.valueOf(row.getString(3).toUpperCase(Locale.ROOT)),
                  SqlText.text(row.getString(4)),
                  row.getString(5),
                  PlayerId.of(SqlText.bytes(row.getString(6))),
                  HistoryWriter.optional(row, 7),
                  HistoryWriter.optional(row, 8),
                  Stream.of(row.getString(9).split(" "))
                      .filter(word -> !word.isEmpty())
                      .map(Long::valueOf)
                      .toList(),
                  Instant.parse(row.getString(10)),
                  SqlText.text(row.getString(11)),
                  SqlText.text(row.getString(12))));
        }
      }
    }
    return changes;
  }
}
