package dev.rostrum.api;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The operations on boards, as blocking calls. The network client and the embedded engine both
 * offer them. Each throws {@link RostrumException} if it fails. Ranks start at 1. Where a read
 * takes a board, {@link Periods#of} names one of its periods.
 */
public interface Leaderboards {
  <R> R call(Request<R> request);

  /** Returns the same operations, for one write that is safe to repeat: see {@link KeyedWrite}. */
  default Leaderboards withKey(String idempotencyKey) {
    Leaderboards plain = this;
    return new Leaderboards() {
      @Override
      public <R> R call(Request<R> write) {
        return plain.call(new KeyedWrite<>(idempotencyKey, write));
      }
    };
  }

  /** Creates a board. Returns false if it already exists with the same settings. */
  default boolean createBoard(String board, BoardSettings settings) {
    return call(new Request.CreateBoard(board, settings));
  }

  /** Deletes a board and its scores. */
  default void dropBoard(String board) {
    call(new Request.DropBoard(board));
  }

  default BoardInfo describeBoard(String board) {
    return call(new Request.DescribeBoard(board));
  }

  /** Returns every board, in the order of their names' bytes. */
  default List<BoardInfo> listBoards() {
    List<BoardInfo> boards = new ArrayList<>();
    String after = "";
    while (true) {
      List<BoardInfo> page = call(new Request.ListBoards(after, Limits.MAX_BOARDS_AT_ONCE));
      boards.addAll(page);
      if (page.size() < Limits.MAX_BOARDS_AT_ONCE) {
        return boards;
      }
      after = page.get(page.size() - 1).name();
    }
  }

  /** Returns the number of players on a board. */
  default long size(String board) {
    return describeBoard(board).size();
  }

  /** Applies a value to a player's score, and returns the new and the previous score. */
  default SubmitResult submit(String board, Submission submission) {
    return call(new Request.Submit(board, submission, false));
  }

  /** Like {@link #submit}, and also returns the new and the previous rank. */
  default SubmitResult submitAndRank(String board, Submission submission) {
    return call(new Request.Submit(board, submission, true));
  }

  /** Applies the submissions in order: all of them or, if one fails, none. */
  default List<SubmitResult> submitBatch(String board, List<Submission> submissions) {
    return call(new Request.SubmitBatch(board, submissions));
  }

  /** Takes a player off a board. Returns false if they were not on it. */
  default boolean remove(String board, PlayerId player) {
    return call(new Request.Remove(board, player));
  }

  default OptionalLong score(String board, PlayerId player) {
    return call(new Request.Score(board, player));
  }

  default Optional<Entry> rank(String board, PlayerId player) {
    return call(new Request.Rank(board, player));
  }

  /** Returns each player's entry, in the order asked, all from the same moment. */
  default List<Optional<Entry>> ranks(String board, List<PlayerId> players) {
    return call(new Request.Ranks(board, players));
  }

  default List<Entry> top(String board, int limit) {
    return page(board, 1, limit);
  }

  /** Rows count from 1. Unless ranks are shared, a row's number is its rank. */
  default List<Entry> page(String board, long fromRow, int limit) {
    return call(new Request.Page(board, fromRow, limit));
  }

  /** Returns a player and their neighbours, or nothing if the player is not on the board. */
  default List<Entry> around(String board, PlayerId player, int before, int after) {
    return call(new Request.Around(board, player, before, after));
  }

  /** Returns players with {@code min <= score <= max} in rank order, skipping {@code offset}. */
  default List<Entry> scoreRange(String board, long min, long max, long offset, int limit) {
    return call(new Request.ScoreRange(board, min, max, offset, limit));
  }

  default List<Entry> atScore(String board, long score, long offset, int limit) {
    return scoreRange(board, score, score, offset, limit);
  }

  /** Returns the number of players with {@code min <= score <= max}. */
  default long count(String board, long min, long max) {
    return call(new Request.Count(board, min, max));
  }

  /** Passes a whole board to {@code action} in rank order, as it was when the call began. */
  default void export(String board, Consumer<Entry> action) {
    long cursor = 0;
    do {
      ExportPage page = call(new Request.Export(board, cursor, Limits.MAX_PAGE_ROWS));
      page.entries().forEach(action);
      cursor = page.cursor();
    } while (cursor != 0);
  }

  /**
   * Submits to several boards, in order: to all of them or, if one fails, to none. The results have
   * ranks.
   */
  default List<SubmitResult> submitAll(List<BoardSubmission> parts) {
    return call(new PlayerRequests.SubmitAll(parts, true));
  }

  /** Replaces an entry's metadata, and nothing else. Returns false if there is no such entry. */
  default boolean setMetadata(String board, PlayerId player, String metadata) {
    return call(new PlayerRequests.SetMetadata(board, player, metadata));
  }

  default Optional<Standing> standing(String board, PlayerId player) {
    return call(new Screens.MyStanding(board, player));
  }

  /** Returns the rank that a new player would get with this score now. */
  default long rankOfScore(String board, long score, Long... extraScores) {
    return call(new Screens.RankOfScore(board, score, List.of(extraScores)));
  }

  /** Returns the entry in the last row that has at least this {@link Standing#percentile}. */
  default Optional<Entry> atPercentile(String board, double percentile) {
    return call(new Screens.AtPercentile(board, Percent.of(percentile)));
  }

  /** Returns nothing if the player is not on the board, or in no tier. */
  default Optional<TierPlace> tierRank(String board, PlayerId player) {
    return call(new Screens.TierRank(board, player));
  }

  /** Returns the head counts, the best tier first. */
  default List<TierSize> tierSizes(String board) {
    return call(new Screens.TierSizes(board));
  }

  /** Returns a tier's players from its row {@code from} on; its top is row 1. */
  default List<GroupEntry> tierPage(String board, String tier, long from, int limit) {
    return call(new Screens.TierPage(board, tier, from, limit));
  }

  /** Ranks those of the players who are on the board among themselves. */
  default List<GroupEntry> friends(String board, List<PlayerId> players) {
    return call(new Screens.Friends(board, players));
  }

  /** Returns the entries that follow a cursor now. */
  default List<Entry> pageAfter(String board, Cursor cursor, int limit) {
    return call(new Screens.PageFrom(board, cursor, false, limit));
  }

  /** Returns the entries just before a cursor, in rank order. */
  default List<Entry> pageBefore(String board, Cursor cursor, int limit) {
    return call(new Screens.PageFrom(board, cursor, true, limit));
  }

  /** Returns nothing if the board is empty. */
  default Optional<Statistics> statistics(String board, int buckets) {
    return call(new Screens.Summarise(board, buckets));
  }

  /**
   * Hides a player on every board, present and future. Returns false if they were banned already.
   */
  default boolean ban(PlayerId player) {
    return call(new PlayerRequests.SetBan(null, player, true));
  }

  default boolean ban(String board, PlayerId player) {
    return call(new PlayerRequests.SetBan(requireNonNull(board), player, true));
  }

  /** Lifts a ban from all boards; bans from single ones stay. Returns false if there was none. */
  default boolean unban(PlayerId player) {
    return call(new PlayerRequests.SetBan(null, player, false));
  }

  default boolean unban(String board, PlayerId player) {
    return call(new PlayerRequests.SetBan(requireNonNull(board), player, false));
  }

  /** Lists the bans from one board or, for null, those from all. The oldest is row 1. */
  default List<Ban> bans(@Nullable String board, long from, int limit) {
    return call(new PlayerRequests.ListBans(board, from, limit));
  }

  default PlayerData show(PlayerId player) {
    return call(new PlayerRequests.Show(player));
  }

  /**
   * Removes all that {@link #show} lists, and returns the number of entries. A server's files
   * follow within {@link Limits#PURGE_DELAY}.
   */
  default long erase(PlayerId player) {
    return call(new PlayerRequests.Erase(player));
  }

  /** Returns a player's latest changes on the boards that keep a history. It needs a server. */
  default List<Change> history(PlayerId player, int limit) {
    return call(new History.OfPlayer(player, "", 0, limit)).changes();
  }

  /** Removes every entry. The settings, the bans and the expiry stay. */
  default void clearBoard(String board) {
    call(new Upkeep.Clear(board));
  }

  /** The new name must be unused. */
  default void renameBoard(String board, String newName) {
    call(new Upkeep.Rename(board, newName));
  }

  /** Copies all but the expiry to an unused name, and returns the copy's size. */
  default long copyBoard(String board, String newName) {
    return call(new Upkeep.Copy(board, newName));
  }

  /** Has a board deleted at a time in the future or, for null, never. */
  default void expireBoard(String board, @Nullable Instant at) {
    call(new Upkeep.Expire(board, at));
  }

  /** Removes the players of an adding board who have not scored since a time, and counts them. */
  default long removeInactive(String board, Instant since) {
    return call(new Upkeep.Prune(board, since, false));
  }

  /** Removes the players whose score has not changed since a time, though they may have played. */
  default long removeUnchanged(String board, Instant since) {
    return call(new Upkeep.Prune(board, since, true));
  }

  /**
   * Fills the target with the union of the sources, and returns its size. It must be new, empty, or
   * one of them.
   */
  default long mergeBoards(String target, List<String> sources, Aggregate aggregate) {
    return call(new Upkeep.MergeBoards(target, sources, aggregate));
  }

  /** Lists the periods that have players or are current, earliest first. Rows count from 1. */
  default List<PeriodInfo> periods(String board, long from, int limit) {
    return call(new Periods.ListAll(board, from, limit));
  }

  /** Lists the periods that were sealed after the one with this number, in order. Begin with 0. */
  default List<PeriodInfo> sealedSince(String board, long sealNumber, int limit) {
    return call(new Periods.SealedSince(board, sealNumber, limit));
  }

  /**
   * Stops a period from taking scores, and returns its name. A season without dates ends, and the
   * next begins.
   */
  default String closePeriod(String board, String period) {
    return call(new Periods.Close(board, period));
  }

  /** Makes a closed period's standings final, and returns its name. */
  default String sealPeriod(String board, String period) {
    return call(new Periods.Seal(board, period));
  }

  /** Like {@link #ranks}, with each player's rank in the period before. */
  default List<Optional<RankChange>> rankChanges(String board, List<PlayerId> players) {
    return call(new Periods.RankChanges(board, players));
  }

  /** Makes the server follow its wall clock at once. See {@link AcceptClock}. */
  default void acceptClock(Instant now) {
    call(new AcceptClock(now));
  }
}
