package dev.rostrum.api;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The operations of {@link Leaderboards}, without waiting. A future that fails holds a {@link
 * RostrumException}.
 */
public interface AsyncLeaderboards {
  <R> CompletableFuture<R> call(Request<R> request);

  default AsyncLeaderboards withKey(String idempotencyKey) {
    AsyncLeaderboards plain = this;
    return new AsyncLeaderboards() {
      @Override
      public <R> CompletableFuture<R> call(Request<R> write) {
        return plain.call(new KeyedWrite<>(idempotencyKey, write));
      }
    };
  }

  default CompletableFuture<Boolean> createBoard(String board, BoardSettings settings) {
    return call(new Request.CreateBoard(board, settings));
  }

  default CompletableFuture<Done> dropBoard(String board) {
    return call(new Request.DropBoard(board));
  }

  default CompletableFuture<BoardInfo> describeBoard(String board) {
    return call(new Request.DescribeBoard(board));
  }

  default CompletableFuture<List<BoardInfo>> listBoards(String after, int limit) {
    return call(new Request.ListBoards(after, limit));
  }

  default CompletableFuture<Long> size(String board) {
    return describeBoard(board).thenApply(BoardInfo::size);
  }

  default CompletableFuture<SubmitResult> submit(String board, Submission submission) {
    return call(new Request.Submit(board, submission, false));
  }

  default CompletableFuture<SubmitResult> submitAndRank(String board, Submission submission) {
    return call(new Request.Submit(board, submission, true));
  }

  default CompletableFuture<List<SubmitResult>> submitBatch(
      String board, List<Submission> submissions) {
    return call(new Request.SubmitBatch(board, submissions));
  }

  default CompletableFuture<Boolean> remove(String board, PlayerId player) {
    return call(new Request.Remove(board, player));
  }

  default CompletableFuture<OptionalLong> score(String board, PlayerId player) {
    return call(new Request.Score(board, player));
  }

  default CompletableFuture<Optional<Entry>> rank(String board, PlayerId player) {
    return call(new Request.Rank(board, player));
  }

  default CompletableFuture<List<Optional<Entry>>> ranks(String board, List<PlayerId> players) {
    return call(new Request.Ranks(board, players));
  }

  default CompletableFuture<List<Entry>> top(String board, int limit) {
    return page(board, 1, limit);
  }

  default CompletableFuture<List<Entry>> page(String board, long fromRow, int limit) {
    return call(new Request.Page(board, fromRow, limit));
  }

  default CompletableFuture<List<Entry>> around(
      String board, PlayerId player, int before, int after) {
    return call(new Request.Around(board, player, before, after));
  }

  default CompletableFuture<List<Entry>> scoreRange(
      String board, long min, long max, long offset, int limit) {
    return call(new Request.ScoreRange(board, min, max, offset, limit));
  }

  default CompletableFuture<List<Entry>> atScore(String board, long score, long offset, int limit) {
    return scoreRange(board, score, score, offset, limit);
  }

  default CompletableFuture<Long> count(String board, long min, long max) {
    return call(new Request.Count(board, min, max));
  }

  default CompletableFuture<List<SubmitResult>> submitAll(List<BoardSubmission> parts) {
    return call(new PlayerRequests.SubmitAll(parts, true));
  }

  default CompletableFuture<Boolean> setMetadata(String board, PlayerId player, String metadata) {
    return call(new PlayerRequests.SetMetadata(board, player, metadata));
  }

  default CompletableFuture<Optional<Standing>> standing(String board, PlayerId player) {
    return call(new Screens.MyStanding(board, player));
  }

  default CompletableFuture<Long> rankOfScore(String board, long score, Long... extraScores) {
    return call(new Screens.RankOfScore(board, score, List.of(extraScores)));
  }

  default CompletableFuture<Optional<Entry>> atPercentile(String board, double percentile) {
    return call(new Screens.AtPercentile(board, Percent.of(percentile)));
  }

  default CompletableFuture<Optional<TierPlace>> tierRank(String board, PlayerId player) {
    return call(new Screens.TierRank(board, player));
  }

  default CompletableFuture<List<TierSize>> tierSizes(String board) {
    return call(new Screens.TierSizes(board));
  }

  default CompletableFuture<List<GroupEntry>> tierPage(
      String board, String tier, long from, int limit) {
    return call(new Screens.TierPage(board, tier, from, limit));
  }

  default CompletableFuture<List<GroupEntry>> friends(String board, List<PlayerId> players) {
    return call(new Screens.Friends(board, players));
  }

  default CompletableFuture<List<Entry>> pageAfter(String board, Cursor cursor, int limit) {
    return call(new Screens.PageFrom(board, cursor, false, limit));
  }

  default CompletableFuture<List<Entry>> pageBefore(String board, Cursor cursor, int limit) {
    return call(new Screens.PageFrom(board, cursor, true, limit));
  }

  default CompletableFuture<Optional<Statistics>> statistics(String board, int buckets) {
    return call(new Screens.Summarise(board, buckets));
  }

  default CompletableFuture<Boolean> ban(PlayerId player) {
    return call(new PlayerRequests.SetBan(null, player, true));
  }

  default CompletableFuture<Boolean> ban(String board, PlayerId player) {
    return call(new PlayerRequests.SetBan(requireNonNull(board), player, true));
  }

  default CompletableFuture<Boolean> unban(PlayerId player) {
    return call(new PlayerRequests.SetBan(null, player, false));
  }

  default CompletableFuture<Boolean> unban(String board, PlayerId player) {
    return call(new PlayerRequests.SetBan(requireNonNull(board), player, false));
  }

  default CompletableFuture<List<Ban>> bans(@Nullable String board, long from, int limit) {
    return call(new PlayerRequests.ListBans(board, from, limit));
  }

  default CompletableFuture<PlayerData> show(PlayerId player) {
    return call(new PlayerRequests.Show(player));
  }

  default CompletableFuture<Long> erase(PlayerId player) {
    return call(new PlayerRequests.Erase(player));
  }

  default CompletableFuture<List<Change>> history(PlayerId player, int limit) {
    return call(new History.OfPlayer(player, "", 0, limit)).thenApply(History.Page::changes);
  }

  default CompletableFuture<Done> clearBoard(String board) {
    return call(new Upkeep.Clear(board));
  }

  default CompletableFuture<Done> renameBoard(String board, String newName) {
    return call(new Upkeep.Rename(board, newName));
  }

  default CompletableFuture<Long> copyBoard(String board, String newName) {
    return call(new Upkeep.Copy(board, newName));
  }

  default CompletableFuture<Done> expireBoard(String board, @Nullable Instant at) {
    return call(new Upkeep.Expire(board, at));
  }

  default CompletableFuture<Long> removeInactive(String board, Instant since) {
    return call(new Upkeep.Prune(board, since, false));
  }

  default CompletableFuture<Long> removeUnchanged(String board, Instant since) {
    return call(new Upkeep.Prune(board, since, true));
  }

  default CompletableFuture<Long> mergeBoards(
      String target, List<String> sources, Aggregate aggregate) {
    return call(new Upkeep.MergeBoards(target, sources, aggregate));
  }

  default CompletableFuture<List<PeriodInfo>> periods(String board, long from, int limit) {
    return call(new Periods.ListAll(board, from, limit));
  }

  default CompletableFuture<List<PeriodInfo>> sealedSince(
      String board, long sealNumber, int limit) {
    return call(new Periods.SealedSince(board, sealNumber, limit));
  }

  default CompletableFuture<String> closePeriod(String board, String period) {
    return call(new Periods.Close(board, period));
  }

  default CompletableFuture<String> sealPeriod(String board, String period) {
    return call(new Periods.Seal(board, period));
  }

  default CompletableFuture<List<Optional<RankChange>>> rankChanges(
      String board, List<PlayerId> players) {
    return call(new Periods.RankChanges(board, players));
  }

  default CompletableFuture<Done> acceptClock(Instant now) {
    return call(new AcceptClock(now));
  }
}
