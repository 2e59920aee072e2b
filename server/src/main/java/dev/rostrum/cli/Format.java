package dev.rostrum.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.rostrum.api.Entry;
import dev.rostrum.api.GroupEntry;
import dev.rostrum.api.Printable;
import dev.rostrum.text.Field;
import dev.rostrum.text.Json;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Prints results as a table or, on request, as JSON. */
final class Format {
  @Option(names = "--json", order = 80, description = "Print JSON instead of a table.")
  private boolean json;

  void printEntries(PrintWriter out, List<Entry> entries) throws IOException {
    printAll(out, entries.stream().map(Views::entry).toList());
  }

  void printGroup(PrintWriter out, String rankName, List<GroupEntry> group) throws IOException {
    printAll(out, group.stream().map(each -> Views.groupEntry(rankName, each)).toList());
  }

  void printOne(PrintWriter out, List<Field> row) throws IOException {
    print(out, List.of(row), false);
  }

  void printAll(PrintWriter out, List<List<Field>> rows) throws IOException {
    print(out, rows, true);
  }

  private void print(PrintWriter out, List<List<Field>> rows, boolean array) throws IOException {
    if (!json) {
      printTable(out, rows);
      return;
    }
    try (JsonGenerator generator = Json.FACTORY.createGenerator(out)) {
      Json.write(generator, array ? new Field.Table(rows) : new Field.Group(rows.get(0)));
    }
    out.println();
  }

  static void printTable(PrintWriter out, List<List<Field>> results) {
    List<List<Field>> rows = results.stream().map(Field::addPlayerHex).toList();
    if (rows.isEmpty()) {
      out.println("(none)");
      return;
    }
    List<String> names =
        rows.stream()
            .flatMap(List::stream)
            .filter(field -> !(field.value() instanceof Field.Table))
            .map(Field::name)
            .distinct()
            .toList();
    List<List<String>> lines = new ArrayList<>(List.of(names));
    for (List<Field> row : rows) {
      Map<String, String> cells = new HashMap<>();
      row.forEach(
          field ->
              cells.put(
                  field.name(), field.value() instanceof Field.Table ? "" : text(field.value())));
      lines.add(names.stream().map(name -> cells.getOrDefault(name, "-")).toList());
    }
    printLines(out, lines);
    for (Field field : rows.get(0)) {
      if (field.value() instanceof Field.Table table) {
        out.println();
        printTable(out, table.rows());
      }
    }
  }

  private static String text(@Nullable Object value) {
    return value instanceof BigDecimal number
        ? number.toPlainString()
        : Printable.of(Objects.toString(value, "-"));
  }

  private static void printLines(PrintWriter out, List<List<String>> lines) {
    int[] widths = new int[lines.get(0).size()];
    Arrays.setAll(widths, i -> lines.stream().mapToInt(line -> width(line.get(i))).max().orElse(0));
    for (List<String> line : lines) {
      for (int i = 0; i < widths.length - 1; i++) {
        out.print(line.get(i) + " ".repeat(widths[i] + 2 - width(line.get(i))));
      }
      out.println(line.get(widths.length - 1));
    }
  }

  private static int width(String text) {
    return text.codePoints().map(c -> Character.isIdeographic(c) ? 2 : 1).sum();
  }
}
