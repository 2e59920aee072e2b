package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Change;
import dev.rostrum.api.History;
import dev.rostrum.api.Limits;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(200)
class HistoryKillIT {
  @TempDir Path folder;

  @Test
  void eachWriteHasOneRowHoweverTheNodeIsKilled() throws Exception {
    SplittableRandom random = new SplittableRandom();
    Submission one = Submission.of(PlayerId.of("ann"), 1);
    for (int round = 0; round < 4; round++) {
      try (Launcher.Server server =
              Launcher.serve(folder, "--sync=" + (round % 2 == 0 ? "always" : "everysec"));
          RostrumClient client =
              RostrumClient.connect(
                  "127.0.0.1", server.port(), ClientOptions.DEFAULT.withoutWriteRetries())) {
        client.createBoard("cup", BoardSettings.DEFAULT.withHistory(true));
        if (round == 1) {
          client.snapshot();
        }
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(300 + random.nextInt(900));
        while (System.nanoTime() < end) {
          client.submitBatch("cup", Collections.nCopies(10, one));
          LockSupport.parkNanos(500_000);
        }
      }
    }
    try (Launcher.Server server = Launcher.serve(folder);
        RostrumClient client = RostrumClient.connect("127.0.0.1", server.port())) {
      Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> client.call(new History.OfPlayer(one.player(), "", 0, 1)).behind() == 0);
      long expected = client.score("cup", one.player()).orElseThrow();
      long cursor = 0;
      do {
        History.Page page =
            client.call(new History.OfPlayer(one.player(), "", cursor, Limits.MAX_HISTORY_ROWS));
        for (Change change : page.changes()) {
          assertThat(change.score()).hasValue(expected--);
        }
        cursor = page.cursor();
      } while (cursor != 0);
      assertThat(expected).isZero();
    }
  }
}
