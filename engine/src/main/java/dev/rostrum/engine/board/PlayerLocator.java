package dev.rostrum.engine.board;

import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RostrumException;
import dev.rostrum.engine.store.Player;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds the boards that may hold a player, for requests that concern every board.
 *
 * <p>An index from players to boards would cost memory for every row. Instead, the server starts a
 * search before it runs the request, and the search advances in short steps while other requests
 * run. A board that changes meanwhile is checked again. The request itself then visits only the
 * candidates, in one atomic step. Without a prepared search, as in replay, it runs the whole search
 * first, with the same result. Owned by the engine's thread.
 */
public final class PlayerLocator {
  private static final int BOARDS_PER_STEP = 512;

  /** Beyond this the oldest search is dropped, and its request scans for itself. */
  private static final int MAX_SEARCHES = 64;

  private static final long COMPLETE = -1;

  private final Catalog catalog;
  private final List<Search> searches = new ArrayList<>();

  /** One player's search. */
  public final class Search {
    private final Player player = new Player();
    private final boolean includesSealed;
    private final NavigableSet<BoardName> candidates = new TreeSet<>();
    private final Set<BoardName> changed = new LinkedHashSet<>();
    private long cursor;
    private boolean isExpiring;

    private Search(Player target, boolean includesSealed) {
      this.player.copyFrom(target);
      this.includesSealed = includesSealed;
    }

    /** Whether it has seen every board, or has been dropped. */
    public boolean isComplete() {
      return cursor == COMPLETE || !searches.contains(this);
    }

    public PlayerId getPlayer() {
      return PlayerId.of(player.toBytes());
    }

    private void step() {
      Board board = catalog.scanFrom(cursor);
      long lastCursor = COMPLETE;
      // Names with the same cursor cannot be split between steps.
      for (int count = 0;
          board != null && (count < BOARDS_PER_STEP || board.cursor == lastCursor);
          board = catalog.scanAfter(board)) {
        count += checkBoard(board);
        lastCursor = board.cursor;
      }
      cursor = board == null ? COMPLETE : board.cursor;
    }

    private void recheckChanged() {
      for (BoardName name : changed) {
        Board board = catalog.peek(name);
        if (board != null) {
          checkBoard(board);
        }
      }
      changed.clear();
    }

    /**
     * Returns the number of boards looked at. It settles nothing, since that can only remove rows
     * or copy them within the board.
     */
    private int checkBoard(Board board) {
      int count = 1;
      boolean mayHold = mayHold(board);
      Series series = board.series;
      if (series != null) {
        for (Set<Period> periods :
            includesSealed ? List.of(series.unsealed, series.sealed) : List.of(series.unsealed)) {
          for (Period period : periods) {
            mayHold = mayHold || mayHold(period.board);
            count++;
          }
        }
      }
      if (mayHold) {
        candidates.add(board.name);
      }
      return count;
    }

    private boolean mayHold(Board board) {
      try {
        return Board.holds(board, player)
            || Board.holds(board.hidden, player)
            || Board.holds(board.bans, player);
      } catch (RostrumException unreadableArchive) {
        return true; // the request will report it
      }
    }
  }

  PlayerLocator(Catalog catalog) {
    this.catalog = catalog;
  }

  /** Returns the search for a player, and starts one if there is none. */
  public Search startSearch(Player player, boolean includesSealed) {
    for (Search search : searches) {
      if (search.includesSealed == includesSealed && search.player.compareText(player) == 0) {
        return search;
      }
    }
    if (searches.size() == MAX_SEARCHES) {
      searches.remove(0);
    }
    Search search = new Search(player, includesSealed);
    searches.add(search);
    return search;
  }

  public boolean hasWork() {
    return !searches.isEmpty() && searches.stream().anyMatch(search -> search.cursor != COMPLETE);
  }

  /** Advances the oldest unfinished search by one step. */
  public void step() {
    searches.forEach(Search::recheckChanged);
    searches.stream()
        .filter(search -> search.cursor != COMPLETE)
        .findFirst()
        .ifPresent(Search::step);
  }

  /**
   * Drops the searches that were already complete at the previous call, since their requests were
   * rejected.
   */
  public void dropUnusedSearches() {
    searches.removeIf(search -> search.isExpiring);
    searches.forEach(search -> search.isExpiring = search.cursor == COMPLETE);
  }

  /** Notes that a board may have gained a player. */
  void noteChange(BoardName name) {
    for (int i = 0; i < searches.size(); i++) {
      if (!searches.get(i).changed.contains(name)) {
        searches.get(i).changed.add(name.copy());
      }
    }
  }

  /** Returns the settled boards and keys that may hold the player, in the order of their names. */
  public List<Board> findCandidates(Player player, boolean includesSealed) {
    Search search = startSearch(player, includesSealed);
    searches.remove(search);
    while (search.cursor != COMPLETE) {
      search.step();
    }
    search.recheckChanged();
    return search.candidates.stream()
        .map(catalog::findTarget)
        .filter(board -> board.isListed && board.root() == board)
        .toList();
  }
}
