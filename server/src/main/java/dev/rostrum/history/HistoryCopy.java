package dev.rostrum.history;

import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Image;
import dev.rostrum.engine.history.Backlog;
import dev.rostrum.persistence.Outbox;
import dev.rostrum.persistence.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One backup's pass over the embedded history, as {@link HistoryChunks}: the rows that the database
 * had when the copy began, and then the later changes from the outbox, which it pins.
 *
 * <p>Each chunk is its own read transaction, so the database's log can be checkpointed meanwhile.
 * Rows are only ever deleted by an erasure, and one that comes during the copy is among the changes
 * that follow. Owned by one thread.
 */
final class HistoryCopy implements AutoCloseable {
  private static final Duration DATABASE_TIMEOUT = Duration.ofSeconds(20);

  private final Storage storage;
  private final SqlAddress address;
  private final Outbox outbox;
  private final Outbox.Pin pin;

  /** The row counts as of the header that have yet to be written: a source, then its count. */
  private final Deque<Long> rowCounts = new ArrayDeque<>();

  private @Nullable Connection sql;
  private boolean headerWritten;
  private long copiedChangeId;
  private long copiedRowId;
  private long lastRowId;

  /** The id at which the present pass over the outbox ends, or -1 between passes. */
  private long passEndId = -1;

  HistoryCopy(Storage storage, SqlAddress address, long shippedChangeId) {
    this.storage = storage;
    this.address = address;
    this.outbox = storage.outbox();
    this.pin = outbox.pinAfter(shippedChangeId);
    this.copiedChangeId = shippedChangeId;
  }

  /**
   * Writes the next chunk, or nothing at the end of a pass. A pass ends with the last change that
   * the outbox had when the pass reached it, and the next call begins another.
   */
  void writeChunk(WireWriter out) throws SQLException, IOException {
    Connection open = sql;
    if (!headerWritten) {
      writeHeader(out);
    } else if (!rowCounts.isEmpty()) {
      out.writeByte(HistoryChunks.ROW_COUNTS);
      while (!rowCounts.isEmpty() && out.size() < Image.USUAL_CHUNK_BYTES) {
        out.writeLong(rowCounts.remove());
        out.writeLong(rowCounts.remove());
      }
    } else if (open != null && copiedRowId < lastRowId) {
      writeRows(open, out);
    } else {
      writeChanges(out);
    }
  }

  private void writeHeader(WireWriter out) throws SQLException {
    if (Files.exists(storage.historyFile())) {
      Connection open = address.connect(DATABASE_TIMEOUT, true);
      sql = open;
      // The file exists a moment before its tables do.
      if (HistoryWriter.number(open, "SELECT 1 FROM sqlite_master WHERE name = 'rostrum_progress'")
          .isPresent()) {
        long storedChangeId =
            HistoryWriter.number(
                    open, "SELECT last_change FROM rostrum_progress WHERE source = ?", storage.id())
                .orElse(0);
        copiedChangeId = Math.max(copiedChangeId, storedChangeId);
        lastRowId =
            HistoryWriter.number(open, "SELECT max(last_row) FROM rostrum_progress").orElse(0);
        if (lastRowId > 0) {
          RowCounts.forEachCount(
              open, (source, count) -> Collections.addAll(rowCounts, source, count));
        }
      }
      open.commit();
    }
    headerWritten = true;
    out.writeByte(HistoryChunks.HEADER);
    out.writeLong(copiedChangeId);
    out.writeLong(lastRowId);
  }

  private void writeRows(Connection open, WireWriter out) throws SQLException {
    out.writeByte(HistoryChunks.ROWS);
    try (PreparedStatement select =
        open.prepareStatement(
            "SELECT "
                + HistoryChunks.COLUMNS
                + " FROM rostrum_history WHERE id > ? AND id <= ? ORDER BY id")) {
      HistoryWriter.bind(select, copiedRowId, lastRowId);
      try (ResultSet rows = select.executeQuery()) {
        while (out.size() < Image.USUAL_CHUNK_BYTES) {
          if (!rows.next()) {
            copiedRowId = lastRowId;
            break;
          }
          HistoryChunks.writeRow(rows, out);
          copiedRowId = rows.getLong(1);
        }
      }
    }
    open.commit();
  }

  private void writeChanges(WireWriter out) throws IOException {
    passEndId = passEndId < 0 ? outbox.last() : passEndId;
    Optional<Backlog.Chunk> changes =
        copiedChangeId < passEndId ? outbox.chunkAfter(copiedChangeId) : Optional.empty();
    if (changes.isEmpty()) {
      passEndId = -1;
      return;
    }
    copiedChangeId = changes.get().last();
    out.writeByte(HistoryChunks.CHANGES);
    out.writeRaw(changes.get().bytes(), 0, changes.get().bytes().length);
  }

  @Override
  public void close() throws SQLException {
    pin.close();
    if (sql != null) {
      sql.close();
    }
  }
}
