package dev.rostrum.engine.store;

import dev.rostrum.api.Limits;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The order of rows: the score word, the words of further columns, then a tie-break. Last comes the
 * metadata, which tells two versions of one entry apart.
 */
public final class RowOrder {
  /** Which of a row's words settles a tie on the scores. */
  public enum TieBreak {
    TIME_THEN_ID,
    TIME_THEN_REVERSED_ID,
    ID_THEN_TIME
  }

  private static final List<RowOrder> ALL =
      Stream.of(TieBreak.values())
          .flatMap(
              tieBreak ->
                  IntStream.range(0, Limits.MAX_COLUMNS)
                      .mapToObj(columns -> new RowOrder(tieBreak, columns)))
          .toList();

  public final int extraColumns;
  private final TieBreak tieBreak;
  private final boolean timeIsSecond;

  private RowOrder(TieBreak tieBreak, int extraColumns) {
    this.tieBreak = tieBreak;
    this.extraColumns = extraColumns;
    this.timeIsSecond = tieBreak != TieBreak.ID_THEN_TIME && extraColumns == 0;
  }

  @SuppressWarnings("EnumOrdinal") // the list is built in that order
  public static RowOrder of(TieBreak tieBreak, int extraColumns) {
    return ALL.get(tieBreak.ordinal() * Limits.MAX_COLUMNS + extraColumns);
  }

  public int compare(Row a, Row b) {
    return isSettled(a.score, a.time, b) ? compareWords(a.score, a.time, b) : settle(a, b);
  }

  public int compareScores(Row a, Row b) {
    return a.score != b.score
        ? Long.compare(a.score, b.score)
        : a.tail.compareColumns(b.tail, extraColumns);
  }

  /** Compares a stored row with a key. */
  int compare(long score, long time, long id, Ids ids, Row key) {
    if (isSettled(score, time, key)) {
      return compareWords(score, time, key);
    }
    Row stored = key.spare();
    stored.time = time;
    ids.load(id, stored);
    return settle(stored, key);
  }

  /** Whether the order is known without a look at the ids or the tails. */
  boolean isSettled(long score, long time, Row key) {
    return score != key.score || (timeIsSecond && time != key.time);
  }

  private static int compareWords(long score, long time, Row key) {
    return score != key.score ? Long.compare(score, key.score) : Long.compare(time, key.time);
  }

  private int settle(Row a, Row b) {
    int byColumns = a.tail.compareColumns(b.tail, extraColumns);
    if (byColumns != 0) {
      return byColumns;
    }
    int byId =
        a.time != b.time && tieBreak != TieBreak.ID_THEN_TIME ? 0 : a.player.compareText(b.player);
    if (byId != 0) {
      return tieBreak == TieBreak.TIME_THEN_REVERSED_ID ? -byId : byId;
    }
    return a.time != b.time ? Long.compare(a.time, b.time) : a.tail.compareBytes(b.tail);
  }

  /** Returns 1 if {@code a <= b} and otherwise 0, with no branch for a search to mispredict. */
  static int atMost(long a, long b) {
    long difference = b - a;
    return (int) (~(difference ^ ((b ^ a) & (difference ^ b))) >>> 63);
  }
}
