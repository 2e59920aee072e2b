package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.Ban;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Imports;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.Outcome;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.api.Ties;
import dev.rostrum.files.StagedRows;
import dev.rostrum.persistence.BackupFile;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What each format version stored must open, whole, for good. A fixture is never rewritten once its
 * version is released. Each has a backup, and the directory of a node that was killed; in that, the
 * board's first rows, the boards "rich" and "seasons" and the key "snap" are in a snapshot, and the
 * rest is in the log.
 */
class StoredFormatsTest {
  /** Before the fixture was written, so that its idempotency keys have not expired. */
  private static final Instant FIXTURE_TIME = Instant.parse("2027-01-01T00:00:00Z");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"1, data", "1, restored"})
  void itOpensWhole(int version, String directory) throws IOException {
    FormatFixtures.unpack(version + ".zip", folder);
    BackupFile.restore(folder.resolve("backup"), folder.resolve("restored"), new Disk(0));
    try (TestNode node = new TestNode(folder.resolve(directory), FIXTURE_TIME);
        RespWire redis = new RespWire(node.respPort())) {

      assertThat(node.client.describeBoard("laps").settings())
          .isEqualTo(new BoardSettings(Order.ASC, Operator.BEST, Ties.LAST));
      assertThat(node.client.top("laps", 1).get(0).reachedAt()).isEqualTo("2026-07-19T21:30:00Z");
      RespFixture.expect(
          redis,
          """
          ZREVRANGE cup 0 -1 WITHSCORES -> [$zoe, $50, $1001, $50, $123e4567-e89b-12d3-a456-426614174000, $50, $ann, $7]
          ZRANGE snap 0 -1 WITHSCORES -> [$b, $-inf, $a, $1.5]
          ZRANGE logged 0 -1 WITHSCORES -> [$b, $-inf, $a, $3]
          EXPIRETIME snap -> :8000000000
          DBSIZE -> :7""");
      assertThat(node.client.history(PlayerId.of("zoe"), 9))
          .hasSize(directory.equals("data") ? 1 : 0);
      try (StagedRows same =
          new StagedRows(node.client.describeBoard("imported"), List.of(), false)) {
        same.read(sink -> sink.accept(Submission.of(PlayerId.of("imp"), 1)));
        assertThat(node.client.call(new Imports.Progress("imported", same.id(), false)))
            .isEqualTo(1);
      }
      for (String board : List.of("rich", "rich-copy")) {
        assertThat(node.client.describeBoard(board).settings())
            .hasToString(
                "order desc,asc, op add, ties first, ranks dense, tiers gold:50%, max-score 99, cap 9");
        assertThat(
                node.client.top(board, 9).stream()
                    .map(
                        e ->
                            e.rank()
                                + " "
                                + e.player()
                                + " "
                                + e.score()
                                + e.extraScores()
                                + e.metadata()))
            .containsExactly("1 clan:7 5[2]Zoë", "1 kit 5[2]");
        assertThat(node.client.bans(board, 1, 9))
            .extracting(Ban::player)
            .containsExactly(PlayerId.of("cheat"));
      }
      assertThat(node.client.describeBoard("rich").expiresAt())
          .contains(Instant.parse("2200-01-01T00:00:00Z"));
      assertThat(node.client.show(PlayerId.of("cheat")).boards())
          .extracting(held -> held.entry().orElseThrow().score())
          .containsExactly(9L, 9L);
      assertThat(
              node.client.top("seasons:season-1", 9).stream()
                  .map(e -> e.player() + "=" + e.score()))
          .containsExactly("erased:1=10", "kit=4");
      assertThat(
              node.client.top("seasons:season", 9).stream().map(e -> e.player() + "=" + e.score()))
          .containsExactly("kit=2");
      assertThat(node.client.show(PlayerId.of("bot")).bannedEverywhere()).isTrue();
      assertThat(
              node.client
                  .withKey("k1")
                  .submitAndRank("cup", Submission.of(PlayerId.of("zoe"), 50))
                  .outcome())
          .isEqualTo(Outcome.CREATED);
      assertThat(
              node.client
                  .withKey("k2")
                  .submitAndRank("cup", Submission.of(PlayerId.of("ann"), 7))
                  .outcome())
          .isEqualTo(Outcome.CREATED);
    }
  }

  /**
   * The log has a repeated season close, a repeated import and a lex removal, all of which format 2
   * treats differently.
   */
  @Test
  void version1LogReplaysWithTheResultsThatWereAcknowledged() throws IOException {
    FormatFixtures.unpack("1-rules.zip", folder);
    for (int start = 0; start < 2; start++) {
      try (TestNode node =
              new TestNode(folder.resolve("data"), Instant.parse("2027-01-08T14:00:00Z"));
          RespWire redis = new RespWire(node.respPort())) {
        RespFixture.expect(
            redis,
            """
    ZSCORE cup:season-3 ann -> $21
    ZSCORE imported ann -> $12
    ZRANGE z 0 -1 WITHSCORES -> [$d, $4, $b, $5]
    ZADD other 1 a -> :%d"""
                .formatted(1 - start));
        assertThat(TestNode.failureOf(() -> node.client.closePeriod("cup", "season")))
            .isEqualTo(ErrorCode.BOARD_CONFLICT);
      }
    }
  }
}
