package dev.rostrum.bench;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.client.RostrumClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A server under load, and what it should hold. */
final class Target {
  private static final int CHECK_REQUESTS = 20_000;
  private static final Duration NO_TIME_LIMIT = Duration.ofDays(1);

  private final int port;
  private final Dialect dialect;
  private final Traffic traffic;

  private final boolean replicated;

  Target(int port, Dialect dialect, Traffic traffic) {
    this(port, dialect, traffic, false);
  }

  Target(int port, Dialect dialect, Traffic traffic, boolean replicated) {
    this.replicated = replicated;
    this.port = port;
    this.dialect = dialect;
    this.traffic = traffic;
  }

  /** Creates the population's boards on a Rostrum server, which must not have them yet. */
  static void createBoards(int port, Population population, BoardSettings settings) {
    try (RostrumClient client = RostrumClient.connect("127.0.0.1", port)) {
      List<CompletableFuture<Boolean>> created =
          IntStream.range(0, population.boards())
              .mapToObj(Population::boardName)
              .map(name -> client.async().createBoard(name, settings))
              .toList();
      if (!created.stream().allMatch(CompletableFuture::join)) {
        throw new IllegalStateException(
            "the server already has a board named like " + Population.boardName(0));
      }
    }
  }

  LoadRun load() throws IOException {
    return load(Pace.PIPELINED, 0);
  }

  /** Gives all but so many of the remaining players their first score. */
  LoadRun load(Pace pace, int leftOver) throws IOException {
    return run(Workload.LOAD, pace, traffic.playersToLoad() - leftOver, NO_TIME_LIMIT);
  }

  void update(int timesEach) throws IOException {
    run(
        Workload.ADD,
        Pace.PIPELINED,
        (long) timesEach * traffic.population.players(),
        NO_TIME_LIMIT);
  }

  LoadRun run(CommandTemplate command, Pace pace, Duration time) throws IOException {
    traffic.command = command;
    return run(Workload.COMMAND, pace, time);
  }

  LoadRun run(Workload workload, Pace pace, Duration time) throws IOException {
    return run(workload, pace, Long.MAX_VALUE, time);
  }

  private LoadRun run(Workload workload, Pace pace, long requests, Duration time)
      throws IOException {
    LoadRun run = new LoadRun(traffic, workload, pace, replicated);
    run.run(port, dialect, requests, time);
    return run;
  }

  /**
   * Checks the latest run's samples or, if there are none, some scores and ranks. Returns the
   * number of answers checked.
   */
  int check(List<Answer> samples) throws IOException {
    List<Answer> answers = new ArrayList<>(samples);
    if (answers.isEmpty()) {
      for (Workload reads : List.of(Workload.SCORE, Workload.RANK)) {
        answers.addAll(run(reads, Pace.PIPELINED, CHECK_REQUESTS, NO_TIME_LIMIT).samples);
      }
    }
    traffic.model.check(answers);
    return answers.size();
  }
}
