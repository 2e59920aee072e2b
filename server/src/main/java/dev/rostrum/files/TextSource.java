package dev.rostrum.files;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Submission;
import dev.rostrum.text.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a CSV, TSV or JSON Lines file. The header is the first line that names the columns,
 * and shows what separates them.
 */
public final class TextSource implements RowSource {
  private static final int HEAD_CHARS = 256 << 10;
  private static final int MAX_TITLE_LINES = 50;
  private static final int MAX_LINE_CHARS = 1 << 20;

  /** The comma is last, since it can also be a decimal mark. */
  private static final String SEPARATORS = "\t;|,";

  private static final Pattern TOTAL =
      Pattern.compile(
          "(?iu)((grand )?(totals?|totale|sum|summe|suma|somme)|gesamt(summe|ergebnis)?|итого|[合总總][计計]|합계):?");

  /**
   * How to read a file.
   *
   * @param format null to go by the content
   * @param encoding unless a byte order mark names one
   * @param header the columns' names, if the file has no line for them
   */
  public record Options(
      @Nullable FileFormat format, Charset encoding, @Nullable List<String> header) {}

  private final InputStream bytes;
  private final String name;
  private final Layout layout;
  private final Options options;
  private long line;

  public TextSource(InputStream bytes, String name, Layout layout, Options options) {
    this.bytes = bytes;
    this.name = name;
    this.layout = layout;
    this.options = options;
  }

  @Override
  public void read(Sink sink) throws IOException {
    try (BOMInputStream marked =
        BOMInputStream.builder()
            .setInputStream(bytes)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get()) {
      Charset charset =
          marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : options.encoding();
      BufferedReader text =
          new BufferedReader(new InputStreamReader(marked, charset.newDecoder()), HEAD_CHARS);
      text.mark(HEAD_CHARS);
      char[] start = new char[HEAD_CHARS];
      String head = new String(start, 0, IOUtils.read(text, start));
      text.reset();
      if (head.isBlank()) {
        throw new IOException(name + " is empty");
      } else if (head.strip().matches("(?s)\\[\\s*\\{.*")) {
        throw new IOException(
            name + " is a JSON array; it needs one object a line, which jq -c '.[]' gives");
      } else if (options.format() == null
          ? head.strip().startsWith("{")
          : options.format() == FileFormat.JSONL) {
        readJsonLines(text, sink);
      } else {
        readTable(text, head.lines().limit(MAX_TITLE_LINES).toList(), sink);
      }
    } catch (RostrumException e) {
      throw new IOException(name + ", line " + line + ": " + e.getMessage(), e);
    } catch (CharacterCodingException | UncheckedIOException | CsvParseException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw cause instanceof CharacterCodingException
          ? new IOException(
              name
                  + " is not "
                  + options.encoding()
                  + " text; save it as CSV in UTF-8, or give its --encoding, such as windows-1252 or GBK",
              e)
          : new IOException(
              name
                  + ", after line "
                  + line
                  + ": "
                  + String.valueOf(cause.getMessage()).replaceFirst(" \\(record starting.*", ""),
              e);
    }
  }

  private static CsvReader.CsvReaderBuilder reader(char separator) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .maxBufferSize(MAX_LINE_CHARS)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE);
  }

  private static List<String> split(String text, char separator) {
    try {
      return reader(separator).ofCsvRecord(text).stream()
          .findFirst()
          .map(CsvRecord::getFields)
          .orElse(List.of());
    } catch (CsvParseException notAHeader) {
      return List.of();
    }
  }

  private void readTable(BufferedReader text, List<String> head, Sink sink) throws IOException {
    List<String> given = options.header();
    for (int index = 0; index < head.size(); index++) {
      for (char separator :
          (options.format() == FileFormat.TSV ? "\t" : SEPARATORS).toCharArray()) {
        List<String> fields = split(head.get(index), separator);
        if (given == null ? layout.isHeader(fields) : fields.size() == given.size()) {
          int skipped = given == null ? index + 1 : 0;
          for (line = 0; line < skipped; line++) {
            text.readLine();
          }
          readRows(
              text, separator, new Columns(given == null ? fields : given, layout, true), sink);
          return;
        }
      }
    }
    String first = head.stream().filter(each -> !each.isBlank()).findFirst().orElse("");
    throw new IOException(
        name
            + (given != null
                ? " has no line with as many fields as --header"
                : String.format(
                    Locale.ROOT,
                    " begins with '%.200s', and has no header with %s, or all with --header",
                    first,
                    layout.expectation())));
  }

  private void readRows(Reader text, char separator, Columns columns, Sink sink)
      throws IOException {
    long linesBefore = line;
    long sum = 0;
    long rows = 0;
    Submission last = null;
    for (CsvRecord record : reader(separator).allowUnclosedQuote(false).ofCsvRecord(text)) {
      List<String> fields = record.getFields();
      if (!Columns.isBlank(fields)) {
        line = linesBefore + record.getStartingLineNumber();
        sum += last == null ? 0 : last.value();
        last = columns.read(fields);
        rows++;
        sink.accept(last);
      }
    }
    if (last != null
        && rows > 2
        && last.value() == sum
        && last.eventTime() == null
        && TOTAL.matcher(last.player().toString()).matches()) {
      throw ErrorCode.BAD_REQUEST.exception(
          "'%s' looks like the sum of the rows above; remove it or, if it is a player, move it up",
          last.player());
    }
  }

  private void readJsonLines(Reader text, Sink sink) throws IOException {
    List<String> names = List.of();
    Columns columns = null;
    // One field that nothing quotes is a line, of a bounded length.
    for (CsvRecord record : reader('\0').quoteCharacter('\1').ofCsvRecord(text)) {
      line = record.getStartingLineNumber();
      String json = String.join("\0", record.getFields());
      if (json.isBlank()) {
        continue;
      }
      Map<String, Object> object = Json.readObject(json);
      if (object.get(BoardFile.PLAYER_HEX) instanceof String) {
        object.replace("player", BoardFile.PLAYER_HEX); // the text may be too long for an id
      }
      List<String> present = List.copyOf(object.keySet());
      if (columns == null || !names.equals(present)) {
        names = present;
        columns = new Columns(names, layout, false);
      }
      List<String> fields = new ArrayList<>(names.size());
      for (Object value : object.values()) {
        fields.add(textOf(value, columns, fields.size()));
      }
      Submission row = columns.read(fields);
      sink.accept(
          object.get(BoardFile.PLAYER_HEX) instanceof String hex ? withPlayer(row, hex) : row);
    }
  }

  private static String textOf(@Nullable Object value, Columns columns, int column) {
    if ((value instanceof Map || value instanceof List || value instanceof Boolean)
        && columns.uses(column)) {
      throw ErrorCode.BAD_REQUEST.exception("member %d must be a string or a number", column + 1);
    }
    return SqlSource.textOf(value);
  }

  private static Submission withPlayer(Submission row, String hex) {
    if (!hex.matches("(\\p{XDigit}{2}){1,256}")) {
      throw ErrorCode.BAD_REQUEST.exception(
          "%s must be 1 to 256 bytes in hexadecimal", BoardFile.PLAYER_HEX);
    }
    return new Submission(
        PlayerId.of(HexFormat.of().parseHex(hex)),
        row.value(),
        null,
        row.eventTime(),
        row.extraValues(),
        row.metadata(),
        row.reason());
  }
}
