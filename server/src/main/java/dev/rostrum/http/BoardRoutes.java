package dev.rostrum.http;

import dev.rostrum.api.Aggregate;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Guards;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.Periods;
import dev.rostrum.api.RankStyle;
import dev.rostrum.api.Request;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Season;
import dev.rostrum.api.Tiers;
import dev.rostrum.api.Ties;
import dev.rostrum.api.Upkeep;
import dev.rostrum.text.Values;
import dev.rostrum.text.Views;
import java.time.DayOfWeek;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The operations on whole boards and their periods. */
final class BoardRoutes {
  private static final String SCHEDULE =
      "zone:text=UTC week_start:text=monday reset_hour:int=0 seasons?:[text] grace:span=5m review:bool=false retain?:span carry_over?:text";
  private static final String SETTINGS =
      "order:text=desc op:op=add ties:first|last|id=first ranks:ordinal|competition|dense=ordinal tiers?:text"
          + " min_score?:whole max_score?:whole min_value?:whole max_value?:whole cap:int=0 history:bool=false periods?:text "
          + SCHEDULE;

  static final List<Route<?>> ALL =
      List.of(
          Route.list(
              "GET /v1/boards",
              "List the boards whose names come after one",
              "after:text= limit:int=100",
              "boards:[Board]",
              in -> new Request.ListBoards(in.text("after"), in.count("limit")),
              Views::board),
          Route.single(
              "PUT ~",
              "Create a board; repeating this is harmless",
              SETTINGS,
              "created:bool",
              in -> new Request.CreateBoard(in.board, settings(in))),
          Route.of(
              "GET ~",
              "Describe a board",
              "",
              "Board",
              in -> new Request.DescribeBoard(in.board),
              (board, in) -> Views.board(board)),
          Route.single(
              "DELETE ~",
              "Delete a board and its scores",
              "",
              "",
              in -> new Request.DropBoard(in.board)),
          Route.single(
              "POST ~/clear", "Remove every entry", "", "", in -> new Upkeep.Clear(in.board)),
          Route.single(
              "POST ~/rename",
              "Give a board another name",
              "to:text",
              "",
              in -> new Upkeep.Rename(in.board, in.text("to"))),
          Route.single(
              "POST ~/copy",
              "Copy a board to an unused name",
              "to:text",
              "size:int",
              in -> new Upkeep.Copy(in.board, in.text("to"))),
          Route.single(
              "PUT ~/expiry",
              "Have a board deleted later",
              "at:time",
              "",
              in -> new Upkeep.Expire(in.board, in.time("at"))),
          Route.single(
              "DELETE ~/expiry",
              "Keep a board after all",
              "",
              "",
              in -> new Upkeep.Expire(in.board, null)),
          Route.single(
              "POST ~/prune",
              "Remove the players who have been idle since a time",
              "since:time even_if_active:bool=false",
              "removed:int",
              in -> new Upkeep.Prune(in.board, in.time("since"), in.flag("even_if_active"))),
          Route.single(
              "POST ~/merge",
              "Fill a board with the union of others",
              "sources:[text] by:sum|min|max",
              "size:int",
              in ->
                  new Upkeep.MergeBoards(
                      in.board, in.texts("sources"), in.choice("by", Aggregate.BY_CODE))),
          Route.list(
              "GET ~/periods",
              "List the periods that have players or are current",
              "from:int=1 limit:int=1000",
              "periods:[Period]",
              in -> new Periods.ListAll(in.board, in.number("from"), in.count("limit")),
              Views::period),
          Route.list(
              "GET ~/periods/sealed",
              "List the periods sealed after the one with a seal number",
              "since:int=0 limit:int=1000",
              "periods:[Period]",
              in -> new Periods.SealedSince(in.board, in.number("since"), in.count("limit")),
              Views::period),
          Route.single(
              "POST ~/periods/close",
              "Stop a period from taking scores",
              "period:text",
              "period:text",
              in -> new Periods.Close(in.board, in.text("period"))),
          Route.single(
              "POST ~/periods/seal",
              "Make a closed period's standings final",
              "period:text",
              "period:text",
              in -> new Periods.Seal(in.board, in.text("period"))));

  private BoardRoutes() {}

  private static BoardSettings settings(Inputs in) {
    List<Order> orders =
        Stream.of(in.text("order").split(",", -1))
            .map(word -> Inputs.choice("order", word, Order.BY_CODE))
            .toList();
    return new BoardSettings(
        orders.get(0),
        in.choice("op", Operator.BY_CODE),
        in.choice("ties", Ties.BY_CODE),
        in.choice("ranks", RankStyle.BY_CODE),
        orders.subList(1, orders.size()),
        in.has("tiers") ? in.parsed("tiers", Tiers::parse) : Tiers.NONE,
        Guards.of(
            in.optional("min_score", Inputs::number),
            in.optional("max_score", Inputs::number),
            in.optional("min_value", Inputs::number),
            in.optional("max_value", Inputs::number),
            in.count("cap")),
        schedule(in),
        in.flag("history"));
  }

  private static Schedule schedule(Inputs in) {
    if (!in.has("periods")) {
      Shape.of(SCHEDULE).members().keySet().stream()
          .filter(in::has)
          .findAny()
          .ifPresent(
              name -> {
                throw ErrorCode.BAD_REQUEST.exception("'%s' needs 'periods'", name);
              });
      return Schedule.NONE;
    }
    return new Schedule(
        in.parsed("periods", Schedule::of).cycles(),
        in.has("seasons") ? in.texts("seasons").stream().map(Season::parse).toList() : List.of(),
        in.parsed("zone", Schedule::parseZone),
        in.choice("week_start", List.of(DayOfWeek.values())),
        in.count("reset_hour"),
        in.duration("grace"),
        in.flag("review"),
        in.has("retain") ? in.duration("retain") : Duration.ZERO,
        in.has("carry_over") ? in.parsed("carry_over", Values::share) : 0);
  }
}
