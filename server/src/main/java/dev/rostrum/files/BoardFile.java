package dev.rostrum.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import dev.rostrum.api.Entry;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.text.Field;
import dev.rostrum.text.Json;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes one moment of a board as a file. It is spooled first, so a slow reader holds nothing open
 * on the server, a failure prints no part of a board, and the header can depend on the rows.
 */
public final class BoardFile {
  /** In JSON Lines, the bytes of an id that is not UTF-8. */
  static final String PLAYER_HEX = "player_hex";

  private final FileFormat format;
  private boolean hasMetadata;

  public BoardFile(FileFormat format) {
    this.format = format;
  }

  public void write(Leaderboards server, String board, Writer out) throws IOException {
    int columns = 1 + server.describeBoard(board).settings().extraColumns().size();
    try (Spool spool = new Spool()) {
      if (format == FileFormat.JSONL) {
        server.export(board, entry -> spool.write(Json.toBytes(members(entry))));
        new InputStreamReader(spool.rewind(), UTF_8).transferTo(out);
        return;
      }
      CsvWriter rows = writer().build(spool.out);
      server.export(board, entry -> rows.writeRecord(fields(entry)));
      rows.flush();
      print(new InputStreamReader(spool.rewind(), UTF_8), columns, out);
    }
  }

  private static List<Field> members(Entry entry) {
    List<Field> members = Views.entry(entry);
    if (!entry.player().isUnicode()) {
      members.add(new Field(PLAYER_HEX, HexFormat.of().formatHex(entry.player().toBytes())));
    }
    return members;
  }

  private char separator() {
    return format == FileFormat.TSV ? '\t' : ',';
  }

  /**
   * A spreadsheet may split on any of these, and would run a formula that follows one outside
   * quotes.
   */
  private CsvWriter.CsvWriterBuilder writer() {
    return CsvWriter.builder()
        .fieldSeparator(separator())
        .lineDelimiter(LineDelimiter.LF)
        .quoteStrategy(
            new QuoteStrategy() {
              @Override
              public boolean quoteValue(int line, int field, String value) {
                return value.indexOf(';') >= 0
                    || value.indexOf(',') >= 0
                    || value.indexOf('\t') >= 0;
              }
            });
  }

  private List<String> fields(Entry entry) {
    List<String> fields =
        new ArrayList<>(List.of(Long.toString(entry.rank()), CsvIds.write(entry.player())));
    fields.addAll(Views.scores(entry));
    fields.add(Objects.toString(Views.reachedAt(entry), ""));
    if (!entry.metadata().isEmpty()) {
      hasMetadata = true;
      fields.add(CsvIds.guard(entry.metadata()));
    }
    return fields;
  }

  private void print(Reader rows, int columns, Writer out) throws IOException {
    List<String> header = new ArrayList<>(List.of("rank", "player"));
    IntStream.range(0, columns).mapToObj(Views::scoreName).forEach(header::add);
    header.addAll(hasMetadata ? List.of("at", "metadata") : List.of("at"));
    CsvWriter csv = writer().build(out);
    csv.writeRecord(header);
    if (hasMetadata) {
      for (CsvRecord row :
          CsvReader.builder()
              .fieldSeparator(separator())
              .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
              .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
              .ofCsvRecord(rows)) {
        csv.writeRecord(
            Stream.concat(row.getFields().stream(), Stream.of("")).limit(header.size()).toList());
      }
    }
    csv.flush();
    rows.transferTo(out);
  }
}
