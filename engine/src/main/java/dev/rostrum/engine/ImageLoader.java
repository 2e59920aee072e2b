package dev.rostrum.engine;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.engine.archive.Shelf;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.ImportProgress;
import dev.rostrum.engine.board.Series;
import dev.rostrum.engine.store.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds an empty engine from the chunks of an {@link Image}, in time linear in the rows. It
 * throws {@link RostrumException} on chunks that no image produces, and the engine is then useless.
 */
public final class ImageLoader {
  private final Catalog catalog;
  private final State state;
  private final Row row = new Row();
  private final Row previous = new Row();
  private @Nullable Board board;

  /** The latest board that has a name, or the rows of the latest period. */
  private @Nullable Board owner;

  private @Nullable Series series;
  private Shelf.@Nullable Draft draft;

  private long rowsLeft;

  /** A board's size is believed only if the image is long enough, since it sizes the index. */
  private long rowsPossible;

  ImageLoader(State state, long maxBytes) {
    this.catalog = state.catalog;
    this.state = state;
    this.rowsPossible = maxBytes / 2;
  }

  public void load(WireReader chunk) {
    while (chunk.remaining() > 0) {
      switch (chunk.readByte()) {
        case Image.STAMP -> {
          state.stamps.last = chunk.readLong();
          catalog.restoreLatestMillis(chunk.readLong());
          state.erasures.load(chunk);
          catalog.history.backlog.skipTo(chunk.readLong());
        }
        case Image.CHANGES -> catalog.history.backlog.load(chunk);
        case Image.IMPORT -> {
          Board target = annex(Image.PERIOD_ROWS);
          target.imported = ImportProgress.read(chunk, target.imported);
        }
        case Image.NOTE -> state.loadedNote = chunk.readBytes();
        case Image.WATCH -> {
          byte[] watch = chunk.readBytes();
          state.watches.restore(new WireReader(watch, 0, watch.length));
        }
        case Image.SETTINGS -> {
          catalog.format.upgrade(chunk.readLong());
          state.keys.loadWindow(chunk);
        }
        case Image.ERASURE_LIST -> state.erasures.loadList(chunk);
        case Image.ZONE_RULES ->
            catalog.timetable.zones.update(SystemRequests.SetZoneRules.read(chunk), 0);
        case Image.TIME_GAP -> catalog.timetable.gaps.add(chunk.readLong(), chunk.readLong());
        case Image.TIME_LIMIT -> series().settlement.loadTimeLimit(chunk);
        case Image.SESSION -> state.sessions.load(chunk);
        case Image.VERSION_1_KEYED_RESULT -> state.keys.loadVersion1(chunk);
        case Image.KEYED_RESULT -> state.keys.load(chunk);
        case Image.SERIES -> series().settlement.load(chunk);
        case Image.PERIOD -> {
          finish();
          owner = series().load(chunk).rowsInMemory();
        }
        case Image.ERASED_ID -> catalog.timetable.archives.erased.load(chunk);
        case Image.ARCHIVE_BYTES -> loadArchive(chunk);
        case Image.BOARD -> beginBoard(chunk);
        case Image.ROWS -> loadRows(chunk, false);
        case Image.TAILED_ROWS -> loadRows(chunk, true);
        default -> throw malformed("an unknown record");
      }
    }
  }

  private Series series() {
    if (series == null) {
      throw malformed("a period of a board that has none");
    }
    return series;
  }

  private void loadArchive(WireReader in) {
    long id = in.readLong();
    byte[] bytes = in.readBytes();
    try {
      Shelf.Draft open = draft == null ? catalog.timetable.archives.shelf().create(id) : draft;
      draft = open;
      open.append(bytes, bytes.length);
      if (!in.readBoolean()) {
        open.commit();
        open.close();
        draft = null;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void beginBoard(WireReader in) {
    finish();
    int role = in.readByte();
    BoardName name = new BoardName(in.readBytes());
    BoardSettings settings = BoardSettings.read(in);
    long deadline = in.readLong();
    rowsLeft =
        Limits.checkCount(
            in.readLong(), (int) Math.min(rowsPossible, Integer.MAX_VALUE), "a board's size");
    rowsPossible -= rowsLeft;
    board = role < Image.HIDDEN_ROWS ? install(role, name, settings, deadline) : annex(role);
    if (board.size() > 0) {
      throw malformed("the same rows twice");
    }
    board.beginLoad(rowsLeft);
    previous.setFirstOf(Long.MIN_VALUE);
  }

  private Board install(int role, BoardName name, BoardSettings settings, long deadline) {
    if (catalog.peek(name) != null || (role == Image.KEY && rowsLeft == 0)) {
      throw malformed("a board twice, or an empty key");
    }
    Board named =
        role == Image.KEY
            ? catalog.arena.newKey(rowsLeft)
            : catalog.arena.newBoard(settings, false, rowsLeft);
    catalog.install(name, named, deadline);
    if (role == Image.DROPS_AT_DEADLINE) {
      catalog.scheduleDrop(named, deadline);
    }
    owner = named;
    series = named.series();
    return named;
  }

  private Board annex(int role) {
    if (role == Image.BANS_EVERYWHERE) {
      return catalog.bans.everywhere;
    } else if (owner == null || owner.isKey || role > Image.PERIOD_ROWS) {
      throw malformed("a board in an unknown role");
    } else if (role == Image.PERIOD_ROWS) {
      return owner;
    }
    return role == Image.BANS ? catalog.bans.list(owner) : catalog.bans.hiddenRows(owner);
  }

  private void loadRows(WireReader in, boolean tailed) {
    Board target = board;
    int count = in.readInt();
    if (target == null || count < 0 || count > rowsLeft) {
      throw malformed("rows that belong to no board");
    }
    rowsLeft -= count;
    row.score = 0;
    row.tail.clear();
    int leastTail = target.order.extraColumns * Long.BYTES;
    for (int i = 0; i < count; i++) {
      row.score += in.readVarint();
      row.time = target.isKey ? 0 : in.readLong();
      row.player.read(in, target.isKey);
      if (tailed) {
        row.tail.read(in);
      }
      int metadata = row.tail.length() - leastTail;
      if (metadata < 0 || metadata > Limits.MAX_METADATA_BYTES) {
        throw malformed("a row with the wrong columns");
      } else if (target.order.compare(previous, row) >= 0) {
        throw malformed("rows out of order");
      }
      previous.copyFrom(row);
      target.loadNext(row);
    }
  }

  /** Keeps what has been loaded, though the image has more. */
  public void finishEarly() {
    rowsLeft = 0;
    Board last = board;
    finish();
    if (last != null && last.isKey && last.size() == 0) {
      catalog.drop(last);
    }
  }

  /** Call this after the last chunk. */
  public void finish() {
    if (rowsLeft != 0) {
      throw malformed("a board with rows missing");
    }
    if (board != null) {
      board.endLoad();
    }
    board = null;
  }

  private static RostrumException malformed(String what) {
    return ErrorCode.BAD_REQUEST.exception("the image holds %s", what);
  }
}
