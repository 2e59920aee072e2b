package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScreenVerbsTest {
  @TempDir Path folder;
  private TestNode node;

  @BeforeEach
  void start() throws IOException {
    node = new TestNode(folder.resolve("data"));
    run("board create b --ranks competition --tiers bronze:0,gold:100 --max-value 500");
    List.of("ann 150", "bob 90", "cy 90", "di 10")
        .forEach(score -> run("submit b " + score + " --at 2020-01-01T00:00:00Z"));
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
  void eachScreenIsOneVerb() {
    assertThat(run("standing b cy"))
        .isEqualTo(
            "{rank:2,player:cy,score:90,size:4,percentile:75,gap_above:0,gap_below:80,tier:bronze,tier_rank:1,tier_size:3}");
    assertThat(run("tiers b")).isEqualTo("[{tier:gold,size:1},{tier:bronze,size:3}]");
    assertThat(run("top b --tier bronze --from 3"))
        .isEqualTo("[{tier_rank:3,rank:4,player:di,score:10}]");
    assertThat(run("friends b di nobody cy di"))
        .isEqualTo(
            "[{friend_rank:1,rank:2,player:cy,score:90},{friend_rank:2,rank:4,player:di,score:10}]");
    assertThat(run("rank-of b 90")).isEqualTo("{rank:2}");
    assertThat(run("percentile b 99.5")).isEqualTo("{rank:1,player:ann,score:150}");
    assertThat(run("submit b di 95")).endsWith("tier:gold,previous_tier:bronze,move:promoted}");
    assertThat(run("board stats b --buckets 2"))
        .isEqualTo(
            "{count:4,min:90,max:150,mean:108.75,p1:90,p10:90,p25:90,p50:90,p75:105,p90:150,p99:150,histogram:[{min:90,max:120,count:3},{min:121,max:150,count:1}]}");
  }

  @Test
  void aCursorOutlivesTheEntryThatItCameFrom() {
    String cursor = run("page b --limit 2").replaceAll(".*cursor:|}]", "");
    run("submit b bob 400");
    assertThat(run("page b --limit 1 --after " + cursor)).startsWith("[{rank:3,player:cy,");
    assertThat(run("page b --limit 1 --before " + cursor)).startsWith("[{rank:2,player:ann,");
    assertThat(run("page b --limit 1 --last")).startsWith("[{rank:4,player:di,");
  }

  @Test
  void severalBoardsAreWrittenOnceOrNotAtAll() {
    run("board create laps --order desc,asc --op best");
    attempt("submit laps ann 100 1 --also b 501")
        .failedWith("item 2, on board 'b': the value 501 is above");
    assertThat(run("top laps")).isEqualTo("[]");
    assertThat(run("submit b ann 5 --also laps 100:1 --key k"))
        .isEqualTo(run("submit b ann 5 --also laps 100:1 --key k"))
        .contains("score:155");
    assertThat(run("submit laps ann 50 9")).contains("score:100,score2:1,outcome:unchanged");
  }

  @Test
  void columnsAndMetadataSurviveExportAndImport() throws IOException {
    run("board create laps --order desc,asc");
    run("board create again --order desc,asc");
    List<String> texts = List.of("", "=1+1", "a,\"b\"\r\nc", " 李 ", "2020-01-01", "");
    for (int i = 0; i < texts.size(); i++) {
      node.client.submit(
          "laps",
          Submission.of(PlayerId.of(i), 1)
              .withExtraValues(List.of(i - 3L))
              .withMetadata(texts.get(i)));
    }
    String csv = attempt("export laps").succeeded();
    assertThat(csv).startsWith("rank,player,score,score2,at,metadata\n").contains(",'=1+1\n");
    Path file = Files.writeString(folder.resolve("laps.csv"), csv);
    run("import again " + file);
    assertThat(node.client.top("again", 9)).hasSize(6).isEqualTo(node.client.top("laps", 9));
    attempt("import b " + file).failedWith("score2");
  }

  @Test
  void anImportThatWouldBreakAGuardImportsNothing() throws IOException {
    run("board create guarded --max-score 4000");
    Path file =
        Files.writeString(folder.resolve("in.csv"), "player,score\n" + "ann,1\n".repeat(4001));
    attempt("import guarded " + file).failedWith("player 'ann': the score 4001 is above");
    assertThat(node.client.size("guarded")).isZero();
  }

  @Test
  void aBanHidesAndAnUnbanRestores() {
    String before = run("top b");
    run("player ban bob");
    assertThat(run("player bans")).isEqualTo("[{player:bob}]");
    assertThat(run("rank b di")).startsWith("{rank:3,");
    assertThat(run("submit b bob 0")).contains("rank:null", "hidden:true");
    assertThat(run("player show bob"))
        .isEqualTo(
            "{player:bob,banned_everywhere:true,boards:[{board:b,banned_here:false,rank:null,score:90,metadata:null}]}");
    attempt("player unban bob --board b").failedWith("banned from all boards");
    run("player unban bob");
    assertThat(run("top b")).isEqualTo(before);
  }

  @Test
  void boardsAreLookedAfter() {
    run("board copy b c");
    run("board rename c d");
    run("submit d ann 1");
    assertThat(run("board prune d --inactive-since 2021-01-01")).endsWith("removed:3}");
    run("board merge all b d --by sum");
    assertThat(run("top all --limit 1")).contains("ann,score:301");
    assertThat(run("board clear d")).contains("size:0");
    run("board expire d 1h");
    node.clock.addAndGet(TimeUnit.HOURS.toNanos(2));
    attempt("top d").failedWith("no board named 'd'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "board create x --tiers a:1,b:2%|is not a tier",
        "board create x --tiers a:1,b:1|the same threshold",
        "board create x --tiers a:101%|from 0 to 100",
        "board create x --order asc,asc,asc,asc,asc,asc|over the limit of 5",
        "board create x --min-score 2 --max-score 1|lower bound",
        "board create x --cap 0|at least 1",
        "submit b ann 1 2|score columns is 1",
        "top b --tier tin|only gold, bronze",
        "page b --after AAAA|not a cursor",
        "percentile b 101|from 0 to 100",
        "board rename b b|already a board",
        "board merge b b b --by sum|each named once",
        "board expire b 2020-01-01|has passed",
        "board prune b --inactive-since 2200-01-01|in the future",
        "player unban ann|no ban"
      })
  void aMistakeNamesItsCause(String line, String cause) {
    String before = run("board list") + run("top b");
    attempt(line).failedWith(cause);
    assertThat(run("board list") + run("top b")).isEqualTo(before);
  }
}
