package dev.rostrum.files;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RostrumException;
import dev.rostrum.history.SqlAddress;
import dev.rostrum.history.SqlAddress.Dialect;
import dev.rostrum.text.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/** The rows of an SQL query, which is read a few at a time and never committed. */
public record SqlSource(SqlAddress address, String query, Layout layout) implements RowSource {
  private static final int FETCH_ROWS = 10_000;
  private static final int DATETIME_LENGTH = "2026-01-02 03:04:05".length();
  private static final DateTimeFormatter DATETIME_FORMAT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  @Override
  public boolean hasStableOrder() {
    return false;
  }

  @Override
  public void read(Sink sink) throws IOException {
    long number = 0;
    try (java.sql.Connection sql = address.connect(Duration.ofHours(1), true);
        Statement statement = sql.createStatement()) {
      boolean sessionHasZone =
          SqlSessionZone.trySetZone(statement, address.getDialect(), layout.spelling().zone());
      Calendar utcCalendar = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC));
      statement.setFetchSize(FETCH_ROWS);
      try (ResultSet rows = statement.executeQuery(query)) {
        ResultSetMetaData shape = rows.getMetaData();
        List<String> names = new ArrayList<>();
        List<String> types = new ArrayList<>();
        for (int column = 1; column <= shape.getColumnCount(); column++) {
          names.add(shape.getColumnLabel(column));
          types.add(shape.getColumnTypeName(column));
        }
        Columns columns = new Columns(names, layout, false);
        if (!sessionHasZone) {
          rejectTimestampColumn(columns, names, types);
        }
        for (number = 1; rows.next(); number++) {
          List<String> fields = new ArrayList<>(names.size());
          for (int column = 0; column < names.size(); column++) {
            String type = types.get(column);
            fields.add(
                isMariadbDateTime(type)
                    ? readMariadbDateTime(rows, column + 1, shape.getScale(column + 1), utcCalendar)
                    : read(rows, column + 1, type, columns.uses(column)));
          }
          sink.accept(columns.read(fields));
        }
      }
    } catch (SQLException e) {
      throw new IOException("the query failed: " + address.describe(e), e);
    } catch (RostrumException e) {
      throw new IOException(
          "the query" + (number == 0 ? "" : ", row " + number) + ": " + e.getMessage(), e);
    }
  }

  /** A {@code TIMESTAMP} is an instant, which the server renders in the session's zone. */
  private void rejectTimestampColumn(Columns columns, List<String> names, List<String> types) {
    for (int column = 0; column < types.size(); column++) {
      if (columns.isTimeColumn(column) && types.get(column).equals("TIMESTAMP")) {
        throw ErrorCode.BAD_REQUEST.exception(
            "the server does not know the zone %s; column %s is a TIMESTAMP, which --zone UTC reads exactly",
            String.valueOf(layout.spelling().zone()), names.get(column));
      }
    }
  }

  private boolean isMariadbDateTime(String type) {
    return address.getDialect() == Dialect.MARIADB
        && (type.equals("DATETIME") || type.equals("TIMESTAMP"));
  }

  /**
   * Returns the value as the server sent it, with {@code scale} fractional digits. The driver's
   * {@code getString} converts it through the JVM's zone, which shifts a time in a DST gap.
   */
  private static String readMariadbDateTime(
      ResultSet row, int column, int scale, Calendar utcCalendar) throws SQLException {
    Timestamp time = row.getTimestamp(column, utcCalendar);
    if (time == null) { // NULL, or the zero date, which must not be taken for a missing time
      return Objects.requireNonNullElse(row.getString(column), "");
    }
    String text = DATETIME_FORMAT.format(time.toInstant());
    return text.substring(
        0, Math.min(text.length(), DATETIME_LENGTH + (scale > 0 ? 1 + scale : 0)));
  }

  /** A time without a zone is read as it is written, and not in this machine's zone. */
  private static String read(ResultSet row, int column, String type, boolean used)
      throws SQLException {
    if (type.equals("timestamptz")) {
      OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
      return time == null ? "" : time.toInstant().toString();
    }
    Object value = row.getObject(column);
    String text =
        value instanceof Number
            ? textOf(value)
            : Objects.requireNonNullElse(row.getString(column), "");
    return used ? Values.decoded(text, "column " + column) : text;
  }

  /** A number that has been a double may have lost digits, and stays in a form that is refused. */
  static String textOf(@Nullable Object value) {
    if (value instanceof BigDecimal number) {
      BigDecimal shortest = number.stripTrailingZeros();
      return shortest.scale() > 0
          ? shortest.toPlainString() + (shortest.scale() == 3 ? "0" : "")
          : shortest.toPlainString();
    } else if (value instanceof Double || value instanceof Float) {
      double real = ((Number) value).doubleValue();
      return Math.abs(real) < (value instanceof Float ? 0x1p24 : 0x1p53)
          ? textOf(BigDecimal.valueOf(real))
          : value.toString();
    }
    return Objects.toString(value, "");
  }
}
