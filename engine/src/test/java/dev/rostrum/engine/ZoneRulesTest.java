package dev.rostrum.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.api.wire.ZoneRulesCodec;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/**
 * The logged rules here differ from the JDK's, as they do for a node whose JDK is older or newer
 * than the writer's.
 */
class ZoneRulesTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  private final Engine engine = new Engine(1, Runnable::run, new SplittableRandom(1));
  private Instant now = Instant.parse("2026-06-10T12:00:00Z");
  private final Leaderboards boards = new EmbeddedLeaderboards(engine, () -> now);

  private void logRules(String version, String sourceZone) {
    boards.call(
        new SystemRequests.SetZoneRules(BERLIN.getId(), version, ZoneId.of(sourceZone).getRules()));
  }

  private void createBoardAndSubmit() {
    boards.createBoard(
        "cup", BoardSettings.DEFAULT.withSchedule(Schedule.of("day,month").in(BERLIN)));
    boards.submit("cup", Submission.of(PlayerId.of(1), 1));
  }

  private static List<String> listBoundaries(Leaderboards source) {
    return source.periods("cup", 1, 9).stream()
        .map(period -> period.start().orElseThrow() + ".." + period.end().orElseThrow())
        .toList();
  }

  @Test
  void boundariesComeFromTheLogAndSurviveASnapshot() {
    logRules("2026a", "Asia/Tokyo");
    createBoardAndSubmit();
    assertThat(listBoundaries(boards))
        .containsExactly(
            "2026-05-31T15:00:00Z..2026-06-30T15:00:00Z",
            "2026-06-09T15:00:00Z..2026-06-10T15:00:00Z");

    Engine copy = new Engine(1, Runnable::run, new SplittableRandom(2));
    ImageLoader loader = copy.loader(Long.MAX_VALUE);
    try (Image image = engine.image()) {
      WireWriter chunk = new WireWriter();
      assertThat(image.writeChunk(chunk)).isFalse();
      loader.load(chunk.reader());
    }
    loader.finish();
    now = Instant.parse("2026-06-10T15:01:00Z");
    assertThat(listBoundaries(new EmbeddedLeaderboards(copy, () -> now)))
        .endsWith("2026-06-10T15:00:00Z..2026-06-11T15:00:00Z");
  }

  @Test
  void newerRulesMoveOnlyFutureBoundariesAndOlderRulesAreIgnored() {
    logRules("2026b", "Europe/Berlin");
    createBoardAndSubmit();
    logRules("2026c", "Europe/London");
    logRules("2026a", "Asia/Tokyo");
    assertThat(listBoundaries(boards))
        .containsExactly(
            "2026-05-31T22:00:00Z..2026-06-30T23:00:00Z",
            "2026-06-09T22:00:00Z..2026-06-10T23:00:00Z");
    now = Instant.parse("2031-01-15T12:00:00Z");
    assertThat(listBoundaries(boards)).endsWith("2031-01-15T00:00:00Z..2031-01-16T00:00:00Z");
  }

  @Test
  void codecPreservesEveryTransitionOfEveryZone() {
    for (String zone : ZoneId.getAvailableZoneIds()) {
      ZoneRules expected = ZoneId.of(zone).getRules();
      WireWriter out = new WireWriter();
      ZoneRulesCodec.write(expected, out);
      ZoneRules actual = ZoneRulesCodec.read(out.reader());
      assertThat(actual.getTransitions()).as(zone).isEqualTo(expected.getTransitions());
      assertThat(actual.getTransitionRules()).as(zone).isEqualTo(expected.getTransitionRules());
      assertThat(actual.getOffset(now)).as(zone).isEqualTo(expected.getOffset(now));
    }
  }
}
