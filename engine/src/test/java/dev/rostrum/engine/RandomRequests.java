package dev.rostrum.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.Aggregate;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.BoardSubmission;
import dev.rostrum.api.Cursor;
import dev.rostrum.api.Entry;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.Guards;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.Percent;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.RankStyle;
import dev.rostrum.api.Request;
import dev.rostrum.api.Screens;
import dev.rostrum.api.Submission;
import dev.rostrum.api.Tiers;
import dev.rostrum.api.Ties;
import dev.rostrum.api.Upkeep;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Random requests. Each seed also picks a style: the kind of ids, how tied the scores are, and
 * whether entries have further columns and metadata.
 */
public final class RandomRequests {
  public static final long START = EpochNanos.of(Instant.parse("2026-06-01T00:00:00Z"));

  private static final List<String> BOARDS = List.of("main", "side", "排行");
  private static final long[] EXTREMES = {
    Long.MIN_VALUE, Long.MIN_VALUE + 1, -1, 0, 1, Long.MAX_VALUE - 1, Long.MAX_VALUE
  };

  private final SplittableRandom random;
  private final int players;
  private final int idStyle;
  private final long scoreSpread;
  private final boolean extremes;
  private final int extraColumns;
  private final boolean withMetadata;
  private final List<Order> usualDirections;
  private long clock = START;

  public RandomRequests(long seed, int players) {
    this.random = new SplittableRandom(seed);
    this.players = players;
    this.idStyle = random.nextInt(5);
    this.scoreSpread = pick(List.of(2L, 50L, 100_000L, 1L << 50));
    this.extremes = random.nextInt(3) == 0;
    this.extraColumns = pick(List.of(0, 0, 0, 1, 4));
    this.withMetadata = random.nextInt(3) == 0;
    this.usualDirections = directions();
  }

  /** Returns a clock reading that may stand still or step back. */
  public long tick() {
    clock += pick(List.of(0L, 1L, 1_000L, 1_000_000_000L, -50_000L));
    return clock;
  }

  public void leap(long nanos) {
    clock += nanos;
  }

  public List<Request<?>> createBoards() {
    return BOARDS.stream().<Request<?>>map(this::create).toList();
  }

  public PlayerId player(int number) {
    return switch (idStyle == 4 ? number % 7 : idStyle) {
      case 0 -> PlayerId.of(number);
      case 1 -> PlayerId.of((number % 11 == 0 ? "clan" + number % 40 + "#" : "user:") + number);
      case 2 -> PlayerId.of(UUID.nameUUIDFromBytes(Integer.toString(number).getBytes(UTF_8)));
      case 3 -> PlayerId.of((number * 0x9E37_79B9_7F4A_7C15L) >> (number % 60));
      case 4 -> PlayerId.of("0" + number);
      case 5 -> PlayerId.of("é".repeat(number % 124) + number + "-");
      default -> PlayerId.of(new byte[] {(byte) (number / 7)});
    };
  }

  public Request<?> write() {
    int choice = random.nextInt(100);
    if (choice < 3) {
      int size = random.nextInt(choice == 0 ? 600 : 20);
      return new Request.SubmitBatch(
          board(), Stream.generate(this::submission).limit(size).toList());
    }
    if (choice < 6) {
      return new PlayerRequests.SubmitAll(
          Stream.generate(() -> new BoardSubmission(board(), submission()))
              .limit(random.nextInt(5))
              .toList(),
          random.nextBoolean());
    } else if (choice < 9 && withMetadata) {
      return new PlayerRequests.SetMetadata(board(), player(), metadata());
    }
    return choice < 18 ? new Request.Remove(board(), player()) : submit(choice < 28);
  }

  public Request<?> submit(boolean withRanks) {
    return new Request.Submit(board(), submission(), withRanks);
  }

  public Request<?> rank() {
    return switch (random.nextInt(6)) {
      case 0 -> new Screens.MyStanding(board(), player());
      case 1 -> new Screens.TierRank(board(), player());
      default -> new Request.Rank(board(), player());
    };
  }

  public Request<?> read() {
    int limit = random.nextInt(120);
    return switch (random.nextInt(16)) {
      case 10, 11, 12, 13 -> screen(limit);
      case 0 -> new Request.Score(board(), player());
      case 1 ->
          new Request.Ranks(board(), Stream.generate(this::player).limit(limit * 3L).toList());
      case 2 -> new Request.Page(board(), random.nextInt(players), limit);
      case 3 -> new Request.Page(board(), pick(List.of(0L, 1L, Long.MAX_VALUE)), limit);
      case 9 -> new Request.Page(board(), 1, pick(List.of(1, 2, 10, 10, 30, 100)));
      case 4 -> new Request.Around(board(), player(), limit, random.nextInt(5));
      case 5 -> new Request.ScoreRange(board(), value(), value(), random.nextInt(200), limit);
      case 6 -> new Request.Count(board(), value(), value());
      case 7 -> new Request.DescribeBoard(board());
      case 8 -> new Request.ListBoards(pick(List.of("", "main")), random.nextInt(4));
      default -> rank();
    };
  }

  private Request<?> screen(int limit) {
    return switch (random.nextInt(12)) {
      case 0 -> new Screens.TierSizes(board());
      case 1, 2 ->
          new Screens.TierPage(
              board(), "tier " + random.nextInt(4), random.nextInt(1 + players / 8), limit / 4);
      case 3 ->
          new Screens.Friends(board(), Stream.generate(this::player).limit(limit * 3L).toList());
      case 4 -> new Screens.RankOfScore(board(), value(), extraValues());
      case 5 ->
          new Screens.AtPercentile(
              board(), pick(List.of(0, 500_000, 1_000_000, random.nextInt(1_000_000))));
      case 6 -> new Screens.Summarise(board(), random.nextInt(8));
      case 7 -> new PlayerRequests.Show(suspect());
      case 8 -> new PlayerRequests.ListBans(boardOrAll(), random.nextInt(4), limit);
      default -> new Screens.PageFrom(board(), cursor(), random.nextBoolean(), limit);
    };
  }

  /** With few players and scores, it is often a present entry's. */
  private Cursor cursor() {
    return random.nextInt(5) == 0
        ? Cursor.EDGE
        : new Entry(0, player(), value(), eventTime(), extraValues(), "").cursor();
  }

  /** Changes a whole board other than the main one. */
  public Request<?> upkeep() {
    String board = BOARDS.get(1 + random.nextInt(2));
    return switch (random.nextInt(14)) {
      case 0, 1, 2 -> new Request.DropBoard(board);
      case 3 -> new Upkeep.Clear(board);
      case 4 -> new Upkeep.Rename(BOARDS.get(1 + random.nextInt(2)), board);
      case 5, 6 -> new Upkeep.Copy(pick(BOARDS), board);
      case 7 ->
          new Upkeep.Expire(
              board,
              random.nextInt(4) == 0
                  ? null
                  : EpochNanos.toInstant(Math.max(START, clock)).plusMillis(random.nextInt(4000)));
      case 8 -> new Upkeep.Prune(board, eventTime(), random.nextBoolean());
      case 9, 10 ->
          new Upkeep.MergeBoards(
              board,
              random.nextBoolean() ? List.of(board, "main") : List.of(pick(BOARDS), pick(BOARDS)),
              pick(Aggregate.BY_CODE));
      default -> create(board);
    };
  }

  public Request<?> moderation() {
    return random.nextInt(8) == 0
        ? new PlayerRequests.Erase(suspect())
        : new PlayerRequests.SetBan(boardOrAll(), suspect(), random.nextBoolean());
  }

  public Request<?> any() {
    int choice = random.nextInt(400);
    if (choice < 8) {
      return choice < 2 ? upkeep() : moderation();
    }
    return choice < 300 ? write() : read();
  }

  private Request<?> create(String board) {
    return new Request.CreateBoard(board, settings());
  }

  /** Whether the boards keep a history. */
  boolean history;

  /** Half of the boards use no feature. */
  BoardSettings settings() {
    List<Order> directions = random.nextInt(4) == 0 ? directions() : usualDirections;
    BoardSettings settings =
        new BoardSettings(directions.get(0), pick(Operator.BY_CODE), pick(Ties.BY_CODE))
            .withExtraColumns(directions.subList(1, directions.size()))
            .withHistory(history);
    return random.nextBoolean()
        ? settings
        : settings.withRanks(pick(RankStyle.BY_CODE)).withTiers(tiers()).withGuards(guards());
  }

  private List<Order> directions() {
    return Stream.generate(() -> pick(Order.BY_CODE)).limit(1L + extraColumns).toList();
  }

  private Tiers tiers() {
    boolean byPercent = random.nextBoolean();
    long[] thresholds =
        LongStream.generate(() -> byPercent ? 1 + random.nextInt(Percent.WHOLE) : value())
            .limit(random.nextInt(5))
            .distinct()
            .toArray();
    return new Tiers(
        byPercent,
        IntStream.range(0, thresholds.length)
            .mapToObj(i -> new Tiers.Tier("tier " + i, thresholds[i]))
            .toList());
  }

  private Guards guards() {
    return switch (random.nextInt(5)) {
      case 0 -> Guards.NONE.withScores(-scoreSpread, 2 * scoreSpread);
      case 1 -> Guards.NONE.withValues(-scoreSpread / 2, scoreSpread - 1 - scoreSpread / 50);
      case 2 -> Guards.NONE.withCap(1 + random.nextInt(1 + players / 2));
      default -> Guards.NONE;
    };
  }

  private List<Long> extraValues() {
    int count = random.nextInt(5000) == 0 ? random.nextInt(3) : extraColumns;
    return Stream.generate(() -> random.nextInt(4) == 0 ? value() : random.nextLong(2))
        .limit(count)
        .toList();
  }

  private String metadata() {
    return random.nextInt(50) == 0
        ? "名".repeat(341)
        : "m".repeat(random.nextInt(3) * random.nextInt(20));
  }

  private Instant eventTime() {
    return EpochNanos.toInstant(START).plusSeconds(random.nextInt(-5, 30));
  }

  PlayerId suspect() {
    return player(random.nextInt(Math.min(players, 30)));
  }

  private String boardOrAll() {
    return random.nextBoolean() ? null : board();
  }

  Submission submission() {
    Submission submission = Submission.of(player(), value()).withExtraValues(extraValues());
    if (withMetadata && random.nextInt(3) == 0) {
      submission = submission.withMetadata(metadata());
    }
    if (random.nextInt(3) == 0) {
      submission = submission.using(pick(Operator.BY_CODE));
    }
    if (random.nextInt(3000) == 0) {
      return submission.at(EpochNanos.toInstant(pick(List.of(Long.MIN_VALUE, Long.MAX_VALUE))));
    }
    return random.nextInt(4) == 0 ? submission.at(eventTime()) : submission;
  }

  private long value() {
    return extremes && random.nextInt(40) == 0
        ? EXTREMES[random.nextInt(EXTREMES.length)]
        : random.nextLong(-scoreSpread / 2, scoreSpread);
  }

  PlayerId player() {
    return random.nextInt(30) == 0 ? suspect() : player(random.nextInt(players));
  }

  private String board() {
    return random.nextInt(8) == 0 ? pick(BOARDS) : BOARDS.get(0);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
