package dev.rostrum.engine.board;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.Change;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.SubmitFlags;
import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.Probe;
import dev.rostrum.engine.store.RankedSet;
import dev.rostrum.engine.store.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One operation on one player, from its arguments to its result. Instances are reused.
 *
 * <p>The engine's thread prepares it and reads its result; a {@link Stager} runs it in between.
 */
@SuppressWarnings("NullAway.Init") // the boards and the replier are set for each use
public final class PlayerOp {
  // The kinds. Each read finds out all that the one before it does.
  public static final int SCORE = 0;
  public static final int RANK = 1;
  public static final int TIER_RANK = 2;
  public static final int STANDING = 3;
  public static final int REMOVE = 4;
  public static final int SUBMIT = 5;
  public static final int SET_METADATA = 6;

  /** A flag that asks for a position, counted from the board's last row. */
  public static final int FROM_END = 1 << 12;

  /** A flag that asks for a position, and no rank. */
  public static final int POSITION = 1 << 13;

  /** The player and, once planned or run, their row. */
  public final Row row = new Row();

  public final Scoring scoring = new Scoring();
  public Board board;
  public int kind;

  /** Whatever the replier needs to know of the request. */
  public int tag;

  // The result.
  public final Placing placing = new Placing();
  public boolean found;
  public long position;
  public long rank;
  public long previousRank;

  /** The board or, for a write by a banned player, its hidden rows. */
  Board target;

  /** One probe for each of the target's sets. */
  final Probe[] probes;

  PlayerQueue.Replier replier;
  int setIndex;

  /** The sets in which the operation is expected to search for its row. */
  int firstSearched;

  int endSearched;

  /**
   * The words and the tail that a submission found or, for a new player, the row that it pushed
   * off.
   */
  private final Row old = new Row();

  private boolean evicted;

  /** Why it was not run, or was taken back. */
  private @Nullable RostrumException refusal;

  /**
   * A submission to a board with periods is a run of operations, one for each. The last one
   * answers.
   */
  int earlierInGroup;

  boolean answers;

  /** The periods that such a submission was too late for. */
  public List<String> missed = List.of();

  /** What a write to all periods did in each, if the board keeps a history. */
  private final List<Map.Entry<Board, Row>> rowsInPeriods = new ArrayList<>();

  PlayerOp(int partitions) {
    probes = Stream.generate(Probe::new).limit(partitions).toArray(Probe[]::new);
  }

  /**
   * Sets everything but the player and the tail. The time counts only if the flags say that it is
   * dated.
   */
  public void prepare(int newKind, Board newBoard, int flags, long value, long time) {
    kind = newKind;
    if (board != newBoard) { // spares the collector's write barrier
      board = newBoard;
    }
    scoring.flags = flags;
    scoring.value = value;
    scoring.time = time;
    scoring.given.clear();
    refusal = null;
    earlierInGroup = 0;

    answers = true;
    if (!missed.isEmpty()) {
      missed = List.of();
    }
  }

  /** Becomes the same submission for another period. */
  void follow(PlayerOp earlier, Board period) {
    prepare(
        earlier.kind, period, earlier.scoring.flags, earlier.scoring.value, earlier.scoring.time);
    scoring.given.copyFrom(earlier.scoring.given);
    if (scoring.has(SubmitFlags.REASON)) {
      scoring.reason = earlier.scoring.reason;
    }
    row.player.copyFrom(earlier.row.player);
    tag = earlier.tag;
    earlierInGroup = earlier.earlierInGroup + 1;

    earlier.answers = false;
    earlier.scoring.flags &= ~SubmitFlags.RANKS;
  }

  void refuse(@Nullable RostrumException cause) {
    refusal = cause;
  }

  void stamp(Stamps stamps, long clock) {
    if (kind == SUBMIT && !scoring.has(SubmitFlags.DATED)) {
      scoring.time = board.isKey ? 0 : stamps.next(clock);
    }
  }

  void chooseTarget(Bans bans) {
    Board rows =
        isWrite() && !board.isRoot() && bans.apply(board, row.player)
            ? bans.hiddenRows(board)
            : board;
    if (target != rows) {
      target = rows;
    }
  }

  boolean isWrite() {
    return kind >= REMOVE;
  }

  boolean findsPosition() {
    return kind >= RANK && kind < REMOVE;
  }

  public boolean wantsRanks() {
    return scoring.has(SubmitFlags.RANKS);
  }

  /** Whether it needs more than its own partition, or an archive, and so must run alone. */
  boolean isSerial() {
    return (isWrite() && (wantsRanks() || target.isSerial))
        || (board.series != null && (isHidden() || board.isRoot() || board.isSealed()));
  }

  public boolean isHidden() {
    return target != board;
  }

  public int outcome() {
    return scoring.outcome;
  }

  public long score() {
    return board.flipScore(row.score);
  }

  public long previousScore() {
    return found ? board.flipScore(old.score) : 0;
  }

  public boolean changedBoard() {
    return kind == SUBMIT ? scoring.writes : isWrite() && found;
  }

  /** Whether a submission has left the player where others can see them. */
  public boolean isSeen() {
    return !isHidden() && (found || scoring.writes);
  }

  RankedSet set() {
    return target.sets[setIndex];
  }

  Probe probe() {
    return probes[setIndex];
  }

  /** Works out what the submission does to the player at this place, and changes nothing. */
  void plan(long place) {
    found = place != Place.NOWHERE;
    if (found) {
      loadWords(place, old);
    }
    scoring.plan(target, found ? old : null, row);
  }

  /** Reads all of a row but its player. */
  void loadWords(long place, Row into) {
    into.score = set().score(place);
    into.time = set().time(place);
    if (target.hasTails()) {
      set().loadTail(place, into.tail);
    } else {
      into.tail.clear();
    }
  }

  /** Carries out the operation on a board with periods, after those before it in the round. */
  void runOnPeriods(PlayerOp[] ops, int index, boolean probed, Ranker ranker) {
    refusal = earlierInGroup > 0 ? ops[index - 1].failure() : refusal;
    try {
      if (refusal == null && board.isRoot()) {
        runOnEveryPeriod(ranker);
      } else if (refusal == null) {
        run(
            probed && !board.isSealed() ? probe().find(set(), row.player) : set().find(row.player),
            ranker);
        for (int i = 1; i <= earlierInGroup && failure() != null; i++) {
          ops[index - i].takeBack();
        }
      }
    } catch (RostrumException unreadableArchive) {
      refusal = unreadableArchive;
    }
    if (refusal != null) {
      found = false;
      scoring.writes = false;
    }
  }

  /** Removals and metadata reach all periods that are not sealed. */
  private void runOnEveryPeriod(Ranker ranker) {
    boolean anywhere = false;
    rowsInPeriods.clear();
    for (Board period : requireNonNull(board.series).unsealedBoards()) {
      target =
          period.hidden != null && Board.holds(period.hidden, row.player) ? period.hidden : period;
      setIndex = target.setIndex(row.player);
      run(set().find(row.player), ranker);
      anywhere |= found;
      if (found && board.settings.history()) {
        Row kept = new Row();
        kept.copyFrom(row);
        rowsInPeriods.add(Map.entry(period, kept));
      }
    }
    target = board;
    found = anywhere;
  }

  private void takeBack() {
    if (scoring.writes && found) {
      old.player.copyFrom(row.player);
      target.put(set().find(row.player), old, null);
    } else if (scoring.writes) {
      target.remove(set().find(row.player), row.player);
      if (evicted) {
        target.put(target.find(old.player), old, null);
      }
    }
    scoring.writes = false;
  }

  /** Carries out the operation on the player at this place. */
  void run(long place, Ranker ranker) {
    found = place != Place.NOWHERE;
    if (kind == SUBMIT) {
      submit(place, ranker);
    } else if (found && kind == SCORE) {
      row.score = set().score(place);
    } else if (found && kind == REMOVE) {
      loadWords(place, row);
      target.remove(place, row.player);
    } else if (found && kind == SET_METADATA) {
      loadWords(place, row);
      row.tail.copyMetadata(scoring.given, board.order.extraColumns);
      target.put(place, row, null);
    } else if (found) {
      read(place, ranker);
    }
  }

  private void read(long place, Ranker ranker) {
    loadWords(place, row);
    position = board.position(set(), place, row, endSearched > 0 ? probes : null);
    if (scoring.has(POSITION)) {
      position = scoring.has(FROM_END) ? board.size() - 1 - position : position;
      return;
    }
    rank = ranker.rank(board, row, position);
    if (kind >= TIER_RANK) {
      placing.findTier(board, row, position, rank, ranker);
    }
    if (kind == STANDING) {
      placing.boardSize = board.size();
      placing.playersAhead = ranker.playersAhead(board, row, position);
      placing.findNeighbours(board, set(), place, row);
    }
  }

  private void submit(long place, Ranker ranker) {
    boolean reports = wantsRanks() || target.tierCount() > 0;
    if (reports) {
      placeSubmitter(place, ranker);
      previousRank = rank;
      placing.previousTier = placing.tier;
    }
    plan(place);
    evicted = false;
    if (!found && scoring.writes && Cap.isReached(target)) {
      evicted = Cap.evictFor(target, row, old);
      scoring.writes = evicted;
      scoring.outcome = evicted ? Scoring.CREATED : Scoring.BELOW_CAP;
    }
    if (scoring.writes) {
      target.put(place, row, probe());
      if (reports && (wantsRanks() || target.bands == null)) {
        placeSubmitter(set().find(row.player), ranker);
      } else if (reports) {
        placing.tier = ranker.tierOf(target, row, 0);
      }
    }
  }

  /**
   * Finds the rank and the tier, as far as they are wanted. Tiers by score need no other partition.
   */
  private void placeSubmitter(long place, Ranker ranker) {
    rank = 0;
    placing.tier = target.tierCount();
    if (place != Place.NOWHERE && !isHidden()) {
      loadWords(place, row);
      position =
          wantsRanks() || target.bands == null ? target.position(set(), place, row, null) : 0;
      rank = wantsRanks() ? ranker.rank(target, row, position) : 0;
      placing.tier = target.tierCount() == 0 ? 0 : ranker.tierOf(target, row, position);
    }
  }

  /** Returns why the operation changed nothing, or null if it succeeded. */
  public @Nullable RostrumException failure() {
    return refusal == null && kind == SUBMIT && scoring.outcome < Scoring.SKIPPED
        ? scoring.failure(board, previousScore())
        : refusal;
  }

  /** Notes what a write that has changed its board did. */
  void recordIn(Recorder history) {
    if (kind == SUBMIT) {
      if (evicted) {
        history.row(Change.Kind.EVICT, board, old);
      }
      history.changed(
          scoring.kind(board),
          board,
          row,
          previousScore(),
          scoring.has(SubmitFlags.REASON) ? scoring.reason : new byte[0]);
      return;
    }
    for (Map.Entry<Board, Row> each :
        board.isRoot() ? rowsInPeriods : List.of(Map.entry(board, row))) {
      history.row(
          kind == REMOVE ? Change.Kind.REMOVE : Change.Kind.METADATA,
          each.getKey(),
          each.getValue());
    }
  }

  /** Notes how to take back a submission that has run. */
  public void recordUndo(UndoLog undo) {
    if (kind == SUBMIT && scoring.writes) {
      if (evicted) {
        undo.add(board, false, old.player, old);
      }
      undo.add(board, isHidden(), row.player, found ? old : null);
    }
  }
}
