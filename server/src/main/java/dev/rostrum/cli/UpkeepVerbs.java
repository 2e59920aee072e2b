package dev.rostrum.cli;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.Aggregate;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.text.Field;
import dev.rostrum.text.Values;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The verbs that look after a board. Each then describes it. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class UpkeepVerbs {
  private UpkeepVerbs() {}

  abstract static class Change extends ClientVerb.OnPeriod {
    /** Returns the board's name afterwards. */
    abstract String change(RostrumClient client);

    @Override
    Duration timeout() {
      return SLOW;
    }

    @Override
    final void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printOne(out, Views.board(client.describeBoard(change(client))));
    }
  }

  @Command(name = "clear", description = "Remove every entry. The settings and bans stay.")
  static final class Clear extends Change {
    @Override
    String change(RostrumClient client) {
      client.clearBoard(board);
      return board;
    }
  }

  abstract static class ToNewName extends Change {
    @Parameters(index = "1", paramLabel = "NEW", description = "An unused name.")
    String newName;
  }

  @Command(name = "rename", description = "Give a board another name.")
  static final class Rename extends ToNewName {
    @Override
    String change(RostrumClient client) {
      client.renameBoard(board, newName);
      return newName;
    }
  }

  @Command(name = "copy", description = "Copy a board's settings, entries and bans.")
  static final class Copy extends ToNewName {
    @Override
    String change(RostrumClient client) {
      client.copyBoard(board, newName);
      return newName;
    }
  }

  @Command(name = "expire", description = "Have a board deleted later.")
  static final class Expire extends Change {
    @Parameters(
        index = "1",
        paramLabel = "WHEN",
        description = "A delay such as 7d, an instant, or never.")
    private String when;

    @Override
    String change(RostrumClient client) {
      client.expireBoard(board, when.equals("never") ? null : Values.moment(when, Instant::plus));
      return board;
    }
  }

  @Command(
      name = "merge",
      description = "Fill a board, which is new, empty or a source, with the union of others.")
  static final class Merge extends Change {
    @Parameters(
        index = "1..*",
        arity = "1..*",
        paramLabel = "SOURCE",
        description = "The boards to read.")
    private List<String> sources;

    @Option(
        names = "--by",
        paramLabel = "sum|min|max",
        required = true,
        description = "How a player's scores join.")
    private Aggregate aggregate;

    @Override
    String change(RostrumClient client) {
      client.mergeBoards(board, sources, aggregate);
      return board;
    }
  }

  @Command(name = "prune", description = "Remove the players who have been idle since a time.")
  static final class Prune extends ClientVerb.OnPeriod {
    @ArgGroup(multiplicity = "1")
    private Since since;

    static final class Since {
      @Option(
          names = "--inactive-since",
          paramLabel = "WHEN",
          description = "On an adding board: an instant, a date in UTC, or an age such as 90d.")
      @Nullable String inactive;

      @Option(
          names = "--unchanged-since",
          paramLabel = "WHEN",
          description = "On any board: also those who play without changing their score.")
      @Nullable String unchanged;
    }

    @Override
    Duration timeout() {
      return SLOW;
    }

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      Instant time =
          Values.moment(
              requireNonNull(since.inactive == null ? since.unchanged : since.inactive),
              Instant::minus);
      long removed =
          since.inactive == null
              ? client.removeUnchanged(board, time)
              : client.removeInactive(board, time);
      format.printOne(out, List.of(new Field("board", board), new Field("removed", removed)));
    }
  }
}
