package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.Aggregate;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Entry;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.GroupEntry;
import dev.rostrum.api.Guards;
import dev.rostrum.api.Order;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RankStyle;
import dev.rostrum.api.Submission;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Redis's commands keep to a board's rules. */
class FeaturesOverRespTest extends RespFixture {
  @Test
  void guardsHoldForEveryWayIn() throws IOException {
    node.client.createBoard(
        "b",
        BoardSettings.DEFAULT.withGuards(
            Guards.NONE.withScores(0, 100).withValues(-5, 90).withCap(2)));
    node.client.createBoard(
        "c", BoardSettings.DEFAULT.withGuards(Guards.NONE.withScores(0, 100).withCap(2)));
    expect(
        """
        ZADD b 10 x 91 y -> -the value 91 is above
        ZADD b 10 x -1 y -> -the score -1 is below
        ZADD b 90 x 20 y 5 z -> :2
        ZINCRBY b 11 x -> -the score 101 is above
        ZADD k 1 p 2 q 3 r 200 s -> :4
        COPY k b REPLACE -> -bounds each submission
        ZREVRANGE b 0 -1 -> [$x, $y]
        COPY k c -> -the score 200 is above
        ZRANGESTORE c k 0 2 -> :3
        ZREVRANGE c 0 -1 -> [$r, $q]""");
  }

  @Test
  void aBanHoldsForEveryWayIn() throws IOException {
    node.client.createBoard("b", BoardSettings.DEFAULT);
    node.client.ban("b", PlayerId.of("cheat"));
    expect(
        """
        ZADD k 9 cheat 1 ann -> :2
        ZUNIONSTORE b 1 k -> :2
        ZINCRBY b 1 cheat -> $10
        ZUNIONSTORE b 1 b -> :1
        ZRANGE b 0 -1 -> [$ann]
        RENAME b elsewhere -> -would lose
        ZPOPMAX b -> [$ann, $1]""");
    crash();
    node.client.unban("b", PlayerId.of("cheat"));
    expect("ZRANGE b 0 -1 WITHSCORES -> [$cheat, $10]");
  }

  @Test
  void redisSeesPositionsAndTheFirstColumnAndKeepsMetadata() throws IOException {
    node.client.createBoard("wide", BoardSettings.DEFAULT.withExtraColumns(List.of(Order.ASC)));
    node.client.submit(
        "wide",
        Submission.of(PlayerId.of("ann"), 5).withExtraValues(List.of(7L)).withMetadata("Ann"));
    node.client.createBoard("b", BoardSettings.DEFAULT.withRanks(RankStyle.DENSE));
    node.client.submit("b", Submission.of(PlayerId.of("ann"), 4).withMetadata("Ann"));
    expect(
        """
        ZINCRBY wide 1 ann -> -score columns is 2
        ZUNIONSTORE k 1 wide -> :1
        ZRANGE k 0 -1 WITHSCORES -> [$ann, $5]
        ZADD b 5 ann 5 bob -> :1
        ZREVRANK b bob -> :1""");
    assertThat(node.client.top("b", 2))
        .extracting(entry -> entry.rank() + entry.metadata())
        .containsExactly("1Ann", "1");
    assertThat(node.client.top("k", 1).get(0).metadata()).isEmpty();
  }

  @Test
  void aMergeKeepsItsTargetsTimeToLiveAndBoundsHiddenScoresToo() throws IOException {
    node.client.createBoard("a", BoardSettings.DEFAULT.withGuards(Guards.NONE.withScores(0, 9)));
    node.client.createBoard("b", BoardSettings.DEFAULT);
    node.client.ban(PlayerId.of("cheat"));
    expect(
        """
        ZADD a 1 ann 3 cheat -> :2
        ZADD b 4 cheat -> :1
        EXPIRE a 100 -> :1""");
    Runnable merge = () -> node.client.mergeBoards("a", List.of("a", "b"), Aggregate.SUM);
    merge.run();
    expect("TTL a -> :100");
    assertThat(TestNode.failureOf(merge)).isEqualTo(ErrorCode.OUT_OF_BOUNDS);
  }

  @Test
  void aKeyHasCursorsAndFriends() throws IOException {
    expect("ZADD k -1.5 a 2 b 2 c -> :3");
    List<Entry> all = node.client.top("k", 3);
    assertThat(node.client.pageAfter("k", all.get(0).cursor(), 9)).isEqualTo(all.subList(1, 3));
    assertThat(node.client.pageBefore("k", all.get(2).cursor(), 9)).isEqualTo(all.subList(0, 2));
    assertThat(node.client.friends("k", List.of(PlayerId.of("a"))))
        .containsExactly(new GroupEntry(1, all.get(2)));
  }

  @Test
  void aScheduledDeletionOutlivesTheRowsAndARestart() throws IOException {
    node.client.createBoard("b", BoardSettings.DEFAULT);
    node.client.expireBoard("b", Instant.now().plusSeconds(100));
    expect(
        """
        ZADD b 1 a -> :1
        PERSIST b -> -due to be deleted
        DEL b -> :1
        SAVE -> +OK""");
    crash();
    passSeconds(200);
    assertThat(node.client.listBoards()).isEmpty();
  }
}
