package dev.rostrum.cli;

import dev.rostrum.api.Limits;
import dev.rostrum.api.Printable;
import dev.rostrum.backup.BackupRestorer;
import dev.rostrum.backup.BackupWriter;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.persistence.BackupFile;
import dev.rostrum.persistence.Disk;
import dev.rostrum.persistence.Inspection;
import dev.rostrum.persistence.Salvage;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The verbs that copy, check and mend a node's data. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class DataVerbs {
  private DataVerbs() {}

  @Command(name = "backup", description = "Copy one moment of a running node into a new file.")
  static final class Backup extends ClientVerb {
    @Parameters(paramLabel = "FILE", description = "The file to create.")
    private Path file;

    @Option(names = "--no-history", description = "Leave out the embedded history.")
    private boolean omitHistory;

    @Override
    Duration timeout() {
      return Limits.MAX_EXPORT_IDLE;
    }

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      BackupWriter.Result result;
      try {
        result = BackupWriter.write(new PatientClient(client), !omitHistory, file, new Disk(0));
      } catch (BackupWriter.HistoryException e) {
        throw new IOException(e.getMessage() + "; --no-history backs up everything else", e);
      }
      out.printf(
          Locale.ROOT, "wrote %,d bytes to %s%n", result.bytes(), Printable.of(file.toString()));
      if (!omitHistory && !result.hasHistory()) {
        out.println("it holds no history; back up a --history-url database with its own tools");
      }
    }
  }

  abstract static class Offline implements Callable<Integer> {
    @Spec CommandSpec spec;

    void print(String line) {
      spec.commandLine().getOut().println(Printable.of(line));
      spec.commandLine().getOut().flush();
    }
  }

  @Command(name = "restore", description = "Make a new data directory from a backup.")
  static final class Restore extends Offline {
    @Parameters(paramLabel = "FILE", description = "The backup.")
    private Path file;

    @Option(
        names = "--data",
        paramLabel = "DIR",
        description = "A directory that holds no data yet.")
    private Path data = Path.of("data");

    @Option(
        names = "--erasures",
        paramLabel = "FILE",
        showDefaultValue = Visibility.NEVER,
        description =
            "A list of erasures to apply; may be repeated. Default: the backup's lists in its directory.")
    private List<Path> erasureLists = new ArrayList<>();

    @Option(
        names = "--no-erasures",
        description = "Apply no list, so players erased since the backup return.")
    private boolean skipErasures;

    @Override
    public Integer call() throws IOException {
      if (skipErasures && !erasureLists.isEmpty()) {
        throw new IllegalArgumentException("give either --erasures or --no-erasures, not both");
      }
      BackupRestorer.Report report =
          skipErasures || !erasureLists.isEmpty()
              ? BackupRestorer.restore(file, erasureLists, data, new Disk(0))
              : BackupRestorer.restoreWithAdjacentLists(file, data, new Disk(0));
      print("restored to " + data + ": " + report.state());
      print(
          report
              .historyRowCount()
              .map(count -> String.format(Locale.ROOT, "history: %,d rows", count))
              .orElse("history: the backup holds none"));
      printErasures(report);
      return 0;
    }

    private void printErasures(BackupRestorer.Report report) {
      if (report.erasureLists().isEmpty()) {
        print(
            "erasures: no list was applied, so any player erased since the backup is back; see --erasures");
        return;
      }
      print(
          String.format(
              Locale.ROOT,
              "erasures: applied %,d made since the backup, from %s",
              report.erasureCount(),
              report.erasureLists().stream()
                  .map(Path::toString)
                  .collect(Collectors.joining(", "))));
      report
          .unlistedThrough()
          .ifPresent(
              time ->
                  print(
                      "erasures: the list lacks those made between the backup and "
                          + time
                          + "; repeat them with rostrum player erase"));
    }
  }

  @Command(
      name = "verify",
      description =
          "Check every checksum of a stopped node's directory, or of a backup, and print a digest.")
  static final class Verify extends Offline {
    @Parameters(paramLabel = "DIR|FILE", description = "A data directory or a backup.")
    private Path path;

    @Override
    public Integer call() throws IOException {
      if (!Files.isDirectory(path)) {
        print("ok: " + BackupFile.verify(path));
        return 0;
      }
      Inspection found = Inspection.of(path);
      found
          .tornFile()
          .ifPresent(
              file -> print(file + " ends in an unfinished write, which a start will set aside"));
      if (!found.damage().isEmpty()) {
        String outlook =
            found
                .state()
                .map(state -> "a node can still start, with " + state)
                .orElse("a node will refuse to start; see rostrum repair");
        throw new IOException(String.join("; ", found.damage()) + "; " + outlook);
      }
      print("ok: " + found.state().orElseThrow());
      return 0;
    }
  }

  @Command(
      name = "repair",
      description = "Salvage what a damaged directory still holds. The original files are kept.")
  static final class Repair extends Offline {
    @Parameters(paramLabel = "DIR", description = "A stopped node's data directory.")
    private Path path;

    @Override
    public Integer call() throws IOException {
      Salvage.Report report = Salvage.repair(path, new Disk(0));
      if (report.originals().isEmpty()) {
        print("nothing to repair: " + report.state());
        return 0;
      }
      report.losses().forEach(loss -> print("lost: " + loss));
      print(
          (report.losses().isEmpty() ? "repaired with nothing lost: " : "salvaged: ")
              + report.state());
      print("the original files are in " + report.originals().get());
      return 0;
    }
  }
}
