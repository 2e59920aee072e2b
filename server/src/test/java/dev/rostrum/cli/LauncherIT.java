package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import de.siegmar.fastcsv.reader.CsvReader;
import dev.rostrum.client.RostrumClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(300)
class LauncherIT {
  private static final Path SHARED = Launcher.ROOT.resolve("../shared/data");

  @TempDir Path folder;

  @Test
  void theDemoShowsRanks() throws IOException {
    assertThat(Launcher.run(folder, List.of("demo", "--players=5000", "--seconds=1")).succeeded())
        .contains("5,001 players", "Around you")
        .containsPattern("\\d+ +you +150000");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 8})
  void realGoalsRankAsTheReferenceDoesBeforeAndAfterAKill(int partitions) throws IOException {
    assumeTrue(Files.isDirectory(SHARED), "the reference data is not in ../shared/data");
    List<String> expected =
        columns(Files.readString(SHARED.resolve("standings-total.csv")), 0, 3, 4);
    try (Launcher.Server server = Launcher.serve(folder, "--partitions=" + partitions)) {
      server.ask("board", "create", "goals");
      server.ask("import", "goals", SHARED.resolve("goals.csv").toString());
      assertThat(columns(server.ask("export", "goals"), 0, 1, 2)).isEqualTo(expected);
    }
    try (Launcher.Server server = Launcher.serve(folder, "--partitions=" + partitions)) {
      assertThat(columns(server.ask("export", "goals"), 0, 1, 2)).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource({"competition, 1", "dense, 2"})
  void realGoalsShareRanksAsTheReferenceDoes(String style, int column) throws IOException {
    assumeTrue(Files.isDirectory(SHARED), "the reference data is not in ../shared/data");
    List<String> expected =
        columns(Files.readString(SHARED.resolve("standings-total.csv")), column, 3, 4);
    try (Launcher.Server server = Launcher.serve(folder, "--partitions=3")) {
      server.ask("board", "create", "goals", "--ranks", style);
      server.ask("import", "goals", SHARED.resolve("goals.csv").toString());
      server.ask("snapshot");
    }
    try (Launcher.Server server = Launcher.serve(folder, "--partitions=2");
        RostrumClient client = RostrumClient.connect("127.0.0.1", server.port())) {
      assertThat(columns(server.ask("export", "goals"), 0, 1, 2)).isEqualTo(expected);
      client.export(
          "goals", entry -> assertThat(client.rank("goals", entry.player())).contains(entry));
    }
  }

  @Test
  void realGoalsGiveAMonthsStandingsAndTheTotalsBeforeAndAfterAKill() throws IOException {
    assumeTrue(Files.isDirectory(SHARED), "the reference data is not in ../shared/data");
    for (int life = 0; life < 2; life++) {
      try (Launcher.Server server = Launcher.serve(folder, "--partitions=" + (1 + life))) {
        if (life == 0) {
          server.ask("board", "create", "goals", "--periods", "month,total");
          server.ask("import", "goals", SHARED.resolve("goals.csv").toString());
        }
        for (String period : List.of("total", "2018-06")) {
          assertThat(columns(server.ask("export", "goals", "--period", period), 0, 1, 2))
              .isEqualTo(
                  columns(
                      Files.readString(SHARED.resolve("standings-" + period + ".csv")), 0, 3, 4));
          assertThat(server.ask("period", "seal", "goals", "2018-06")).contains("sealed");
        }
        server.ask("snapshot");
      }
    }
  }

  private static List<String> columns(String csv, int... wanted) {
    return CsvReader.builder().ofCsvRecord(csv).stream()
        .skip(1)
        .map(row -> IntStream.of(wanted).mapToObj(row::getField).toList().toString())
        .toList();
  }

  @Test
  void textIsUtf8InAnyLocaleAndASignalStopsCleanly() throws IOException {
    try (Launcher.Server server = Launcher.serve(folder)) {
      server.ask("board", "create", "排行");
      assertThat(server.ask("submit", "排行", "José 🎮", "3", "--json")).contains("\"José 🎮\"");
      Launcher.run(folder, List.of("serve", "--port=0")).failedWith("in use by another Rostrum");
      server.process().destroy();
      assertThat(server.process().onExit().orTimeout(1, TimeUnit.MINUTES).join().exitValue())
          .isZero();
    }
    assertThat(folder.resolve("data")).isDirectoryContaining("glob:**.snapshot");
    try (Launcher.Server server = Launcher.serve(folder)) {
      assertThat(server.ask("top", "排行")).contains("José 🎮");
    }
  }
}
