package dev.rostrum.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** Runs one scenario on several servers in turn, and prints it as Markdown tables. */
final class Comparison {
  private static final int MAX_WARM_UP_ROUNDS = 5;
  private static final int TAIL_ROUNDS = 6;
  private static final int ROLLOVER_ROUNDS = 24;
  private static final int MAX_STEADY_ARRIVALS = 200_000;
  private static final int CHURN_UPDATES = 5;

  private final List<Contender> contenders;
  private final int rounds;
  private final Duration roundTime;
  private final PrintWriter out;
  private final List<List<String>> memoryRows = new ArrayList<>();

  private final int players;

  private record Figures(double perSecond, double cpuNanosEach, double p99Nanos) {}

  private interface Round {
    LoadRun run(Target target) throws IOException;
  }

  private interface Trial {
    LoadRun run(Contender contender) throws IOException;
  }

  private interface Cell {
    String of(Contender contender) throws IOException;
  }

  Comparison(
      List<Contender> contenders, int players, int rounds, Duration roundTime, PrintWriter out) {
    this.contenders = contenders;
    this.players = players;
    this.rounds = rounds;
    this.roundTime = roundTime;
    this.out = out;
  }

  void run(Scenario scenario) throws IOException {
    for (Contender contender : contenders) {
      contender.noteEmptySize();
      contender.createBoards(scenario);
    }
    printHeader("workload", "to the faster peer");
    if (scenario.replicated()) {
      compare("load", 1, Target::load, false);
    } else {
      loadWithASteadyEnd();
    }
    for (Contender contender : contenders) {
      contender.target.check(List.of());
    }
    memoryRows.add(row("growth after the load, bytes a player", this::growth));
    for (Scenario.Step step : scenario.steps()) {
      step.run(this);
    }
    printHeader("resident memory");
    memoryRows.forEach(this::print);
  }

  private void loadWithASteadyEnd() throws IOException {
    int last = Math.min(players / 10, MAX_STEADY_ARRIVALS);
    compare("load", 1, target -> target.load(Pace.PIPELINED, 2 * last), false);
    for (Contender contender : contenders) { // warms up
      measure(contender, target -> target.load(Pace.STEADY, last), false);
    }
    tail("its end, at 100,000 a second", contender -> contender.target.load(Pace.STEADY, 0));
  }

  /** A peer's reads are always local. */
  void allowLocalReads() {
    contenders.forEach(contender -> contender.dialect.allowLocalReads());
  }

  void compare(Workload workload, Pace pace, String note) throws IOException {
    Round round = target -> target.run(workload, pace, roundTime);
    for (Contender contender : contenders) {
      warmUp(contender, round);
    }
    compare(workload.name().toLowerCase(Locale.ROOT) + note, rounds, round, true);
  }

  /** Compares HTTP with the first server's usual protocol, in alternate rounds. */
  void compareHttp(Workload workload, Pace pace) throws IOException {
    Contender first = contenders.get(0);
    List<List<Figures>> results = List.of(new ArrayList<>(), new ArrayList<>());
    for (int turn = -MAX_WARM_UP_ROUNDS; turn < rounds; turn++) {
      for (int way = 0; way < results.size(); way++) {
        Target target = way == 0 ? first.target : first.overHttp;
        Figures figures =
            measure(first, usual -> target.run(workload, pace, roundTime), turn == rounds - 1);
        if (turn >= 0) {
          results.get(way).add(figures);
        }
      }
    }
    Figures usual = median(results.get(0));
    Figures http = median(results.get(1));
    String name = workload.name().toLowerCase(Locale.ROOT) + ", unpipelined";
    print(List.of(name, describe(usual), ""));
    print(
        List.of(
            name + ", HTTP",
            describe(http),
            format("%.2f of the row above", http.perSecond() / usual.perSecond())));
  }

  private static Figures median(List<Figures> turns) {
    return turns.stream()
        .sorted(Comparator.comparingDouble(Figures::perSecond))
        .toList()
        .get(turns.size() / 2);
  }

  /** The model does not follow these commands, so no check of scores can come after them. */
  void compare(List<CommandTemplate> commands, Pace pace) throws IOException {

    for (CommandTemplate command : commands) {
      Round round = target -> target.run(command, pace, roundTime.dividedBy(4));
      for (Contender contender : contenders) {
        warmUp(contender, target -> target.run(command, pace, roundTime.dividedBy(2)));
      }
      compare("`" + command + "`", rounds, round, false);
    }
  }

  /** Only the first server takes part: the peers would need many minutes. */
  void churn() throws IOException {
    Contender first = contenders.get(0);
    first.target.update(CHURN_UPDATES);
    first.process.awaitIdle();
    memoryRows.add(
        row(
            "growth after " + CHURN_UPDATES + " more updates a player",
            contender -> contender == first ? growth(first) : ""));
  }

  /** A JVM goes on until its compiler has settled, which shows as a round that is no faster. */
  private static void warmUp(Contender contender, Round round) throws IOException {
    double previous = 0;
    for (int turn = 0; turn < (contender.kind.isPeer() ? 1 : MAX_WARM_UP_ROUNDS); turn++) {
      double speed = measure(contender, round, false).perSecond();
      if (speed < 1.1 * previous) {
        return;
      }
      previous = speed;
    }
  }

  private void compare(String name, int turns, Round round, boolean check) throws IOException {
    Map<Contender, List<Figures>> results = new HashMap<>();
    for (int turn = 0; turn < turns; turn++) {
      for (Contender contender : contenders) {
        results
            .computeIfAbsent(contender, key -> new ArrayList<>())
            .add(measure(contender, round, check && turn == turns - 1));
      }
    }
    Map<Contender, Figures> medians = new HashMap<>();
    results.forEach((contender, figures) -> medians.put(contender, median(figures)));
    printWithRatios(name, medians, Comparison::describe, Figures::perSecond);
  }

  private static String describe(Figures figures) {
    return format(
        figures.perSecond() < 10_000 ? "%.3f (%,.0f; %.1f)" : "%,.0f (%.2f; %.1f)",
        figures.perSecond() / 1e3,
        figures.cpuNanosEach() / 1e3,
        figures.p99Nanos() / 1e6);
  }

  private static Figures measure(Contender contender, Round round, boolean check)
      throws IOException {
    long cpuBefore = contender.process.cpuNanos();
    LoadRun run = round.run(contender.target);
    contender.process.awaitIdle();
    double cpu = (double) (contender.process.cpuNanos() - cpuBefore);
    if (check) {
      contender.target.check(run.samples);
    }
    return new Figures(
        run.perSecond(), cpu / run.requests(), (double) run.latencyNanos.getValueAtPercentile(99));
  }

  /** Times a restart, after which the servers have this sync policy, and checks their scores. */
  void restart(boolean clean, String sync) throws IOException {
    Map<Contender, Double> seconds = new HashMap<>();
    for (Contender contender : contenders) {
      if (clean) {
        contender.stopCleanly();
      } else {
        contender.crashWithTheLongestLog();
      }
      seconds.put(contender, contender.start(sync, 1));
      contender.target.check(List.of());
      contender.process.awaitIdle();
    }
    printWithRatios(
        clean ? "clean restart" : "restart after kill -9",
        seconds,
        time -> format("%.1f s", time),
        time -> 1 / time);
  }

  void tail(Workload workload, Pace pace, String name) throws IOException {
    tail(
        name,
        contender ->
            contender.runDuringUpkeep(workload, pace, roundTime.multipliedBy(TAIL_ROUNDS)));
  }

  /** Only the first server takes part, since the peers have no periods. */
  void rollOver() throws IOException {
    Contender first = contenders.get(0);
    if (!first.kind.hasKeys()) {
      String latency =
          describe(
              first.runDuringRollover(
                      Workload.MIXED, Pace.STEADY, roundTime.multipliedBy(ROLLOVER_ROUNDS))
                  .latencyNanos);
      List<String> cells =
          row(
              "mixed at 100,000 a second, while a season is sealed",
              contender -> contender == first ? latency : "");
      cells.add("");
      print(cells);
    }
  }

  private static String describe(Histogram nanos) {
    return format(
        "p99 %,.1f ms, worst %,.0f",
        nanos.getValueAtPercentile(99) / 1e6, nanos.getMaxValue() / 1e6);
  }

  /** Prints the 99th percentile and the worst latency. */
  private void tail(String name, Trial trial) throws IOException {
    Map<Contender, Histogram> latencies = new HashMap<>();
    for (Contender contender : contenders) {
      latencies.put(contender, trial.run(contender).latencyNanos);
      contender.process.awaitIdle();
    }
    printWithRatios(
        name, latencies, Comparison::describe, nanos -> 1.0 / nanos.getValueAtPercentile(99));
  }

  void reconfigure(String sync, int partitions) throws IOException {
    for (Contender contender : contenders) {
      contender.reconfigure(sync, partitions);
    }
  }

  void noteMemory() throws IOException {
    memoryRows.add(row("growth after the workloads, bytes a player", this::growth));
    memoryRows.add(
        row("in all, MB", each -> format("%,d", each.process.residentBytes() / 1_000_000)));
    memoryRows.add(
        row("peak, MB", each -> format("%,d", each.process.peakResidentBytes() / 1_000_000)));
  }

  private String growth(Contender contender) throws IOException {
    return format("%,.1f", contender.grownBytes() / (double) players);
  }

  private <T> void printWithRatios(
      String name, Map<Contender, T> results, Function<T, String> text, ToDoubleFunction<T> speed)
      throws IOException {
    OptionalDouble peer = resultsOf(results, true).mapToDouble(speed).max();
    List<String> cells = row(name, contender -> text.apply(requireNonNull(results.get(contender))));
    cells.add(
        resultsOf(results, false)
            .flatMap(
                ours ->
                    peer.stream()
                        .mapToObj(theirs -> format("%.1fx", speed.applyAsDouble(ours) / theirs)))
            .collect(Collectors.joining(", ")));
    print(cells);
  }

  private <T> Stream<T> resultsOf(Map<Contender, T> results, boolean peers) {
    return contenders.stream()
        .filter(contender -> contender.kind.isPeer() == peers)
        .map(contender -> requireNonNull(results.get(contender)));
  }

  private List<String> row(String name, Cell cell) throws IOException {
    List<String> cells = new ArrayList<>(List.of(name));
    for (Contender contender : contenders) {
      cells.add(cell.of(contender));
    }
    return cells;
  }

  private void printHeader(String first, String... last) throws IOException {
    List<String> names = row(first, contender -> contender.kind.title);
    Collections.addAll(names, last);
    out.println();
    print(names);
    out.println("|---".repeat(names.size()) + "|");
  }

  private void print(List<String> cells) {
    out.println("| " + String.join(" | ", cells) + " |");
    out.flush();
  }

  @SuppressWarnings("AnnotateFormatMethod") // the annotation is not a dependency
  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
