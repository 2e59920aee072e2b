package dev.rostrum.engine.redis;

import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Merge;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.board.TopPages;
import dev.rostrum.engine.store.Prefetcher;
import dev.rostrum.engine.store.RankedSet;
import dev.rostrum.engine.store.Row;
import java.util.function.Consumer;

/** Reads, writes out and removes the rows of a {@link Span}. Owned by the engine's thread. */
final class Rows {
  /** How rows appear in a reply. */
  enum Shape {
    MEMBERS(10),
    /** A member, then its score. */
    FLAT(20),
    PAIRS(30);

    /** With the protocol's version added, this names an encoding for {@link TopPages}. */
    final int format;

    Shape(int format) {
      this.format = format;
    }

    static Shape of(boolean withScores, RespWriter reply) {
      return !withScores ? MEMBERS : reply.isResp3() ? PAIRS : FLAT;
    }
  }

  /** Leaves link forward only, so a backward read takes this many rows at a time and turns them. */
  private static final int BLOCK_ROWS = 256;

  private final Catalog catalog;
  private final Pacer pacer;
  private final Merge merge;
  private final Prefetcher prefetcher;
  private final RespWriter block = new RespWriter(new WireWriter());
  private final int[] ends = new int[BLOCK_ROWS + 1];
  private final Row first = new Row();
  private final Row last = new Row();

  Rows(Catalog catalog, Pacer pacer) {
    this.catalog = catalog;
    this.pacer = pacer;
    this.merge = new Merge(catalog.arena.partitionCount());
    this.prefetcher = new Prefetcher(catalog.arena.memory);
  }

  /** Passes on the rows in the board's own order, whatever the span's direction. */
  void forEach(Span span, Consumer<Row> action) {
    if (span.size() > 0) {
      merge.select(span.board(), span.start(), (int) Math.min(span.size(), BLOCK_ROWS), prefetcher);
    }
    for (long i = 0; i < span.size(); i++, merge.advance()) {
      action.accept(merge.row());
    }
  }

  Row at(Board board, long position) {
    merge.select(board, position, 1, prefetcher);
    return merge.row();
  }

  static void beginArray(long rows, Shape shape, RespWriter reply) {
    reply.array(shape == Shape.FLAT ? 2 * rows : rows);
  }

  void writeArray(Span span, Shape shape, RespWriter reply) {
    beginArray(span.size(), shape, reply);
    TopPages top = span.backward() ? null : span.board().topPages(span.start(), span.size());
    int format = shape.format + reply.protocol();
    if (top == null) {
      write(span, shape, reply);
    } else if (!top.write(span.size(), format, reply.out())) {
      int start = reply.out().size();
      write(span, shape, reply);
      top.keep(span.size(), format, at(span.board(), span.size() - 1).score, reply.out(), start);
    }
  }

  void write(Span span, Shape shape, RespWriter reply) {
    Board board = span.board();
    for (long done = 0; done < span.size(); done += BLOCK_ROWS) {
      Span part = span.slice(done, BLOCK_ROWS);
      int rows = (int) part.size();
      block.out().reset();
      RespWriter target = span.backward() ? block.use(block.out(), reply.protocol()) : reply;
      merge.select(board, part.start(), rows, prefetcher);
      for (int i = 1; i <= rows; i++, merge.advance()) {
        writeRow(board, merge.row(), shape, target);
        ends[i] = target.out().size();
        target.checkSize();
      }
      for (int i = rows; i > 0 && span.backward(); i--) {
        reply.out().writeRaw(block.out().array(), ends[i - 1], ends[i] - ends[i - 1]);
      }
      reply.checkSize();
      pacer.did(rows);
    }
  }

  static void writeRow(Board board, Row row, Shape shape, RespWriter reply) {
    if (shape == Shape.PAIRS) {
      reply.array(2);
    }
    reply.member(row.player);
    if (shape != Shape.MEMBERS) {
      reply.score(board, board.flipScore(row.score));
    }
  }

  void remove(Span span) {
    Board board = span.board();
    if (span.size() == 0) {
      return;
    }
    Catalog.requireNoPeriods(board);
    catalog.history.leaving(board, board, span.start(), span.size(), row -> true, pacer);
    if (span.size() == board.size() && board.hiddenSize() == 0) {
      catalog.clear(board);
      return;
    }
    first.copyFrom(at(board, span.start()));
    last.copyFrom(at(board, span.start() + span.size() - 1));
    catalog.arena.hasher.hash(last.player);
    Row row = new Row();
    for (RankedSet set : board.sets) {
      int from = set.countBefore(first);
      int to = set.countBefore(last) + (set == board.setOf(last.player) ? 1 : 0);
      while (to > from) { // from the end, so that the fewest rows move
        long place = set.select(--to);
        set.load(place, row);
        catalog.arena.hasher.hash(row.player);
        board.remove(place, row.player);
        pacer.did(1);
      }
    }
    catalog.changed(board);
  }
}
