package dev.rostrum.engine;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.ImportProgress;
import dev.rostrum.engine.board.Scoring;
import dev.rostrum.engine.board.Series;

/** The requests of an import. Owned by the engine's thread. */
final class ImportCommands {
  private final Catalog catalog;
  private final PlayerCommands players;

  ImportCommands(Catalog catalog, PlayerCommands players) {
    this.catalog = catalog;
    this.players = players;
  }

  private Board readBoard(WireReader in) {
    return BoardCommands.requireWritable(catalog.readTarget(in), true);
  }

  void begin(WireReader in, boolean inEarnest, WireWriter out) {
    Board board = readBoard(in);
    ImportProgress progress =
        ImportProgress.begin(board, in.readLong(), in.readBoolean(), catalog.format);
    in.requireEnd();
    board.imported = inEarnest && !progress.hasEnded() ? progress : board.imported;
    out.writeLong(progress.rows());
  }

  void rows(WireReader in, long clock, WireWriter out) {
    Board board = readBoard(in);
    ImportProgress progress = ImportProgress.require(board, in.readLong());
    progress.requireAt(in.readLong());
    int flags = Scoring.IMPORTED | (in.readBoolean() ? Scoring.TOTAL : 0);
    int rows = players.importRows(board, flags, in, clock, out);
    catalog.current(board).imported = progress.addRows(rows);
  }

  void end(WireReader in) {
    Board board = readBoard(in);
    ImportProgress progress = ImportProgress.require(board, in.readLong());
    in.requireEnd();
    if (progress != board.imported) {
      return; // an earlier import, which ended then
    }
    board.imported = progress.end();
    Series series = board.series();
    if (series != null) {
      series.settlement.endImport();
    }
  }
}
