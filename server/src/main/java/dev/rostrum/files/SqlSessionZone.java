package dev.rostrum.files;

import dev.rostrum.history.SqlAddress.Dialect;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sets the time zone in which a database converts between instants and zoneless times to the zone
 * in which the import parses them. Otherwise PostgreSQL's driver would select this host's zone, and
 * MariaDB and MySQL would render a {@code TIMESTAMP} in the server's.
 */
final class SqlSessionZone {
  /** ER_UNKNOWN_TIME_ZONE: named zones exist only if the server's zone tables are loaded. */
  private static final int UNKNOWN_TIME_ZONE_ERROR = 1298;

  private SqlSessionZone() {}

  /**
   * Uses UTC if {@code importZone} is null. Returns false if a MariaDB or MySQL server does not
   * know the zone, in which case the session keeps the server's default.
   */
  static boolean trySetZone(Statement statement, Dialect dialect, @Nullable ZoneId importZone)
      throws SQLException {
    ZoneId zone = Objects.requireNonNullElse(importZone, ZoneOffset.UTC).normalized();
    // A ZoneId contains neither quotes nor backslashes.
    String literal = "'" + (zone.equals(ZoneOffset.UTC) ? "+00:00" : zone.getId()) + "'";
    if (dialect == Dialect.POSTGRESQL) {
      // PostgreSQL would read a bare offset in POSIX notation, with the opposite sign.
      statement.execute(
          "SET LOCAL TIME ZONE " + (zone instanceof ZoneOffset ? "INTERVAL " : "") + literal);
    } else if (dialect == Dialect.MARIADB) {
      try {
        statement.execute("SET time_zone = " + literal);
      } catch (SQLException e) {
        if (e.getErrorCode() != UNKNOWN_TIME_ZONE_ERROR) {
          throw e;
        }
        return false;
      }
    }
    return true;
  }
}
