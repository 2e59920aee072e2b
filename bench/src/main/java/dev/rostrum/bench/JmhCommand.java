package dev.rostrum.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Hands over to JMH. */
@Command(name = "jmh", description = "Run the engine's benchmarks.")
final class JmhCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ARG", description = "For JMH, such as: -p workload=RANK -prof gc")
  private List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    org.openjdk.jmh.Main.main(arguments.toArray(String[]::new));
    return 0;
  }
}
