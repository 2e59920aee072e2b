package dev.rostrum.engine.redis;

import dev.rostrum.api.Change;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Guards;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Printable;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.Cap;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Loader;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.board.RealScores;
import dev.rostrum.engine.board.Stamps;
import dev.rostrum.engine.store.Row;

/**
 * Replaces a name's rows with copies. A created board keeps its settings. A score that would not
 * carry over exactly is refused, before anything has changed. Owned by the engine's thread.
 */
final class Copier {

  private final Catalog catalog;
  private final Stamps stamps;
  private final Rows rows;

  private final Pacer pacer;
  private final Loader loader;

  Copier(Catalog catalog, Stamps stamps, Rows rows, Pacer pacer) {
    this.pacer = pacer;
    this.loader = new Loader(catalog.arena, pacer);
    this.catalog = catalog;
    this.stamps = stamps;
    this.rows = rows;
  }

  static double asReal(Board board, long scoreWord) {
    long score = board.flipScore(scoreWord);
    if (board.isKey) {
      return RealScores.decode(score);
    } else if (score > RealScores.MAX_EXACT || score < -RealScores.MAX_EXACT) {
      throw ErrorCode.SCORE_OVERFLOW.exception(
          "the score %d on board '%s' is beyond 2^53, where a double would round it",
          score, Printable.of(board.name().toString()));
    }
    return (double) score;
  }

  private static long asWhole(double score, Board target) {
    if (score != Math.rint(score) || Math.abs(score) > (double) RealScores.MAX_EXACT) {
      throw ScoreText.notWhole(target, "the double " + ScoreText.format(score));
    }
    return (long) score;
  }

  /** Rows that come from a key have no times, and all get the present one. */
  void copy(Span span, BoardName name, long deadline, long clock) {
    Board source = Catalog.requireUnsealed(span.board());
    Board old = Catalog.requireNoPeriods(catalog.find(name));
    Catalog.requireExpirable(old, deadline);
    Board target = catalog.arena.newBoard(old.settings, old.isKey, span.size());
    try {
      if (source.isKey && target.isKey) {
        loader.copy(source, span.start(), span.size(), target);
      } else {
        convert(span, target, old, source.isKey ? stamps.next(clock) : 0);
      }
      install(target, name, deadline);
    } finally {
      catalog.arena.discardIfUnused(target);
    }
  }

  /** Fills the target, which is to replace {@code old}. One side or both are created boards. */
  private void convert(Span span, Board target, Board old, long now) {
    Board source = span.board();
    int columns = source.order.extraColumns;
    if (!target.isKey && span.size() > 0) {
      target.settings.checkExtraScores(old.name().toString(), columns);
      Guards guards = target.settings.guards();
      RedisErrors.check(
          guards.allowsValue(Long.MIN_VALUE) && guards.allowsValue(Long.MAX_VALUE),
          "the board bounds each submission, so its scores cannot be replaced at once");
    }
    Row copy = new Row();
    rows.forEach(
        span,
        row -> {
          long score = source.flipScore(row.score);
          if (target.isKey) {
            score = RealScores.encode(asReal(source, row.score));
          } else if (source.isKey) {
            score = asWhole(RealScores.decode(score), old);
            Limits.checkPlayerLength(row.player.textLength());
          }
          copy.score = target.flipScore(score);
          copy.time =
              target.isKey ? 0 : target.flipTime(source.isKey ? now : source.flipTime(row.time));
          copy.player.copyFrom(row.player);
          if (!target.isKey) {
            target.settings.guards().checkScore(score);
            target.convertTail(source, row, copy);
          }
          Cap.admit(
              catalog.bans.apply(old, copy.player) ? catalog.bans.hiddenRows(target) : target,
              copy);
          pacer.did(1);
        });
    Board hidden = old.hidden();
    if (hidden != null) { // the command could not see these, so it does not mean to replace them
      hidden.forEachRow(
          row -> {
            if (!Board.holds(target.hidden(), row.player)) {
              Cap.admit(catalog.bans.hiddenRows(target), row);
            }
            pacer.did(1);
          });
    }
  }

  /** Gives the name to a board of the same kind as the one that has it now. */
  void install(Board board, BoardName name, long deadline) {
    if (board.isEmpty()) {
      catalog.clear(catalog.find(name));
    } else {
      KeyCommands.checkNewKey(name.length());
      catalog.install(name, board, deadline);
      catalog.touch(name);
      catalog.history.filled(Change.Kind.CLEAR, board, pacer);
    }
  }
}
