package dev.rostrum.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Change;
import dev.rostrum.api.Entry;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.PlayerData;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.Upkeep;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.history.Backlog;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

/** The changes that an engine records depend on the log alone, and add up to the boards. */
class HistoryModelTest {
  @Property(tries = 40, shrinking = ShrinkingMode.OFF)
  void theChangesAreTheSameInAnyEngineAndGiveItsEntries(@ForAll long seed) {
    RandomRequests requests = new RandomRequests(seed, seed % 8 == 0 ? 5000 : 60);
    requests.history = true;
    Engine batched = new Engine(3, ForkJoinPool.commonPool(), new SplittableRandom(seed));
    Engine oneByOne = new Engine(1, Runnable::run, new SplittableRandom(~seed));
    List.of(batched, oneByOne).forEach(engine -> engine.backlog().storedThrough(0));
    boolean isVersion2 = seed % 3 != 0;
    if (isVersion2) {
      Request<?> upgrade = SystemRequests.Configure.withRandomKey(Duration.ofDays(1));
      List.of(batched, oneByOne).forEach(engine -> run(engine, List.of(upgrade), 0));
    }
    List<Request<?>> batch = new ArrayList<>(requests.createBoards());
    for (int step = 0; step < 15; step++, batch.clear()) {
      Stream.generate(step % 2 == 0 ? requests::any : () -> requests.submit(false))
          .limit(400)
          .forEach(batch::add);
      Stream.generate(requests::upkeep).limit(4).forEach(batch::add);
      batch.removeIf(request -> request instanceof Upkeep.Expire);
      long clock = requests.tick();
      run(batched, batch, clock);
      batch.forEach(request -> run(oneByOne, List.of(request), clock));
    }
    List<Change> changes = changesOf(batched);
    assertThat(changes).isNotEmpty().isEqualTo(changesOf(oneByOne));
    assertThat(changes.stream().map(Change::id).toList())
        .isEqualTo(LongStream.rangeClosed(1, changes.size()).boxed().toList());

    Map<String, Map<PlayerId, Change>> boards = fold(changes);
    Leaderboards engine = Twin.facade(batched);
    assertThat(engine.listBoards().stream().map(BoardInfo::name))
        .containsExactlyInAnyOrderElementsOf(boards.keySet());
    boards.forEach(
        (board, latest) -> {
          engine.export(board, entry -> assertThat(latest).containsKey(entry.player()));
          latest.forEach(
              (player, change) -> {
                PlayerData.OnBoard onBoard =
                    engine.show(player).boards().stream()
                        .filter(held -> held.board().equals(board))
                        .findAny()
                        .orElseThrow();
                Entry entry = onBoard.entry().orElseThrow();
                assertThat(change.marksBan()).isEqualTo(isVersion2 && onBoard.banned());
                assertThat(
                        List.of(
                            change.score().orElseThrow(),
                            change.extraScores(),
                            change.reachedAt(),
                            change.metadata()))
                    .isEqualTo(
                        List.of(
                            entry.score(),
                            entry.extraScores(),
                            entry.reachedAt(),
                            entry.metadata()));
              });
        });
  }

  @Test
  void dropRecordsTheBansOfVersion1() {
    Engine engine = new Engine(1, Runnable::run, new SplittableRandom(1));
    engine.backlog().storedThrough(0);
    PlayerId player = PlayerId.of("ann");
    BoardSettings settings =
        BoardSettings.DEFAULT.withHistory(true).withSchedule(Schedule.of("season"));
    long clock = Duration.ofDays(20_000).toNanos();
    run(
        engine,
        List.of(
            new Request.CreateBoard("cup", settings),
            new Request.Submit("cup", Submission.of(player, 1), false),
            new PlayerRequests.SetBan("cup", player, true)),
        clock);
    assertThat(changesOf(engine)).extracting(Change::metadata).containsExactly("", "");

    run(
        engine,
        List.of(
            SystemRequests.Configure.withRandomKey(Duration.ofDays(1)),
            new Request.DropBoard("cup")),
        clock);
    assertThat(changesOf(engine))
        .extracting(Change::marksBan)
        .containsExactly(false, false, true, false);
    assertThat(changesOf(engine).get(3).metadata()).isEqualTo(Change.NO_CARRY_OVER);
  }

  @Test
  void banIsMarkedInTheRoundThatPartitionsTheBoard() {
    Engine engine = new Engine(3, Runnable::run, new SplittableRandom(1));
    engine.backlog().storedThrough(0);
    PlayerId banned = PlayerId.of("ann");
    Leaderboards client = Twin.facade(engine);
    client.createBoard("cup", BoardSettings.DEFAULT.withHistory(true));
    client.ban("cup", banned);
    client.submitBatch(
        "cup",
        LongStream.range(0, 6000)
            .mapToObj(id -> Submission.of(id % 2 == 0 ? banned : PlayerId.of(id), 1))
            .toList());
    assertThat(changesOf(engine).stream().filter(Change::marksBan).count()).isEqualTo(3000);
  }

  private static void run(Engine engine, List<Request<?>> batch, long clock) {
    WireWriter frames = new WireWriter();
    batch.forEach(request -> Frames.writeRequest(frames, 0, request));
    engine.execute(frames.array(), 0, frames.size(), clock, new WireWriter());
  }

  private static List<Change> changesOf(Engine engine) {
    List<Change> changes = new ArrayList<>();
    for (Backlog.Chunk chunk : engine.backlog().waiting()) {
      for (WireReader in = new WireReader(chunk.bytes(), 0, chunk.bytes().length);
          in.remaining() > 0; ) {
        in.readInt();
        changes.add(Change.read(in));
      }
    }
    return changes;
  }

  /** Returns each board's players with their latest changes, and checks every delta on the way. */
  private static Map<String, Map<PlayerId, Change>> fold(List<Change> changes) {
    Map<String, Map<PlayerId, Change>> boards = new HashMap<>();
    for (Change change : changes) {
      switch (change.kind()) {
        case CREATE, CLEAR -> boards.put(change.board(), new HashMap<>());
        case DROP -> boards.remove(change.board());
        case RENAME -> boards.put(change.board(), boards.remove(change.reason()));
        case ERASE -> boards.values().forEach(players -> players.remove(change.player()));
        default -> {
          Map<PlayerId, Change> players = boards.get(change.board());
          Change before =
              change.score().isPresent()
                  ? players.put(change.player(), change)
                  : players.remove(change.player());
          BigInteger delta =
              BigInteger.valueOf(change.score().orElse(0))
                  .subtract(BigInteger.valueOf(before == null ? 0 : before.score().orElseThrow()));
          assertThat(change.delta())
              .isEqualTo(
                  delta.bitLength() < 64
                      ? OptionalLong.of(delta.longValue())
                      : OptionalLong.empty());
        }
      }
    }
    return boards;
  }
}
