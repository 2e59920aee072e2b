package dev.rostrum.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.Limits;
import dev.rostrum.client.RostrumClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One of the servers in a comparison, and the load that it gets. */
final class Contender implements AutoCloseable {
  /** Which server it is, and how it is used. */
  enum Kind {
    BINARY("Rostrum"),
    RESP("RESP, board"),
    KEY("RESP, key"),
    REDIS("Redis"),
    VALKEY("Valkey");

    final String title;

    Kind(String title) {
      this.title = title;
    }

    boolean hasKeys() {
      return this != BINARY && this != RESP;
    }

    boolean isPeer() {
      return this == REDIS || this == VALKEY;
    }
  }

  private static final double NEARLY_FULL = 0.9;
  private static final Duration FILL_STEP = Duration.ofMillis(50);
  private static final double PEER_MIN_LOG_BYTES = 64 << 20;

  final Kind kind;
  final Target target;

  /** The same boards by HTTP, if the server is Rostrum. */
  final Target overHttp;

  final Dialect dialect;
  final ServerProcess process;

  private final String program;
  private final @Nullable Trio trio;
  private final int port = ServerProcess.freePort();
  private final int respPort = ServerProcess.freePort();
  private final int httpPort = ServerProcess.freePort();
  private long emptyBytes;

  Contender(Kind kind, String program, Scenario scenario) throws IOException {
    Traffic traffic = new Traffic(scenario.population(), scenario.skewed());
    int keysPerBoard =
        kind.hasKeys() ? Math.max(1, scenario.settings().schedule().cycles().size()) : 1;
    this.kind = kind;
    this.overHttp = new Target(httpPort, new HttpDialect(), traffic);
    this.program = program.contains("/") ? Path.of(program).toAbsolutePath().toString() : program;
    this.trio = scenario.replicated() ? new Trio() : null;
    this.process =
        new ServerProcess(
            scenario.replicated() ? ServerProcess.BOTH_CORES : ServerProcess.SERVER_CORE);
    this.dialect = kind == Kind.BINARY ? new BinaryDialect() : new RespDialect(keysPerBoard);
    this.target =
        new Target(kind == Kind.BINARY ? port : respPort, dialect, traffic, scenario.replicated());
  }

  /** Returns the seconds from starting the process to its first answer. */
  double start(String sync, int partitions) throws IOException {
    List<String> command = new ArrayList<>(List.of(program));
    if (kind.isPeer()) { // it logs every write, but is spared snapshots and rewrites of its log
      Collections.addAll(command, "--bind", "127.0.0.1", "--port", Integer.toString(respPort));
      Collections.addAll(command, "--appendonly", "yes", "--appendfsync", sync);
      Collections.addAll(command, "--save", "", "--auto-aof-rewrite-percentage", "0");
    } else {
      Collections.addAll(command, "serve", "--port=" + port, "--resp-port=" + respPort);
      Collections.addAll(
          command, "--http-port=" + httpPort, "--sync=" + sync, "--partitions=" + partitions);
    }
    if (trio != null && kind.isPeer()) {
      trio.startReplicas(command, respPort, process);
    } else if (trio != null) {
      command.addAll(trio.startNodes(program, process));
    }
    long start = System.nanoTime();
    process.start(command, () -> ask("DBSIZE").startsWith(":"));
    if (trio != null) {
      process.await(
          () -> kind.isPeer() ? Trio.areOnline(ask("INFO replication")) : Trio.takeTheLead(port));
    }
    return (System.nanoTime() - start) / 1e9;
  }

  void noteEmptySize() throws IOException {
    process.awaitIdle();
    emptyBytes = process.residentBytes();
  }

  long grownBytes() throws IOException {
    return process.residentBytes() - emptyBytes;
  }

  void createBoards(Scenario scenario) {
    if (!kind.hasKeys()) {
      Target.createBoards(port, scenario.population(), scenario.settings());
    }
  }

  /** Stops it so that it has nothing to replay. Rostrum sees to that itself. */
  void stopCleanly() {
    if (kind.isPeer()) {
      ask("BGREWRITEAOF");
      process.await(() -> ask("INFO persistence").contains("aof_rewrite_in_progress:0"));
    }
    process.stop();
  }

  /** Adds until the log is nearly as long as the server's defaults let it grow, then kills it. */
  void crashWithTheLongestLog() throws IOException {
    while (logFullness() < NEARLY_FULL) {
      target.run(Workload.ADD, Pace.PIPELINED, FILL_STEP);
    }
    process.awaitIdle();
    process.kill();
  }

  /** By default a peer rewrites its log once that has doubled, and is at least 64 MB. */
  private double logFullness() {
    String info = ask("INFO persistence");
    if (!kind.isPeer()) {
      return field(info, "log_bytes_since_snapshot") / field(info, "log_bytes_per_snapshot");
    }
    double base = field(info, "aof_base_size");
    return (field(info, "aof_current_size") - base) / Math.max(base, PEER_MIN_LOG_BYTES - base);
  }

  private static double field(String info, String name) {
    return info.lines()
        .filter(line -> line.startsWith(name + ":"))
        .mapToDouble(line -> Double.parseDouble(line.substring(name.length() + 1)))
        .findAny()
        .orElseThrow();
  }

  /** Runs a workload while a snapshot is written and a copy of the first board is dropped. */
  LoadRun runDuringUpkeep(Workload workload, Pace pace, Duration time) throws IOException {
    ask("COPY " + Population.boardName(0) + " doomed");
    process.awaitIdle();
    CompletableFuture<String> upkeep =
        CompletableFuture.supplyAsync(
            () -> ask("UNLINK doomed\r\nBGSAVE"),
            CompletableFuture.delayedExecutor(time.toMillis() / 10, TimeUnit.MILLISECONDS));
    LoadRun run = target.run(workload, pace, time);
    if (!upkeep.join().startsWith(":1\r\n+Background saving")) {
      throw new IOException(kind.title + " did not do the upkeep: " + upkeep.join());
    }
    process.await(() -> ask("INFO persistence").contains("rdb_bgsave_in_progress:0"));
    return run;
  }

  /** Runs a workload while the first board's season ends, and is sealed and archived. */
  LoadRun runDuringRollover(Workload workload, Pace pace, Duration time) throws IOException {
    String board = Population.boardName(0);
    try (RostrumClient client = RostrumClient.connect("127.0.0.1", port)) {
      CompletableFuture<String> closed =
          CompletableFuture.supplyAsync(
              () -> client.closePeriod(board, "season"),
              CompletableFuture.delayedExecutor(time.toMillis() / 20, TimeUnit.MILLISECONDS));
      LoadRun run = target.run(workload, pace, time);
      if (client.sealedSince(board, 0, Limits.MAX_PAGE_ROWS).stream()
          .noneMatch(period -> period.name().equals(closed.join()))) {
        throw new IOException("the season was not sealed within the round; raise --seconds");
      }
      return run;
    }
  }

  void reconfigure(String sync, int partitions) throws IOException {
    if (kind.isPeer()) {
      ask("CONFIG SET appendfsync " + sync);
    } else {
      process.stop();
      start(sync, partitions);
    }
  }

  /** Returns the reply to an inline command, or nothing if the port is not open. */
  private String ask(String command) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), respPort)) {
      socket.setSoTimeout((int) LoadRun.MAX_SILENCE.toMillis());
      socket.getOutputStream().write((command + "\r\nQUIT\r\n").getBytes(US_ASCII));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    } catch (IOException notOpen) {
      return "";
    }
  }

  @Override
  public void close() {
    process.close();
  }
}
