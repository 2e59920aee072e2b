package dev.rostrum.bench;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Schedule;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * A population on fresh servers, and what is then measured on them.
 *
 * @param replicated whether each server is a {@link Trio}, which shares both cores with the load
 */
record Scenario(
    Population population,
    boolean skewed,
    BoardSettings settings,
    Predicate<Contender.Kind> servers,
    boolean replicated,
    List<Step> steps) {
  Scenario(
      Population population,
      boolean skewed,
      BoardSettings settings,
      Predicate<Contender.Kind> servers,
      List<Step> steps) {
    this(population, skewed, settings, servers, false, steps);
  }

  Scenario(Population population, boolean skewed, List<Step> steps) {
    this(population, skewed, BoardSettings.DEFAULT, kind -> true, steps);
  }

  /** One part of a comparison. */
  interface Step {
    void run(Comparison comparison) throws IOException;
  }

  /** The parts of the standard comparison. */
  enum Part {
    MAIN,
    USER,
    UUID,
    TIED,
    SMALL,
    BOARDS,
    /** Rostrum alone: HTTP against its own protocol. */
    HTTP,
    /** Three nodes, against a primary with two replicas. */
    CLUSTER,
    /** Whole screens, on a board with tiers. */
    SCREENS,
    /** A board with four periods, against four keys. */
    PERIODS,
    /** Other Redis commands, on keys of 50. */
    TINY,
    /** The same on keys of a hundredth of the players. */
    LARGE,
    /** Ten times the players, which only Rostrum gets. */
    SCALE,
    /** Five times the players in four periods, likewise. */
    PERIODS_SCALE;

    Scenario scenario(int players) {
      int few = Math.min(players, SMALL_BOARD);
      return switch (this) {
        case MAIN -> main(players);
        case USER -> variant(players, Population.IdStyle.USER, Population.ScoreStyle.SPREAD);
        case UUID -> variant(players, Population.IdStyle.UUID, Population.ScoreStyle.SPREAD);
        case TIED -> variant(players, Population.IdStyle.NUMBER, Population.ScoreStyle.TIED);
        case SCALE ->
            new Scenario(
                usual(10 * players, 10 * players),
                false,
                List.of(
                    rows(CORE, Pace.PIPELINED, ""),
                    Comparison::noteMemory,
                    comparison -> comparison.restart(true, "everysec")));
        case TINY ->
            commands(usual(players / 10 / TINY_BOARD * TINY_BOARD, TINY_BOARD), Pace.PIPELINED);
        case LARGE -> commands(usual(players / 100 * 10, players / 100), new Pace(1, 1, 0));
        case HTTP ->
            new Scenario(
                usual(players, players),
                false,
                BoardSettings.DEFAULT,
                kind -> kind == Contender.Kind.BINARY,
                List.of(
                    comparison -> comparison.compareHttp(Workload.ADD, UNPIPELINED),
                    comparison -> comparison.compareHttp(Workload.RANK, UNPIPELINED)));
        case CLUSTER -> cluster(usual(players, players));
        case SCREENS -> screens(usual(players, players));
        case PERIODS -> periods(usual(players, players), Comparison::rollOver);
        case PERIODS_SCALE -> periods(usual(5 * players, 5 * players), comparison -> {});
        case SMALL -> everyWorkload(usual(few, few));
        case BOARDS -> everyWorkload(usual(players / 2 / TINY_BOARD * TINY_BOARD, TINY_BOARD));
      };
    }
  }

  private static final int SMALL_BOARD = 10_000;
  private static final int TINY_BOARD = 50;
  private static final Pace UNPIPELINED = new Pace(50, 1, 0);

  private static final List<Workload> CORE = List.of(Workload.ADD, Workload.RANK, Workload.MIXED);

  static Step rows(List<Workload> workloads, Pace pace, String note) {
    return comparison -> {
      for (Workload workload : workloads) {
        comparison.compare(workload, pace, note);
      }
    };
  }

  private static Population usual(int players, int boardSize) {
    return new Population(
        players, boardSize, Population.IdStyle.NUMBER, Population.ScoreStyle.SPREAD);
  }

  private static Scenario commands(Population population, Pace wholeKeyPace) {
    return new Scenario(
        population,
        false,
        BoardSettings.DEFAULT,
        Contender.Kind::hasKeys,
        List.of(
            comparison -> comparison.compare(CommandTemplate.ON_KEYS, wholeKeyPace),
            comparison -> comparison.compare(CommandTemplate.ON_MEMBERS, Pace.PIPELINED)));
  }

  String title() {
    return population
        + (replicated ? ", three servers each" : "")
        + (settings.schedule().hasPeriods()
            ? ", four periods"
            : settings.tiers().list().isEmpty() ? "" : ", five tiers");
  }

  private static Scenario periods(Population population, Step last) {
    return new Scenario(
        population,
        false,
        BoardSettings.DEFAULT.withSchedule(Schedule.of("week,month,season,total")),
        kind -> kind == Contender.Kind.BINARY || kind.isPeer(),
        List.of(
            rows(List.of(Workload.ADD, Workload.RANK), Pace.PIPELINED, ""),
            Comparison::noteMemory,
            last));
  }

  private static Scenario cluster(Population population) {
    return new Scenario(
        population,
        false,
        BoardSettings.DEFAULT,
        kind -> kind == Contender.Kind.BINARY || kind.isPeer(),
        true,
        List.of(
            rows(List.of(Workload.ADD, Workload.RANK), Pace.PIPELINED, ""),
            rows(List.of(Workload.ADD), new Pace(8, 512, 0), ", at depth 512"),
            rows(List.of(Workload.ADD, Workload.RANK), UNPIPELINED, ", unpipelined"),
            Comparison::allowLocalReads,
            rows(List.of(Workload.RANK), Pace.PIPELINED, ", local"),
            rows(List.of(Workload.RANK), UNPIPELINED, ", local, unpipelined"),
            Comparison::noteMemory));
  }

  private static Scenario screens(Population population) {
    return new Scenario(
        population,
        false,
        population.tiered(),
        kind -> kind == Contender.Kind.BINARY || kind.isPeer(),
        List.of(
            rows(List.of(Workload.ADD, Workload.STANDING, Workload.TIER), Pace.PIPELINED, ""),
            rows(List.of(Workload.FRIENDS), new Pace(8, 2, 0), ", 200 at depth 2")));
  }

  private static Scenario everyWorkload(Population population) {
    return new Scenario(
        population,
        false,
        List.of(
            rows(Workload.PLAIN, Pace.PIPELINED, ""), Comparison::noteMemory, Comparison::churn));
  }

  private static Scenario variant(
      int players, Population.IdStyle ids, Population.ScoreStyle scores) {
    return new Scenario(
        new Population(players, players, ids, scores),
        false,
        List.of(rows(CORE, Pace.PIPELINED, ""), Comparison::noteMemory, Comparison::churn));
  }

  private static Scenario main(int players) {
    return new Scenario(
        usual(players, players),
        false,
        List.of(
            rows(Workload.PLAIN, Pace.PIPELINED, ""),
            rows(List.of(Workload.ADD, Workload.RANK), UNPIPELINED, ", unpipelined"),
            rows(List.of(Workload.MIXED), Pace.STEADY, ", at 100,000 a second"),
            Comparison::noteMemory,
            Comparison::churn,
            comparison ->
                comparison.tail(
                    Workload.MIXED, Pace.STEADY, "the same, during a snapshot and a drop"),
            comparison -> comparison.restart(true, "everysec"),
            comparison -> comparison.restart(false, "always"),
            rows(List.of(Workload.ADD), Pace.PIPELINED, ", sync always"),
            comparison -> comparison.reconfigure("everysec", 2),
            rows(CORE, Pace.PIPELINED, ", two partitions")));
  }
}
