package dev.rostrum.bench;

import dev.rostrum.api.BoardSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that describe a load. */
final class LoadOptions {
  @Option(names = "--players", paramLabel = "N", description = "Players in all.")
  private int players = 10_000_000;

  @Option(names = "--board-size", paramLabel = "N", description = "Players a board; 0 for all.")
  private int boardSize;

  @Option(names = "--ids", paramLabel = "number|user|uuid", description = "How ids are spelled.")
  private Population.IdStyle ids = Population.IdStyle.NUMBER;

  @Option(names = "--scores", paramLabel = "spread|tied", description = "How scores lie.")
  private Population.ScoreStyle scores = Population.ScoreStyle.SPREAD;

  @Option(names = "--skewed", description = "Send half the requests to 0.4%% of the players.")
  private boolean skewed;

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description = "Any of add, rank, mixed, score, top, page, around, standing, tier, friends.")
  private List<Workload> workloads = List.of(Workload.ADD, Workload.RANK);

  @Option(names = "--connections", paramLabel = "N", description = "Sockets.")
  private int connections = Pace.PIPELINED.connections();

  @Option(names = "--depth", paramLabel = "N", description = "Requests in flight on each.")
  private int depth = Pace.PIPELINED.depth();

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Requests a second; 0 for a closed loop.")
  private int rate;

  @Option(names = "--seconds", paramLabel = "S", description = "The length of a round.")
  private double seconds = 1;

  Population population() {
    return new Population(players, boardSize == 0 ? players : boardSize, ids, scores);
  }

  boolean isSkewed() {
    return skewed;
  }

  Traffic newTraffic() {
    return new Traffic(population(), skewed);
  }

  List<Workload> workloads() {
    List<Workload> offered =
        Stream.concat(Workload.PLAIN.stream(), Workload.SCREENS.stream()).toList();
    if (!offered.containsAll(workloads)) {
      throw new IllegalArgumentException(
          "the workloads are " + offered.toString().toLowerCase(Locale.ROOT));
    }
    return workloads;
  }

  BoardSettings settings() {
    return Collections.disjoint(workloads, Workload.SCREENS)
        ? BoardSettings.DEFAULT
        : population().tiered();
  }

  Pace pace() {
    return new Pace(connections, depth, rate);
  }

  Duration round() {
    if (!(seconds > 0)) {
      throw new IllegalArgumentException("--seconds must be positive");
    }
    return Duration.ofNanos((long) (seconds * 1e9));
  }

  @Override
  public String toString() {
    return population() + (skewed ? ", skewed; " : "; ") + pace();
  }
}
