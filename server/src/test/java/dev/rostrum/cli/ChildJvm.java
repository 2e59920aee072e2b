package dev.rostrum.cli;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs the command line in a new JVM, for tests of settings that a JVM reads only once. */
final class ChildJvm {
  private ChildJvm() {}

  static List<String> buildCommand(List<String> jvmOptions, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.startsWith("--add-"))
        .forEach(command::add);
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-Xmx512m"));
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    command.addAll(arguments);
    return command;
  }

  /** Returns the JVM option that resolves only {@code hostNames}, each to 127.0.0.1. */
  static String createHostsOption(Path directory, String... hostNames) throws IOException {
    String line = "127.0.0.1 localhost " + String.join(" ", hostNames) + "\n";
    return "-Djdk.net.hosts.file=" + Files.writeString(directory.resolve("hosts"), line);
  }

  static Ran runCommand(Path directory, List<String> command) throws IOException {
    Path stdout = directory.resolve("stdout");
    Path stderr = directory.resolve("stderr");
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(stdout.toFile())
            .redirectError(stderr.toFile())
            .start();
    try {
      int status = process.onExit().orTimeout(90, TimeUnit.SECONDS).join().exitValue();
      return new Ran(status, Files.readString(stdout), Files.readString(stderr));
    } finally {
      process.destroyForcibly();
    }
  }
}
