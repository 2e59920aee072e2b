package dev.rostrum.http;

import dev.rostrum.api.Cursor;
import dev.rostrum.api.Percent;
import dev.rostrum.api.Periods;
import dev.rostrum.api.Request;
import dev.rostrum.api.Screens;
import dev.rostrum.text.Field;
import dev.rostrum.text.Views;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The reads of a board. */
final class ReadRoutes {
  private static final String ENTRIES = "entries:[Entry]";

  static final List<Route<?>> ALL =
      List.of(
          Route.of(
              "GET ~/score",
              "A player's score",
              "player:id",
              "score:score",
              in -> new Request.Score(in.board, in.player()),
              (score, in) ->
                  List.of(Field.score("score", score.orElseThrow(Problem::noSuchPlayer)))),
          Route.of(
              "GET ~/rank",
              "A player's rank and score",
              "player:id",
              "Entry",
              in -> new Request.Rank(in.board, in.player()),
              (entry, in) -> Views.entry(entry.orElseThrow(Problem::noSuchPlayer))),
          Route.of(
              "GET ~/standing",
              "A player's rank, percentile, gaps and tier",
              "player:id",
              "Standing",
              in -> new Screens.MyStanding(in.board, in.player()),
              (standing, in) -> Views.standing(standing.orElseThrow(Problem::noSuchPlayer))),
          Route.list(
              "GET ~/top",
              "The players from a row on",
              "from:int=1 limit:int=10",
              ENTRIES,
              in -> new Request.Page(in.board, in.number("from"), in.count("limit")),
              Views::entry),
          Route.list(
              "GET ~/around",
              "A player and their neighbours, or nobody",
              "player:id before:int=3 after:int=3",
              ENTRIES,
              in ->
                  new Request.Around(in.board, in.player(), in.count("before"), in.count("after")),
              Views::entry),
          Route.list(
              "GET ~/page",
              "The players after a cursor, or before it; none stands for the board's edge",
              "cursor:text= backward:bool=false limit:int=10",
              "entries:[PagedEntry]",
              in ->
                  new Screens.PageFrom(
                      in.board,
                      new Cursor(in.text("cursor")),
                      in.flag("backward"),
                      in.count("limit")),
              Views::entryWithCursor),
          Route.list(
              "GET ~/range",
              "The players in a range of scores",
              "min:whole max:whole offset:int=0 limit:int=10",
              ENTRIES,
              in ->
                  new Request.ScoreRange(
                      in.board,
                      in.number("min"),
                      in.number("max"),
                      in.number("offset"),
                      in.count("limit")),
              Views::entry),
          Route.single(
              "GET ~/count",
              "Count the players in a range of scores",
              "min:whole max:whole",
              "count:int",
              in -> new Request.Count(in.board, in.number("min"), in.number("max"))),
          Route.single(
              "GET ~/rank-of",
              "The rank that a score would get",
              "score:whole score2?:whole score3?:whole score4?:whole score5?:whole",
              "rank:int",
              in ->
                  new Screens.RankOfScore(
                      in.board, in.number("score"), in.furtherColumns("score"))),
          Route.of(
              "GET ~/percentile",
              "The entry at a percentile, where 100 is rank 1",
              "p:text",
              "Entry",
              in -> new Screens.AtPercentile(in.board, in.parsed("p", Percent::parse)),
              (entry, in) -> Views.entry(entry.orElseThrow(Problem::noSuchPlayer))),
          Route.of(
              "GET ~/stats",
              "The range, mean, quantiles and histogram of the scores",
              "buckets:int=10",
              "Statistics",
              in -> new Screens.Summarise(in.board, in.count("buckets")),
              (scores, in) -> Views.statistics(scores)),
          Route.list(
              "GET ~/tiers",
              "Each tier's head count",
              "",
              "tiers:[TierSize]",
              in -> new Screens.TierSizes(in.board),
              Views::tierSize),
          Route.list(
              "GET ~/tiers/top",
              "A tier's players from a row on",
              "tier:text from:int=1 limit:int=10",
              "entries:[TierEntry]",
              in ->
                  new Screens.TierPage(
                      in.board, in.text("tier"), in.number("from"), in.count("limit")),
              each -> Views.groupEntry("tier_rank", each)),
          Route.of(
              "GET ~/tiers/rank",
              "A player's place in their tier, if they have one",
              "player:id",
              Schemas.TIER_PLACE,
              in -> new Screens.TierRank(in.board, in.player()),
              (place, in) -> Views.tierPlace(place)),
          Route.of(
              "POST ~/ranks",
              "The entries of those players who are on the board, in the order asked",
              "players:[id]",
              ENTRIES,
              in -> new Request.Ranks(in.board, in.players()),
              (entries, in) -> found(entries, Views::entry)),
          Route.of(
              "POST ~/rank-changes",
              "The same, with the ranks in the period before",
              "players:[id]",
              "entries:[RankChange]",
              in -> new Periods.RankChanges(in.board, in.players()),
              (changes, in) -> found(changes, Views::rankChange)),
          Route.list(
              "POST ~/friends",
              "Rank some players among themselves",
              "players:[id]",
              "entries:[FriendEntry]",
              in -> new Screens.Friends(in.board, in.players()),
              each -> Views.groupEntry("friend_rank", each)),
          Route.of(
              "POST ~/export",
              "A page of one moment of the board; begin with the cursor 0, and go on until it is 0 again",
              "cursor:whole=0 limit:int=1000",
              "cursor:score size:int " + ENTRIES,
              in -> new Request.Export(in.board, in.number("cursor"), in.count("limit")),
              (page, in) ->
                  List.of(
                      Field.score("cursor", page.cursor()),
                      new Field("size", page.size()),
                      Field.table("entries", page.entries(), Views::entry))));

  private ReadRoutes() {}

  private static <T> List<Field> found(List<Optional<T>> items, Function<T, List<Field>> view) {
    return List.of(Field.table("entries", items.stream().flatMap(Optional::stream).toList(), view));
  }
}
