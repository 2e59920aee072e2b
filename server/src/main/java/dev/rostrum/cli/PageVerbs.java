package dev.rostrum.cli;

import dev.rostrum.api.Entry;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.RankChange;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.text.Field;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The verbs about a run of ranks. */
final class PageVerbs {
  private PageVerbs() {}

  /** Adds each player's rank in the period before to their row, on request. */
  static final class ChangeOption {
    @Option(
        names = "--change",
        description = "Also show the change in rank since the period before.")
    private boolean wanted;

    List<List<Field>> rows(Leaderboards client, String board, List<Entry> entries) {
      if (!wanted) {
        return entries.stream().map(Views::entry).toList();
      }
      List<Optional<RankChange>> changes =
          client.rankChanges(board, entries.stream().map(Entry::player).toList());
      return IntStream.range(0, entries.size())
          .mapToObj(
              i ->
                  new RankChange(
                      entries.get(i),
                      changes.get(i).map(RankChange::previousRank).orElse(OptionalLong.empty())))
          .map(Views::rankChange)
          .toList();
    }
  }

  @Command(name = "top", description = "List players from a rank on.")
  static final class Top extends ClientVerb.OnPeriod {
    @Option(
        names = "--from",
        paramLabel = "ROW",
        description = "The first row, which is its rank unless ranks are shared.")
    private long from = 1;

    @Option(names = "--limit", paramLabel = "N", description = "The most players to list.")
    private int limit = 10;

    @Option(names = "--tier", paramLabel = "NAME", description = "Only this tier.")
    private @Nullable String tier;

    @Mixin private ChangeOption change = new ChangeOption();

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      if (tier == null) {
        format.printAll(out, change.rows(client, board, client.page(board, from, limit)));
      } else if (change.wanted) {
        throw new IllegalArgumentException("--change does not go with --tier");
      } else {
        format.printGroup(out, "tier_rank", client.tierPage(board, tier, from, limit));
      }
    }
  }

  @Command(name = "around", description = "List a player and their neighbours.")
  static final class Around extends PlayerVerbs.OnPlayer {
    @Option(names = "--before", paramLabel = "N", description = "Players above.")
    private int before = 3;

    @Option(names = "--after", paramLabel = "N", description = "Players below.")
    private int after = 3;

    @Mixin private ChangeOption change = new ChangeOption();

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      List<Entry> entries = client.around(board, player, before, after);
      if (entries.isEmpty()) {
        throw absent();
      }
      format.printAll(out, change.rows(client, board, entries));
    }
  }

  abstract static class OnScores extends ClientVerb.OnPeriod {
    @Parameters(
        index = "1",
        paramLabel = "MIN",
        showDefaultValue = CommandLine.Help.Visibility.NEVER,
        description = "The lowest score.")
    long min;

    @Parameters(
        index = "2",
        paramLabel = "MAX",
        showDefaultValue = CommandLine.Help.Visibility.NEVER,
        description = "The highest score.")
    long max;
  }

  @Command(name = "range", description = "List the players in a range of scores.")
  static final class Range extends OnScores {
    @Option(names = "--offset", paramLabel = "N", description = "Players to skip.")
    private long offset;

    @Option(names = "--limit", paramLabel = "N", description = "The most players to list.")
    private int limit = 10;

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printEntries(out, client.scoreRange(board, min, max, offset, limit));
    }
  }

  @Command(name = "count", description = "Count the players in a range of scores.")
  static final class Count extends OnScores {
    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printOne(out, List.of(new Field("count", client.count(board, min, max))));
    }
  }
}
