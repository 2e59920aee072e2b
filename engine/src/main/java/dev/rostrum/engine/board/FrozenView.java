package dev.rostrum.engine.board;

import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.Row;
import dev.rostrum.engine.store.SkipList;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A board as it was at one moment, read in slices while writes go on.
 *
 * <p>Nothing is copied up front. A write toggles the rows that it removes and adds in a second
 * skiplist, unless the reader has passed them. The frozen rows are then those in exactly one of the
 * live list and that one, so the cost follows the players who change, not the board's size.
 *
 * <p>Read on the engine's thread. Each set's writer reports its own changes.
 */
public final class FrozenView {
  public final Board board;
  public final long size;

  private final Arena arena;

  private final @Nullable SkipList[] changes;

  /** The first row that the reader has not passed, or null before the first slice. */
  private @Nullable Row cursor;

  public FrozenView(Arena arena, Board board) {
    this.arena = arena;
    this.board = board;
    this.size = board.size();
    this.changes = new SkipList[board.sets.length];
    board.watch(this);
  }

  void rowLeaves(int set, long place) {
    if (place != Place.NOWHERE) {
      rowArrives(set, board.sets[set].peek(place));
    }
  }

  void rowArrives(int set, Row row) {
    if (cursor == null || board.order.compare(row, cursor) >= 0) {
      changes(set).toggle(row);
    }
  }

  private SkipList changes(int set) {
    SkipList ofSet = changes[set];
    if (ofSet == null) {
      ofSet = new SkipList(arena.partitions[board.home + set], board.order);
      changes[set] = ofSet;
    }
    return ofSet;
  }

  private SkipList[] liveAndChanged() {
    SkipList[] lists = board.sets;
    for (SkipList changed : changes) {
      if (changed != null) {
        lists = Arrays.copyOf(lists, lists.length + 1, SkipList[].class);
        lists[lists.length - 1] = changed;
      }
    }
    return lists;
  }

  /**
   * Passes on the next rows, at most {@code steps} and perhaps none, until the reader returns
   * false. After the last the view is closed.
   *
   * @return whether there may be more
   */
  public boolean read(Merge merge, int steps, Predicate<Row> reader) {
    Row row = arena.partitions[board.home].scratch;
    row.setFirstOf(Long.MIN_VALUE);
    merge.seek(liveAndChanged(), board.order, cursor == null ? row : cursor);
    for (int step = 0; step < steps && merge.hasRow(); step++) {
      row.copyFrom(merge.row());
      merge.advance();
      if (merge.hasRow() && board.order.compare(merge.row(), row) == 0) {
        merge.advance(); // it is in both lists, so it arrived later
      } else if (!reader.test(row)) {
        break;
      }
    }
    if (!merge.hasRow()) {
      close();
      return false;
    }

    // A row of its own for each of many small boards would be most of a snapshot's garbage.
    cursor = cursor == null ? new Row() : cursor;
    cursor.copyFrom(merge.row());
    return true;
  }

  public void close() {
    board.unwatch(this);
    for (SkipList changed : changes) {
      if (changed != null) {
        arena.discard(changed);
      }
    }
    arena.discardIfUnused(board);
  }
}
