package dev.rostrum.engine.board;

import dev.rostrum.api.Change;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Guards;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Outcome;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.SubmitFlags;
import dev.rostrum.engine.store.Row;
import dev.rostrum.engine.store.Tail;
import org.jspecify.annotations.Nullable;

/**
 * One submission, and what it does to a row. This is where its rules live, whichever protocol it
 * came by. It holds codes rather than enums because storing a reference costs a write barrier.
 */
public final class Scoring {
  // The flags, beside those of SubmitFlags.
  public static final int ADD = Operator.BY_CODE.indexOf(Operator.ADD);
  public static final int SET = Operator.BY_CODE.indexOf(Operator.SET);
  public static final int IF_ABSENT = 1 << 8;
  public static final int IF_PRESENT = 1 << 9;
  public static final int IF_GREATER = 1 << 10;
  public static final int IF_LESS = 1 << 11;

  /** Lets an import's row reach periods that have closed and are not sealed. */
  public static final int IMPORTED = 1 << 14;

  /** The value is a whole score, so the bounds on one submission do not apply. */
  public static final int TOTAL = 1 << 15;

  /** The outcome of a submission whose condition does not hold. */
  public static final int SKIPPED = -1;

  // The outcomes that are errors.
  private static final int BAD_SUM = -2;
  private static final int OUT_OF_BOUNDS = -3;

  static final int CREATED = Outcome.CREATED.code();
  static final int BELOW_CAP = Outcome.BELOW_CAP.code();
  private static final int CHANGED = Outcome.CHANGED.code();
  private static final int UNCHANGED = Outcome.UNCHANGED.code();

  /** The words of the further values, and then the metadata if the flags say so. */
  public final Tail given = new Tail();

  /** It counts only if the flags say so. */
  public byte[] reason = {};

  int flags;
  long value;
  long time;

  int outcome;

  /** Whether the row is to be written. */
  boolean writes;

  private long wantedScore;

  boolean has(int flag) {
    return (flags & flag) != 0;
  }

  /** Fills in the words and the tail of the row that is to follow the old one, if there is one. */
  void plan(Board board, @Nullable Row old, Row row) {
    int operator = operator(board);
    row.score = board.flipScore(value);
    row.time = board.flipTime(time);
    row.tail.copyFrom(given);
    if (old == null) {
      outcome = has(IF_PRESENT) ? SKIPPED : CREATED;
    } else {
      outcome =
          has(IF_ABSENT)
              ? SKIPPED
              : operator == ADD && !add(board, old, row)
                  ? BAD_SUM
                  : judge(board, operator, old, row);
    }
    writes = outcome == CREATED || outcome == CHANGED;
    if (board.isGuarded) {
      guard(board.settings.guards(), board.flipScore(row.score));
    }
    if (old == null) {
      return;
    } else if (!writes) {
      row.score = old.score;
      row.time = old.time;
      // A run that is not the best keeps its metadata to itself.
      writes =
          has(SubmitFlags.METADATA) && outcome == UNCHANGED && (operator == ADD || operator == SET);
    }
    if (!writes) {
      row.tail.copyFrom(old.tail);
    } else if (!old.tail.isEmpty() && !has(SubmitFlags.METADATA)) {
      row.tail.copyMetadata(old.tail, board.order.extraColumns);
    }
  }

  private int operator(Board board) {
    int operator = flags & SubmitFlags.OPERATOR_MASK;
    return operator == SubmitFlags.BOARD_OPERATOR ? board.defaultOperator : operator;
  }

  Change.Kind kind(Board board) {
    int operator = operator(board);
    return has(IMPORTED)
        ? Change.Kind.IMPORT
        : operator == ADD ? Change.Kind.ADD : operator == SET ? Change.Kind.SET : Change.Kind.BEST;
  }

  private boolean isValueAllowed(Guards guards) {
    return has(TOTAL) || guards.allowsValue(value);
  }

  private void guard(Guards guards, long score) {
    wantedScore = score;
    if (!isValueAllowed(guards) || (writes && !guards.allowsScore(score))) {
      outcome = OUT_OF_BOUNDS;
      writes = false;
    }
  }

  /** Adds the old scores to the row's. Returns false if a sum does not fit, or is not a number. */
  private boolean add(Board board, Row old, Row row) {
    long previous = board.flipScore(old.score);
    if (board.isKey) {
      long sum = RealScores.encode(RealScores.decode(previous) + RealScores.decode(value));
      row.score = board.flipScore(sum);
      return sum != RealScores.NOT_A_NUMBER;
    }
    row.score = board.flipScore(previous + value);
    row.time = board.flipTime(Math.max(time, board.flipTime(old.time)));
    boolean fits = fits(previous, value);
    for (int column = 0; column < board.order.extraColumns; column++) {
      long a = board.flipExtra(column, old.tail.word(column));
      long b = board.flipExtra(column, given.word(column));
      row.tail.setWord(column, board.flipExtra(column, a + b));
      fits &= fits(a, b);
    }
    return fits;
  }

  private static boolean fits(long a, long b) {
    return ((a ^ (a + b)) & (b ^ (a + b))) >= 0;
  }

  private int judge(Board board, int operator, Row old, Row row) {
    int order = board.order.compareScores(row, old);
    if (operator == SET && has(SubmitFlags.DATED) && time < board.flipTime(old.time)) {
      return Outcome.STALE.code();
    } else if (operator != SET && operator != ADD && order > 0) {
      return UNCHANGED;
    }
    int rise = board.isHighFirst() ? -order : order;
    if ((has(IF_GREATER) && rise <= 0) || (has(IF_LESS) && rise >= 0)) {
      return SKIPPED;
    }
    return order == 0 ? UNCHANGED : CHANGED;
  }

  /**
   * Returns why nothing changed, or null. It names no player, since replies are kept for retries.
   */
  @Nullable RostrumException failure(Board board, long previousScore) {
    if (outcome == OUT_OF_BOUNDS) {
      Guards guards = board.settings.guards();
      return isValueAllowed(guards) ? guards.scoreRefusal(wantedScore) : guards.valueRefusal(value);
    } else if (outcome != BAD_SUM) {
      return null;
    } else if (board.isKey) {
      return ErrorCode.BAD_REQUEST.exception("resulting score is not a number (NaN)");
    }
    return fits(previousScore, value)
        ? ErrorCode.SCORE_OVERFLOW.exception("the sum in a further score column overflows 64 bits")
        : ErrorCode.SCORE_OVERFLOW.exception(
            "adding %d to the score %d overflows 64 bits", value, previousScore);
  }
}
