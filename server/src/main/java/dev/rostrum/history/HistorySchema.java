package dev.rostrum.history;

import dev.rostrum.history.SqlAddress.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import java.util.function.IntFunction;
import org.slf4j.LoggerFactory;

/**
 * Creates the history's tables and index if they are missing. Database servers check privileges
 * before {@code IF NOT EXISTS}, so no DDL is sent for an object that exists.
 */
final class HistorySchema {
  /** The SQLSTATEs for an undefined table: PostgreSQL's, and that of MariaDB and MySQL. */
  private static final Set<String> UNDEFINED_TABLE_STATES = Set.of("42P01", "42S02");

  private static final String INSUFFICIENT_PRIVILEGE_STATE = "42501";
  private static final String CREATE_INDEX =
      "CREATE INDEX IF NOT EXISTS rostrum_history_player ON rostrum_history (player, id)";

  private final Connection connection;
  private final Dialect dialect;

  HistorySchema(Connection connection, Dialect dialect) {
    this.connection = connection;
    this.dialect = dialect;
  }

  /** Commits each statement, so no transaction may be in progress. */
  void createMissingObjects() throws SQLException {
    IntFunction<String> textType =
        bytes -> dialect.textType.replace("%d", Integer.toString(bytes)) + " NOT NULL";
    createTableIfMissing(
        "rostrum_progress",
        "source BIGINT PRIMARY KEY, last_change BIGINT NOT NULL, last_row BIGINT NOT NULL");
    createTableIfMissing(
        "rostrum_history",
        """
        id %s PRIMARY KEY, changed_at %s, kind %2$s, board %s, period_name %2$s, player %s,
        delta BIGINT, score BIGINT, extra_scores %3$s, reached_at %2$s, metadata %s, reason %3$s,
        lineage BIGINT NOT NULL%s"""
            .formatted(
                dialect.keyType,
                textType.apply(64),
                textType.apply(512),
                textType.apply(1024),
                textType.apply(4096),
                // MySQL has no CREATE INDEX IF NOT EXISTS.
                dialect == Dialect.MARIADB ? ", INDEX rostrum_history_player (player, id)" : ""));
    if (dialect == Dialect.SQLITE) {
      executeAndCommit(CREATE_INDEX);
    } else if (dialect == Dialect.POSTGRESQL) {
      createPostgresqlIndexIfMissing();
    }
  }

  private void createTableIfMissing(String table, String columns) throws SQLException {
    if (dialect == Dialect.SQLITE || !hasTable(table)) {
      executeAndCommit(
          "CREATE TABLE IF NOT EXISTS " + table + " (" + columns + ")" + dialect.tableOptions);
    }
  }

  /** A query resolves the name as the later statements do, which a catalog lookup might not. */
  private boolean hasTable(String table) throws SQLException {
    try {
      executeAndCommit("SELECT 1 FROM " + table + " WHERE 1 = 0");
      return true;
    } catch (SQLException e) {
      if (!UNDEFINED_TABLE_STATES.contains(String.valueOf(e.getSQLState()))) {
        throw e;
      }
      connection.rollback();
      return false;
    }
  }

  /** Only the table's owner may create the index, and rows can be shipped without it. */
  private void createPostgresqlIndexIfMissing() throws SQLException {
    String indexQuery = "SELECT 1 WHERE to_regclass('rostrum_history_player') IS NOT NULL";
    try {
      if (HistoryWriter.number(connection, indexQuery).isEmpty()) {
        executeAndCommit(CREATE_INDEX);
      }
    } catch (SQLException e) {
      if (!INSUFFICIENT_PRIVILEGE_STATE.equals(e.getSQLState())) {
        throw e;
      }
      connection.rollback();
      LoggerFactory.getLogger(HistorySchema.class)
          .warn("history reads are slow until the table's owner runs: {}", CREATE_INDEX);
    }
  }

  private void executeAndCommit(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
    connection.commit();
  }
}
