package dev.rostrum.engine.redis;

import dev.rostrum.api.Ties;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.FormatVersion;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.board.Ranker;
import dev.rostrum.engine.board.RealScores;
import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.RankedSet;
import dev.rostrum.engine.store.Row;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.stream.Stream;

/** Finds the rows between two of Redis's bounds: on rank, score or member. */
final class Bounds {
  /** What a pair of bounds limits. */
  enum By {
    RANK,
    SCORE,
    LEX
  }

  private static final BigDecimal LEAST = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal GREATEST = BigDecimal.valueOf(Long.MAX_VALUE);

  private final FormatVersion format;
  private final Ranker ranker;
  private final Row key = new Row();

  Bounds(Catalog catalog) {
    this.format = catalog.format;
    this.ranker = new Ranker(catalog.arena);
  }

  /** Reads the bounds at {@code first} and after it. A descending read has its highest first. */
  Span find(Board board, By by, Arguments args, int first, boolean descending) {
    if (by == By.RANK) {
      long size = board.size();
      long start = args.integer(first);
      long stop = args.integer(first + 1);
      start = Math.max(0, start < 0 ? size + start : start);
      stop = Math.min(size - 1, stop < 0 ? size + stop : stop);
      return Span.byScore(board, descending).slice(start, stop < start ? 0 : stop - start + 1);
    }
    int min = descending ? first + 1 : first;
    int max = descending ? first : first + 1;
    Span ascending = by == By.LEX ? orderByMember(board) : Span.byScore(board, false);
    long from =
        by == By.SCORE
            ? belowScore(board, args, min, false)
            : belowMember(ascending, args, min, false);
    long to =
        by == By.SCORE
            ? belowScore(board, args, max, true)
            : belowMember(ascending, args, max, true);
    Span span = ascending.slice(from, Math.max(0, to - from));
    return descending ? span.reversed() : span;
  }

  /** Returns the rows below a lower bound, or those that an upper one admits. */
  private long belowScore(Board board, Arguments args, int index, boolean upper) {
    int open = args.length(index) > 0 && args.array()[args.offset(index)] == '(' ? 1 : 0;
    boolean orEqual = upper == (open == 0);
    double bound =
        ScoreText.parseShort(args.array(), args.offset(index) + open, args.length(index) - open);
    if (!board.isKey && bound == Math.rint(bound)) {
      return board.countUpTo((long) bound - (orEqual ? 0 : 1), key);
    } else if (board.isKey && !Double.isNaN(bound)) {
      return board.countUpTo(RealScores.encode(bound) - (orEqual ? 0 : 1), key);
    }
    return belowUnusualScore(board, args.text(index).substring(open), orEqual);
  }

  private long belowUnusualScore(Board board, String text, boolean orEqual) {
    double bound = text.isEmpty() ? 0 : ScoreText.parseLoosely(text.stripLeading());
    RedisErrors.check(!Double.isNaN(bound), "min or max is not a float");
    if (board.isKey) {
      return board.countUpTo(RealScores.encode(bound) - (orEqual ? 0 : 1), key);
    }
    if (Double.isInfinite(bound)) {
      return bound < 0 ? 0 : board.size();
    }
    BigDecimal exact = ScoreText.exactly(text, bound);
    BigDecimal last =
        orEqual
            ? exact.setScale(0, RoundingMode.FLOOR)
            : exact.setScale(0, RoundingMode.CEILING).subtract(BigDecimal.ONE);
    return last.compareTo(LEAST) < 0 ? 0 : board.countUpTo(last.min(GREATEST).longValue(), key);
  }

  /**
   * Whether the members are certain to be in order, because all scores are equal. Format 1 assumed
   * so.
   */
  private boolean isSortedByMember(Board board) {
    if (board.size() < 2 || format.isVersion1()) {
      return true;
    }
    return board.order.extraColumns == 0
        && ranker.rowAt(board, 0).score == ranker.rowAt(board, board.size() - 1).score;
  }

  /**
   * Returns the whole board in the direction in which its members ascend, if they are in order at
   * all.
   */
  private Span orderByMember(Board board) {
    if (board.isKey) {
      return Span.byScore(board, false);
    } else if (isSortedByMember(board)) {
      return Span.all(board);
    }
    key.player.copyFrom(ranker.rowAt(board, 0).player);
    return key.player.compareText(ranker.rowAt(board, board.size() - 1).player) < 0
        ? Span.all(board)
        : Span.all(board).reversed();
  }

  /**
   * Ends a lex range before its first member that is outside the bounds at {@code minIndex} and
   * {@code maxIndex}. There can be one only if the members' order disagrees with that of their
   * scores.
   */
  Span trimToMemberBounds(Span span, Arguments args, int minIndex, int maxIndex, Pacer pacer) {
    if (isSortedByMember(span.board())) {
      return span;
    }
    for (long index = 0; index < span.size(); index++) {
      if (isBelow(span, index, args, minIndex, false)
          || !isBelow(span, index, args, maxIndex, true)) {
        return span.slice(0, index);
      }
      pacer.did(1);
    }
    return span;
  }

  /**
   * Whether the member at {@code rowIndex} is below a lower bound, or is admitted by an upper one.
   */
  private boolean isBelow(Span span, long rowIndex, Arguments args, int boundIndex, boolean upper) {
    int mark = args.array()[args.offset(boundIndex)];
    if (mark == '-' || mark == '+') {
      return mark == '+';
    }
    key.player.setText(args.array(), args.offset(boundIndex) + 1, args.length(boundIndex) - 1);
    int order =
        ranker.rowAt(span.board(), span.slice(rowIndex, 1).start()).player.compareText(key.player);
    return order < 0 || (order == 0 && upper == (mark == '['));
  }

  /** Returns the members below a lower bound, or those that an upper one admits. */
  private long belowMember(Span ascending, Arguments args, int index, boolean upper) {
    Board board = ascending.board();
    if (!board.isKey && board.settings.ties() != Ties.ID) {
      throw RedisErrors.of("a range by lex needs a board whose ties go by id");
    }
    int length = args.length(index);
    int mark = length == 0 ? 0 : args.array()[args.offset(index)];
    if (length == 1 && (mark == '-' || mark == '+')) {
      return mark == '-' ? 0 : board.size();
    }
    RedisErrors.check(mark == '[' || mark == '(', "min or max not valid string range item");
    if (board.size() == 0) {
      return 0;
    }
    if (!isSortedByMember(board)) {
      long low = 0;
      for (long high = board.size(); low < high; ) {
        long middle = (low + high) >>> 1;
        if (isBelow(ascending, middle, args, index, upper)) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }
    RankedSet any = Stream.of(board.sets).filter(set -> set.size() > 0).findFirst().orElseThrow();
    key.score = any.score(any.select(0));
    key.time = board.isKey ? 0 : Long.MIN_VALUE;
    key.player.setText(args.array(), args.offset(index) + 1, length - 1);
    long place = board.find(key.player);
    int equal = place != Place.NOWHERE && board.setOf(key.player).score(place) == key.score ? 1 : 0;
    long before = board.countBefore(key);
    long less = board.isKey ? board.size() - before - equal : before;
    return upper == (mark == '[') ? less + equal : less;
  }
}
