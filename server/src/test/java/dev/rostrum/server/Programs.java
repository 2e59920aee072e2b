package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Runs other programs. */
public final class Programs {
  private Programs() {}

  /** Returns all that a command prints. It must succeed. */
  public static String run(Path folder, String input, String... command) throws IOException {
    return run(folder, input, new ProcessBuilder(command));
  }

  public static String run(Path folder, String input, ProcessBuilder command) throws IOException {
    Path output = folder.resolve("output");
    Process process =
        command
            .redirectInput(Files.writeString(folder.resolve("input"), input).toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      int status = process.onExit().orTimeout(2, TimeUnit.MINUTES).join().exitValue();
      assertThat(status).as(Files.readString(output)).isZero();
      return Files.readString(output);
    } finally {
      process.destroyForcibly();
    }
  }
}
