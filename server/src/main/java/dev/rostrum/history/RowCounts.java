package dev.rostrum.history;

import static dev.rostrum.api.wire.LittleEndian.getLong;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.engine.Sha256;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Counts the player rows that each period of each lineage should have, so that a rebuild detects
 * rows that the operator has deleted. A board without periods has the empty period.
 *
 * <p>A count is a row of {@code rostrum_progress}, so that existing databases need no DDL: {@code
 * source} is a hash of the lineage and period, {@code last_change} is the count, and {@code
 * last_row} is 0. Rows that an earlier release wrote are not counted, so a count is a lower bound.
 */
final class RowCounts {
  private record Key(long lineage, String period) {
    long computeHash() {
      return getLong(Sha256.newDigest().digest((lineage + " " + period).getBytes(UTF_8)), 0);
    }
  }

  private final Connection sql;
  private final SqlAddress.Dialect dialect;
  private final Map<Key, Long> pendingDeltas = new HashMap<>();
  private final Map<Long, Long> pendingDeltasBySource = new HashMap<>();

  RowCounts(Connection sql, SqlAddress.Dialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
  }

  void addRow(long lineage, String period) {
    pendingDeltas.merge(new Key(lineage, period), 1L, Long::sum);
  }

  void subtractRow(long lineage, String period) {
    pendingDeltas.merge(new Key(lineage, period), -1L, Long::sum);
  }

  void addToSource(long source, long delta) {
    pendingDeltasBySource.merge(source, delta, Long::sum);
  }

  /**
   * Passes on each stored count under its source. A few other rows have the same form, and are
   * harmless in a restored database.
   */
  static void forEachCount(Connection sql, BiConsumer<Long, Long> action) throws SQLException {
    try (PreparedStatement query =
            sql.prepareStatement(
                "SELECT source, last_change FROM rostrum_progress WHERE last_row = 0 AND source <> 0");
        ResultSet rows = query.executeQuery()) {
      while (rows.next()) {
        action.accept(rows.getLong(1), rows.getLong(2));
      }
    }
  }

  /** Subtracts the rows of {@code player}, which an erasure is about to delete. */
  void subtractPlayerRows(String player) throws SQLException {
    try (PreparedStatement query =
        sql.prepareStatement(
            "SELECT lineage, period_name, count(*) FROM rostrum_history WHERE player = ?"
                + " GROUP BY lineage, period_name")) {
      HistoryWriter.bind(query, player);
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          pendingDeltas.merge(
              new Key(rows.getLong(1), rows.getString(2)), -rows.getLong(3), Long::sum);
        }
      }
    }
  }

  /** Writes the pending deltas in the caller's transaction. */
  void flush() throws SQLException {
    String onConflict =
        dialect == SqlAddress.Dialect.MARIADB
            ? "ON DUPLICATE KEY UPDATE last_change = last_change + VALUES(last_change)"
            : "ON CONFLICT (source) DO UPDATE SET last_change = rostrum_progress.last_change + excluded.last_change";
    try (PreparedStatement upsert =
        sql.prepareStatement(
            "INSERT INTO rostrum_progress (source, last_change, last_row) VALUES (?, ?, 0) "
                + onConflict)) {
      pendingDeltas.forEach((key, delta) -> addToSource(key.computeHash(), delta));
      for (Map.Entry<Long, Long> delta : pendingDeltasBySource.entrySet()) {
        HistoryWriter.bind(upsert, delta.getKey(), delta.getValue());
        upsert.addBatch();
      }
      upsert.executeBatch();
    }
    pendingDeltas.clear();
    pendingDeltasBySource.clear();
  }

  /** Returns a lower bound on the period's deleted rows. One statement reads both tables. */
  static long countDeletedRows(Connection sql, long lineage, String period) throws SQLException {
    return HistoryWriter.number(
            sql,
            "SELECT last_change - (SELECT count(*) FROM rostrum_history"
                + " WHERE id > ? AND lineage = ? AND period_name = ? AND player <> '')"
                + " FROM rostrum_progress WHERE source = ?",
            lineage,
            lineage,
            period,
            new Key(lineage, period).computeHash())
        .orElse(0);
  }
}
