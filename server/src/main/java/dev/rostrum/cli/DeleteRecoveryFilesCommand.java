package dev.rostrum.cli;

import dev.rostrum.api.NodeRequests;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.text.Field;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Deletes the files that keep a purge from being complete. */
@Command(
    name = "delete-recovery-files",
    description =
        "Delete the before-repair-*, .damaged and .torn files of a running node, or of every node of a cluster.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class DeleteRecoveryFilesCommand extends ClientVerb {
  @Mixin private Format format;

  @Override
  Duration timeout() {
    return SLOW;
  }

  @Override
  void run(RostrumClient client, PrintWriter out) throws IOException {
    long deletedCount = client.call(new NodeRequests.DeleteRecoveryFiles());
    format.printOne(out, List.of(new Field("deleted", deletedCount)));
  }
}
