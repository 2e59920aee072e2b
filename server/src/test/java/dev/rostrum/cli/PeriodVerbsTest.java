package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeriodVerbsTest {
  @TempDir Path folder;
  private TestNode node;

  @BeforeEach
  void start() throws IOException {
    node = new TestNode(folder.resolve("data"));
    run("board create cup --periods day,season,total --review");
  }

  @AfterEach
  void stop() throws IOException {
    node.close();
  }

  private String run(String line) {
    return Ran.terse(node, line);
  }

  private Ran attempt(String line) {
    return Ran.inProcess(node, line.split(" "));
  }

  @Test
  void aSeasonIsClosedReviewedAndSealed() {
    List.of("cheat 99", "ann 5", "bob 3").forEach(score -> run("submit cup " + score));
    attempt("period seal cup season").failedWith("is open");
    assertThat(run("period close cup season")).startsWith("{period:season-1,state:closed,");
    run("remove cup cheat --period previous-season");
    assertThat(run("period seal cup season-1")).contains("state:sealed", "size:2,seal:1,checksum:");
    attempt("remove cup ann --period season-1").failedWith("is sealed");
    assertThat(run("period list cup --sealed-since 0")).startsWith("[{period:season-1,");
    assertThat(run("period list cup --sealed-since 1")).isEqualTo("[]");

    run("submit cup bob 1");
    assertThat(run("top cup --period season --change"))
        .isEqualTo("[{rank:1,player:bob,score:1,previous_rank:2,change:1}]");
    assertThat(run("rank cup cheat")).startsWith("{rank:1,");
  }

  @Test
  void anImportFillsPastPeriodsButNoSealedOne() throws IOException {
    assertThat(run("submit cup ann 1 --at 2020-01-01T10:00:00Z")).endsWith("missed:2020-01-01}");
    Path file =
        Files.writeString(
            folder.resolve("in.csv"),
            "player,score,at\nbob,1,2020-01-02T10:00:00Z\nann,2,2020-01-01T10:00:00Z\n");
    run("import cup " + file);
    assertThat(run("top cup --period 2020-01-01")).isEqualTo("[{rank:1,player:ann,score:2}]");
    run("period seal cup 2020-01-01");
    attempt("import cup " + file)
        .failedWith("line 3: 2020-01-01T10:00:00Z is in period 2020-01-01, which is sealed");
    assertThat(run("rank cup bob")).contains("score:1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "board create x --periods daily|is not hour, day",
        "board create x --zone UTC|--periods",
        "board create x --periods day --zone Mars/Olympus|not a time zone",
        "board create x --periods day --carry-over 5%|need season",
        "board create x --periods season --carry-over 0.5|percent sign",
        "board create x --periods season --seasons a:2027-01-01..2027-02-01,b:2027-02-01..2027-03-01|overlap",
        "board create cup:day|names a period",
        "top cup --period week|its periods are day,season,total",
        "top cup --period 2027-02-30|names no period",
        "submit cup ann 1 --period day|needs the whole board",
        "period close cup total|never closes",
        "period close cup 2200-01-01|has not begun"
      })
  void aMistakeNamesItsCause(String line, String cause) {
    attempt(line).failedWith(cause);
    assertThat(node.client.listBoards()).hasSize(1);
  }
}
