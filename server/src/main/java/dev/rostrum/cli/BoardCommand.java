package dev.rostrum.cli;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Guards;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.RankStyle;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Tiers;
import dev.rostrum.api.Ties;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.text.Field;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The verbs about whole boards. */
@Command(
    name = "board",
    description = "Create, describe, list, look after or drop boards.",
    subcommands = {
      BoardCommand.Create.class,
      BoardCommand.Describe.class,
      BoardCommand.ListAll.class,
      BoardCommand.Stats.class,
      UpkeepVerbs.Clear.class,
      UpkeepVerbs.Rename.class,
      UpkeepVerbs.Copy.class,
      UpkeepVerbs.Expire.class,
      UpkeepVerbs.Prune.class,
      UpkeepVerbs.Merge.class,
      RebuildCommand.class,
      BoardCommand.Drop.class
    })
final class BoardCommand {
  @Command(name = "create", description = "Create a board. Repeating this is harmless.")
  static final class Create extends ClientVerb.OnBoard {
    @Option(
        names = "--order",
        split = ",",
        paramLabel = "desc|asc",
        description = "High or low scores first; one for each score column.")
    private List<Order> orders = List.of(BoardSettings.DEFAULT.order());

    @Option(names = "--op", paramLabel = "add|set|best", description = "What a submit does.")
    private Operator operator = BoardSettings.DEFAULT.operator();

    @Option(names = "--ties", paramLabel = "first|last|id", description = "Who wins a tie.")
    private Ties ties = BoardSettings.DEFAULT.ties();

    @Option(
        names = "--ranks",
        paramLabel = "ordinal|competition|dense",
        description = "Ties rank as 1234, 1224 or 1223.")
    private RankStyle ranks = BoardSettings.DEFAULT.ranks();

    @Option(
        names = "--tiers",
        paramLabel = "LIST",
        description = "Such as bronze:0,gold:2000 or gold:1%%,silver:10%%.")
    private @Nullable String tiers;

    @Option(names = "--min-score", paramLabel = "N", description = "Refuse a lower score.")
    private @Nullable Long minScore;

    @Option(names = "--max-score", paramLabel = "N", description = "Refuse a higher score.")
    private @Nullable Long maxScore;

    @Option(names = "--min-value", paramLabel = "N", description = "Refuse a lower submission.")
    private @Nullable Long minValue;

    @Option(names = "--max-value", paramLabel = "N", description = "Refuse a higher submission.")
    private @Nullable Long maxValue;

    @Option(names = "--cap", paramLabel = "N", description = "Keep only the top N players.")
    private @Nullable Integer cap;

    @Option(names = "--history", description = "Record every change in SQL.")
    private boolean history;

    @ArgGroup(exclusive = false, heading = "Periods:%n")
    private @Nullable ScheduleOptions schedule;

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      if (orders.isEmpty() || (cap != null && cap < 1)) {
        throw new IllegalArgumentException(
            orders.isEmpty() ? "--order needs a direction" : "--cap must be at least 1");
      }
      Guards guards = Guards.of(minScore, maxScore, minValue, maxValue, cap == null ? 0 : cap);
      client.createBoard(
          board,
          new BoardSettings(
              orders.get(0),
              operator,
              ties,
              ranks,
              orders.subList(1, orders.size()),
              tiers == null ? Tiers.NONE : Tiers.parse(tiers),
              guards,
              schedule == null ? Schedule.NONE : schedule.read(),
              history));
      format.printOne(out, Views.board(client.describeBoard(board)));
    }
  }

  @Command(name = "describe", description = "Show a board's settings and size.")
  static final class Describe extends ClientVerb.OnPeriod {
    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printOne(out, Views.board(client.describeBoard(board)));
    }
  }

  @Command(name = "list", description = "List the boards.")
  static final class ListAll extends ClientVerb {
    @Mixin private Format format = new Format();

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printAll(out, client.listBoards().stream().map(Views::board).toList());
    }
  }

  @Command(
      name = "stats",
      description = "Show the count, range, mean, quantiles and histogram of the scores.")
  static final class Stats extends ClientVerb.OnPeriod {
    @Option(names = "--buckets", paramLabel = "N", description = "The most rows in the histogram.")
    private int buckets = 10;

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printOne(out, Views.statistics(client.statistics(board, buckets)));
    }
  }

  @Command(name = "drop", description = "Delete a board and its scores.")
  static final class Drop extends ClientVerb.OnBoard {
    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      client.dropBoard(board);
      format.printOne(out, List.of(new Field("dropped", board)));
    }
  }
}
