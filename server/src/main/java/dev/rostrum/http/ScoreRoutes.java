package dev.rostrum.http;

import dev.rostrum.api.BoardSubmission;
import dev.rostrum.api.Imports;
import dev.rostrum.api.Operator;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.text.Field;
import dev.rostrum.text.Views;
import java.util.List;
import java.util.stream.IntStream;

/** The operations that change entries. */
final class ScoreRoutes {
  static final String SUBMISSION =
      "player:id value:whole value2?:whole value3?:whole value4?:whole value5?:whole op?:op at?:time metadata?:text reason:text=";
  static final String PART = "board:text " + SUBMISSION;

  private static final Shape ITEM_SHAPE = Shape.of(SUBMISSION);
  private static final Shape PART_SHAPE = Shape.of(PART);

  static final List<Route<?>> ALL =
      List.of(
          Route.of(
              "POST ~/submit",
              "Apply a value to a player's score",
              SUBMISSION + " ranks:bool=true",
              "Submitted",
              in -> new Request.Submit(in.board, submission(in), in.flag("ranks")),
              (result, in) -> Views.submitted(in.player(), result)),
          Route.of(
              "POST ~/batch",
              "Apply many values in order, all or none",
              "submissions:[Submission]",
              "results:[Submitted]",
              in -> new Request.SubmitBatch(in.board, submissions(in)),
              (results, in) ->
                  results(results, in.objects("submissions", ITEM_SHAPE, Inputs::player))),
          Route.of(
              "POST /v1/submit",
              "Write to several boards, all or none",
              "submissions:[BoardSubmission]",
              "results:[Submitted]",
              in ->
                  new PlayerRequests.SubmitAll(
                      in.objects(
                          "submissions",
                          PART_SHAPE,
                          part -> new BoardSubmission(part.text("board"), submission(part))),
                      true),
              (results, in) ->
                  results(results, in.objects("submissions", PART_SHAPE, Inputs::player))),
          Route.single(
              "PUT ~/metadata",
              "Replace an entry's metadata",
              "player:id metadata:text",
              "found:bool",
              in -> new PlayerRequests.SetMetadata(in.board, in.player(), in.text("metadata"))),
          Route.single(
              "DELETE ~/entry",
              "Take a player off a board",
              "player:id",
              "removed:bool",
              in -> new Request.Remove(in.board, in.player())),
          Route.single(
              "GET ~/import",
              "Learn how many of an import's rows are in",
              "id:whole",
              "rows:int",
              in -> new Imports.Progress(in.board, in.number("id"), false)),
          Route.single(
              "POST ~/import/begin",
              "Begin or resume an import, and learn how many of its rows are in",
              "id:whole afresh:bool=false",
              "rows:int",
              in -> new Imports.Begin(in.board, in.number("id"), in.flag("afresh"))),
          Route.single(
              "POST ~/import/rows",
              "Apply an import's next rows",
              "id:whole offset:int totals:bool=false submissions:[Submission]",
              "missed:int",
              in ->
                  Imports.Rows.of(
                      in.board,
                      in.number("id"),
                      in.number("offset"),
                      in.flag("totals"),
                      submissions(in))),
          Route.single(
              "POST ~/import/end",
              "End an import",
              "id:whole",
              "",
              in -> new Imports.End(in.board, in.number("id"))));

  private ScoreRoutes() {}

  private static Submission submission(Inputs in) {
    return new Submission(
        in.player(),
        in.number("value"),
        in.has("op") ? in.choice("op", Operator.BY_CODE) : null,
        in.optional("at", Inputs::time),
        in.furtherColumns("value"),
        in.optional("metadata", Inputs::text),
        in.text("reason"));
  }

  private static List<Submission> submissions(Inputs in) {
    return in.objects("submissions", ITEM_SHAPE, ScoreRoutes::submission);
  }

  private static List<Field> results(List<SubmitResult> results, List<PlayerId> players) {
    return List.of(
        Field.table(
            "results",
            IntStream.range(0, results.size()).boxed().toList(),
            i -> Views.submitted(players.get(i), results.get(i))));
  }
}
