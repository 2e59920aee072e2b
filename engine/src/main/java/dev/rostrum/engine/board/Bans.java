package dev.rostrum.engine.board;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Change;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RankStyle;
import dev.rostrum.api.Tiers;
import dev.rostrum.engine.store.Player;
import dev.rostrum.engine.store.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who is banned, and the hiding of their rows. A ban moves a row, unchanged, to a second board
 * behind the first, and later writes follow it there. So no read has to think of bans. The lists of
 * bans are boards too, which gives them snapshots for nothing. Redis-style keys know no bans.
 *
 * <p>Owned by the engine's thread.
 */
public final class Bans {
  /** The bans from all boards. */
  public final Board everywhere;

  private final Catalog catalog;
  private final Row row = new Row();

  Bans(Catalog catalog) {
    this.catalog = catalog;
    this.everywhere = catalog.arena.newAnnex(BoardSettings.DEFAULT, 1);
  }

  public boolean apply(Board board, Player player) {
    return !board.isKey
        && (Board.holds(everywhere, player) || Board.holds(board.root().bans, player));
  }

  /** Returns the board that holds a board's hidden rows. */
  public Board hiddenRows(Board board) {
    if (board.hidden == null) {
      board.hidden =
          catalog.arena.newAnnex(
              board
                  .settings
                  .withRanks(RankStyle.ORDINAL)
                  .withTiers(Tiers.NONE)
                  .withGuards(board.settings.guards().withCap(0)),
              1);
    }
    return board.hidden;
  }

  /** Returns the bans from one board or, for null, from all. */
  public Board list(@Nullable Board board) {
    if (board != null && board.bans == null) {
      board.bans = catalog.arena.newAnnex(BoardSettings.DEFAULT, 1);
    }
    return board == null || board.bans == null ? everywhere : board.bans;
  }

  /** Bans or unbans on one board or, for null, on all. Returns false if that was so already. */
  public boolean set(@Nullable Board board, Player player, boolean banned, long clock) {
    if (board != null
        && !banned
        && Board.holds(everywhere, player)
        && !Board.holds(board.bans, player)) {
      throw ErrorCode.BAD_REQUEST.exception(
          "the player is banned from all boards; lift that ban instead");
    } else if (Board.holds(board == null ? everywhere : board.bans, player) == banned) {
      return false;
    }
    Board list = list(board);
    long place = list.find(player);
    if (banned) {
      row.setFirstOf(list.flipScore(0));
      row.time = clock;
      row.player.copyFrom(player);
      list.put(place, row, null);
      if (board != null) {
        catalog.locator.noteChange(board.name);
      }
    } else {
      list.remove(place, player);
    }
    for (Board each :
        board == null ? catalog.locator.findCandidates(player, false) : List.of(board)) {
      catalog.unsealedBoardsOf(each).forEach(rows -> moveIfMisplaced(rows, player));
    }
    if (board != null && board.settings.history()) {
      catalog.unsealedBoardsOf(board).forEach(rows -> recordBanState(rows, player, banned));
    }
    return true;
  }

  private void recordBanState(Board board, Player player, boolean banned) {
    if (board.load(player, row) || (board.hidden != null && board.hidden.load(player, row))) {
      catalog.history.recordBanState(board, row, banned);
    }
  }

  private void moveIfMisplaced(Board board, Player player) {
    boolean isSeen = board.load(player, row);
    Board from = isSeen ? board : board.hidden;
    if (from == null || !(isSeen || from.load(player, row)) || apply(board, player) != isSeen) {
      return;
    }
    from.remove(from.find(player), player);
    Row left = Cap.admit(isSeen ? hiddenRows(board) : board, row);
    if (left != null) {
      catalog.history.row(Change.Kind.EVICT, board, left);
    }
    if (board.hiddenSize() == 0) {
      catalog.arena.discardAnnex(board.hidden);
      board.hidden = null;
    }
    catalog.changed(board);
  }
}
