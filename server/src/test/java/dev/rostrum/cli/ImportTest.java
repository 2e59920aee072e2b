package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Guards;
import dev.rostrum.api.Imports;
import dev.rostrum.api.Order;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.files.FileFormat;
import dev.rostrum.files.StagedRows;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ImportTest {
  private static final String ANN = "Zoë 2000 2020-01-13T15:04:00Z";

  @TempDir Path folder;
  private TestNode node;

  @BeforeEach
  void start() throws IOException {
    node = new TestNode(folder.resolve("data"));
    node.client.createBoard("b", BoardSettings.DEFAULT);
  }

  @AfterEach
  void stop() throws IOException {
    node.close();
  }

  private Ran importing(String arguments, byte[] file) throws IOException {
    return Ran.inProcess(
        node,
        ("import " + arguments + " " + Files.write(folder.resolve("in"), file)).split(" ", -1));
  }

  private Ran importing(String arguments, String text) throws IOException {
    return importing(arguments, text.getBytes(UTF_8));
  }

  static void sendOnlyTheStart(RostrumClient client, String board, StagedRows rows) {
    client.call(new Imports.Begin(board, rows.id(), false));
    assertThatThrownBy(
            () ->
                rows.send(
                    client.async(),
                    0,
                    done -> {
                      throw new CancellationException();
                    }))
        .isInstanceOf(CancellationException.class);
  }

  private List<String> rows() {
    return node.client.top("b", 9).stream()
        .map(e -> e.player() + " " + e.score() + " " + e.reachedAt())
        .toList();
  }

  static Stream<List<String>> savedFiles() {
    return Stream.of(
        List.of("b", "\uFEFF\"player\",\"score\",\"at\"\r\nZoë,2000,2020-01-13T15:04:00Z"),
        List.of(
            "b",
            "sep=;\r\nWeek 3, \"final;;\r\n;;\r\nAT ; Note; Score;Player;\r\n13.01.2020 17:04 +02:00;a,b;2.000,00;Zoë;\r\n;;;\r\n"),
        List.of("b", "player\tscore\tat\tnote\rZoë\t2\u202f000\t1578927840\r"),
        List.of("b", "player,score,at\n\nZoë,+2000.0,\"Mon, 13 Jan 2020 15:04:00 GMT\",,\n"),
        List.of(
            "b",
            "{\"Player\":\"Zoë\",\"score\":1000,\"x\":[1],\"at\":1578927840000}\r\n\r\n{\"at\":\"2020-01-01 00:00Z\",\"score\":\"1000\",\"player\":\"Zoë\"}"),
        List.of(
            "b --zone Asia/Shanghai --decimal-mark point",
            "player,score,at\nZoë,\"2,000\",1/13/2020 11:04 PM"),
        List.of("b --zone UTC", "player,score,at\nZoë,2000,\"January 13th, 2020 at 3:04pm\""),
        List.of(
            "b --zone UTC --player-column user_id --score-column 积分 --at-column when",
            "User ID,积分,When\nZoë,2000,2020年1月13日 15:04"),
        List.of("b --header player,score,at", "Zoë;2000,00;Jan 13, 2020 15:04Z"),
        List.of("b --header at,player,score", "2020-01-13 15:04:00.000 UTC;Zoë;2000"));
  }

  @ParameterizedTest
  @MethodSource("savedFiles")
  void filesAsPeopleSaveThemImportAlike(List<String> file) throws IOException {
    importing(file.get(0), file.get(1)).succeeded();
    assertThat(rows()).containsExactly(ANN);
  }

  @Test
  void anotherEncodingNeedsItsMarkOrItsName() throws IOException {
    String text = "player,score,at\nZoë,1000,2020-01-13T15:04:00Z";
    importing("b", text.getBytes(ISO_8859_1)).failedWith("--encoding");
    importing("b --encoding windows-1252", text.getBytes(ISO_8859_1)).succeeded();
    importing("b --force", ("\uFEFF" + text).getBytes(StandardCharsets.UTF_16LE)).succeeded();
    assertThat(rows()).containsExactly(ANN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "bob,1,000|line 5002: '000' is not a time",
        "bob,1,,9|line 5002: it has 4 fields",
        "bob|it has 1 fields",
        "bob,1.5|line 5002: '1.5' is not a whole number",
        "bob,1.000|--decimal-mark",
        "bob,1E+06|not a whole number",
        "bob,1,000,|it has 4 fields",
        "NULL,1|a missing value",
        ",1|line 5002: the player id is empty",
        "bob ,1|starts or ends with a space",
        "1.23457E+11,1|rounded",
        "bob,1,01/02/2020 10:00Z|--date-order",
        "bob,1,2020-01-02|--zone",
        "bob,1,2020-02-30T00:00:00Z|not a time",
        "bob,1,43831|not a time",
        "Total,5000|the sum of the rows above",
        "\"bob,1|after line 5001",
        "ann,9223372036854775807|overflows 64 bits"
      })
  void aBadLastRowImportsNothing(String row, String cause) throws IOException {
    importing("b", "player,score,at\n" + "ann,1,\n".repeat(5000) + row).failedWith(cause);
    assertThat(node.client.size("b")).isZero();
  }

  @Test
  void whatIsAmbiguousIsNamed() throws IOException {
    importing("b", "player,score,when\nann,1,\nbob,1,2 Jan 2020")
        .failedWith("column 'when' holds times");
    importing("b", "name,points\nann,1").failedWith("--player-column");
    importing("b --zone Europe/Berlin", "player,score,at\nann,1,2020-10-25 02:30")
        .failedWith("comes twice");
    importing("b", "{\"player\":\"a\",\"score\":1}\n{\"player\":\"a\",\"score\":0.125}")
        .failedWith("line 2");
    importing("b --no-times", "player,score,when\nbob,1,2 Jan 2020").succeeded();
  }

  @Test
  void aSumOutOfBoundsInAnyPeriodImportsNothing() throws IOException {
    node.client.createBoard(
        "days",
        BoardSettings.DEFAULT
            .withSchedule(Schedule.of("day"))
            .withGuards(Guards.NONE.withScores(0, 3000)));
    String twoDays =
        "player,score,at\n"
            + "ann,1,2020-01-01T00:00:00Z\nann,1,2020-01-02T00:00:00Z\n".repeat(3000);
    importing("days", twoDays + "ann,1,2020-01-02T09:00:00Z").failedWith("3001 is above");
    assertThat(node.client.periods("days", 1, 9)).allMatch(period -> period.size() == 0);
    importing("days", twoDays).succeeded();
  }

  @Test
  void anInterruptedImportGoesOnAfterARestartAndCountsNothingTwice() throws IOException {
    String file = "player,score\n" + "ann,1\n".repeat(20_000);
    Submission one = Submission.of(PlayerId.of("ann"), 1);
    try (StagedRows rows = new StagedRows(node.client.describeBoard("b"), List.of(), false)) {
      rows.read(
          sink -> {
            for (int i = 0; i < 20_000; i++) {
              sink.accept(one);
            }
          });
      sendOnlyTheStart(node.client, "b", rows);
    }
    node.close();
    node = new TestNode(folder.resolve("data"));
    assertThat(node.client.score("b", one.player())).hasValue(8000);
    importing("b", file + "bob,1").failedWith("stopped, after 8000");
    assertThat(importing("b --json", file).succeeded())
        .contains("\"imported\":12000", "\"imported_before\":8000");
    assertThat(importing("b", file).err()).contains("has these rows already");
    assertThat(node.client.score("b", one.player())).hasValue(20_000);
    node.client.clearBoard("b");
    importing("b", file).succeeded();
    importing("b --force", file).succeeded();
    assertThat(node.client.score("b", one.player())).hasValue(40_000);
  }

  @ParameterizedTest
  @EnumSource(FileFormat.class)
  void anExportRunsNoFormulaAndImportsBackExactly(FileFormat format) throws IOException {
    BoardSettings settings =
        BoardSettings.DEFAULT
            .withExtraColumns(List.of(Order.ASC))
            .withGuards(Guards.NONE.withValues(-5, 5));
    List.of("from", "to").forEach(board -> node.client.createBoard(board, settings));
    List<PlayerId> ids =
        Stream.of(
                "=1+1",
                "'=x",
                "'t Hart",
                "-7",
                " pad ",
                "a\"b,\nc\r\n",
                "#1",
                "007",
                "a;=1+1\t=2",
                "1.5E+11",
                "x;'-\n\"@",
                "NULL",
                "\uFFFD\0\1",
                "Total")
            .map(PlayerId::of)
            .collect(Collectors.toCollection(ArrayList::new));
    if (format == FileFormat.JSONL) {
      ids.add(PlayerId.of("ÿ".repeat(200).getBytes(ISO_8859_1)));
    }
    for (PlayerId id : ids) {
      Submission row =
          Submission.of(id, -3)
              .withExtraValues(List.of(1L))
              .withMetadata(id.toString().length() > 3 ? id.toString() : "");
      node.client.submitBatch("from", List.of(row, row));
    }
    String file = Ran.inProcess(node, "export", "from", "--format", format.name()).succeeded();
    assertThat(file.replace('\t', ','))
        .contains(
            format == FileFormat.JSONL
                ? List.of("\"=1+1\"")
                : List.of("\n1,'=1+1,-6,2,", "\"a;'=1+1,'=2\""));
    importing("to", file).failedWith("--totals");
    importing("to --totals", file).succeeded();
    assertThat(node.client.top("to", 99)).hasSameSizeAs(ids).isEqualTo(node.client.top("from", 99));
  }
}
