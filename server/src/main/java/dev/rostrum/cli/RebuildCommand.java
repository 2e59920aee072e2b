package dev.rostrum.cli;

import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.Change;
import dev.rostrum.api.History;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.files.RowSource;
import dev.rostrum.text.Values;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Imports the standings that the score history gives. */
@Command(name = "rebuild", description = "Fill an empty board from the score history.")
final class RebuildCommand extends ImportVerb {
  private static final String REASON = "rebuild";

  @Option(
      names = "--from",
      paramLabel = "BOARD",
      description = "Another board's history, or a period's, as in cup:total.")
  private @Nullable String from;

  @Option(
      names = "--as-of",
      paramLabel = "WHEN",
      description = "An instant, a date in UTC, or an age such as 2h. Default: now.")
  private @Nullable String asOf;

  private final List<PlayerId> bannedPlayers = new ArrayList<>();

  @Override
  Duration timeout() {
    return SLOW;
  }

  @Override
  boolean hasTotals() {
    return true;
  }

  @Override
  void checkStart(BoardInfo target) {
    if (target.size() > 0) {
      throw new IllegalArgumentException(
          "board '"
              + board
              + "' has players; rebuild into a new board, with --from, and with --as-of for an earlier board of this name");
    }
  }

  @Override
  RowSource source(Leaderboards client, BoardInfo target) {
    String name = Objects.requireNonNullElse(from, board);
    Instant time =
        asOf != null
            ? Values.moment(asOf, Instant::minus)
            : name.equals(board) && target.size() > 0
                ? beforeOwnRows(client)
                : History.Standings.LATEST;
    boolean boardMissing = checkCarryOver(client, name);
    return sink -> {
      long cursor = 0;
      do {
        History.Page page = client.call(new History.Standings(name, time, cursor, boardMissing));
        if (cursor == 0 && page.behind() > 0) {
          throw new IOException(
              "the history's database is "
                  + page.behind()
                  + " changes behind; try again when it has caught up");
        }
        for (Change last : page.changes()) {
          if (last.marksBan()) {
            bannedPlayers.add(last.player());
          }
          sink.accept(
              new Submission(
                  last.player(),
                  last.score().orElseThrow(),
                  null,
                  last.reachedAt(),
                  last.extraScores(),
                  last.metadata().isEmpty() ? null : last.metadata(),
                  REASON));
        }
        cursor = page.cursor();
      } while (cursor != 0);
    };
  }

  /** A rebuild that stopped has added to the history that it was reading. */
  private Instant beforeOwnRows(Leaderboards client) {
    return client.call(new History.Standings(board, History.Standings.LATEST, 0)).changes().stream()
        .filter(change -> !change.marksBan())
        .limit(1)
        .filter(first -> first.kind() == Change.Kind.IMPORT && first.reason().equals(REASON))
        .map(first -> first.time().minusMillis(1))
        .findAny()
        .orElse(History.Standings.LATEST);
  }

  /**
   * Rejects a carried-over season of an existing board, whose rows may predate the recording of
   * that setting. Returns whether {@code name} may be a season of a board that no longer exists.
   */
  private static boolean checkCarryOver(Leaderboards client, String name) {
    int colonIndex = name.lastIndexOf(':');
    String period = name.substring(colonIndex + 1);
    if (colonIndex < 0 || !History.isSeasonName(period)) {
      return false;
    }
    for (BoardInfo source : client.listBoards()) {
      Schedule schedule = source.settings().schedule();
      if (source.name().equals(name.substring(0, colonIndex)) && source.settings().history()) {
        boolean isOwnSeason =
            schedule.seasons().isEmpty()
                ? period.startsWith("season-")
                : schedule.seasons().stream().anyMatch(season -> season.name().equals(period));
        if (schedule.carryOver() > 0
            && isOwnSeason
            && !period.equals(History.getFirstSeasonName(schedule))) {
          throw new IllegalArgumentException(
              "the history does not list a carry-over, so it cannot give this season's standings");
        }
        return false;
      }
    }
    return true;
  }

  /** Bans come first, so that no reader sees the entries that they hide. */
  @Override
  void prepareTarget(Leaderboards client) {
    bannedPlayers.forEach(player -> client.ban(board, player));
  }
}
