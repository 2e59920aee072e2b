package dev.rostrum.engine;

import dev.rostrum.api.Ban;
import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.BoardSubmission;
import dev.rostrum.api.Done;
import dev.rostrum.api.Entry;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.ExportPage;
import dev.rostrum.api.Imports;
import dev.rostrum.api.KeyedWrite;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Outcome;
import dev.rostrum.api.PeriodInfo;
import dev.rostrum.api.Periods;
import dev.rostrum.api.PlayerData;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.TierChange;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.engine.period.Stretch;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rules of every operation, written the slow and obvious way. */
public final class Model {
  private record Kept(Request<?> write, Object result, long millis) {}

  final NavigableMap<String, ModelBoard> boards = new TreeMap<>();
  final Map<PlayerId, Long> bans = new HashMap<>();

  private final Map<String, Kept> keys = new HashMap<>();
  private final Deque<Runnable> undo = new ArrayDeque<>();
  private long lastStamp = Long.MIN_VALUE;
  long latestWrite = Long.MIN_VALUE;
  long previousWrite = Long.MIN_VALUE;

  /** Reads from a real reply what {@link #answer} should return. */
  public static Object readAnswer(WireReader in, Request<?> request) {
    try {
      return Frames.readReply(in, request);
    } catch (RostrumException e) {
      return e.code();
    }
  }

  /** Returns the request's result, or its {@link ErrorCode}. */
  public Object answer(Request<?> request, long clock) {
    try {
      if (!request.opcode().isWrite()) {
        return new ModelReads(this).answer(request);
      }
      if (request instanceof SystemRequests.Configure) {
        return Done.DONE;
      }
      if (request instanceof SystemRequests.LimitBoardTime limit) {
        series(limit.board()).limitTime(limit.maxMillis(), EpochNanos.toMillis(clock));
        return Done.DONE;
      }
      previousWrite = latestWrite;
      latestWrite = Math.max(latestWrite, EpochNanos.toMillis(clock));
      boards.values().removeIf(board -> board.expiry < EpochNanos.toMillis(clock));
      boards.values().stream()
          .filter(board -> board.series != null)
          .forEach(board -> board.series.settle());
      return request instanceof KeyedWrite<?> keyed ? runOnce(keyed, clock) : write(request, clock);
    } catch (RostrumException e) {
      return e.code();
    }
  }

  /** Returns every board's entries and, under names of their own, the bans and what they hide. */
  public Map<String, List<Entry>> contents() {
    ModelReads reads = new ModelReads(this);
    Map<String, List<Entry>> contents = new TreeMap<>();
    boards.forEach(
        (name, board) -> {
          contents.put(name, board.page(0, Long.MAX_VALUE));
          if (board.series != null) {
            board
                .series
                .list()
                .forEach(
                    period ->
                        contents.put(
                            name + period,
                            board(Periods.of(name, period.name())).page(0, Long.MAX_VALUE)));
          }
        });
    addBans(contents, List.copyOf(boards.keySet()), reads::bans, reads::show);
    return contents;
  }

  /** Returns what {@link #contents} would, from the real thing. */
  public static Map<String, List<Entry>> contentsOf(Leaderboards real) {
    Map<String, List<Entry>> contents = new TreeMap<>();
    List<BoardInfo> all = real.listBoards();
    for (BoardInfo board : all) {
      List<Entry> entries = contents.computeIfAbsent(board.name(), name -> new ArrayList<>());
      if (!board.settings().schedule().hasPeriods()) {
        real.export(board.name(), entries::add);
        continue;
      }
      for (PeriodInfo period : real.periods(board.name(), 1, Limits.MAX_PAGE_ROWS)) {
        List<Entry> ofPeriod =
            contents.computeIfAbsent(board.name() + period, name -> new ArrayList<>());
        long cursor = 0;
        do { // short pages end at anonymised rows too
          ExportPage page =
              real.call(new Request.Export(Periods.of(board.name(), period.name()), cursor, 7));
          ofPeriod.addAll(page.entries());
          cursor = page.cursor();
        } while (cursor != 0);
      }
    }
    addBans(
        contents,
        all.stream().map(BoardInfo::name).toList(),
        board -> real.bans(board, 1, Limits.MAX_PAGE_ROWS),
        real::show);
    return contents;
  }

  private static void addBans(
      Map<String, List<Entry>> contents,
      List<String> boards,
      Function<String, List<Ban>> bans,
      Function<PlayerId, PlayerData> show) {
    for (String board : Stream.concat(Stream.of(""), boards.stream()).toList()) {
      for (Ban ban : bans.apply(board.isEmpty() ? null : board)) {
        List<Entry> held =
            contents.computeIfAbsent("bans from " + board, name -> new ArrayList<>());
        held.add(new Entry(0, ban.player(), 0, ban.since(), List.of(), ""));
        show.apply(ban.player()).boards().forEach(each -> each.entry().ifPresent(held::add));
      }
    }
  }

  private Object runOnce(KeyedWrite<?> keyed, long clock) {
    Kept first = keys.get(keyed.key());
    if (first == null || latestWrite - first.millis() > Limits.IDEMPOTENCY_WINDOW.toMillis()) {
      first = new Kept(keyed.write(), write(keyed.write(), clock), latestWrite);
      keys.put(keyed.key(), first);
    }
    refuseIf(!first.write().equals(keyed.write()), ErrorCode.KEY_REUSED);
    return first.result();
  }

  private Object write(Request<?> request, long clock) {
    undo.clear();
    if (request instanceof Request.Submit r) {
      check(target(r.board()), r.submission(), clock);
      return submit(target(r.board()), r.submission(), r.withRanks(), null, clock);
    } else if (request instanceof Imports.Rows r) {
      ModelSeries series = series(r.board());
      series.requireImport(r.id());
      refuseIf(series.importEnded || series.importedRows != r.offset(), ErrorCode.BOARD_CONFLICT);
      List<ModelSeries.Held> reached = new ArrayList<>();
      List<SubmitResult> results =
          submitAll(
              r.submissions().stream().map(item -> new BoardSubmission(r.board(), item)).toList(),
              false,
              reached,
              clock);
      reached.forEach(period -> period.importing = true);
      series.importedRows += results.size();
      series.recordImport();
      return (int) results.stream().filter(result -> !result.missedPeriods().isEmpty()).count();
    } else if (request instanceof Request.SubmitBatch r) {
      target(r.board());
      return submitAll(
          r.submissions().stream().map(item -> new BoardSubmission(r.board(), item)).toList(),
          false,
          null,
          clock);
    } else if (request instanceof PlayerRequests.SubmitAll r) {
      return submitAll(r.parts(), r.withRanks(), null, clock);
    } else if (request instanceof Request.Remove r) {
      return edit(r.board(), r.player(), old -> null);
    } else if (request instanceof PlayerRequests.SetMetadata r) {
      return edit(
          r.board(),
          r.player(),
          old -> new ModelBoard.Held(r.player(), old.scores(), old.at(), r.metadata()));
    }
    return new ModelUpkeep(this).run(request, clock);
  }

  private boolean edit(String name, PlayerId player, UnaryOperator<ModelBoard.Held> change) {
    List<ModelBoard> holders =
        changeable(name).stream().filter(board -> board.held(player) != null).toList();
    holders.forEach(board -> set(board, player, change.apply(board.held(player))));
    return !holders.isEmpty();
  }

  /** Returns what a read sees. */
  ModelBoard board(String name) {
    String[] parts = name.split(":", 2);
    ModelSeries series = target(parts[0]).series;
    return series == null
        ? target(name)
        : series.held(series.resolve(parts.length == 1 ? "" : parts[1])).rows;
  }

  ModelBoard target(String name) {
    refuseIf(!boards.containsKey(name), ErrorCode.NO_SUCH_BOARD);
    return boards.get(name);
  }

  ModelSeries series(String name) {
    return target(name).series;
  }

  List<ModelBoard> changeable(String name) {
    if (boards.containsKey(name) && series(name) != null) {
      return series(name).unsealed();
    }
    refuseIf(board(name).sealed, ErrorCode.PERIOD_CLOSED);
    return List.of(board(name));
  }

  NavigableMap<String, ModelBoard> withPeriods() {
    NavigableMap<String, ModelBoard> all = new TreeMap<>(boards);
    boards.forEach(
        (name, board) ->
            Stream.ofNullable(board.series)
                .flatMap(series -> series.inOrder().stream())
                .forEach(period -> all.put(Periods.of(name, period.stretch.name()), period.rows)));
    return all;
  }

  boolean isBanned(ModelBoard board, PlayerId player) {
    return bans.containsKey(player) || board.bans.containsKey(player);
  }

  /** Returns the row before. */
  private ModelBoard.Held set(ModelBoard board, PlayerId player, ModelBoard.Held next) {
    ModelBoard.Held old = board.held(player);
    undo.push(() -> board.set(player, old, isBanned(board, player)));
    board.set(player, next, isBanned(board, player));
    return old;
  }

  private List<SubmitResult> submitAll(
      List<BoardSubmission> parts,
      boolean withRanks,
      List<ModelSeries.Held> backfilled,
      long clock) {
    parts.forEach(part -> target(part.board()));
    parts.forEach(part -> check(target(part.board()), part.submission(), clock));
    long stampBefore = lastStamp;
    try {
      return parts.stream()
          .map(
              part -> submit(target(part.board()), part.submission(), withRanks, backfilled, clock))
          .toList();
    } catch (RostrumException e) {
      lastStamp = stampBefore;
      throw e;
    }
  }

  private static void check(ModelBoard board, Submission item, long clock) {
    refuseIf(
        item.eventTime() != null
            && item.eventTime().isAfter(EpochNanos.toInstant(clock).plus(Duration.ofHours(1))),
        ErrorCode.FUTURE_EVENT_TIME);
    row(board, item.value(), item.extraValues());
  }

  static List<Long> row(ModelBoard board, long first, List<Long> rest) {
    refuseIf(rest.size() != board.settings.extraColumns().size(), ErrorCode.BAD_REQUEST);
    return Stream.concat(Stream.of(first), rest.stream()).toList();
  }

  static List<Long> sum(List<Long> a, List<Long> b) {
    List<BigInteger> sums =
        IntStream.range(0, a.size())
            .mapToObj(i -> BigInteger.valueOf(a.get(i)).add(BigInteger.valueOf(b.get(i))))
            .toList();
    refuseIf(sums.stream().anyMatch(sum -> sum.bitLength() > 63), ErrorCode.SCORE_OVERFLOW);
    return sums.stream().map(BigInteger::longValue).toList();
  }

  /** A failure takes back all of the request. The list is null unless this is an import's. */
  private SubmitResult submit(
      ModelBoard board,
      Submission item,
      boolean withRanks,
      List<ModelSeries.Held> backfilled,
      long clock) {
    if (item.eventTime() == null) {
      lastStamp = Math.max(lastStamp + 1, clock);
    }
    List<String> missed = new ArrayList<>();
    List<ModelBoard> takers = new ArrayList<>(board.series == null ? List.of(board) : List.of());
    for (Stretch period :
        board.series == null
            ? List.<Stretch>of()
            : board.series.at(
                item.eventTime() == null ? latestWrite : item.eventTime().toEpochMilli())) {
      if (backfilled == null
          ? board.series.isOpen(period)
          : board.series.held(period).seal == 0 && !board.series.isGone(period)) {
        takers.add(board.series.held(period).rows);
        Optional.ofNullable(backfilled).ifPresent(all -> all.add(board.series.held(period)));
      } else {
        missed.add(period.name());
      }
    }
    try {
      refuseIf(board.series != null && board.series.isStalled(), ErrorCode.MEMORY_FULL);
      refuseIf(takers.isEmpty(), ErrorCode.PERIOD_CLOSED);
      return takers.stream()
          .map(rows -> submitTo(rows, item, withRanks, missed))
          .toList()
          .get(takers.size() - 1);
    } catch (RostrumException e) {
      undo.forEach(Runnable::run);
      throw e;
    }
  }

  private SubmitResult submitTo(
      ModelBoard board, Submission item, boolean withRanks, List<String> missed) {
    PlayerId player = item.player();
    ModelBoard.Held old = board.held(player);
    Optional<Entry> before = board.entry(player);
    Optional<Integer> tierBefore = board.index(player).map(board::tierAt);
    Outcome outcome = apply(board, item, old);
    board.surplus().ifPresent(last -> set(board, last.player(), null));
    ModelBoard.Held now = board.held(player);
    List<Long> scores = now == null ? row(board, item.value(), item.extraValues()) : now.scores();
    return new SubmitResult(
        now == null ? Outcome.BELOW_CAP : outcome,
        scores.get(0),
        old == null ? OptionalLong.empty() : OptionalLong.of(old.score()),
        board.entry(player).filter(entry -> withRanks).stream().mapToLong(Entry::rank).findAny(),
        before.filter(entry -> withRanks).stream().mapToLong(Entry::rank).findAny(),
        scores.subList(1, scores.size()),
        board
            .index(player)
            .filter(index -> !board.settings.tiers().list().isEmpty())
            .map(board::tierAt)
            .map(
                tier ->
                    new TierChange(
                        tierBefore.map(was -> move(was, tier)).orElse(TierChange.Move.ENTERED),
                        tierBefore.flatMap(board::tierName),
                        board.tierName(tier))),
        isBanned(board, player),
        missed);
  }

  private static TierChange.Move move(int from, int to) {
    return from == to
        ? TierChange.Move.STAYED
        : to < from ? TierChange.Move.PROMOTED : TierChange.Move.DEMOTED;
  }

  private Outcome apply(ModelBoard board, Submission item, ModelBoard.Held old) {
    boolean dated = item.eventTime() != null;
    refuseIf(!board.settings.guards().allowsValue(item.value()), ErrorCode.OUT_OF_BOUNDS);
    long at = dated ? EpochNanos.of(item.eventTime()) : lastStamp;
    Operator operator = item.operator() != null ? item.operator() : board.settings.operator();
    List<Long> scores = row(board, item.value(), item.extraValues());
    String metadata = item.metadata() != null ? item.metadata() : old == null ? "" : old.metadata();
    if (old != null) {
      if (operator == Operator.ADD) {
        scores = sum(scores, old.scores());
        at = Math.max(at, old.at());
      } else if (operator == Operator.SET && dated && at < old.at()) {
        return Outcome.STALE;
      } else if (operator == Operator.BEST && board.byScores.compare(scores, old.scores()) >= 0) {
        return Outcome.UNCHANGED;
      }
      if (scores.equals(old.scores())) {
        set(board, item.player(), new ModelBoard.Held(item.player(), scores, old.at(), metadata));
        return Outcome.UNCHANGED;
      }
    }
    refuseIf(!board.settings.guards().allowsScore(scores.get(0)), ErrorCode.OUT_OF_BOUNDS);
    set(board, item.player(), new ModelBoard.Held(item.player(), scores, at, metadata));
    return old == null ? Outcome.CREATED : Outcome.CHANGED;
  }

  static void refuseIf(boolean condition, ErrorCode code) {
    if (condition) {
      throw new RostrumException(code, "refused by the model");
    }
  }
}
