package dev.rostrum.engine;

import static dev.rostrum.api.wire.LittleEndian.putInt;

import dev.rostrum.api.Limits;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.archive.Archive;
import dev.rostrum.engine.board.Arena;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.FrozenView;
import dev.rostrum.engine.board.ImportProgress;
import dev.rostrum.engine.board.Merge;
import dev.rostrum.engine.board.Period;
import dev.rostrum.engine.board.Series;
import dev.rostrum.engine.history.Backlog;
import dev.rostrum.engine.store.Row;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The engine's whole state at one moment, as a series of chunks that can be taken while writes go
 * on. It says nothing of partitions or hashes. Use it on the engine's thread.
 *
 * <pre>
 *  chunk  = record...
 *  record = 0, last stamp, logged time, erasures, changes   once, first
 *         | 1, role, name, settings, deadline, size       a board, or an annex of the one before
 *         | 2, count, row...                              the board's next rows, in rank order
 *         | 3, id, latest, confirmed, last used, replies  a session, or more of it
 *         | 4, key's hash, content's hash, time, result   an idempotency key, in format 1
 *         | 5, count, (row, length, tail)...              the same as 2, for rows with tails
 *         | 6, seals, seasons' ends                       more of the last board, which has periods
 *         | 7, period                                     one of them; its rows follow unless archived
 *         | 8, number, id                                 an erased player whom archives may hold
 *         | 9, archive, bytes, more follow                part of an archive, in a backup only
 *        | 10, first id, last id, changes            history that is not in the outbox yet
 *        | 11, id, rows, ended                       an import into the last board; oldest first
 *        | 12, bytes                                     a cluster's note of its place in the log
 *        | 13, length, client, good until, key           a watch, in a cluster only
 *        | 14, upgrade time, key window, oldest live key time    from here on, format 2 only
 *        | 15, bytes                                     part of the list of erasures
 *        | 16, zone, version, rules                      a time zone's stored rules
 *        | 17, start, end                                a gap in the logged time
 *        | 18, time limit, resume time                   more of the last board, which has periods
 *        | 19, key's hash, content's hash, time, result  an idempotency key, with shorter hashes
 *  row    = varint (score word - the record's previous one), time word unless a key's, player
 * </pre>
 */
public final class Image implements AutoCloseable {
  /** A chunk ends with the row or the record that takes it past this. */
  public static final int USUAL_CHUNK_BYTES = 127 << 10;

  public static final int MAX_CHUNK_BYTES =
      2 * USUAL_CHUNK_BYTES + Limits.MAX_KEY_BYTES + Limits.MAX_MEMBER_BYTES + 128;

  static final int STAMP = 0;
  static final int BOARD = 1;
  static final int ROWS = 2;
  static final int SESSION = 3;
  static final int VERSION_1_KEYED_RESULT = 4;
  static final int TAILED_ROWS = 5;
  static final int SERIES = 6;
  static final int PERIOD = 7;
  static final int ERASED_ID = 8;
  static final int ARCHIVE_BYTES = 9;
  static final int CHANGES = 10;
  static final int IMPORT = 11;
  static final int NOTE = 12;
  static final int WATCH = 13;
  static final int SETTINGS = 14;
  static final int ERASURE_LIST = 15;
  static final int ZONE_RULES = 16;
  static final int TIME_GAP = 17;
  static final int TIME_LIMIT = 18;
  static final int KEYED_RESULT = 19;

  // The roles of a board.
  static final int CREATED = 0;
  static final int KEY = 1;
  static final int DROPS_AT_DEADLINE = 2;
  static final int HIDDEN_ROWS = 3;
  static final int BANS = 4;
  static final int BANS_EVERYWHERE = 5;
  static final int PERIOD_ROWS = 6;

  /** Bounds the time that a chunk takes, when most rows are later arrivals and yield nothing. */
  private static final int MAX_CHUNK_STEPS = 16_384;

  private sealed interface Part {}

  /** A board may be renamed, or given another deadline, before its turn comes. */
  private record Frozen(FrozenView view, int role, BoardName name, long deadline) implements Part {}

  private record Encoded(ByteBuffer record) implements Part {}

  /** The archives that it lists. */
  public final Set<Long> archives;

  /** Archives from this number on may be newer than the image. */
  public final long firstLaterArchive;

  private final Deque<Part> boards = new ArrayDeque<>();
  private final Merge merge;
  private final Deque<Iterator<byte[]>> otherRecords;
  private final long expectedBytes;
  private boolean boardWritten;
  private long previousScore;
  private int recordRows;

  /** Where the open record of rows begins. */
  private int record;

  Image(State state, List<Board> chosen, List<Iterator<byte[]>> otherRecords, boolean forDigest) {
    this.archives =
        state.catalog.timetable.archives.stored().stream()
            .map(Archive::id)
            .collect(Collectors.toUnmodifiableSet());
    this.firstLaterArchive = state.catalog.timetable.archives.shelf().firstUnfinished();
    this.merge = state.merge;
    this.otherRecords = new ArrayDeque<>(otherRecords);
    this.expectedBytes = state.bytesInUse() + 2 * state.keys.bytes();
    Arena arena = state.catalog.arena;
    freeze(arena, state.catalog.bans.everywhere, BANS_EVERYWHERE);
    for (Board board : chosen) {
      freeze(
          arena, board, board.isKey ? KEY : board.dropsAtDeadline() ? DROPS_AT_DEADLINE : CREATED);
      ImportProgress imported = board.imported;
      if (imported != null && !forDigest) {
        imported.listOldestFirst().forEach(each -> encode(IMPORT, each::write));
      }
      freeze(arena, board.hidden(), HIDDEN_ROWS);
      freeze(arena, board.bans(), BANS);
      Series series = board.series();
      if (series != null) {
        freeze(arena, series, forDigest);
      }
    }
  }

  private void freeze(Arena arena, Series series, boolean forDigest) {
    encode(SERIES, series.settlement::write);
    if (series.settlement.hasTimeLimitState()) {
      encode(TIME_LIMIT, series.settlement::writeTimeLimit);
    }
    for (Period period : series.periods()) {
      encode(PERIOD, out -> period.write(forDigest, out));
      freeze(
          arena,
          forDigest && period.board().isSealed() ? null : period.rowsInMemory(),
          PERIOD_ROWS);
      freeze(arena, period.board().hidden(), HIDDEN_ROWS);
    }
  }

  private void encode(int type, Consumer<WireWriter> content) {
    boards.add(new Encoded(ByteBuffer.wrap(encodeRecord(type, content))));
  }

  static byte[] encodeRecord(int type, Consumer<WireWriter> content) {
    WireWriter out = new WireWriter();
    out.writeByte(type);
    content.accept(out);
    return out.toByteArray();
  }

  private void freeze(Arena arena, @Nullable Board board, int role) {
    if (board != null && (role < HIDDEN_ROWS || board.size() > 0)) {
      boards.add(new Frozen(new FrozenView(arena, board), role, board.name(), board.deadline()));
    }
  }

  /** Returns a record that may come before an image's first chunk, too. */
  public static byte[] recordOf(Backlog.Chunk changes) {
    WireWriter out = new WireWriter();
    out.writeByte(CHANGES);
    out.writeLong(changes.first());
    out.writeLong(changes.last());
    out.writeBytes(changes.bytes());
    return out.toByteArray();
  }

  /** Returns a number of chunks that the image is unlikely to need more of. */
  public long expectedChunks() {
    return 1 + expectedBytes / USUAL_CHUNK_BYTES;
  }

  /** Writes the next chunk to an empty writer, and returns whether another follows. */
  public boolean writeChunk(WireWriter out) {
    while (!otherRecords.isEmpty() && out.size() < USUAL_CHUNK_BYTES) {
      if (otherRecords.getFirst().hasNext()) {
        byte[] record = otherRecords.getFirst().next();
        out.writeRaw(record, 0, record.length);
      } else {
        otherRecords.removeFirst();
      }
    }
    while (!boards.isEmpty() && out.size() < USUAL_CHUNK_BYTES) {
      if (boards.getFirst() instanceof Encoded encoded) {
        out.writeRaw(encoded.record().array(), 0, encoded.record().limit());
      } else if (boards.getFirst() instanceof Frozen board) {
        if (!boardWritten) {
          writeBoard(board, out);
        }
        boardWritten = writeRows(board.view(), out);
        if (boardWritten) {
          break;
        }
      }
      boards.removeFirst();
    }
    return !boards.isEmpty() || !otherRecords.isEmpty();
  }

  private static void writeBoard(Frozen board, WireWriter out) {
    out.writeByte(BOARD);
    out.writeByte(board.role());
    out.writeBytes(board.role() == PERIOD_ROWS ? new byte[0] : board.name().toBytes());
    board.view().board.settings.write(out);
    out.writeLong(board.deadline());
    out.writeLong(board.view().size);
  }

  private boolean writeRows(FrozenView view, WireWriter out) {
    beginRows(ROWS, out);
    return view.read(merge, MAX_CHUNK_STEPS, row -> writeRow(row, view.board.isKey, out));
  }

  private void beginRows(int type, WireWriter out) {
    record = out.size();
    out.writeByte(type);
    out.writeInt(0);
    previousScore = 0;
    recordRows = 0;
  }

  /** Returns whether the chunk has room for another. */
  private boolean writeRow(Row row, boolean isKey, WireWriter out) {
    int type = row.tail.isEmpty() ? ROWS : TAILED_ROWS;
    if (out.array()[record] != type) {
      beginRows(type, out);
    }
    out.writeVarint(row.score - previousScore);
    if (!isKey) {
      out.writeLong(row.time);
    }
    row.player.write(out);
    if (type == TAILED_ROWS) {
      row.tail.write(out);
    }
    previousScore = row.score;
    putInt(out.array(), record + 1, ++recordRows);
    return out.size() < USUAL_CHUNK_BYTES;
  }

  /** Gives up on the chunks that have not been taken. */
  @Override
  public void close() {
    for (Part part : boards) {
      if (part instanceof Frozen board) {
        board.view().close();
      }
    }
    boards.clear();
  }
}
