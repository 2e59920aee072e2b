package dev.rostrum.engine.board;

import dev.rostrum.api.wire.WireWriter;

/**
 * A large board's first rows, as they were last encoded. Everybody asks for these, and almost no
 * write reaches them, so they are reused until one does.
 *
 * <p>Read on the engine's thread. Any of the board's writers may discard them.
 */
public final class TopPages {
  /** On a smaller board the pages would take more memory than its rows, and change too often. */
  private static final int MIN_PLAYERS_PER_ROW = 32;

  private static final int MAX_PAGES = 4;
  private static final int MAX_PAGE_BYTES = 64 << 10;

  private final byte[][] pages = new byte[MAX_PAGES][];
  private final long[] keys = new long[MAX_PAGES];
  private int stored;
  private long lastScoreWord = Long.MIN_VALUE;

  static boolean suit(long players, long position, long rows) {
    return position == 0 && rows > 0 && rows <= players / MIN_PLAYERS_PER_ROW;
  }

  /** Notes that a row with this score word comes or goes. */
  void rowChanges(long scoreWord) {
    if (scoreWord <= lastScoreWord) {
      stored = 0;
    }
  }

  /** Writes a page if there is one. The format is any number that tells encodings apart. */
  public boolean write(long rows, int format, WireWriter out) {
    for (int i = 0; i < Math.min(stored, MAX_PAGES); i++) {
      if (keys[i] == key(rows, format)) {
        out.writeRaw(pages[i], 0, pages[i].length);
        return true;
      }
    }
    return false;
  }

  /** Keeps what has been written from {@code start} on, whose last row has this score word. */
  public void keep(long rows, int format, long scoreWord, WireWriter out, int start) {
    int length = out.size() - start;
    if (length > MAX_PAGE_BYTES) {
      return;
    }
    lastScoreWord = stored == 0 ? scoreWord : Math.max(lastScoreWord, scoreWord);
    int slot = stored % MAX_PAGES;
    stored = stored + 1 == 2 * MAX_PAGES ? MAX_PAGES : stored + 1;
    keys[slot] = key(rows, format);
    if (pages[slot] == null || pages[slot].length != length) {
      pages[slot] = new byte[length];
    }
    System.arraycopy(out.array(), start, pages[slot], 0, length);
  }

  private static long key(long rows, int format) {
    return rows << Integer.SIZE | format;
  }
}
