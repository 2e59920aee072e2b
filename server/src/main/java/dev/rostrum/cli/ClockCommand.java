package dev.rostrum.cli;

import dev.rostrum.client.RostrumClient;
import dev.rostrum.persistence.ClockRewind;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The subcommands for a wall clock that has stepped. */
@Command(
    name = "clock",
    description = "Accept a step of a node's clock, or move data back from the future.",
    subcommands = {ClockCommand.Accept.class, ClockCommand.Rewind.class})
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class ClockCommand {
  @Command(
      name = "accept",
      description =
          "Make a node follow its wall clock at once, if that agrees with this machine's.")
  static final class Accept extends ClientVerb {
    @Override
    void run(RostrumClient client, PrintWriter out) {
      client.acceptClock(Instant.now());
      out.println("the node follows its wall clock");
    }
  }

  @Command(
      name = "rewind",
      description = "Move a stopped node's data from a future time back to this machine's time.")
  static final class Rewind extends DataVerbs.Offline {
    @Parameters(paramLabel = "DIR", description = "A stopped node's data directory.")
    private Path path;

    @Option(names = "--apply", description = "Make the changes. Without it they are only printed.")
    private boolean apply;

    @Override
    public Integer call() throws IOException {
      List<String> changes = ClockRewind.rewindDirectory(path, new Disk(0), Instant.now(), apply);
      changes.forEach(this::print);
      print(
          changes.isEmpty()
              ? "the data is not in the future"
              : apply
                  ? "rewound " + path
                  : "nothing has changed; repeat with --apply to make these changes");
      return 0;
    }
  }
}
