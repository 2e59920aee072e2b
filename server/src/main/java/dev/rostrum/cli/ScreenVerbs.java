package dev.rostrum.cli;

import dev.rostrum.api.Cursor;
import dev.rostrum.api.Entry;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Percent;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Screens;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.text.Field;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The verbs that each show one of a game's screens. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class ScreenVerbs {
  private ScreenVerbs() {}

  @Command(name = "standing", description = "Show a player's rank, percentile, gaps and tier.")
  static final class MyStanding extends PlayerVerbs.OnPlayer {
    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printOne(
          out, Views.standing(client.standing(board, player).orElseThrow(this::absent)));
    }
  }

  @Command(name = "rank-of", description = "Show the rank that a score would get.")
  static final class RankOf extends ClientVerb.OnPeriod {
    @Parameters(
        index = "1..*",
        arity = "1..*",
        paramLabel = "SCORE",
        description = "One for each score column.")
    private List<Long> scores;

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printOne(
          out,
          List.of(
              new Field(
                  "rank",
                  client.call(
                      new Screens.RankOfScore(
                          board, scores.get(0), scores.subList(1, scores.size()))))));
    }
  }

  @Command(name = "percentile", description = "Show the score at a percentile.")
  static final class AtPercentile extends ClientVerb.OnPeriod {
    @Parameters(index = "1", paramLabel = "P", description = "0 to 100, where 100 is rank 1.")
    private String percentile;

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      Entry entry =
          client
              .call(new Screens.AtPercentile(board, Percent.parse(percentile)))
              .orElseThrow(() -> ErrorCode.BAD_REQUEST.exception("board '%s' is empty", board));
      format.printOne(out, Views.entry(entry));
    }
  }

  @Command(name = "tiers", description = "Show each tier's head count.")
  static final class HeadCounts extends ClientVerb.OnPeriod {
    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printAll(out, client.tierSizes(board).stream().map(Views::tierSize).toList());
    }
  }

  @Command(name = "friends", description = "Rank some players among themselves.")
  static final class Friends extends ClientVerb.OnPeriod {
    @Parameters(index = "1..*", arity = "1..*", paramLabel = "PLAYER", description = "Their ids.")
    private List<PlayerId> players;

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printGroup(out, "friend_rank", client.friends(board, players));
    }
  }

  @Command(name = "page", description = "List players from a cursor on, each with a cursor.")
  static final class Page extends ClientVerb.OnPeriod {
    @ArgGroup private From from = new From();

    static final class From {
      @Option(
          names = "--after",
          paramLabel = "CURSOR",
          description = "The last cursor of the page before.")
      String after = "";

      @Option(
          names = "--before",
          paramLabel = "CURSOR",
          description = "The first cursor of the page after.")
      @Nullable String before;

      @Option(names = "--last", description = "The board's last page.")
      boolean last;
    }

    @Option(names = "--limit", paramLabel = "N", description = "The most players to list.")
    private int limit = 10;

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      Cursor cursor = new Cursor(from.before == null ? from.after : from.before);
      List<Entry> entries =
          from.last || from.before != null
              ? client.pageBefore(board, cursor, limit)
              : client.pageAfter(board, cursor, limit);
      format.printAll(out, entries.stream().map(Views::entryWithCursor).toList());
    }
  }
}
