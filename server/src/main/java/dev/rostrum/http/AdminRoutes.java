package dev.rostrum.http;

import dev.rostrum.api.AcceptClock;
import dev.rostrum.api.Clusters;
import dev.rostrum.api.ErasureList;
import dev.rostrum.api.History;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.Request;
import dev.rostrum.text.ErasureListJson;
import dev.rostrum.text.Field;
import dev.rostrum.text.Views;
import java.util.List;

/** The operations on a player across boards, and on the node. */
final class AdminRoutes {
  private static final String CHANGES = "changes:[Change] cursor:int behind:int";

  static final List<Route<?>> ALL =
      List.of(
          Route.list(
              "GET /v1/bans",
              "List the bans from one board, or those from all",
              "board?:text from:int=1 limit:int=100",
              "bans:[Ban]",
              in ->
                  new PlayerRequests.ListBans(
                      in.optional("board", Inputs::text), in.number("from"), in.count("limit")),
              Views::ban),
          Route.single(
              "PUT /v1/bans",
              "Hide a player on one board, or on all",
              "player:id board?:text",
              "changed:bool",
              in -> ban(in, true)),
          Route.single(
              "DELETE /v1/bans",
              "Lift a ban",
              "player:id board?:text",
              "changed:bool",
              in -> ban(in, false)),
          Route.of(
              "GET /v1/player",
              "Everything held on a player, apart from their history",
              "player:id",
              "player:text banned_everywhere:bool boards:[Held]",
              in -> new PlayerRequests.Show(in.player()),
              (data, in) -> Views.playerData(in.player(), data)),
          Route.single(
              "DELETE /v1/player",
              "Erase a player",
              "player:id",
              "entries:int",
              in -> new PlayerRequests.Erase(in.player())),
          Route.of(
              "GET /v1/player/history",
              "A player's changes, the newest first",
              "player:id board:text= cursor:int=0 limit:int=100",
              CHANGES,
              in ->
                  new History.OfPlayer(
                      in.player(), in.text("board"), in.number("cursor"), in.count("limit")),
              AdminRoutes::changes),
          Route.of(
              "GET ~/past-standings",
              "Each player's latest change by a time, a page at a time",
              "as_of:time cursor:int=0",
              CHANGES,
              in -> new History.Standings(in.board, in.time("as_of"), in.number("cursor")),
              AdminRoutes::changes),
          Route.single(
              "POST /v1/snapshot",
              "Write a snapshot, and wait until it is on disk",
              "",
              "",
              in -> Request.Control.SNAPSHOT),
          Route.single(
              "POST /v1/purge",
              "Rid the node's files of every erased player, and wait for that",
              "",
              "",
              in -> Request.Control.PURGE),
          Route.of(
              "GET /v1/erasures",
              "A page of the list of erasures, as keyed hashes, for a restore",
              "cursor:int=0 limit:int=" + ErasureList.MAX_PAGE_ERASURES + " include_key:bool=false",
              ErasureListJson.SHAPE,
              in ->
                  new ErasureList.Read(
                      in.number("cursor"), in.count("limit"), in.flag("include_key"), false),
              (page, in) -> ErasureListJson.toFields(page)),
          Route.single(
              "DELETE /v1/recovery-files",
              "Delete the before-repair-*, .damaged and .torn files, which a purge leaves",
              "",
              "deleted:int",
              in -> new NodeRequests.DeleteRecoveryFiles()),
          Route.single(
              "POST /v1/clock/accept",
              "Make the node follow its wall clock at once, if that is within 5 minutes of now",
              "now:time",
              "",
              in -> new AcceptClock(in.time("now"))),
          Route.list(
              "GET /v1/cluster",
              "The cluster's nodes; none for a single node",
              "",
              "nodes:[Node]",
              in -> new Clusters.Status(true),
              Views::member),
          Route.single(
              "PUT /v1/cluster/nodes",
              "Add a running node, and wait until it has caught up",
              "node:text address:text",
              "",
              in -> new Clusters.Reform(Clusters.Action.ADD, in.text("node"), in.text("address"))),
          Route.single(
              "DELETE /v1/cluster/nodes",
              "Remove a node",
              "node:text",
              "",
              in -> new Clusters.Reform(Clusters.Action.REMOVE, in.text("node"), "")),
          Route.single(
              "PUT /v1/cluster/leader",
              "Make a node, or any other, the leader",
              "node:text=",
              "",
              in -> new Clusters.Reform(Clusters.Action.TRANSFER_LEADER, in.text("node"), "")));

  private AdminRoutes() {}

  private static Request<Boolean> ban(Inputs in, boolean banned) {
    return new PlayerRequests.SetBan(in.optional("board", Inputs::text), in.player(), banned);
  }

  private static List<Field> changes(History.Page page, Inputs in) {
    return List.of(
        Field.table("changes", page.changes(), Views::change),
        new Field("cursor", page.cursor()),
        new Field("behind", page.behind()));
  }
}
