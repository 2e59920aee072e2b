package dev.rostrum.cli;

import dev.rostrum.api.ErasureList;
import dev.rostrum.api.Printable;
import dev.rostrum.backup.ErasureListFile;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Saves a node's list of erasures for a later restore. */
@Command(
    name = "erasures",
    description = "Export the list of erasures, as keyed hashes, for restore --erasures.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class ExportErasuresCommand extends ClientVerb {
  @Parameters(paramLabel = "FILE", description = "The file to create.")
  private Path file;

  @Option(
      names = "--include-key",
      description = "Include the key of the hashes, for a backup that is older than the key.")
  private boolean includeKey;

  @Override
  void run(RostrumClient client, PrintWriter out) throws IOException {
    if (Files.exists(file)) {
      throw new IOException(file + " already exists");
    }
    boolean allowStale = !options().maxStaleness().isZero();
    ErasureList.Page lastPage =
        ErasureListFile.export(
            new PatientClient(client), includeKey, allowStale, file, new Disk(0));
    out.printf(
        Locale.ROOT,
        "wrote %,d erasures to %s%n",
        lastPage.getEndIndex() - lastPage.oldestIndex(),
        Printable.of(file.toString()));
  }
}
