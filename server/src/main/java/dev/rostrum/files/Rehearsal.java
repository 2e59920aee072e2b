package dev.rostrum.files;

import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Cursor;
import dev.rostrum.api.Entry;
import dev.rostrum.api.Guards;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Operator;
import dev.rostrum.api.PeriodInfo;
import dev.rostrum.api.Periods;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Submission;
import dev.rostrum.api.Ties;
import dev.rostrum.engine.EmbeddedLeaderboards;
import dev.rostrum.engine.period.Calendar;
import dev.rostrum.engine.period.Stretch;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds a row that would take a score out of bounds, before any is sent. The rows are dealt into
 * parts by player, and each part runs in an engine of this process's own, so memory stays bounded.
 */
final class Rehearsal {
  private static final int ROWS_PER_PART = 1_000_000;
  private static final int MAX_PARTS = 512;

  private final Leaderboards server;
  private final String board;
  private final BoardSettings settings;
  private final List<PeriodInfo> periods;
  private final Calendar calendar;
  private final Instant now = Instant.now();

  Rehearsal(Leaderboards server, BoardInfo board, List<PeriodInfo> periods) {
    this.server = server;
    this.board = board.name();
    this.settings = board.settings();
    this.periods = periods;
    this.calendar = new Calendar(settings.schedule());
  }

  /** Whether rows whose values' magnitudes add up to this could take a sum out of bounds. */
  boolean isNeeded(double reach) {
    Guards guards = settings.guards();
    Stream<String> boards =
        !settings.schedule().hasPeriods()
            ? Stream.of(board)
            : periods.stream()
                .filter(period -> period.sealNumber() == 0)
                .map(period -> Periods.of(board, period.name()));
    return settings.operator() == Operator.ADD
        && (!guards.allowsScore(Long.MIN_VALUE)
            || !guards.allowsScore(Long.MAX_VALUE)
            || !settings.extraColumns().isEmpty()
            || reach + boards.mapToDouble(this::largestScore).max().orElse(0) >= 0x1p62);
  }

  private double largestScore(String name) {
    return Stream.concat(
            server.top(name, 1).stream(), server.pageBefore(name, Cursor.EDGE, 1).stream())
        .mapToDouble(entry -> Math.abs(entry.value().doubleValue()))
        .max()
        .orElse(0);
  }

  /** Rehearses all rows but the first so many, which the board has already. */
  void run(Batches all, long count, long skipped) throws IOException {
    List<Batches> parts = new ArrayList<>();
    try {
      while (parts.size() < Math.min(MAX_PARTS, 1 + (count - skipped) / ROWS_PER_PART)) {
        parts.add(new Batches());
      }
      long[] seen = {0};
      all.forEach(
          (rows, encoded) -> {
            for (Submission row : Batches.decode(rows, encoded)) {
              if (seen[0]++ >= skipped) {
                parts
                    .get(
                        Math.floorMod(
                            Integer.reverse(row.player().hashCode() * 0x9E3779B9), parts.size()))
                    .add(row);
              }
            }
          });
      for (Batches part : parts) {
        Leaderboards stage = new EmbeddedLeaderboards(InstantSource.system());
        part.forEach(
            (rows, encoded) ->
                byBoard(Batches.decode(rows, encoded))
                    .forEach((name, batch) -> rehearse(stage, name, batch)));
      }
    } finally {
      for (Batches part : parts) {
        part.close();
      }
    }
  }

  /** Sorts rows by the board, or the periods, that they count in. */
  private Map<String, List<Submission>> byBoard(List<Submission> rows) {
    Map<String, List<Submission>> boards = new LinkedHashMap<>();
    if (!settings.schedule().hasPeriods()) {
      return Map.of(board, rows);
    }
    for (Submission row : rows) {
      for (int cycle = 0; cycle < settings.schedule().cycles().size(); cycle++) {
        periodAt(cycle, Objects.requireNonNullElse(row.eventTime(), now))
            .ifPresent(
                period ->
                    boards
                        .computeIfAbsent(Periods.of(board, period), name -> new ArrayList<>())
                        .add(row));
      }
    }
    return boards;
  }

  private Optional<String> periodAt(int cycle, Instant time) {
    if (!calendar.endsByHand(cycle)) {
      return Optional.ofNullable(calendar.at(cycle, time.toEpochMilli())).map(Stretch::name);
    }
    return periods.stream()
        .filter(
            period ->
                period.name().startsWith("season-")
                    && time.isBefore(period.end().orElse(Instant.MAX)))
        .map(PeriodInfo::name)
        .findFirst();
  }

  private void rehearse(Leaderboards stage, String name, List<Submission> rows) {
    String copy =
        name.substring(board.length()) + "."; // the whole name may be too long for a board's
    Guards guards = settings.guards();
    stage.createBoard(
        copy,
        new BoardSettings(settings.order(), Operator.ADD, Ties.FIRST)
            .withExtraColumns(settings.extraColumns())
            .withGuards(Guards.NONE.withScores(guards.minScore(), guards.maxScore())));
    List<PlayerId> players = rows.stream().map(Submission::player).distinct().toList();
    Iterator<Optional<Entry>> staged = stage.ranks(copy, players).iterator();
    List<PlayerId> newcomers = new ArrayList<>();
    for (PlayerId player : players) {
      if (staged.next().isEmpty()) {
        newcomers.add(player);
      }
    }
    stage.submitBatch(
        copy,
        server.ranks(name, newcomers).stream()
            .flatMap(Optional::stream)
            .map(
                entry ->
                    Submission.of(entry.player(), entry.score())
                        .withExtraValues(entry.extraScores()))
            .toList());
    List<Submission> bare =
        rows.stream()
            .map(row -> Submission.of(row.player(), row.value()).withExtraValues(row.extraValues()))
            .toList();
    try {
      stage.submitBatch(copy, bare);
    } catch (RostrumException someRow) {
      for (Submission row : bare) {
        try {
          stage.submit(copy, row);
        } catch (RostrumException e) {
          throw e.code().exception("player '%s': %s, on '%s'", row.player(), e.getMessage(), name);
        }
      }
    }
  }
}
