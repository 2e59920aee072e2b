package dev.rostrum.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Cursor;
import dev.rostrum.api.Entry;
import dev.rostrum.api.ExportPage;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RankStyle;
import dev.rostrum.api.Request;
import dev.rostrum.api.Screens;
import dev.rostrum.api.Submission;
import dev.rostrum.api.wire.WireWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

/** A failure prints its seed, and jqwik's own, which replays it. */
class EngineModelTest {
  @Property(tries = 75, shrinking = ShrinkingMode.OFF)
  void smallBoardsMatchTheModel(@ForAll long seed) {
    Twin twin = new Twin(seed, 1 + Math.floorMod(seed, 300));
    for (int i = 0; i < 20; i++) {
      twin.runRandomBatch();
      twin.run(Stream.generate(twin.requests::upkeep).limit(4).toList());
      twin.assertSameContents();
    }
    twin.assertSameContents();
  }

  @Property(tries = 10, shrinking = ShrinkingMode.OFF)
  void boardsGrowAndShrinkToEmptyAndGrowAgain(@ForAll long seed) {
    int players = 16_000;
    Twin twin = new Twin(seed, players);
    for (int i = 0; i < 90; i++) {
      twin.runRandomBatch();
    }
    twin.assertSameContents();
    List<Entry> entries = new ArrayList<>(twin.model.contents().get("main"));
    if (seed % 2 == 0) {
      Collections.shuffle(entries, new Random(seed));
    }
    for (int from = 0; from < entries.size(); from += 500) {
      twin.run(
          entries.stream()
              .skip(from)
              .limit(500)
              .map(entry -> new Request.Remove("main", entry.player()))
              .toList());
      twin.run(Stream.generate(twin.requests::read).limit(30).toList());
    }
    assertThat(Twin.facade(twin.engine).size("main")).isZero();
    for (int i = 0; i < 10; i++) {
      twin.runRandomBatch();
    }
    twin.assertSameContents();
  }

  @Property(tries = 10, shrinking = ShrinkingMode.OFF)
  void anImageIsOneMomentAndLoadsWithAnyPartitionCount(@ForAll long seed) {
    Twin twin = new Twin(seed, 30_000);
    for (int i = Math.floorMod(seed, 80); i > 0; i--) {
      twin.runRandomBatch();
    }
    Map<String, List<Entry>> frozen = twin.model.contents();
    Engine copy =
        copy(
            twin,
            () -> {
              twin.runRandomBatch();
              twin.run(List.of(twin.requests.upkeep(), twin.requests.upkeep()));
            });
    assertThat(Model.contentsOf(Twin.facade(copy))).isEqualTo(frozen);

    twin.engine = copy(twin, () -> {});
    for (int i = 0; i < 20; i++) {
      twin.runRandomBatch();
    }
    twin.assertSameContents();
  }

  @Property(tries = 10, shrinking = ShrinkingMode.OFF)
  void pagingByCursorMeetsEachPlayerWhoStoodStillOnce(@ForAll long seed, @ForAll boolean backward) {
    Twin twin = new Twin(seed, 3_000);
    for (int i = 0; i < 20; i++) {
      twin.runRandomBatch();
    }
    Set<Cursor> still = cursorsOf(twin.model.contents().get("main"));
    List<Cursor> seen = new ArrayList<>();
    for (Cursor cursor = Cursor.EDGE; cursor != null; ) {
      Screens.PageFrom request = new Screens.PageFrom("main", cursor, backward, 60);
      twin.run(List.of(request));
      List<Entry> page = Twin.facade(twin.engine).call(request);
      page.forEach(entry -> seen.add(entry.cursor()));
      cursor = page.size() < 60 ? null : page.get(backward ? 0 : 59).cursor();
      for (int i = 0; i < 3; i++) { // one at a time, so that nobody leaves and comes back unseen
        twin.run(List.of(twin.requests.submit(false)));
        still.retainAll(cursorsOf(twin.model.contents().get("main")));
      }
    }
    assertThat(seen).doesNotHaveDuplicates();
    assertThat(Set.copyOf(seen).containsAll(still)).isTrue();
  }

  @Test
  void aDroppedBoardGivesBackAllThatItsFeaturesTook() {
    Engine engine = new Engine(2, Runnable::run, new SplittableRandom(1));
    Leaderboards boards = Twin.facade(engine);
    long[] left = new long[2];
    for (int round = 0; round < 6; round++) {
      boards.createBoard("b", BoardSettings.DEFAULT.withRanks(RankStyle.DENSE));
      IntStream.range(0, 2000).forEach(i -> boards.ban("b", PlayerId.of("p" + i)));
      boards.submitBatch(
          "b",
          IntStream.range(0, 10_000)
              .mapToObj(
                  i ->
                      Submission.of(PlayerId.of("p" + i), i * 999_983L)
                          .withMetadata("m".repeat(50)))
              .toList());
      boards.dropBoard("b");
      while (engine.tidy(RandomRequests.START)) {
        Thread.onSpinWait();
      }
      left[Math.min(round, 1)] = engine.bytesInUse();
    }
    assertThat(left[1]).isEqualTo(left[0]);
  }

  private static Set<Cursor> cursorsOf(List<Entry> entries) {
    return entries.stream().map(Entry::cursor).collect(Collectors.toCollection(HashSet::new));
  }

  private static Engine copy(Twin twin, Runnable beforeEachChunk) {
    Engine copy = twin.newEngine();
    ImageLoader loader = copy.loader(Long.MAX_VALUE);
    try (Image image = twin.engine.image()) {
      for (boolean more = true; more; ) {
        beforeEachChunk.run();
        WireWriter chunk = new WireWriter();
        more = image.writeChunk(chunk);
        assertThat(chunk.size()).isLessThanOrEqualTo(Image.MAX_CHUNK_BYTES);
        loader.load(chunk.reader());
      }
    }
    loader.finish();
    return copy;
  }

  @Property(tries = 10, shrinking = ShrinkingMode.OFF)
  void anExportIsOneMomentWhileWritesGoOn(@ForAll long seed) {
    Twin twin = new Twin(seed, 4_000);
    for (int i = 0; i < 10; i++) {
      twin.runRandomBatch();
    }
    List<Entry> frozen = twin.model.contents().get("main");
    List<Entry> exported = new ArrayList<>();
    long cursor = 0;
    for (int pages = 1; pages == 1 || cursor != 0; pages++) {
      ExportPage page = Twin.facade(twin.engine).call(new Request.Export("main", cursor, 150));
      assertThat(page.size()).isEqualTo(frozen.size());
      exported.addAll(page.entries());
      cursor = page.cursor();
      twin.runRandomBatch();
      if (pages == 12) {
        twin.run(List.of(new Request.DropBoard("main")));
      }
    }
    assertThat(exported).isEqualTo(frozen);
  }
}
