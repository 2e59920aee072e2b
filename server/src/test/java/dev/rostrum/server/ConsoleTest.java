package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.Ban;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.PeriodInfo;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Submission;
import dev.rostrum.api.Tiers;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Drives the console in Chromium. The screenshots go to {@code target/screenshots}. */
@Tag("peers")
class ConsoleTest {
  private static final String TOKEN = "console-0123456789";
  private static final List<String> NAMES =
      List.of(
          "Zoë",
          "李小龙",
          "<script>alert(1)</script>",
          "kit",
          "风清扬",
          "مريم",
          "..",
          "night_owl",
          "<img src=x onerror=alert(1)>",
          "ann",
          "José",
          "さくら",
          "1001",
          "bob",
          "a-very-long-id-".repeat(3));

  @TempDir Path folder;

  @Test
  void anOperatorFindsBansAndClosesASeason() throws IOException {
    Access access =
        new Access(
            InetAddress.getLoopbackAddress(),
            Tokens.parse(List.of("admin " + TOKEN), "test"),
            null);
    try (TestNode node =
            new TestNode(
                TestNode.options(folder.resolve("data"), access, Quotas.DEFAULT),
                new Disk(0),
                TestNode.PATIENT.withToken(TOKEN));
        TestNode open = new TestNode(folder.resolve("open"))) {
      fill(node.client);
      open.client.createBoard("b", BoardSettings.DEFAULT);
      Programs.run(
          folder,
          "",
          "node",
          "src/test/resources/console.js",
          "" + node.httpPort(),
          TOKEN,
          "" + open.httpPort(),
          "target/screenshots");
      assertThat(node.client.bans("arena", 1, 9))
          .extracting(Ban::player)
          .containsExactly(PlayerId.of(NAMES.get(2)));
      assertThat(node.client.periods("arena", 1, 9))
          .extracting(PeriodInfo::name)
          .contains("season-2")
          .doesNotContain("season-3");
      assertThat(open.client.size("b")).isZero();
    }
  }

  @Test
  void banTargetsSelectedIdThatIsNotUtf8() throws IOException {
    try (TestNode node = new TestNode(folder.resolve("data"))) {
      PlayerId selected = PlayerId.of(new byte[] {(byte) 0xfe});
      node.client.createBoard("b", BoardSettings.DEFAULT);
      node.client.submit("b", Submission.of(PlayerId.of(new byte[] {(byte) 0xff}), 2));
      node.client.submit("b", Submission.of(selected, 1));
      Programs.run(
          folder, "", "node", "src/test/resources/console-binary-ids.js", "" + node.httpPort());
      assertThat(node.client.bans("b", 1, 9)).extracting(Ban::player).containsExactly(selected);
    }
  }

  private static void fill(Leaderboards client) {
    client.createBoard(
        "arena",
        BoardSettings.DEFAULT
            .withSchedule(Schedule.of("week,season"))
            .withTiers(Tiers.parse("bronze:0,silver:4000,gold:7000"))
            .withHistory(true));
    List.of("lap-times", "排行榜", "guild <b>wars</b>")
        .forEach(name -> client.createBoard(name, BoardSettings.DEFAULT));
    client.submit("排行榜", Submission.of(PlayerId.of("max"), Long.MAX_VALUE));
    SplittableRandom random = new SplittableRandom(1);
    client.submitBatch(
        "arena",
        IntStream.range(0, 3000)
            .mapToObj(
                i ->
                    Submission.of(
                        PlayerId.of("player:" + i),
                        Math.min(8999, (long) Math.exp(7.9 + 0.4 * random.nextGaussian()))))
            .toList());
    for (String reason : List.of("tournament", "daily quest", "<b>boss</b>")) {
      for (int i = 0; i < NAMES.size(); i++) {
        client.submit(
            "arena", Submission.of(PlayerId.of(NAMES.get(i)), 3700 - 43L * i).because(reason));
      }
    }
  }
}
