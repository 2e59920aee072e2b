package dev.rostrum.history;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.Change;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.engine.history.Backlog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Builds an embedded history from a backup's {@link HistoryChunks}. It takes each change up to the
 * image's last exactly once, and never writes a row of an erased player.
 */
public final class HistoryRestorer implements AutoCloseable {
  /** Stands for the node that was backed up. The restored node continues from its last row. */
  private static final long SOURCE = 0;

  private static final Duration DATABASE_TIMEOUT = Duration.ofSeconds(60);
  private static final int ROWS_PER_COMMIT = 50_000;

  private final Path file;
  private final long lastChangeId;
  private final Predicate<byte[]> isErased;
  private final List<Change> pendingChanges = new ArrayList<>();

  /** Null until there is something to store, since a node without a history has no file. */
  private @Nullable Database database;

  /** The id of the latest change that has been loaded, or -1 before the header. */
  private long loadedChangeId = -1;

  private long uncommittedRowCount;

  private record Database(HistoryWriter writer, Connection sql) {}

  /**
   * Creates nothing yet.
   *
   * @param lastChangeId the last change that the backup's image includes
   * @param isErased tests a player's id
   */
  public HistoryRestorer(Path file, long lastChangeId, Predicate<byte[]> isErased) {
    this.file = file;
    this.lastChangeId = lastChangeId;
    this.isErased = isErased;
  }

  public void loadChunk(WireReader chunk) throws IOException {
    try {
      int type = chunk.readByte();
      switch (type) {
        case HistoryChunks.HEADER -> loadHeader(chunk);
        case HistoryChunks.ROWS -> loadRows(chunk);
        case HistoryChunks.ROW_COUNTS -> loadRowCounts(chunk);
        case HistoryChunks.CHANGES -> loadChanges(chunk);
        default -> throw new IOException("unknown type " + type + " of a history chunk");
      }
    } catch (SQLException e) {
      throw toIoException(e);
    }
  }

  private Database openDatabase() throws SQLException {
    if (database == null) {
      if (Files.exists(file)) {
        throw new SQLException("it already exists");
      }
      SqlAddress address =
          new SqlAddress("jdbc:sqlite:" + file.toUri(), "").withDataDirectory(file.getParent());
      database =
          new Database(
              new HistoryWriter(address, SOURCE), address.connect(DATABASE_TIMEOUT, false));
    }
    return database;
  }

  private void loadHeader(WireReader in) throws SQLException {
    loadedChangeId = in.readLong();
    long lastRowId = in.readLong();
    if (lastRowId > 0) {
      try (PreparedStatement update =
          openDatabase().sql().prepareStatement("UPDATE rostrum_progress SET last_row = ?")) {
        update.setLong(1, lastRowId);
        update.executeUpdate();
      }
    }
  }

  private void loadRowCounts(WireReader in) throws SQLException {
    RowCounts counts = new RowCounts(openDatabase().sql(), SqlAddress.Dialect.SQLITE);
    while (in.remaining() > 0) {
      counts.addToSource(in.readLong(), in.readLong());
    }
    counts.flush();
  }

  private void loadRows(WireReader in) throws SQLException {
    Connection sql = openDatabase().sql();
    RowCounts counts = new RowCounts(sql, SqlAddress.Dialect.SQLITE);
    try (PreparedStatement insert =
        sql.prepareStatement(
            "INSERT INTO rostrum_history ("
                + HistoryChunks.COLUMNS
                + ") VALUES (?"
                + ", ?".repeat(HistoryChunks.COLUMN_COUNT - 1)
                + ")")) {
      while (in.remaining() > 0) {
        @Nullable Object[] row = HistoryChunks.readRow(in);
        if (!isErased.test(SqlText.bytes(String.valueOf(row[HistoryChunks.PLAYER_INDEX])))) {
          HistoryWriter.bind(insert, row);
          insert.addBatch();
          uncommittedRowCount++;
        } else {
          counts.subtractRow(
              (Long) requireNonNull(row[HistoryChunks.LINEAGE_INDEX]),
              String.valueOf(row[HistoryChunks.PERIOD_INDEX]));
        }
      }
      insert.executeBatch();
    }
    counts.flush();
    if (uncommittedRowCount >= ROWS_PER_COMMIT) {
      sql.commit();
      uncommittedRowCount = 0;
    }
  }

  private void loadChanges(WireReader in) throws SQLException {
    while (in.remaining() > 0) {
      in.skip(Integer.BYTES);
      Change change = Change.read(in);
      if (change.id() > loadedChangeId && change.id() <= lastChangeId) {
        loadedChangeId = change.id();
        if (!isErased.test(change.player().toBytes())) {
          pendingChanges.add(change);
        }
      }
    }
    if (pendingChanges.size() >= ROWS_PER_COMMIT) {
      flushChanges();
    }
  }

  private void flushChanges() throws SQLException {
    if (database != null
        || pendingChanges.stream().anyMatch(change -> change.kind() != Change.Kind.ERASE)) {
      Database open = openDatabase();
      open.sql().commit(); // SQLite allows one write transaction at a time
      open.writer().write(pendingChanges, loadedChangeId);
    }
    pendingChanges.clear();
  }

  /**
   * Adds the changes that the image holds, and commits.
   *
   * @return the number of rows, or empty if the backup holds no history
   */
  public Optional<Long> finish(List<Backlog.Chunk> backlog) throws IOException {
    if (loadedChangeId < 0) {
      return Optional.empty();
    }
    try {
      for (Backlog.Chunk chunk : backlog) {
        loadChanges(new WireReader(chunk.bytes(), 0, chunk.bytes().length));
      }
      flushChanges();
      return Optional.of(
          database == null
              ? 0
              : HistoryWriter.number(database.sql(), "SELECT count(*) FROM rostrum_history")
                  .orElse(0));
    } catch (SQLException e) {
      throw toIoException(e);
    }
  }

  private IOException toIoException(SQLException cause) {
    return new IOException("cannot restore " + file + ": " + cause.getMessage(), cause);
  }

  @Override
  public void close() throws IOException {
    Database open = database;
    if (open != null) {
      open.writer().close();
      try {
        open.sql().close();
      } catch (SQLException e) {
        throw toIoException(e);
      }
    }
  }
}
