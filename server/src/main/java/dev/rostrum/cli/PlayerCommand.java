package dev.rostrum.cli;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.History;
import dev.rostrum.api.Limits;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.RostrumException;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.text.Field;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The verbs about a player across boards. */
@Command(
    name = "player",
    description = "Ban, unban, show or erase a player, or list their history.",
    subcommands = {
      PlayerCommand.BanPlayer.class,
      PlayerCommand.Unban.class,
      PlayerCommand.ListBans.class,
      PlayerCommand.Show.class,
      PlayerCommand.ListChanges.class,
      PlayerCommand.Erase.class
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class PlayerCommand {
  abstract static class OnPlayer extends ClientVerb {
    @Parameters(index = "0", paramLabel = "PLAYER", description = "The player's id.")
    PlayerId player;

    @Mixin Format format;
  }

  abstract static class SetBan extends OnPlayer {
    @Option(names = "--board", paramLabel = "BOARD", description = "On this board, and not on all.")
    @Nullable String board;

    void print(PrintWriter out, boolean banned) throws IOException {
      format.printOne(
          out,
          List.of(
              new Field("player", player), new Field("board", board), new Field("banned", banned)));
    }
  }

  @Command(
      name = "ban",
      description = "Hide a player. Their later scores are kept, and hidden too.")
  static final class BanPlayer extends SetBan {
    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      client.call(new PlayerRequests.SetBan(board, player, true));
      print(out, true);
    }
  }

  @Command(name = "unban", description = "Lift a ban, and put the player back in their place.")
  static final class Unban extends SetBan {
    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      if (!client.call(new PlayerRequests.SetBan(board, player, false))) {
        throw ErrorCode.BAD_REQUEST.exception(
            "player '%s' has no ban from %s; see rostrum player show",
            player, board == null ? "all boards" : "board '" + board + "'");
      }
      print(out, false);
    }
  }

  @Command(name = "bans", description = "List the bans from all boards, or from one, oldest first.")
  static final class ListBans extends ClientVerb {
    @Option(
        names = "--board",
        paramLabel = "BOARD",
        description = "Those from this board, and not those from all.")
    private @Nullable String board;

    @Option(names = "--from", paramLabel = "ROW", description = "The first row.")
    private long from = 1;

    @Option(names = "--limit", paramLabel = "N", description = "The most players to list.")
    private int limit = 100;

    @Mixin private Format format;

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printAll(out, client.bans(board, from, limit).stream().map(Views::ban).toList());
    }
  }

  @Command(name = "show", description = "List everything held on a player.")
  static final class Show extends OnPlayer {
    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printOne(out, Views.playerData(player, client.show(player)));
    }
  }

  @Command(
      name = "history",
      description = "List a player's changes on the boards that keep a history, newest first.")
  static final class ListChanges extends OnPlayer {
    @Option(
        names = "--board",
        paramLabel = "BOARD",
        description = "Only this board, or this period of one.")
    private @Nullable String board;

    @Option(
        names = "--before",
        paramLabel = "ID",
        description = "Only those before the one with this id.")
    private @Nullable Long before;

    @Option(names = "--limit", paramLabel = "N", description = "The most changes to list.")
    private int limit = 20;

    @Override
    Duration timeout() {
      return Duration.ofMinutes(1);
    }

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      History.Page page =
          client.call(
              new History.OfPlayer(
                  player,
                  Objects.requireNonNullElse(board, ""),
                  Objects.requireNonNullElse(before, 0L),
                  limit));
      format.printAll(out, page.changes().stream().map(Views::change).toList());
      if (page.behind() > 0) {
        spec.commandLine()
            .getErr()
            .println(
                "The newest may be missing: "
                    + page.behind()
                    + " changes have yet to reach the database.");
        spec.commandLine().getErr().flush();
      }
    }
  }

  @Command(
      name = "erase",
      description = "Remove all that is held on a player, bans and history included.")
  static final class Erase extends OnPlayer {
    @Option(names = "--now", description = "Wait until the id is gone from the node's files, too.")
    private boolean now;

    @Override
    Duration timeout() {
      return SLOW;
    }

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      long entries = client.erase(player);
      try {
        if (now) {
          client.purge();
        }
      } catch (RostrumException e) {
        throw e.code()
            .exception(
                "the player is erased from the boards, but perhaps not from every file: %s",
                e.getMessage());
      }
      format.printOne(
          out,
          List.of(
              new Field("erased", player),
              new Field("entries", entries),
              new Field(
                  "files",
                  now
                      ? "purged"
                      : "purge begins within " + Limits.PURGE_DELAY.toMinutes() + " minutes")));
    }
  }
}
