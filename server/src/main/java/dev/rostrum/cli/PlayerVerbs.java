package dev.rostrum.cli;

import dev.rostrum.api.BoardSubmission;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Operator;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.text.Field;
import dev.rostrum.text.Values;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The verbs about one player. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class PlayerVerbs {
  private PlayerVerbs() {}

  abstract static class OnPlayer extends ClientVerb.OnPeriod {
    @Parameters(index = "1", paramLabel = "PLAYER", description = "The player's id.")
    PlayerId player;

    RostrumException absent() {
      return ErrorCode.BAD_REQUEST.exception("player '%s' is not on board '%s'", player, board);
    }
  }

  @Command(name = "submit", description = "Apply a value to a player's score.")
  static final class Submit extends OnPlayer {
    @Parameters(
        index = "2..*",
        arity = "1..*",
        split = ":",
        hideParamSyntax = true,
        paramLabel = "VALUE...",
        description = "A signed 64-bit whole number for each score column.")
    private List<Long> values;

    @Option(
        names = "--metadata",
        paramLabel = "TEXT",
        description = "Kept with the entry, such as a display name.")
    private @Nullable String metadata;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the board's history.")
    private @Nullable String reason;

    @Option(
        names = "--also",
        arity = "2",
        paramLabel = "BOARD VALUE",
        hideParamSyntax = true,
        description = "Another board to write, all or nothing; join columns with colons.")
    private @Nullable List<String> also;

    @Option(names = "--op", paramLabel = "add|set|best", description = "Instead of the board's.")
    private @Nullable Operator operator;

    @Option(
        names = "--at",
        paramLabel = "INSTANT",
        description = "When it happened, such as 2026-07-19T21:30:00Z.")
    private @Nullable Instant eventTime;

    @Option(
        names = "--key",
        paramLabel = "K",
        description = "An idempotency key: a repeat gets the first result and changes nothing.")
    private @Nullable String key;

    /** A session is a write of its own, which a full disk would refuse ahead of a repeat. */
    @Override
    boolean retriesWrites() {
      return key == null;
    }

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      Leaderboards boards = key == null ? client : client.withKey(key);
      if (also == null) {
        format.printOne(out, fields(boards.submitAndRank(board, submission(values))));
        return;
      }
      List<BoardSubmission> parts =
          new ArrayList<>(List.of(new BoardSubmission(board, submission(values))));
      for (int i = 0; i < also.size(); i += 2) {
        parts.add(
            new BoardSubmission(
                also.get(i),
                submission(
                    Stream.of(also.get(i + 1).split(":", -1)).map(Values::wholeNumber).toList())));
      }
      List<List<Field>> rows = boards.submitAll(parts).stream().map(this::fields).toList();
      for (int i = 0; i < rows.size(); i++) {
        rows.get(i).add(0, new Field("board", parts.get(i).board()));
      }
      format.printAll(out, rows);
    }

    private Submission submission(List<Long> row) {
      return new Submission(
          player,
          row.get(0),
          operator,
          eventTime,
          row.subList(1, row.size()),
          metadata == null ? null : Values.decoded(metadata, "the metadata"),
          reason == null ? "" : Values.decoded(reason, "the reason"));
    }

    private List<Field> fields(SubmitResult result) {
      return Views.submitted(player, result);
    }
  }

  @Command(name = "metadata", description = "Replace an entry's metadata. The score stays.")
  static final class SetMetadata extends OnPlayer {
    @Parameters(
        index = "2",
        paramLabel = "TEXT",
        description = "Up to 1,024 bytes; empty for none.")
    private String text;

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      if (!client.setMetadata(board, player, Values.decoded(text, "the metadata"))) {
        throw absent();
      }
      format.printOne(out, List.of(new Field("player", player), new Field("metadata", text)));
    }
  }

  @Command(name = "rank", description = "Show a player's rank and score.")
  static final class Rank extends OnPlayer {
    @Mixin private PageVerbs.ChangeOption change;

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      format.printOne(
          out,
          change
              .rows(client, board, List.of(client.rank(board, player).orElseThrow(this::absent)))
              .get(0));
    }
  }

  @Command(name = "remove", description = "Take a player off a board.")
  static final class Remove extends OnPlayer {
    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      if (!client.remove(board, player)) {
        throw absent();
      }
      format.printOne(out, List.of(new Field("removed", player)));
    }
  }
}
