package dev.rostrum.engine;

import dev.rostrum.api.BoardSubmission;
import dev.rostrum.api.Cursor;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.Imports;
import dev.rostrum.api.Periods;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Screens;
import dev.rostrum.api.Season;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.Upkeep;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Random requests to one board with periods, around a clock that leaps, stands still and steps
 * back.
 */
public final class PeriodRequests {
  private static final String BOARD = "timed";
  private static final List<String> CYCLES =
      List.of("hour", "day", "week", "month", "3d@2026-06-02", "season", "total");

  private final SplittableRandom random;
  private final RandomRequests plain;
  private final Schedule schedule;

  /** How many rows the board's import has taken. */
  LongSupplier imported = () -> 0;

  public PeriodRequests(SplittableRandom random, RandomRequests plain) {
    this.random = random;
    this.plain = plain;
    Schedule cycles =
        Schedule.of(
                Stream.generate(() -> pick(CYCLES))
                    .limit(1 + random.nextInt(6))
                    .distinct()
                    .collect(Collectors.joining(",")))
            .in(ZoneId.of(pick(List.of("UTC", "Asia/Kathmandu", "America/New_York"))))
            .withReset(pick(List.of(DayOfWeek.values())), pick(List.of(0, 0, 5)))
            .withGrace(Duration.ofMinutes(pick(List.of(0, 5, 600))))
            .withReview(random.nextInt(4) == 0)
            .withRetention(Duration.ofDays(pick(List.of(0, 0, 3))));
    List<Season> seasons =
        Stream.of(
                "a:2026-06-01..2026-06-02", "b:2026-06-03..2026-06-03", "c:2026-06-06..2026-06-20")
            .map(Season::parse)
            .toList();
    this.schedule =
        cycles.toString().contains("season")
            ? cycles
                .withSeasons(random.nextBoolean() ? seasons : List.of())
                .withCarryOver(pick(List.of(0.0, 33.3, 100.0)))
            : cycles;
  }

  public Request<?> create() {
    return new Request.CreateBoard(BOARD, plain.settings().withSchedule(schedule));
  }

  public Request<?> enter(PlayerId player) {
    return new Request.Submit(
        BOARD, Submission.of(player, 0).withExtraValues(plain.submission().extraValues()), false);
  }

  /** Returns how far the clock is to move, in nanoseconds. */
  public long leap() {
    return Duration.ofMinutes(pick(List.of(0, 0, 0, 0, 1, 4, 31, 61, 420, 1441, 4000, -3, -90)))
        .toNanos();
  }

  public Request<?> any(long clock) {
    int choice = random.nextInt(100);
    if (choice < 45) {
      return new Request.Submit(BOARD, submission(clock), choice < 10);
    } else if (choice < 80) {
      return read();
    }
    return switch (random.nextInt(24)) {
      case 0, 1 -> new Request.SubmitBatch(BOARD, submissions(clock));
      case 2, 3 ->
          new PlayerRequests.SubmitAll(
              List.of(
                  new BoardSubmission(BOARD, submission(clock)),
                  new BoardSubmission("main", plain.submission())),
              true);
      case 4, 5, 6 -> new Request.Remove(target(), plain.player());
      case 7 -> new PlayerRequests.SetMetadata(target(), plain.player(), "edited");
      case 8 -> new Periods.Close(BOARD, period());
      case 9 -> new Periods.Seal(BOARD, period());
      case 10 -> new Imports.Begin(BOARD, 1 + random.nextInt(3), random.nextBoolean());
      case 11, 12, 13 ->
          Imports.Rows.of(
              BOARD,
              random.nextInt(4) == 0 ? 2 : 1,
              imported.getAsLong(),
              false,
              submissions(clock));
      case 14 -> new Imports.End(BOARD, 1 + random.nextInt(2));
      case 15, 16 ->
          new PlayerRequests.SetBan(
              random.nextBoolean() ? BOARD : null, plain.suspect(), random.nextBoolean());
      case 17 -> new PlayerRequests.Erase(plain.suspect());
      case 18 -> random.nextInt(8) == 0 ? new Upkeep.Clear(target()) : new Periods.Advance(BOARD);
      case 19 ->
          new SystemRequests.LimitBoardTime(
              BOARD,
              random.nextInt(3) > 0
                  ? SystemRequests.LimitBoardTime.UNLIMITED
                  : EpochNanos.toMillis(clock + leap()));
      default -> new PlayerRequests.Show(plain.suspect());
    };
  }

  private Request<?> read() {
    String board = target();
    int limit = random.nextInt(80);
    return switch (random.nextInt(11)) {
      case 0 -> new Request.Page(board, 1 + random.nextInt(40), limit);
      case 1 -> new Request.Around(board, plain.player(), 3, limit);
      case 2 -> new Screens.MyStanding(board, plain.player());
      case 3 -> new Screens.Friends(board, Stream.generate(plain::player).limit(limit).toList());
      case 4 -> new Periods.RankChanges(board, Stream.generate(plain::player).limit(5).toList());
      case 5 -> new Screens.Summarise(board, 3);
      case 6 -> new Screens.TierPage(board, "tier 1", 1, limit);
      case 7 -> new Request.Score(board, plain.player());
      case 8 -> new Screens.PageFrom(board, Cursor.EDGE, true, limit);
      default -> new Request.Rank(board, plain.player());
    };
  }

  private String target() {
    return random.nextInt(4) == 0 ? BOARD : Periods.of(BOARD, period());
  }

  private String period() {
    return random.nextInt(4) == 0
        ? pick(
            List.of(
                "2026-06-01",
                "2026-06-02",
                "2026-W23",
                "2026-05",
                "2026-06-01T01",
                "3d-2026-06-02",
                "a",
                "season-1",
                "soon"))
        : pick(List.of("", "previous-")) + pick(schedule.cycles()).word();
  }

  private List<Submission> submissions(long clock) {
    return Stream.generate(() -> submission(clock)).limit(random.nextInt(40)).toList();
  }

  /** None is dated ahead, which the model's carry-over does not expect. */
  private Submission submission(long clock) {
    Submission any = plain.submission();
    Instant time =
        random.nextBoolean()
            ? null
            : EpochNanos.toInstant(clock)
                .minus(Duration.ofMinutes(pick(List.of(0, 0, 2, 10, 100, 3000))));
    return new Submission(
        any.player(),
        any.value(),
        any.operator(),
        time,
        any.extraValues(),
        any.metadata(),
        any.reason());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
