package dev.rostrum.bench;

import dev.rostrum.client.RostrumClient;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Drives a server that is already running. */
@Command(
    name = "load",
    description = "Fill boards named bench:N on a running local server, and time requests.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class LoadCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private LoadOptions options;

  @Option(names = "--port", description = "The server's port on 127.0.0.1.")
  private int port = RostrumClient.DEFAULT_PORT;

  @Option(names = "--resp", description = "Speak Redis's protocol.")
  private boolean resp;

  @Override
  public Integer call() throws IOException {
    List<Workload> workloads = options.workloads();
    Duration round = options.round();
    PrintWriter out = spec.commandLine().getOut();
    out.printf("%s%n%n", options);
    if (!resp) {
      Target.createBoards(port, options.population(), options.settings());
    }
    Target target =
        new Target(port, resp ? new RespDialect(1) : new BinaryDialect(), options.newTraffic());
    out.println("workload   requests/s   p50 ms   p99 ms p99.9 ms   max ms  checked");
    print(out, Workload.LOAD, target, target.load());
    for (Workload workload : workloads) {
      target.run(workload, options.pace(), round.dividedBy(2)); // warms up
      print(out, workload, target, target.run(workload, options.pace(), round));
    }
    return 0;
  }

  private static void print(PrintWriter out, Workload workload, Target target, LoadRun run)
      throws IOException {
    out.printf(
        Locale.ROOT, "%-8s %,12.0f", workload.name().toLowerCase(Locale.ROOT), run.perSecond());
    for (double percentile : new double[] {50, 99, 99.9, 100}) {
      out.printf(Locale.ROOT, " %8.2f", run.latencyNanos.getValueAtPercentile(percentile) / 1e6);
    }
    out.printf(Locale.ROOT, " %8d%n", target.check(run.samples));
    out.flush();
  }
}
