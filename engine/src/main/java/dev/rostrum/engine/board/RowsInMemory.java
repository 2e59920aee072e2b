package dev.rostrum.engine.board;

import dev.rostrum.engine.archive.Block;
import dev.rostrum.engine.archive.SealedRows;
import dev.rostrum.engine.store.Player;
import dev.rostrum.engine.store.Row;
import java.util.function.IntPredicate;

/** A sealed period's rows before they are archived: a board that nothing writes to any more. */
record RowsInMemory(Board board, Arena arena, Ranker ranker, Runnable onRelease)
    implements SealedRows {
  @Override
  public void read(int number, Block into) {
    int first = number * Block.ROWS;
    int count = (int) Math.min(Block.ROWS, board.size() - first);
    Row previous = new Row();
    long rank = 0;
    Merge rows = ranker.rowsFrom(board, first, count);
    for (int i = 0; i < count; i++, rows.advance()) {
      Row row = rows.row();
      if (i == 0) {
        rank = ranker.rank(board, row, first);
      } else if (!board.sharesRanks() || board.order.compareScores(previous, row) != 0) {
        rank = board.rankAfter(rank, (long) first + i);
      }
      previous.setFirstOf(row, board.order.extraColumns);
      into.add(i, row, rank);
    }
  }

  @Override
  public int find(Player player, IntPredicate isThere) {
    Row row = new Row();
    row.player.copyFrom(player);
    int position = (int) board.locate(row);
    return position >= 0 && isThere.test(position) ? position : -1;
  }

  @Override
  public void release() {
    arena.discardAnnex(board);
    onRelease.run();
  }
}
