package dev.rostrum.engine;

import static dev.rostrum.api.wire.LittleEndian.putInt;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Change;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Printable;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.Catalog;
import java.util.Iterator;

/** The requests that create, drop and describe boards. Owned by the engine's thread. */
final class BoardCommands {

  private final Catalog catalog;

  BoardCommands(Catalog catalog) {
    this.catalog = catalog;
  }

  static Board requireCreated(Board board) {
    if (board.isKey) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "'%s' is a Redis-style key, and this needs a created board",
          Printable.of(board.name().toString()));
    }
    return board;
  }

  /** A score goes to a whole board, and finds its periods by its time. */
  static Board requireWritable(Board board, boolean scores) {
    return Catalog.requireUnsealed(requireCreated(scores ? Catalog.requireWhole(board) : board));
  }

  static Board requireTiers(Board board) {
    if (requireCreated(board).tierCount() == 0) {
      throw ErrorCode.BAD_REQUEST.exception("board '%s' has no tiers", board.name());
    }
    return board;
  }

  void create(WireReader in, WireWriter out) {
    BoardName name = BoardName.readValid(in);
    BoardSettings settings = BoardSettings.read(in);
    in.requireEnd();
    Board existing = Catalog.requireWhole(catalog.findTarget(name));
    boolean isNew = !existing.isListed();
    if (isNew) {
      catalog.requireRoomForPeriods(name, settings);
      Board board = catalog.arena.newBoard(settings, false, 0);
      catalog.install(name, board, Board.NEVER);
      catalog.history.event(Change.Kind.CREATE, board);
    } else if (existing.isKey) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "'%s' is a Redis-style key; RENAME it away, create the board, and RENAME it back", name);
    } else if (!existing.settings.equals(settings)) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "board '%s' already exists with other settings: %s", name, existing.settings);
    }
    out.writeBoolean(isNew);
  }

  void drop(WireReader in) {
    Board board = Catalog.requireWhole(catalog.readTarget(in));
    in.requireEnd();
    catalog.history.event(Change.Kind.DROP, requireCreated(board));
    catalog.drop(board);
    catalog.touch(board.name());
  }

  void describe(WireReader in, WireWriter out) {
    Board board = catalog.readTarget(in);
    in.requireEnd();
    catalog.describe(board).write(out);
  }

  void list(WireReader in, WireWriter out) {
    Iterator<Board> boards = catalog.createdAfter(new BoardName(in.readBytes())).iterator();
    int limit = RangeCommands.readLimit(in);
    int countField = out.claim(Integer.BYTES);
    int count = 0;
    for (; count < limit && boards.hasNext(); count++) {

      catalog.describe(boards.next()).write(out);
      Entries.checkSize(out, countField);
    }
    putInt(out.array(), countField, count);
  }
}
