package dev.rostrum.cli;

import dev.rostrum.client.RostrumClient;
import java.io.PrintWriter;
import java.time.Duration;
import picocli.CommandLine.Command;

/** Asks for a snapshot. */
@Command(name = "snapshot", description = "Write a snapshot now, and wait until it is on disk.")
final class SnapshotCommand extends ClientVerb {
  @Override
  Duration timeout() {
    return SLOW;
  }

  @Override
  void run(RostrumClient client, PrintWriter out) {
    client.snapshot();
    out.println("the snapshot is on disk");
  }
}
