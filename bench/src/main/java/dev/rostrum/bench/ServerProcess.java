package dev.rostrum.bench;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server that the harness runs on one core, with a data directory of its own. Linux only. */
final class ServerProcess implements Closeable {
  static final String SERVER_CORE = "0";
  static final String LOAD_CORE = "1";
  static final String BOTH_CORES = SERVER_CORE + "," + LOAD_CORE;

  private static final Duration MAX_WAIT = Duration.ofMinutes(5);
  private static final int POLL_MILLIS = 20;
  private static final int IDLE_MILLIS = 120;

  private final Path directory = Files.createTempDirectory("rostrum-bench");
  private final Thread cleaner = new Thread(this::destroy);
  private final List<Process> companions = new CopyOnWriteArrayList<>();
  private final String cores;
  private volatile @Nullable Process process;

  ServerProcess() throws IOException {
    this(SERVER_CORE);
  }

  ServerProcess(String cores) throws IOException {
    this.cores = cores;
    Runtime.getRuntime().addShutdownHook(cleaner);
  }

  /** Runs a command in the directory, and waits until it is ready. */
  void start(List<String> command, BooleanSupplier ready) throws IOException {
    Path log = directory.resolve("output");
    process = launch(command, directory);
    await(() -> !running().isAlive() || ready.getAsBoolean());
    if (!running().isAlive()) {
      throw new IOException(command.get(0) + " did not start: " + Files.readString(log).strip());
    }
  }

  /**
   * Runs another server of the same cluster. Its processor time and memory count with this one's.
   */
  void startCompanion(List<String> command) throws IOException {
    companions.add(launch(command, Files.createTempDirectory(directory, "companion")));
  }

  private Process launch(List<String> command, Path folder) throws IOException {
    return new ProcessBuilder(
            Stream.concat(Stream.of("taskset", "-c", cores), command.stream()).toList())
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("output").toFile())
        .start();
  }

  private List<Process> all() {
    return Stream.concat(Stream.ofNullable(process), companions.stream()).toList();
  }

  private Process running() {
    return requireNonNull(process);
  }

  void await(BooleanSupplier condition) {
    for (long start = System.nanoTime(); !condition.getAsBoolean(); pause(POLL_MILLIS)) {
      if (System.nanoTime() - start > MAX_WAIT.toNanos()) {
        throw new IllegalStateException("a server took over " + MAX_WAIT.toMinutes() + " minutes");
      }
    }
  }

  void stop() {
    running().destroy();
    await(() -> !running().isAlive());
  }

  void kill() {
    running().destroyForcibly().onExit().join();
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** Moves every thread of this process to these cores. */
  static void pinLoad(String cores) throws IOException, InterruptedException {
    String self = Long.toString(ProcessHandle.current().pid());
    ProcessBuilder taskset = new ProcessBuilder("taskset", "-a", "-p", "-c", cores, self);
    if (taskset.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor() != 0) {
      throw new IOException("a comparison needs cores " + SERVER_CORE + " and " + LOAD_CORE);
    }
  }

  private static void pause(int millis) {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
  }

  long cpuNanos() {
    return all().stream()
        .mapToLong(each -> each.info().totalCpuDuration().orElseThrow().toNanos())
        .sum();
  }

  /** Waits out background work, such as a snapshot, which would slow the next server's round. */
  void awaitIdle() {
    await(
        () -> {
          long before = cpuNanos();
          pause(IDLE_MILLIS);
          return cpuNanos() == before;
        });
  }

  long residentBytes() throws IOException {
    return statusBytes("VmRSS:");
  }

  long peakResidentBytes() throws IOException {
    return statusBytes("VmHWM:");
  }

  private long statusBytes(String field) throws IOException {
    long bytes = 0;
    for (Process each : all()) {
      bytes +=
          Files.readAllLines(Path.of("/proc", Long.toString(each.pid()), "status")).stream()
              .filter(line -> line.startsWith(field))
              .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
              .sum();
    }
    return bytes;
  }

  private void destroy() {
    all().forEach(each -> each.destroyForcibly().onExit().join());
    try (Stream<Path> files = Files.walk(directory)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(cleaner);
    destroy();
  }
}
