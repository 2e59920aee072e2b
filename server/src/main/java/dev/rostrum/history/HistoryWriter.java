package dev.rostrum.history;

import static dev.rostrum.api.wire.LittleEndian.getLong;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.Change;
import dev.rostrum.engine.Sha256;
import dev.rostrum.text.Views;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One connection that adds changes to the database. The rows and the id of the last of them are
 * committed together, and only on top of the id that was read, which makes each row arrive once.
 *
 * <p>A row's lineage is the id of the row that created its board or last cleared it. It follows a
 * board through renames, and tells it from an earlier one of the same name.
 *
 * <p>{@code rostrum_progress} has two rows for a source. The second has the key {@code ~source},
 * and stores the id and fingerprint of the latest change for {@link DivergenceSearch}. It is a row
 * and not a column so that existing tables need no DDL, and the fingerprint is negative so that it
 * never affects {@code max(last_row)}. The table's other rows are {@link RowCounts}.
 */
final class HistoryWriter implements AutoCloseable {
  static final String COLUMNS =
      "id, changed_at, kind, board, period_name, player, delta, score, extra_scores, reached_at, metadata, reason";

  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final int MAX_LINEAGES_KEPT = 100_000;

  private final SqlAddress.Dialect dialect;
  private final java.sql.Connection sql;
  private final long source;
  private final Map<String, Long> lineages = new HashMap<>();
  private long position;

  /** The greatest row id so far, or -1 if it must be read, which scans the row counts too. */
  private long lastRowId = -1;

  /** The source is the data directory or the cluster, within which the changes' ids are unique. */
  HistoryWriter(SqlAddress address, long source) throws SQLException {
    this.dialect = address.dialect;
    this.source = source;
    this.sql = address.connect(PATIENCE, false);
    try {
      new HistorySchema(sql, dialect).createMissingObjects();
      OptionalLong stored = storedPosition();
      if (stored.isEmpty()) {
        update(
            "INSERT INTO rostrum_progress (source, last_change, last_row) VALUES (?, 0, 0)",
            source);
      }
      position = stored.orElse(0);
      sql.commit();
    } catch (SQLException e) {
      close();
      throw e;
    }
  }

  private OptionalLong storedPosition() throws SQLException {
    return number(sql, "SELECT last_change FROM rostrum_progress WHERE source = ?", source);
  }

  /** Takes in what another node has written. */
  void refresh() throws SQLException {
    long stored = storedPosition().orElse(0);
    sql.commit();
    if (stored != position) {
      position = stored;
      lastRowId = -1;
      lineages.clear();
    }
  }

  /** Returns the id of the latest change that the database has. */
  long position() {
    return position;
  }

  /** Commits the changes, and a new position with them. After a failure, close the writer. */
  void write(List<Change> changes, long newPosition) throws SQLException {
    if (update(
            "UPDATE rostrum_progress SET last_change = ? WHERE source = ? AND last_change = ?",
            newPosition,
            source,
            position)
        != 1) {
      throw new SQLException("another process has written this node's history");
    }
    // The newest rows may have been erased, and their ids must not come again.
    long id =
        lastRowId >= 0
            ? lastRowId
            : number(sql, "SELECT max(last_row) FROM rostrum_progress").orElse(0);
    RowCounts rowCounts = new RowCounts(sql, dialect);
    try (PreparedStatement insert =
        sql.prepareStatement(
            "INSERT INTO rostrum_history ("
                + COLUMNS
                + ", lineage) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")) {
      for (Change change : changes) {
        if (change.kind() == Change.Kind.ERASE) {
          insert.executeBatch();
          rowCounts.subtractPlayerRows(SqlText.of(change.player()));
          update("DELETE FROM rostrum_history WHERE player = ?", SqlText.of(change.player()));
        } else {
          add(insert, ++id, change, rowCounts);
        }
      }
      insert.executeBatch();
    }
    rowCounts.flush();
    update("UPDATE rostrum_progress SET last_row = ? WHERE source = ?", id, source);
    if (!changes.isEmpty()) {
      storeFingerprint(changes.get(changes.size() - 1));
    }
    sql.commit();
    position = newPosition;
    lastRowId = id;
    if (lineages.size() > MAX_LINEAGES_KEPT) {
      lineages.clear();
    }
  }

  private void storeFingerprint(Change change) throws SQLException {
    Object[] values = {change.id(), computeFingerprint(change), ~source};
    if (update("UPDATE rostrum_progress SET last_change = ?, last_row = ? WHERE source = ?", values)
        == 0) {
      update(
          "INSERT INTO rostrum_progress (last_change, last_row, source) VALUES (?, ?, ?)", values);
    }
  }

  /** Excludes the player, metadata and reason, because the fingerprint outlives an erasure. */
  private static long computeFingerprint(Change change) {
    String fields =
        String.join(
            " ",
            SqlText.of(change.time()),
            Views.word(change.kind()),
            change.board(),
            change.period(),
            String.valueOf(Views.orNull(change.score())));
    return Long.MIN_VALUE | getLong(Sha256.newDigest().digest(fields.getBytes(UTF_8)), 0);
  }

  /** Returns whether the latest fingerprint is of a different change with {@code change}'s id. */
  boolean hasDifferentFingerprint(Change change) throws SQLException {
    return hasResult(
        "SELECT 1 FROM rostrum_progress WHERE source = ? AND last_change = ? AND last_row <> ?",
        ~source,
        change.id(),
        computeFingerprint(change));
  }

  /**
   * Returns whether a row has the player, time, kind, board, period and score of {@code change}.
   */
  boolean hasRow(Change change) throws SQLException {
    return hasResult(
        "SELECT 1 FROM rostrum_history WHERE player = ? AND changed_at = ? AND kind = ?"
            + " AND board = ? AND period_name = ? AND coalesce(score, 0) = ? LIMIT 1",
        SqlText.of(change.player()),
        SqlText.of(change.time()),
        Views.word(change.kind()),
        SqlText.of(change.board()),
        change.period(),
        change.score().orElse(0));
  }

  private boolean hasResult(String query, Object... values) throws SQLException {
    boolean found = number(sql, query, values).isPresent();
    sql.commit();
    return found;
  }

  private void add(PreparedStatement insert, long id, Change change, RowCounts rowCounts)
      throws SQLException {
    boolean ofPlayer = !change.player().equals(Change.NOBODY);
    long lineage = lineage(id, change);
    if (ofPlayer) {
      rowCounts.addRow(lineage, change.period());
    }
    bind(
        insert,
        id,
        SqlText.of(change.time()),
        Views.word(change.kind()),
        SqlText.of(change.board()),
        change.period(),
        SqlText.of(change.player()),
        Views.orNull(change.delta()),
        Views.orNull(change.score()),
        change.extraScores().stream().map(String::valueOf).collect(Collectors.joining(" ")),
        ofPlayer ? SqlText.of(change.reachedAt()) : "",
        SqlText.of(change.metadata()),
        SqlText.of(change.reason()),
        lineage);
    insert.addBatch();
  }

  private long lineage(long id, Change change) throws SQLException {
    boolean begins =
        change.kind() == Change.Kind.CREATE
            || (change.kind() == Change.Kind.CLEAR && change.period().isEmpty());
    String name = change.kind() == Change.Kind.RENAME ? change.reason() : change.board();
    Long lineage = begins ? Long.valueOf(id) : lineages.get(name);
    if (lineage == null) { // a negative one says that the board is older than the database
      lineage =
          number(
                  sql,
                  "SELECT lineage FROM rostrum_history WHERE player = '' AND board = ? ORDER BY id DESC LIMIT 1",
                  SqlText.of(name))
              .orElse(Long.MIN_VALUE | getLong(Sha256.newDigest().digest(name.getBytes(UTF_8)), 0));
    }
    lineages.put(change.board(), lineage);
    return lineage;
  }

  /** Rids SQLite's files of deleted rows, which linger in the slack of its pages and in its log. */
  void scrub() throws SQLException {
    if (dialect == SqlAddress.Dialect.SQLITE) {
      sql.setAutoCommit(true);
      update("VACUUM");
      if (number(sql, "PRAGMA wal_checkpoint(TRUNCATE)").orElse(0) != 0) {
        throw new SQLException("another program is reading the file");
      }
      sql.setAutoCommit(false);
    }
  }

  private int update(String statement, Object... values) throws SQLException {
    try (PreparedStatement prepared = sql.prepareStatement(statement)) {
      bind(prepared, values);
      return prepared.executeUpdate();
    }
  }

  /** Returns the first column of a query's first row, unless there is none or it is null. */
  static OptionalLong number(java.sql.Connection sql, String query, Object... values)
      throws SQLException {
    try (PreparedStatement prepared = sql.prepareStatement(query)) {
      bind(prepared, values);
      try (ResultSet rows = prepared.executeQuery()) {
        return rows.next() ? optional(rows, 1) : OptionalLong.empty();
      }
    }
  }

  static OptionalLong optional(ResultSet row, int column) throws SQLException {
    long value = row.getLong(column);
    return row.wasNull() ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /** Only numbers are ever null. */
  static void bind(PreparedStatement statement, @Nullable Object... values) throws SQLException {
    for (int i = 0; i < values.length; i++) {
      if (values[i] == null) {
        statement.setNull(i + 1, Types.BIGINT);
      } else {
        statement.setObject(i + 1, values[i]);
      }
    }
  }

  @Override
  public void close() {
    try {
      sql.close();
    } catch (SQLException e) {
      LoggerFactory.getLogger(HistoryWriter.class).debug("the connection was broken already");
    }
  }
}
