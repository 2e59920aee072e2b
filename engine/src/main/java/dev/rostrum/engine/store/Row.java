package dev.rostrum.engine.store;

import org.jspecify.annotations.Nullable;

/**
 * A reusable holder of one entry, as the words that order it: lower words rank first. What the
 * words mean is the board's business. Owned by one thread.
 */
public final class Row {
  public final Player player = new Player();
  public final Tail tail = new Tail();
  public long score;
  public long time;

  private @Nullable Row spare;

  /** Becomes a key that sorts before every row with this score word. */
  public void setFirstOf(long scoreWord) {
    score = scoreWord;
    time = Long.MIN_VALUE;
    player.setLowest();
    tail.clear();
  }

  /** Becomes a key that sorts just before the rows that tie with another on every score. */
  public void setFirstOf(Row other, int extraColumns) {
    setFirstOf(other.score);
    tail.setAfter(0, other.tail.array(), 0, extraColumns * Long.BYTES);
  }

  /** Moves such a key past its ties. Returns false if no score is worse. */
  public boolean skipTies(int extraColumns) {
    for (int column = extraColumns - 1; column >= 0; column--) {
      tail.setWord(column, tail.word(column) + 1);
      if (tail.word(column) != Long.MIN_VALUE) {
        return true;
      }
    }
    return ++score != Long.MIN_VALUE;
  }

  public void copyFrom(Row other) {
    score = other.score;
    time = other.time;
    player.copyFrom(other.player);
    tail.copyFrom(other.tail);
  }

  /** Returns a second holder for the same thread, to compare this row with a stored one. */
  Row spare() {
    if (spare == null) {
      spare = new Row();
    }
    return spare;
  }
}
