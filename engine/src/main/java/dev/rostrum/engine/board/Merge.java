package dev.rostrum.engine.board;

import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.Prefetcher;
import dev.rostrum.engine.store.Row;
import dev.rostrum.engine.store.RowOrder;
import dev.rostrum.engine.store.SkipList;
import java.util.stream.Stream;

/**
 * Reads several lists as one, in order. Their number is small, so a scan of their heads beats a
 * heap. A write to any of them ends the merge. Owned by one thread.
 */
public final class Merge {
  /** Stepping over this many rows costs about as much as one more round of the search. */
  private static final int NEAR = 32;

  private final Row[] heads;
  private final long[] places;
  private final int[] low;
  private final int[] high;
  private final int[] counts;
  private SkipList[] lists = {};
  private RowOrder order = RowOrder.of(RowOrder.TieBreak.TIME_THEN_ID, 0);
  private int first;

  public Merge(int maxLists) {
    heads = Stream.generate(Row::new).limit(maxLists).toArray(Row[]::new);
    places = new long[maxLists];
    low = new int[maxLists];
    high = new int[maxLists];
    counts = new int[maxLists];
  }

  /** Starts at the first row at or after a key. */
  public void seek(SkipList[] newLists, RowOrder newOrder, Row key) {
    use(newLists, newOrder);
    for (int i = 0; i < lists.length; i++) {
      moveTo(i, lists[i].seek(key));
    }
    chooseFirst();
  }

  /** Starts at the row with {@code position} rows before it, to read about {@code rows}. */
  public void select(Board board, long position, int rows, Prefetcher prefetcher) {
    use(board.sets, board.order);
    long skipped = lists.length == 1 ? position : approach(position, board.size());
    if (lists.length == 1) {
      low[0] = (int) position;
    }
    for (int i = 0; i < lists.length; i++) {
      places[i] = lists[i].select(low[i]);
      if (places[i] != Place.NOWHERE) {
        lists[i].prefetch(places[i], rows + (int) (position - skipped), prefetcher);
      }
    }
    prefetcher.fetch();
    for (int i = 0; i < lists.length; i++) {
      if (places[i] != Place.NOWHERE) {
        lists[i].prefetchIds(places[i], rows / lists.length, prefetcher);
      }
    }
    prefetcher.fetch();
    for (int i = 0; i < lists.length; i++) {
      moveTo(i, places[i]);
    }
    chooseFirst();
    for (; skipped < position; skipped++) {
      advance();
    }
  }

  /**
   * Finds a cut through all lists shortly before a position, leaves it in {@link #low}, and returns
   * the rows before it. Each list is a random sample of the board, so interpolation needs about log
   * log N rounds.
   */
  private long approach(long position, long size) {
    for (int i = 0; i < lists.length; i++) {
      low[i] = 0;
      high[i] = lists[i].size();
    }
    long before = 0;
    long beforeHigh = size;
    while (position - before > NEAR) {
      int widest = 0;
      for (int i = 1; i < lists.length; i++) {
        widest = high[i] - low[i] > high[widest] - low[widest] ? i : widest;
      }
      long aim = position - NEAR / 2 - before;
      int guess = low[widest] + (int) (aim * (high[widest] - low[widest]) / (beforeHigh - before));
      lists[widest].load(lists[widest].select(guess), heads[0]);
      long total = 0;
      for (int i = 0; i < lists.length; i++) {
        counts[i] = i == widest ? guess : lists[i].countBefore(heads[0]);
        total += counts[i];
      }
      if (total < position) {
        counts[widest]++;
        before = total + 1;
      } else {
        beforeHigh = total;
      }
      System.arraycopy(counts, 0, total < position ? low : high, 0, lists.length);
    }
    return before;
  }

  private void use(SkipList[] newLists, RowOrder newOrder) {
    if (lists != newLists) { // spares the collector's write barrier
      lists = newLists;
      order = newOrder;
    }
  }

  public boolean hasRow() {
    return places[first] != Place.NOWHERE;
  }

  /** Returns the current row, in a holder that {@link #advance} reuses. */
  public Row row() {
    return heads[first];
  }

  public void advance() {
    moveTo(first, lists[first].next(places[first]));
    chooseFirst();
  }

  private void moveTo(int list, long place) {
    places[list] = place;
    if (place != Place.NOWHERE) {
      lists[list].load(place, heads[list]);
    }
  }

  private void chooseFirst() {
    first = 0;
    for (int i = 1; i < lists.length; i++) {
      if (places[i] != Place.NOWHERE && (!hasRow() || order.compare(heads[i], row()) < 0)) {
        first = i;
      }
    }
  }
}
