package dev.rostrum.history;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * How a backup stores the embedded history. It holds rows, not pages of the SQLite file, so it has
 * no remains of deleted rows.
 *
 * <pre>
 *  chunk = 0, id of the last change in the rows, id of the last row     once, first
 *        | 1, row...                                                    in the order of their ids
 *        | 2, (length, change)...                                       from the outbox, in order
 *        | 3, (source, count)...                                        see {@link RowCounts}
 *  row   = for each of {@link #COLUMNS}: 0 for null | 1, integer | 2, text
 * </pre>
 */
final class HistoryChunks {
  static final int HEADER = 0;
  static final int ROWS = 1;
  static final int CHANGES = 2;
  static final int ROW_COUNTS = 3;

  static final String COLUMNS =
      "id, changed_at, kind, board, period_name, player, delta, score, extra_scores, reached_at, metadata, reason, lineage";
  static final int COLUMN_COUNT = 13;
  static final int PLAYER_INDEX = 5;
  static final int PERIOD_INDEX = 4;
  static final int LINEAGE_INDEX = 12;

  private static final int NULL = 0;
  private static final int INTEGER = 1;
  private static final int TEXT = 2;

  private HistoryChunks() {}

  static void writeRow(ResultSet row, WireWriter out) throws SQLException {
    for (int column = 1; column <= COLUMN_COUNT; column++) {
      Object value = row.getObject(column);
      if (value == null) {
        out.writeByte(NULL);
      } else if (value instanceof Number number) {
        out.writeByte(INTEGER);
        out.writeLong(number.longValue());
      } else {
        out.writeByte(TEXT);
        out.writeText(row.getString(column));
      }
    }
  }

  static @Nullable Object[] readRow(WireReader in) {
    @Nullable Object[] values = new Object[COLUMN_COUNT];
    for (int index = 0; index < COLUMN_COUNT; index++) {
      int type = in.readByte();
      if (type == INTEGER) {
        values[index] = in.readLong();
      } else if (type == TEXT) {
        values[index] = in.readText();
      } else if (type != NULL) {
        throw ErrorCode.BAD_REQUEST.exception("unknown value type %d in a history row", type);
      }
    }
    return values;
  }
}
