package dev.rostrum.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class IdempotencyKeysTest {
  private static final PlayerId ANN = PlayerId.of("ann");

  private final Engine engine = new Engine(1, Runnable::run, new SplittableRandom(1));
  private Instant now = Instant.parse("2026-06-01T00:00:00Z");
  private final Leaderboards boards = new EmbeddedLeaderboards(engine, () -> now);

  @BeforeEach
  void createBoard() {
    boards.createBoard("cup", BoardSettings.DEFAULT);
  }

  private long addWithKey(String key) {
    return boards.withKey(key).submitAndRank("cup", Submission.of(ANN, 1)).score();
  }

  @Test
  void keySurvivesMillionsOfLaterKeysAtUnder50BytesEach() {
    int keyCount = 1_500_000;
    for (int i = 0; i < keyCount; i++) {
      addWithKey("key" + i);
    }
    assertThat(addWithKey("key0")).isEqualTo(1);
    assertThat(boards.score("cup", ANN)).hasValue(keyCount);
    assertThat(engine.getIdempotencyBytes() / keyCount).isBetween(25L, 49L);
  }

  @Test
  void longerWindowKeepsLiveKeysAndRevivesNoExpiredKey() {
    addWithKey("expired");
    now = now.plus(Duration.ofHours(2));
    addWithKey("live");
    now = now.plus(Duration.ofHours(23));
    // One call to the engine, so that the expired key is still stored when the window grows.
    WireWriter frames = new WireWriter();
    Frames.writeRequest(frames, 0, new NodeRequests.MarkPurged(0));
    Frames.writeRequest(frames, 0, SystemRequests.Configure.withRandomKey(Duration.ofDays(3)));
    engine.execute(frames.array(), 0, frames.size(), EpochNanos.of(now), new WireWriter());
    now = now.plus(Duration.ofDays(1));
    assertThat(addWithKey("live")).isEqualTo(2);
    assertThat(addWithKey("expired")).isEqualTo(3);
  }
}
