package dev.rostrum.engine;

import dev.rostrum.api.Cursor;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Percent;
import dev.rostrum.api.Printable;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Tiers;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Merge;
import dev.rostrum.engine.board.Ranker;
import dev.rostrum.engine.board.RealScores;
import dev.rostrum.engine.board.TopPages;
import dev.rostrum.engine.store.Prefetcher;
import dev.rostrum.engine.store.Row;
import java.util.List;

/** The requests for a run of consecutive rows, or its length. Owned by the engine's thread. */
final class RangeCommands {
  /** With a page's type added, this names an encoding for {@link TopPages}. */
  private static final int BINARY_FORMAT = 100;

  private final Catalog catalog;
  private final Merge merge;
  private final Prefetcher prefetcher;
  private final Ranker ranker;
  private final Entries entries = new Entries();
  private final Row key = new Row();

  RangeCommands(Catalog catalog, Merge merge) {
    this.catalog = catalog;
    this.merge = merge;
    this.ranker = new Ranker(catalog.arena);
    this.prefetcher = new Prefetcher(catalog.arena.memory);
  }

  static int readLimit(WireReader in) {
    int limit = Limits.checkCount(in.readInt(), Limits.MAX_PAGE_ROWS, "the number of rows");
    in.requireEnd();
    return limit;
  }

  static long readPosition(WireReader in) {
    long row = in.readLong();
    if (row < 1) {
      throw ErrorCode.BAD_REQUEST.exception("ranks start at 1, not %d", row);
    }
    return row - 1;
  }

  void page(WireReader in, WireWriter out) {
    writePage(catalog.read(in), readPosition(in), readLimit(in), out);
  }

  void pageFromCursor(WireReader in, WireWriter out) {
    Board board = catalog.read(in);
    int length = in.readLength();
    int cursor = in.skip(length);
    boolean backward = in.readBoolean();
    int limit = readLimit(in);
    long position = backward ? board.size() : 0;
    if (length > 0) {
      readCursor(board, new WireReader(in.array(), cursor, cursor + length));
      position = board.countBefore(key);
      position += !backward && isAtCursor(board, position) ? 1 : 0;
    }
    long rows = backward ? Math.min(limit, position) : limit;
    writePage(board, backward ? position - rows : position, rows, out);
  }

  private void readCursor(Board board, WireReader cursor) {
    try {
      int type = cursor.readByte();
      key.score = board.flipScore(board.scoreBits(cursor.readLong()));
      Entries.readExtraScores(board, cursor, key.tail);
      key.time = board.flipTime(cursor.readLong());
      key.player.read(cursor, board.isKey);
      if (type == board.scoreType() && cursor.remaining() == 0) {
        return;
      }
    } catch (RostrumException e) {
      throw Cursor.malformed();
    }
    throw Cursor.malformed();
  }

  /** Whether a row is the very one that the cursor was made of, whatever its metadata is now. */
  private boolean isAtCursor(Board board, long position) {
    if (position == board.size()) {
      return false;
    }
    Row row = ranker.rowAt(board, position);
    row.tail.keepColumns(board.order.extraColumns);
    return board.order.compare(row, key) == 0;
  }

  void tierPage(WireReader in, WireWriter out) {
    Board board = BoardCommands.requireTiers(catalog.read(in));
    String name = in.readText();
    long skipped = readPosition(in);
    int limit = readLimit(in);
    List<String> names = board.settings.tiers().list().stream().map(Tiers.Tier::name).toList();
    int tier = names.indexOf(name);
    if (tier < 0) {
      throw ErrorCode.BAD_REQUEST.exception(
          "board '%s' has no tier '%.100s', only %s",
          board.name(), Printable.of(name), String.join(", ", names));
    }
    long start = ranker.startOfTier(board, tier);
    long left = Math.max(0, ranker.startOfTier(board, tier + 1) - start - skipped);
    out.writeLong(ranker.ranksAbove(board, start));
    writePage(board, left == 0 ? 0 : start + skipped, Math.min(limit, left), out);
  }

  void atPercentile(WireReader in, WireWriter out) {
    Board board = catalog.read(in);
    long ahead = board.size() * (Percent.WHOLE - Percent.check(in.readInt())) / Percent.WHOLE;
    in.requireEnd();
    writePage(board, Math.max(0, Math.min(ahead, board.size() - 1)), 1, out);
  }

  void around(WireReader in, WireWriter out) {
    Board board = catalog.read(in);
    key.player.read(in, board.isKey);
    int before = Limits.checkCount(in.readInt(), Limits.MAX_PAGE_ROWS, "the number before");
    int after = Limits.checkCount(in.readInt(), Limits.MAX_PAGE_ROWS, "the number after");
    in.requireEnd();
    Limits.checkCount(before + 1L + after, Limits.MAX_PAGE_ROWS, "the number of rows");
    long position = board.locate(key);
    if (position < 0) {
      writePage(board, 0, 0, out);
      return;
    }
    int above = (int) Math.min(before, position);
    writePage(board, position - above, above + 1 + after, out);
  }

  void scoreRange(WireReader in, WireWriter out) {
    Board board = catalog.read(in);
    long min = in.readLong();
    long max = in.readLong();
    long offset = in.readLong();
    int limit = readLimit(in);
    if (offset < 0) {
      throw ErrorCode.BAD_REQUEST.exception("the offset must not be negative, but is %d", offset);
    }
    long below = countBelow(board, min, max);
    long upTo = countUpTo(board, max);
    long start = board.isHighFirst() ? board.size() - upTo : below;
    long rows = Math.min(limit, upTo - below - offset);
    writePage(board, rows > 0 ? start + offset : 0, Math.max(0, rows), out);
  }

  void count(WireReader in, WireWriter out) {
    Board board = catalog.read(in);
    long min = in.readLong();
    long max = in.readLong();
    in.requireEnd();
    out.writeLong(countUpTo(board, max) - countBelow(board, min, max));
  }

  private long countBelow(Board board, long min, long max) {
    if (min > max) {
      throw ErrorCode.BAD_REQUEST.exception("the minimum %d is above the maximum %d", min, max);
    }
    long least = board.isKey ? RealScores.ceiling(min) : min;
    return least == Long.MIN_VALUE ? 0 : board.countUpTo(least - 1, key);
  }

  private long countUpTo(Board board, long max) {
    return board.countUpTo(board.isKey ? RealScores.floor(max) : max, key);
  }

  void writePage(Board board, long position, long limit, WireWriter out) {
    int rows = (int) Math.max(0, Math.min(limit, board.size() - position));
    int type = Entries.typeOfPage(board);
    out.writeLong(rows == 0 ? 0 : position + 1);
    out.writeInt(rows);
    out.writeByte(type);
    TopPages top = board.topPages(position, rows);
    if (rows == 0 || (top != null && top.write(rows, BINARY_FORMAT + type, out))) {
      return;
    }
    int start = out.size();
    merge.select(board, position, rows, prefetcher);
    entries.begin(ranker.rank(board, merge.row(), position));
    entries.writeNext(board, type, merge.row(), position, out);
    for (int i = 1; i < rows; i++) {
      merge.advance();
      entries.writeNext(board, type, merge.row(), position + i, out);
      Entries.checkSize(out, start);
    }
    if (top != null) {
      top.keep(rows, BINARY_FORMAT + type, merge.row().score, out, start);
    }
  }
}
