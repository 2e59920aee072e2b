package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.AsyncLeaderboards;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.PlayerData;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlayerSearchTest extends RespFixture {
  private static final PlayerId ANN = PlayerId.of("ann");
  private static final int KEY_COUNT = 5000;

  @Test
  void deferredRequestsSeeEarlierWritesAndKeepTheirOrder() throws IOException {
    redis.pipeline(
        IntStream.range(0, KEY_COUNT)
            .mapToObj(i -> List.of("ZADD", "key" + i, "1", i % 100 == 0 ? "ann" : "bob"))
            .toList());
    node.client.createBoard("cup", BoardSettings.DEFAULT);
    AsyncLeaderboards client = node.client.async();
    CompletableFuture<SubmitResult> submitted = client.submit("cup", Submission.of(ANN, 5));
    CompletableFuture<Boolean> banned = client.call(new PlayerRequests.SetBan(null, ANN, true));
    CompletableFuture<PlayerData> shown = client.call(new PlayerRequests.Show(ANN));
    CompletableFuture<Long> erased = client.call(new PlayerRequests.Erase(ANN));
    assertThat(submitted.join().score()).isEqualTo(5);
    assertThat(banned.join()).isTrue();
    assertThat(shown.join().boards()).hasSize(KEY_COUNT / 100 + 1);
    assertThat(erased.join()).isEqualTo(KEY_COUNT / 100 + 1);
    assertReplayAgrees();
  }
}
