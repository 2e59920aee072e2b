package dev.rostrum.cli;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.api.Tiers;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.persistence.Disk;
import dev.rostrum.server.Node;
import dev.rostrum.server.NodeOptions;
import dev.rostrum.text.Views;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Shows a real node at work, and leaves nothing behind. */
@Command(
    name = "demo",
    description = "Start a node, fill a board and show live ranks, here and in the web console.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class DemoCommand implements Callable<Integer> {
  private static final String BOARD = "demo";
  private static final String SEASONS = "demo-seasons";
  private static final int SEASON_PLAYERS = 500;
  private static final int BATCH = 1000;
  private static final PlayerId YOU = PlayerId.of("you");
  private static final String CLEAR_SCREEN = "\033[H\033[J";

  @Spec private CommandSpec spec;

  @Option(names = "--players", paramLabel = "N", description = "The board's size.")
  private int players = 1_000_000;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "How long to play. Default: 10, and at a terminal then on until Enter.")
  private @Nullable Integer secondsGiven;

  private final SplittableRandom random = new SplittableRandom();

  @Override
  public Integer call() throws IOException {
    int seconds = Objects.requireNonNullElse(secondsGiven, 10);
    if (players < 1 || seconds < 1) {
      throw new IllegalArgumentException("--players and --seconds must be at least 1");
    }
    Path data = Files.createTempDirectory("rostrum-demo");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(data)));
    NodeOptions options = NodeOptions.local(data);
    PrintWriter out = spec.commandLine().getOut();
    try (Node node = Node.start(options, new Disk(0), InstantSource.system(), ServeCommand::die);
        RostrumClient client = RostrumClient.connect("127.0.0.1", node.address().getPort())) {
      String console = "http://127.0.0.1:" + node.httpPort().orElseThrow() + "/";
      fill(client, out);
      for (int second = 1; second <= seconds; second++) {
        long scores = playForASecond(client);
        client.submit(BOARD, Submission.of(YOU, 150_000 / seconds));
        client.submit(SEASONS, Submission.of(YOU, 900).because("quest"));
        show(client, out, scores, console);
      }
      if (secondsGiven == null && CommandLine.Help.Ansi.AUTO.enabled()) {
        playUntilEnter(client, out);
      }
    }
    out.println("That was a throwaway node. For one that keeps its data: rostrum serve");
    return 0;
  }

  /** It plays gently, and for an hour at most, since the node's files grow meanwhile. */
  private void playUntilEnter(RostrumClient client, PrintWriter out) throws IOException {
    out.println("The game goes on in the console. Press Enter to end it.");
    out.flush();
    for (int tenths = 0; tenths < 36_000 && System.in.available() == 0; tenths++) {
      client.submitBatch(BOARD, someScores(100, players));
      client.submitBatch(SEASONS, someScores(3, SEASON_PLAYERS));
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
    }
  }

  private List<Submission> someScores(int count, int among) {
    return Stream.generate(() -> Submission.of(player(random.nextInt(among)), random.nextInt(2000)))
        .limit(count)
        .toList();
  }

  private void fill(RostrumClient client, PrintWriter out) {
    long start = System.nanoTime();
    client.createBoard(BOARD, BoardSettings.DEFAULT);
    client.createBoard(
        SEASONS,
        BoardSettings.DEFAULT
            .withSchedule(Schedule.of("day,season"))
            .withTiers(Tiers.parse("gold:5%,silver:25%,bronze:100%"))
            .withHistory(true));
    client.submitBatch(SEASONS, someScores(BATCH, SEASON_PLAYERS));
    for (int first = 0; first < players; first += BATCH) {
      client.submitBatch(
          BOARD,
          IntStream.range(first, Math.min(players, first + BATCH))
              .mapToObj(i -> Submission.of(player(i), (long) (random.nextExponential() * 10_000)))
              .toList());
    }
    out.printf(
        Locale.ROOT,
        "Loaded %,d players in %.1f s.%n%n",
        players,
        (System.nanoTime() - start) / 1e9);
    out.flush();
  }

  private static PlayerId player(int number) {
    return PlayerId.of("player:" + number);
  }

  private long playForASecond(RostrumClient client) {
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
    long scores = 0;
    for (; System.nanoTime() - end < 0; scores += BATCH) {
      client.submitBatch(BOARD, someScores(BATCH, players));
    }
    return scores;
  }

  private static void show(RostrumClient client, PrintWriter out, long scores, String console) {
    out.print(CommandLine.Help.Ansi.AUTO.enabled() ? CLEAR_SCREEN : "");
    out.printf(
        Locale.ROOT,
        "%,d players; %,d scores ranked and synced in the last second%nThe web console: %s%n%nThe top%n",
        client.size(BOARD),
        scores,
        console);
    Format.printTable(out, client.top(BOARD, 5).stream().map(Views::entry).toList());
    out.printf("%nAround you%n");
    Format.printTable(out, client.around(BOARD, YOU, 2, 2).stream().map(Views::entry).toList());
    out.println();
    out.flush();
  }

  private static void delete(Path data) {
    for (File file : Objects.requireNonNullElse(data.toFile().listFiles(), new File[0])) {
      file.delete();
    }
    data.toFile().delete();
  }
}
