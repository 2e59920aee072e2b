package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Schedule;
import dev.rostrum.files.FileFormat;
import dev.rostrum.files.Layout;
import dev.rostrum.files.RowSource;
import dev.rostrum.files.Spelling;
import dev.rostrum.files.SqlSource;
import dev.rostrum.files.TextSource;
import dev.rostrum.history.SqlAddress;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Imports a file or the result of a query. */
@Command(
    name = "import",
    description = {
      "Submit each row of a CSV, TSV or JSON Lines file, or of an SQL query.",
      "A bad row means that nothing is imported. Repeating an interrupted import counts nothing twice."
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class ImportCommand extends ImportVerb {
  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "The file, or - for standard input.")
  private @Nullable Path file;

  @Option(
      names = "--format",
      paramLabel = "csv|tsv|jsonl",
      description = "Default: by the content.")
  private @Nullable FileFormat fileFormat;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Unless a byte order mark names one.")
  private Charset encoding = UTF_8;

  @Option(
      names = "--sql-url",
      paramLabel = "URL",
      description = "Read from this JDBC URL; the password may be in ROSTRUM_SQL_PASSWORD.")
  private @Nullable String sqlUrl;

  @Option(
      names = "--query",
      paramLabel = "SQL",
      description = "The query. Order its rows, so that it can be resumed.")
  private @Nullable String query;

  @Option(
      names = "--header",
      split = ",",
      paramLabel = "NAME",
      description = "The columns of a file that has no header.")
  private @Nullable List<String> header;

  @Option(names = "--player-column", paramLabel = "NAME", description = "The players' ids.")
  private String player = "player";

  @Option(
      names = "--score-column",
      paramLabel = "NAME",
      description = "The values; once for each score column. Default: score, score2...")
  private @Nullable List<String> scores;

  @Option(
      names = "--at-column",
      paramLabel = "NAME",
      description = "The times. Default: at, if it is there.")
  private @Nullable String at;

  @Option(
      names = "--metadata-column",
      paramLabel = "NAME",
      description = "Default: metadata, likewise.")
  private @Nullable String metadata;

  @Option(
      names = "--reason-column",
      paramLabel = "NAME",
      description = "Default: reason, likewise.")
  private @Nullable String reason;

  @Option(
      names = "--no-times",
      description = "Ignore any times; ties then go by the order of the rows.")
  private boolean noTimes;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "That of times without one, such as UTC.")
  private @Nullable String zone;

  @Option(names = "--date-order", paramLabel = "dmy|mdy", description = "How to read 01/02/2027.")
  private Spelling.@Nullable DateOrder dateOrder;

  @Option(
      names = "--decimal-mark",
      paramLabel = "point|comma",
      description = "With point, 1,000 is a thousand.")
  private Spelling.@Nullable DecimalMark decimalMark;

  @Option(
      names = "--totals",
      description = "The rows are whole scores: set them, whatever the bounds on one value.")
  private boolean totals;

  @Override
  boolean hasTotals() {
    return totals;
  }

  @Override
  RowSource source(Leaderboards client, BoardInfo target) throws IOException {
    int columns = 1 + target.settings().extraColumns().size();
    List<String> scoreNames =
        scores != null ? scores : IntStream.range(0, columns).mapToObj(Views::scoreName).toList();
    target.settings().checkExtraScores(board, scoreNames.size() - 1);
    Layout layout =
        new Layout(
            player,
            scoreNames,
            noTimes ? "" : at,
            metadata,
            reason,
            new Spelling(zone == null ? null : Schedule.parseZone(zone), dateOrder, decimalMark));
    if (file == null && sqlUrl != null && query != null) {
      return new SqlSource(
          new SqlAddress(sqlUrl, System.getenv().getOrDefault("ROSTRUM_SQL_PASSWORD", "")),
          query,
          layout);
    } else if (file == null || sqlUrl != null || query != null) {
      throw new IllegalArgumentException(
          "give either a file, or - for standard input, or --sql-url with --query");
    } else if (Files.isDirectory(file)) {
      throw new IOException(file + " is a directory");
    }
    boolean piped = file.toString().equals("-");
    return new TextSource(
        piped ? System.in : Files.newInputStream(file),
        piped ? "standard input" : file.toString(),
        layout,
        new TextSource.Options(fileFormat, encoding, header));
  }
}
