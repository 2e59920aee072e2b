package dev.rostrum.engine;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PeriodInfo;
import dev.rostrum.api.Printable;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.board.Series;
import dev.rostrum.engine.board.Settlement;
import java.util.List;
import java.util.stream.Stream;

/** The requests that list and settle a board's periods. Owned by the engine's thread. */
final class PeriodCommands {
  private final Catalog catalog;
  private final Pacer pacer;

  PeriodCommands(Catalog catalog, Pacer pacer) {
    this.catalog = catalog;
    this.pacer = pacer;
  }

  static Series requireSeries(Board board) {
    Series series = board.series();
    if (series == null) {
      throw ErrorCode.BAD_REQUEST.exception(
          "board '%s' has no periods", Printable.of(board.name().toString()));
    }
    return series;
  }

  static Series readSeries(Catalog catalog, WireReader in) {
    return requireSeries(Catalog.requireWhole(catalog.readTarget(in)));
  }

  void list(WireReader in, WireWriter out) {
    Settlement board = readSeries(catalog, in).settlement;
    write(board.list().skip(RangeCommands.readPosition(in)), in, out);
  }

  void sealedSince(WireReader in, WireWriter out) {
    write(readSeries(catalog, in).settlement.sealedSince(in.readLong()), in, out);
  }

  private static void write(Stream<PeriodInfo> periods, WireReader in, WireWriter out) {
    List<PeriodInfo> page = periods.limit(RangeCommands.readLimit(in)).toList();
    out.writeInt(page.size());
    page.forEach(period -> period.write(out));
  }

  void settle(boolean seal, WireReader in, WireWriter out) {
    Settlement board = readSeries(catalog, in).settlement;
    String period = in.readText();
    in.requireEnd();
    out.writeText(seal ? board.seal(period) : board.close(period, pacer));
  }

  /** The usual lookup would catch the board up without a pause. */
  void advance(WireReader in) {
    Board board = catalog.peek(new BoardName(in.readBytes()));
    in.requireEnd();
    if (board != null && board.isRoot()) {
      requireSeries(board).settlement.catchUp(pacer);
    }
  }
}
