package dev.rostrum.bench;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Starts Rostrum and its peers, and compares them. */
@Command(
    name = "compare",
    description = {
      "Run Rostrum, Redis and Valkey on one core and the load on another, and print the ratios.",
      "It runs the standard parts or, with --workloads, the load that the options describe."
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class CompareCommand implements Callable<Integer> {
  /** The standard parts decide these for themselves. */
  private static final List<String> CUSTOM_OPTIONS =
      List.of(
          "--board-size",
          "--ids",
          "--scores",
          "--skewed",
          "--connections",
          "--depth",
          "--rate",
          "--sync",
          "--partitions");

  @Spec private CommandSpec spec;
  @Mixin private LoadOptions options;

  @Option(
      names = "--parts",
      split = ",",
      paramLabel = "NAME",
      description = "The standard parts to run.")
  private List<Scenario.Part> parts = List.of(Scenario.Part.values());

  @Option(
      names = "--servers",
      split = ",",
      paramLabel = "NAME",
      description = "Rostrum by its own protocol, by RESP on a board or on a key, and the peers.")
  private List<Contender.Kind> servers = List.of(Contender.Kind.values());

  @Option(names = "--rounds", paramLabel = "N", description = "Rounds to take the median of.")
  private int rounds = 3;

  @Option(names = "--sync", paramLabel = "always|everysec", description = "For every server.")
  private String sync = "everysec";

  @Option(names = "--partitions", paramLabel = "K", description = "Rostrum's partitions.")
  private int partitions = 1;

  @Option(names = "--redis", paramLabel = "PROGRAM", description = "Redis's server.")
  private String redis = Objects.requireNonNullElse(System.getenv("REDIS_SERVER"), "redis-server");

  @Option(names = "--valkey", paramLabel = "PROGRAM", description = "Valkey's server.")
  private String valkey =
      Objects.requireNonNullElse(System.getenv("VALKEY_SERVER"), "valkey-server");

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (rounds < 1) {
      throw new IllegalArgumentException("--rounds must be at least 1");
    }
    List<Scenario> scenarios = scenarios();

    PrintWriter out = spec.commandLine().getOut();
    out.println("Thousands of requests a second (server CPU microseconds each; p99 milliseconds).");
    for (Scenario scenario : scenarios) {
      out.printf("%n### %s%n", scenario.title());
      ServerProcess.pinLoad(
          scenario.replicated() ? ServerProcess.BOTH_CORES : ServerProcess.LOAD_CORE);
      run(scenario, out);
    }
    return 0;
  }

  private List<Scenario> scenarios() {
    Predicate<String> given = spec.commandLine().getParseResult()::hasMatchedOption;
    if (given.test("--workloads")) {
      Scenario.Step rows = Scenario.rows(options.workloads(), options.pace(), "");
      return List.of(
          new Scenario(
              options.population(),
              options.isSkewed(),
              options.settings(),
              kind -> true,
              false,
              List.of(rows, Comparison::noteMemory)));
    }
    for (String option : CUSTOM_OPTIONS) {
      if (given.test(option)) {
        throw new IllegalArgumentException(option + " needs --workloads");
      }
    }
    return parts.stream().map(part -> part.scenario(options.population().players())).toList();
  }

  private void run(Scenario scenario, PrintWriter out) throws IOException {
    List<Contender> contenders = new ArrayList<>();
    try {
      boolean alone = scenario.population().players() > options.population().players();
      for (Contender.Kind kind : alone ? List.of(Contender.Kind.BINARY) : servers) {
        if (!scenario.servers().test(kind)) {
          continue;
        }
        Contender contender = new Contender(kind, program(kind), scenario);
        contenders.add(contender);
        contender.start(scenario.replicated() ? "always" : sync, partitions);
      }
      new Comparison(contenders, scenario.population().players(), rounds, options.round(), out)
          .run(scenario);
    } finally {
      contenders.forEach(Contender::close);
    }
  }

  private String program(Contender.Kind kind) {
    return switch (kind) {
      case REDIS -> redis;
      case VALKEY -> valkey;
      default -> System.getProperty("rostrum.home") + "/bin/rostrum";
    };
  }
}
