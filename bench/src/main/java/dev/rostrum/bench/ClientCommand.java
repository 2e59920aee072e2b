package dev.rostrum.bench;

import dev.rostrum.api.AsyncLeaderboards;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * Times writes through the Java client, with each of its ways to make a retry safe and with none.
 */
@Command(
    name = "client",
    description = "Time the Java client's adds on a running node, with and without safe retries.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class ClientCommand implements Callable<Integer> {
  private static final String BOARD = "bench:client";
  private static final int IN_FLIGHT = 2048;

  private static final List<String> MODES = List.of("no retries", "exactly once", "with keys");

  @Spec private CommandSpec spec;

  @Option(names = "--port", description = "The node's port on this machine.")
  private int port = RostrumClient.DEFAULT_PORT;

  @Option(names = "--players", paramLabel = "N", description = "Players to add to.")
  private int players = 1_000_000;

  @Option(names = "--requests", paramLabel = "N", description = "Adds in a round.")
  private int requests = 500_000;

  @Option(names = "--rounds", paramLabel = "N", description = "Rounds to take the median of.")
  private int rounds = 15;

  private final SplittableRandom random = new SplittableRandom();

  @Override
  public Integer call() {
    if (players < 1 || requests < 1 || rounds < 1) {
      throw new IllegalArgumentException("--players, --requests and --rounds must be at least 1");
    }
    try (RostrumClient plain =
            RostrumClient.connect("127.0.0.1", port, ClientOptions.DEFAULT.withoutWriteRetries());
        RostrumClient usual = RostrumClient.connect("127.0.0.1", port)) {
      if (!usual.createBoard(BOARD, BoardSettings.DEFAULT)) {
        throw new IllegalStateException("the server already has a board named " + BOARD);
      }
      double[][] speeds = new double[MODES.size()][rounds];
      for (int round = -rounds / 3; round < rounds; round++) { // the first ones warm up
        speeds[0][Math.max(0, round)] = perSecond(plain, false);
        speeds[1][Math.max(0, round)] = perSecond(usual, false);
      }
      Arrays.setAll(
          speeds[2], round -> perSecond(usual, true)); // last, since the keys weigh on snapshots
      usual.dropBoard(BOARD);
      Stream.of(speeds).forEach(Arrays::sort);
      for (int mode = 0; mode < speeds.length; mode++) {
        double median = speeds[mode][rounds / 2];
        spec.commandLine()
            .getOut()
            .printf(
                Locale.ROOT,
                "%-13s %,10.0f a second  %3.0f%%%n",
                MODES.get(mode),
                median,
                100 * median / speeds[0][rounds / 2]);
      }
    }
    return 0;
  }

  private double perSecond(RostrumClient client, boolean keyed) {
    Deque<CompletableFuture<SubmitResult>> waiting = new ArrayDeque<>();
    long start = System.nanoTime();
    for (int sent = 0; sent < requests; sent++) {
      AsyncLeaderboards boards =
          keyed ? client.async().withKey(Long.toHexString(random.nextLong())) : client.async();
      waiting.add(
          boards.submit(
              BOARD,
              Submission.of(PlayerId.of(random.nextInt(players)), random.nextInt(1_000_000))));
      while (waiting.size() > IN_FLIGHT) {
        waiting.remove().join();
      }
    }
    waiting.forEach(CompletableFuture::join);
    return requests * 1e9 / (System.nanoTime() - start);
  }
}
