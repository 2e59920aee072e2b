package dev.rostrum.engine.board;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Guards;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.RankStyle;
import dev.rostrum.api.Tiers;
import dev.rostrum.api.Ties;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.engine.archive.SealedSet;
import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.Player;
import dev.rostrum.engine.store.PlayerHasher;
import dev.rostrum.engine.store.Probe;
import dev.rostrum.engine.store.RankedSet;
import dev.rostrum.engine.store.Row;
import dev.rostrum.engine.store.RowOrder;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A board's rows, and how its scores and times become the words that order them. A small board is
 * one set in its home partition; a large one has a set in each.
 *
 * <p>A Redis-style key is a board too. Its scores are {@link RealScores}, its times are all 0, and
 * its rows lie in the order of {@code ZREVRANGE}, which is how leaderboards read them.
 *
 * <p>Each set has one writer at a time, and any thread may read while nobody writes.
 */
public final class Board {
  /** The deadline of a board that does not expire. */
  public static final long NEVER = Long.MAX_VALUE;

  /** A row and its slot in the index, without the bytes of its id. */
  public static final int ROW_BYTES = 32;

  static final BoardSettings KEY_SETTINGS = new BoardSettings(Order.DESC, Operator.SET, Ties.ID);

  private static final FrozenView[] NO_VIEWS = {};

  // These are the catalog's to set.
  BoardName name = BoardName.EMPTY;
  boolean isListed;
  long deadline = NEVER;
  boolean dropsAtDeadline;
  int placeInDeadlines;
  long cursor;
  @Nullable Board nextInBucket;

  // The annexes: see Bans.
  @Nullable Board hidden;
  @Nullable Board bans;

  /** Set on a board with periods, and on each of their boards. */
  @Nullable Series series;

  /** The rows of a sealed period, which are then the only set. */
  final @Nullable SealedSet sealed;

  public @Nullable ImportProgress imported;

  public final boolean isKey;
  public final BoardSettings settings;
  public final RowOrder order;
  public final int defaultOperator;
  public final RankedSet[] sets;

  /** The partition of the first set. */
  public final int home;

  final @Nullable DistinctScores distinct;
  final @Nullable TierBands bands;
  final boolean isGuarded;

  /** Whether each write reads or changes more than its player's partition. */
  final boolean isSerial;

  /**
   * Whether a row has ever had a tail. That is not logged state, so no write's reply may show it.
   */
  private boolean hasTails;

  private int maxIdLength;

  /** Complementing a word reverses its order without overflow. */
  private final byte scoreFlip;

  private final byte timeFlip;
  private FrozenView[] views = NO_VIEWS;
  private @Nullable TopPages topPages;

  Board(
      BoardSettings settings,
      boolean isKey,
      Arena arena,
      int home,
      int setCount,
      @Nullable SealedSet sealed) {
    this.sealed = sealed;
    this.hasTails = sealed != null && sealed.totals.hasTails();
    this.isKey = isKey;
    this.settings = settings;
    this.order =
        RowOrder.of(
            isKey
                ? RowOrder.TieBreak.TIME_THEN_REVERSED_ID
                : settings.ties() == Ties.ID
                    ? RowOrder.TieBreak.ID_THEN_TIME
                    : RowOrder.TieBreak.TIME_THEN_ID,
            settings.extraColumns().size());
    this.defaultOperator = Operator.BY_CODE.indexOf(settings.operator());
    this.home = home;
    this.scoreFlip = (byte) (settings.order() == Order.DESC ? -1 : 0);
    this.timeFlip = (byte) (settings.ties() == Ties.LAST ? -1 : 0);
    this.sets = new RankedSet[setCount];
    for (int i = 0; i < setCount; i++) {
      sets[i] = sealed != null ? sealed : new RankedSet(arena.partitions[home + i], order);
    }
    Tiers tiers = settings.tiers();
    this.bands =
        tiers.byPercent() || tiers.list().isEmpty()
            ? null
            : new TierBands(
                tiers.list().stream().mapToLong(tier -> flipScore(tier.threshold())).toArray(),
                setCount);
    this.distinct =
        isDense() && sealed == null ? new DistinctScores(arena.aside, order.extraColumns) : null;
    this.isGuarded = !settings.guards().equals(Guards.NONE);
    this.isSerial = distinct != null || tiers.byPercent() || settings.guards().cap() > 0;
  }

  public BoardName name() {
    return name;
  }

  /** Returns its place in the order of a scan, which depends on its name alone. */
  public long cursor() {
    return cursor;
  }

  /** Whether the catalog has it under its name, or it is an annex in use. */
  public boolean isListed() {
    return isListed;
  }

  /** Returns the last millisecond since 1970 in which it has its rows. */
  public long deadline() {
    return deadline;
  }

  /** Whether the board itself goes at its deadline, and not only its rows. */
  public boolean dropsAtDeadline() {
    return dropsAtDeadline;
  }

  public @Nullable Board hidden() {
    return hidden;
  }

  public @Nullable Board bans() {
    return bans;
  }

  public long hiddenSize() {
    return hidden == null ? 0 : hidden.size();
  }

  /** Whether it has no rows, not even hidden ones. */
  public boolean isEmpty() {
    return size() + hiddenSize() == 0;
  }

  public boolean hasTails() {
    return hasTails;
  }

  /** Unlike {@link #hasTails}, this is a function of the log. */
  public boolean anyRowHasATail() {
    return Stream.of(sets).anyMatch(set -> set.rowsWithTails() > 0);
  }

  public boolean sharesRanks() {
    return settings.ranks() != RankStyle.ORDINAL;
  }

  boolean isDense() {
    return settings.ranks() == RankStyle.DENSE;
  }

  /** Returns the rank of a row that ranks below the one before it. */
  public long rankAfter(long previousRank, long position) {
    return isDense() ? previousRank + 1 : position + 1;
  }

  public @Nullable Series series() {
    return series;
  }

  /** Returns the board that has the name, the bans and the expiry. */
  public Board root() {
    return series == null ? this : series.root;
  }

  /** Whether it stands for all of its periods. */
  public boolean isRoot() {
    return series != null && series.root == this;
  }

  public boolean isSealed() {
    return sealed != null;
  }

  public BigInteger sumOfScoreWords() {
    return Stream.of(sets).map(RankedSet::sumOfScoreWords).reduce(BigInteger.ZERO, BigInteger::add);
  }

  /**
   * Estimates the memory that a copy of the rows takes, from a sample. It errs on the high side.
   */
  public long estimateCopyBytes() {
    long bytes = size() * ROW_BYTES;
    for (RankedSet set : sets) {
      bytes += set.estimateIdBytes();
    }
    return isDense() ? 2 * bytes : bytes;
  }

  /** Returns an upper bound on the length of the ids as text. It is not logged state. */
  public int getMaxIdLength() {
    return sealed == null ? maxIdLength : Limits.MAX_PLAYER_BYTES;
  }

  /** Partitions may call it in parallel. */
  void raiseMaxIdLength(int length) {
    if (length > maxIdLength) {
      synchronized (this) {
        maxIdLength = Math.max(maxIdLength, length);
      }
    }
  }

  public int tierCount() {
    return bands == null && !isSerial ? 0 : settings.tiers().list().size();
  }

  public boolean isHighFirst() {
    return scoreFlip != 0;
  }

  /** Returns how the binary protocol marks this board's scores. */
  public int scoreType() {
    return isKey ? Frames.REAL_SCORE : Frames.WHOLE_SCORE;
  }

  /** Returns a score as the binary protocol sends it. */
  public long scoreBits(long score) {
    return isKey ? RealScores.mirrorNegative(score) : score;
  }

  /** Turns a score into its word, or a word into its score. */
  public long flipScore(long value) {
    return value ^ scoreFlip;
  }

  /** The same for one of the further columns, counting from 0. */
  public long flipExtra(int column, long value) {
    return settings.extraColumns().get(column) == Order.DESC ? ~value : value;
  }

  /** Gives a row of this board the tail of one from another with as many columns. */
  public void convertTail(Board source, Row from, Row to) {
    to.tail.copyFrom(from.tail);
    for (int column = 0; column < order.extraColumns; column++) {
      to.tail.setWord(column, flipExtra(column, source.flipExtra(column, from.tail.word(column))));
    }
  }

  /** Turns a reached-at time into its word, or a word into its time. */
  public long flipTime(long value) {
    return value ^ timeFlip;
  }

  public int setIndex(Player player) {
    return PlayerHasher.partition(player.hash(), sets.length);
  }

  /** Hashes a player, and returns their place in {@link #setOf their set}. */
  public long find(Player player) {
    sets[0].hasher().hash(player);
    return setOf(player).find(player);
  }

  public static boolean holds(@Nullable Board board, Player player) {
    return board != null && board.size() > 0 && board.find(player) != Place.NOWHERE;
  }

  /** Reads a player's row, or returns false if they have none. The player may be the holder's. */
  public boolean load(Player player, Row into) {
    long place = find(player);
    if (place != Place.NOWHERE) {
      into.player.copyFrom(player); // for the hash
      setOf(player).load(place, into);
    }
    return place != Place.NOWHERE;
  }

  /** Returns the set of a player who has been hashed. */
  public RankedSet setOf(Player player) {
    return sets[setIndex(player)];
  }

  /** Passes on every row, in no order and in one holder. The board must not change meanwhile. */
  public void forEachRow(Consumer<Row> action) {
    Row row = new Row();
    for (RankedSet set : sets) {
      for (long place = set.select(0); place != Place.NOWHERE; place = set.next(place)) {
        set.load(place, row);
        action.accept(row);
      }
    }
  }

  public long size() {
    long size = 0;
    for (RankedSet set : sets) {
      size += set.size();
    }
    return size;
  }

  /**
   * Returns the number of rows before one, which is at this place in this set.
   *
   * @param probes one for each set, if they have looked ahead at the row in the other sets
   */
  long position(RankedSet owner, long place, Row row, Probe @Nullable [] probes) {
    long position = owner.position(place);
    for (int i = 0; i < sets.length; i++) {
      if (sets[i] != owner) {
        position += sets[i].countBefore(row, probes == null ? null : probes[i]);
      }
    }
    return position;
  }

  /** Returns a player's position and reads their row, or returns -1. */
  public long locate(Row row) {
    long place = find(row.player);
    if (place == Place.NOWHERE) {
      return -1;
    }
    RankedSet set = setOf(row.player);
    set.load(place, row);
    return position(set, place, row, null);
  }

  public long countBefore(Row key) {
    long count = 0;
    for (RankedSet set : sets) {
      count += set.countBefore(key);
    }
    return count;
  }

  /** Returns the number of players with at most this score. Overwrites the scratch row. */
  public long countUpTo(long score, Row scratch) {
    if (score == Long.MAX_VALUE) {
      return size();
    }
    scratch.setFirstOf(isHighFirst() ? flipScore(score) : score + 1);
    return isHighFirst() ? size() - countBefore(scratch) : countBefore(scratch);
  }

  /** Returns where these rows may be kept in encoded form, if they are worth keeping. */
  public @Nullable TopPages topPages(long position, long rows) {
    if (sealed != null || !TopPages.suit(size(), position, rows)) {
      return null;
    }
    if (topPages == null) {
      topPages = new TopPages();
    }
    return topPages;
  }

  /** Gives a player this row. Their present place may be nowhere. */
  public void put(long place, Row row, @Nullable Probe probe) {
    int index = setIndex(row.player);
    for (FrozenView view : views) {
      view.rowLeaves(index, place);
      view.rowArrives(index, row);
    }
    if (topPages != null) {
      topPages.rowChanges(
          place == Place.NOWHERE ? row.score : Math.min(row.score, sets[index].score(place)));
    }
    if (bands != null || distinct != null) {
      countOut(index, place);
      countIn(index, row, 1);
    }
    if (!row.tail.isEmpty()) {
      hasTails = true;
    }
    if (place == Place.NOWHERE) {
      raiseMaxIdLength(row.player.textLength());
    }
    sets[index].put(place, row, probe);
  }

  private void countIn(int set, Row row, int change) {
    if (bands != null) {
      bands.count(set, row.score, change);
    }
    if (distinct != null) {
      distinct.count(row, change);
    }
  }

  private void countOut(int set, long place) {
    if (place != Place.NOWHERE && (bands != null || distinct != null)) {
      countIn(set, sets[set].peek(place), -1);
    }
  }

  public void remove(long place, Player player) {
    int index = setIndex(player);
    for (FrozenView view : views) {
      view.rowLeaves(index, place);
    }
    if (topPages != null) {
      topPages.rowChanges(sets[index].score(place));
    }
    countOut(index, place);
    sets[index].remove(place, player);
  }

  /** Prepares an empty board for this many rows in order. No board may be written until the end. */
  public void beginLoad(long rows) {
    for (RankedSet set : sets) {
      set.beginLoad((int) (rows / sets.length));
    }
  }

  public void loadNext(Row row) {
    sets[0].hasher().hash(row.player);
    countIn(setIndex(row.player), row, 1);
    hasTails |= !row.tail.isEmpty();
    raiseMaxIdLength(row.player.textLength());
    setOf(row.player).loadNext(row);
  }

  public void endLoad() {
    for (RankedSet set : sets) {
      set.endLoad();
    }
  }

  boolean isWatched() {
    return views.length > 0;
  }

  void watch(FrozenView view) {
    views = Arrays.copyOf(views, views.length + 1);
    views[views.length - 1] = view;
  }

  void unwatch(FrozenView view) {
    views =
        views.length == 1 && views[0] == view
            ? NO_VIEWS
            : Stream.of(views).filter(other -> other != view).toArray(FrozenView[]::new);
  }
}
