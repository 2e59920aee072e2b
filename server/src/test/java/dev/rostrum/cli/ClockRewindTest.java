package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Season;
import dev.rostrum.api.Submission;
import dev.rostrum.api.Ties;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class ClockRewindTest {
  @TempDir Path directory;

  private static void submit(TestNode node, String board, String player, long value) {
    node.client.submit(board, Submission.of(PlayerId.of(player), value));
  }

  private static List<String> listScores(TestNode node, String board) {
    return node.client.top(board, 9).stream()
        .map(entry -> entry.player() + "=" + entry.score())
        .toList();
  }

  @Test
  void rewindReopensPeriodsMergesFutureScoresAndKeepsTieOrder() throws IOException {
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    Schedule weekly = Schedule.of("7d@" + today.minusDays(3));
    Schedule seasonal =
        Schedule.of("season")
            .withCarryOver(50)
            .withSeasons(
                List.of(
                    new Season("first", today.minusDays(9), today.plusDays(9)),
                    new Season("second", today.plusDays(10), today.plusDays(999))));
    List<String> boards = List.of("weekly", "seasonal", "first-wins", "last-wins");
    try (TestNode node = new TestNode(directory)) {
      node.client.createBoard("weekly", BoardSettings.DEFAULT.withSchedule(weekly));
      node.client.createBoard("seasonal", BoardSettings.DEFAULT.withSchedule(seasonal));
      node.client.createBoard("first-wins", BoardSettings.DEFAULT);
      node.client.createBoard("last-wins", new BoardSettings(Order.DESC, Operator.ADD, Ties.LAST));
      boards.forEach(
          board -> List.of("ann", "di").forEach(player -> submit(node, board, player, 10)));
      node.clock.addAndGet(Duration.ofDays(365).toNanos());
      for (String board : boards) {
        submit(node, board, "cy", 10);
        submit(node, board, "bob", 10);
        submit(node, board, "ann", 5);
      }
      node.client.withKey("key").submit("weekly", Submission.of(PlayerId.of("ann"), 1));
      Awaitility.await()
          .until(
              () ->
                  node.client.sealedSince("weekly", 0, 9).size() == 1
                      && node.client.sealedSince("seasonal", 0, 9).size() == 1);
    }

    assertThat(Ran.offline("clock", "rewind", directory.toString()).succeeded())
        .contains("seasonal:first is open again", "repeat with --apply");
    assertThat(Ran.offline("clock", "rewind", directory.toString(), "--apply").succeeded())
        .contains("rewound");
    assertThat(Ran.offline("clock", "rewind", directory.toString()).succeeded())
        .contains("not in the future");
    Ran.offline("verify", directory.toString()).succeeded();

    try (TestNode node = new TestNode(directory)) {
      boards.forEach(board -> submit(node, board, "eve", 10));
      node.client.withKey("key").submit("weekly", Submission.of(PlayerId.of("ann"), 1));
      assertThat(listScores(node, "weekly"))
          .containsExactly("ann=16", "di=10", "cy=10", "bob=10", "eve=10");
      assertThat(listScores(node, "seasonal:first"))
          .containsExactly("ann=15", "di=10", "cy=10", "bob=10", "eve=10");
      assertThat(listScores(node, "first-wins"))
          .containsExactly("ann=15", "di=10", "cy=10", "bob=10", "eve=10");
      assertThat(listScores(node, "last-wins"))
          .containsExactly("ann=15", "eve=10", "bob=10", "cy=10", "di=10");
      assertThat(node.client.periods("weekly", 1, 9)).hasSize(1);
      assertThat(node.client.top("weekly", 9))
          .allMatch(entry -> entry.reachedAt().isBefore(Instant.now().plusSeconds(1)));
      node.clock.addAndGet(Duration.ofDays(11).toNanos());
      assertThat(listScores(node, "seasonal:second"))
          .containsExactly("ann=7", "di=5", "cy=5", "bob=5", "eve=5");
    }
  }
}
