package dev.rostrum.cli;

import dev.rostrum.client.RostrumClient;
import dev.rostrum.files.BoardFile;
import dev.rostrum.files.FileFormat;
import dev.rostrum.text.Values;
import java.io.IOException;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints a board as a file that {@code import} takes back. */
@Command(name = "export", description = "Print one moment of a board: rank, player, score, at.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class ExportCommand extends ClientVerb {
  @Parameters(index = "0", paramLabel = "BOARD", description = "The board's name.")
  private String board;

  @Option(
      names = "--format",
      paramLabel = "csv|tsv|jsonl",
      defaultValue = "csv",
      description = "The kind of file.")
  private FileFormat format;

  @Option(
      names = "--bom",
      description = "Begin with a byte order mark, which Excel needs to read UTF-8.")
  private boolean marked;

  @Mixin private PeriodOption period;

  @Override
  void run(RostrumClient client, PrintWriter out) throws IOException {
    out.print(marked ? Values.BYTE_ORDER_MARK : "");
    new BoardFile(format).write(new PatientClient(client), period.of(board), out);
  }
}
