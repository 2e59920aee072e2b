package dev.rostrum.cli;

import dev.rostrum.api.Printable;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.history.HistoryOptions;
import dev.rostrum.history.SqlAddress;
import dev.rostrum.server.BackupSchedule;
import dev.rostrum.server.Node;
import dev.rostrum.server.NodeOptions;
import dev.rostrum.server.SyncPolicy;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs a node until the process is told to stop. */
@Command(
    name = "serve",
    description = {
      "Run a node.",
      "SIGHUP reloads the files of --tokens, --tls-cert and --tls-key.",
      "Each option can also be a line of the --config file, or a variable such as ROSTRUM_HTTP_PORT."
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class ServeCommand implements Callable<Integer> {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  @Spec private CommandSpec spec;

  @Option(names = "--config", paramLabel = "FILE", description = "Lines such as: http-port = 8080")
  @SuppressWarnings("UnusedVariable") // Settings reads it
  private @Nullable Path config;

  @Option(names = "--data", paramLabel = "DIR", description = "Where the log and snapshots live.")
  private Path data = Path.of("data");

  @Option(names = "--port", description = "The port; 0 picks a free one.")
  private int port = RostrumClient.DEFAULT_PORT;

  @Option(
      names = "--resp-port",
      paramLabel = "PORT|off",
      description = "The port for Redis clients.")
  private String respPort = Integer.toString(NodeOptions.DEFAULT_RESP_PORT);

  @Option(
      names = "--http-port",
      paramLabel = "PORT|off",
      description = "The port for HTTP, the console and the metrics.")
  private String httpPort = Integer.toString(NodeOptions.DEFAULT_HTTP_PORT);

  @Option(names = "--partitions", paramLabel = "K", description = "Writers that work in parallel.")
  private int partitions = NodeOptions.defaultPartitions(CORES);

  @Option(
      names = "--sync",
      paramLabel = "always|everysec",
      description =
          "Sync the log before each reply, or once a second; with everysec a power failure can lose acknowledged writes.")
  private SyncPolicy sync = SyncPolicy.ALWAYS;

  @Mixin private AccessOptions access;
  @Mixin private QuotaOptions quotas;
  @Mixin private NodeOfClusterOptions cluster;

  @Option(
      names = "--backup-dir",
      paramLabel = "DIR",
      description = "Take backups into this directory.")
  private @Nullable Path backupFolder;

  @Option(
      names = "--backup-every",
      paramLabel = "TIME",
      defaultValue = "6h",
      description = "The time between them.")
  private Duration backupPeriod;

  @Option(names = "--backup-keep", paramLabel = "N", description = "How many to keep.")
  private int backupsKept = 28;

  @Option(
      names = "--history-url",
      paramLabel = "URL",
      description =
          "The history's database, with its password in ROSTRUM_HISTORY_PASSWORD. Default: SQLite in the data directory.")
  private @Nullable String historyUrl;

  @Option(
      names = "--history-outbox",
      paramLabel = "SIZE",
      defaultValue = "1g",
      converter = QuotaOptions.Size.class,
      description = "How much may wait for that database.")
  private long outboxBytes;

  @Option(
      names = "--slow-request",
      paramLabel = "TIME",
      defaultValue = "250ms",
      description = "Log the requests that take this long.")
  private Duration slowRequest;

  @Option(
      names = "--log-format",
      paramLabel = "text|json",
      defaultValue = "text",
      description = "How to write the log.")
  private Logs.Style logStyle;

  /** Ends the process without a snapshot: the state in memory may be wrong, and the log is not. */
  static void die(Throwable cause) {
    LoggerFactory.getLogger(ServeCommand.class).error("stopping at once", cause);
    Runtime.getRuntime().halt(1);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Settings.apply(spec.commandLine(), System.getenv());
    Logs.use(logStyle);
    // Before the files are read and the data is loaded, so that no reload is lost or ends the node.
    HangupSignal.registerHandler(access::reloadFiles);
    SqlAddress database =
        historyUrl == null
            ? null
            : new SqlAddress(
                historyUrl, System.getenv().getOrDefault("ROSTRUM_HISTORY_PASSWORD", ""));
    NodeOptions options =
        new NodeOptions(
            data,
            port,
            portOrOff(respPort, "--resp-port"),
            portOrOff(httpPort, "--http-port"),
            partitions,
            sync,
            CORES,
            access.read(),
            quotas.read(),
            new HistoryOptions(database, outboxBytes),
            slowRequest,
            cluster.read());
    BackupSchedule.Plan backups = backupPlan();
    Node node = Node.start(options, quotas.disk(), InstantSource.system(), ServeCommand::die);
    try (node) {
      if (backups != null) {
        BackupSchedule.start(backups, node, quotas.disk(), InstantSource.system());
      }
      serve(node);
    }
    return 0;
  }

  private static OptionalInt portOrOff(String text, String option) {
    if (!text.matches("off|\\d{1,9}")) {
      throw new IllegalArgumentException(option + " must be a number or off, not " + text);
    }
    return text.equals("off") ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(text));
  }

  private static String describe(OptionalInt port) {
    return port.isEmpty() ? "off" : Integer.toString(port.getAsInt());
  }

  private BackupSchedule.@Nullable Plan backupPlan() {
    CommandLine.ParseResult given = spec.commandLine().getParseResult();
    if (backupFolder == null
        && (given.hasMatchedOption("--backup-every") || given.hasMatchedOption("--backup-keep"))) {
      throw new IllegalArgumentException("a backup schedule needs --backup-dir");
    }
    return backupFolder == null
        ? null
        : new BackupSchedule.Plan(backupFolder, backupPeriod, backupsKept);
  }

  private void serve(Node node) throws InterruptedException {
    // Not a shutdown hook: Chronicle Map cannot write the last snapshot while the JVM shuts down.
    Semaphore stop = new Semaphore(0);
    Signals.register("TERM", stop::release);
    Signals.register("INT", stop::release);
    PrintWriter out = spec.commandLine().getOut();
    out.printf(
        Locale.ROOT,
        "rostrum ready on %s:%d (resp-port %s, http-port %s, data %s, partitions %d, sync %s)%n",
        node.address().getAddress().getHostAddress(),
        node.address().getPort(),
        describe(node.respPort()),
        describe(node.httpPort()),
        Printable.of(data.toString()),
        partitions,
        sync.name().toLowerCase(Locale.ROOT));
    out.flush();
    stop.acquire();
  }
}
