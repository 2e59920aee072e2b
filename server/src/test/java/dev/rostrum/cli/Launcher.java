package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs {@code ./rostrum} as a user does, in the plainest locale. */
final class Launcher {
  static final Path ROOT = Path.of(System.getProperty("rostrum.root"));

  private Launcher() {}

  /** Arguments go through a file, since this JVM's own locale may not be able to pass them. */
  static ProcessBuilder builder(Path folder, List<String> arguments) throws IOException {
    String script =
        Stream.concat(Stream.of(ROOT.resolve("rostrum").toString()), arguments.stream())
            .map(word -> "'" + word + "'")
            .collect(Collectors.joining(" ", "exec ", "\n"));
    Path file = Files.writeString(Files.createTempFile(folder, "run", ".sh"), script);
    ProcessBuilder builder = new ProcessBuilder("sh", file.toString()).directory(folder.toFile());
    builder.environment().putAll(Map.of("LC_ALL", "C", "ROSTRUM_HTTP_PORT", "0"));
    return builder;
  }

  static Ran run(Path folder, List<String> arguments) throws IOException {
    Path err = folder.resolve("err");
    Process process = builder(folder, arguments).redirectError(err.toFile()).start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Ran(process.onExit().join().exitValue(), out, Files.readString(err));
  }

  static Server serve(Path folder, String... options) throws IOException {
    List<String> arguments =
        Stream.concat(Stream.of("serve", "--port=0", "--resp-port=0"), Stream.of(options)).toList();
    return serve(builder(folder, arguments));
  }

  static Server serve(ProcessBuilder command) throws IOException {
    Path folder = command.directory().toPath();
    Path log = folder.resolve("log");
    Process process = command.redirectError(ProcessBuilder.Redirect.appendTo(log.toFile())).start();
    String line = String.valueOf(process.inputReader(UTF_8).readLine());
    Matcher ready = Pattern.compile("ready on 127.0.0.1:(\\d+) .resp-port (\\d+)").matcher(line);
    assertThat(ready.find()).as(Files.readString(log)).isTrue();
    return new Server(
        folder, process, Integer.parseInt(ready.group(1)), Integer.parseInt(ready.group(2)));
  }

  /** Closing it is {@code kill -9}. */
  record Server(Path folder, Process process, int port, int respPort) implements AutoCloseable {
    String ask(String... arguments) throws IOException {
      return run(folder, Stream.concat(Stream.of(arguments), Stream.of("--port=" + port)).toList())
          .succeeded();
    }

    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }
}
