package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Ties;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis's commands on created boards, and the binary protocol on Redis-style keys. */
class RespOnBoardsTest extends RespFixture {
  @BeforeEach
  void createBoard() {
    node.client.createBoard("b", BoardSettings.DEFAULT);
  }

  @Test
  void scoresAreExactAndTheFirstToReachOneWins() throws IOException {
    expect(
        """
        ZINCRBY b 9007199254740993 mia -> $9007199254740993
        ZINCRBY b 9007199254740993.0 zoe -> $9007199254740993
        ZINCRBY b 9.007199254740993E15 ann -> $9007199254740993
        ZADD b -9223372036854775808 low -> :1
        ZREVRANGE b 0 -1 -> [$mia, $zoe, $ann, $low]
        ZRANGE b 0 1 WITHSCORES -> [$low, $-9223372036854775808, $ann, $9007199254740993]
        ZREVRANK b zoe -> :1
        ZRANK b zoe -> :2
        ZCOUNT b (9007199254740992 +inf -> :3
        ZCOUNT b 9007199254740992.5 9007199254740993.5 -> :3
        ZCOUNT b -inf (9007199254740993 -> :1
        ZCOUNT b -1e30 (-9223372036854775808 -> :0
        ZPOPMAX b -> [$mia, $9007199254740993]
        """);
    assertThat(node.client.rank("b", PlayerId.of("ann")).orElseThrow().rank()).isEqualTo(2);
  }

  @Test
  void zaddSetsAndZincrbyAddsWhateverTheBoardsOperator() throws IOException {
    node.client.createBoard("laps", new BoardSettings(Order.ASC, Operator.BEST, Ties.ID));
    expect(
        """
        ZADD laps 5 bob 5 ann -> :2
        ZRANGEBYLEX laps (ann + -> [$bob]
        ZADD laps CH 9 ann -> :1
        ZADD laps LT CH 10 ann -> :0
        ZINCRBY laps 1 ann -> $10
        ZRANGE laps 0 -1 -> [$bob, $ann]
        ZRANK laps ann -> :1
        """);
  }

  @Test
  void whatABoardCannotHoldIsRefusedAndChangesNothing() throws IOException {
    expect(
        """
        ZADD b 9223372036854775807 ann -> :1
        ZADD b 1 bob 1.5 cy -> -board 'b' holds exact 64-bit whole numbers, and 1.5 is not one
        ZADD b inf bob -> -inf is not one
        ZADD b 0x20000000000001 bob -> -is not one
        ZADD b 1.0000000000000000001 bob -> -is not one
        ZADD b 9223372036854775808 bob -> -is not one
        ZINCRBY b 1 ann -> -overflows 64 bits
        ZADD b 1 bob 1  -> -the player id is empty
        ZADD k 1 x 0.5 y -> :2
        ZUNIONSTORE b 1 k -> -0.5 is not one
        RENAME k b -> -0.5 is not one
        COPY b k REPLACE -> -beyond 2^53
        ZRANGEBYLEX b - + -> -ties go by id
        ZRANGE b 0 -1 WITHSCORES -> [$ann, $9223372036854775807]
        ZCARD k -> :2
        """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DEL b",
        "UNLINK b",
        "FLUSHALL",
        "RENAME b old",
        "ZUNIONSTORE b 1 none",
        "ZRANGESTORE b none 0 -1",
        "ZPOPMIN b",
        "ZREM b ann",
        "EXPIRE b 5",
        "EXPIRE b 0"
      })
  void aBoardIsEmptiedAndKeepsItsSettings(String command) throws IOException {
    redis.ask("ZADD b 1 ann");
    assertThat(redis.ask(command).toString()).doesNotStartWith("-");
    passSeconds(6);
    expect("EXISTS b -> :0\nTTL b -> :-2\nKEYS b -> []");
    crash();
    assertThat(node.client.listBoards())
        .containsExactly(new BoardInfo("b", BoardSettings.DEFAULT, 0, false, Optional.empty()));
  }

  @Test
  void rowsStoredInABoardTakeItsRulesAndKeepTheirTimes() throws IOException {
    node.client.createBoard("latest", new BoardSettings(Order.DESC, Operator.ADD, Ties.LAST));
    expect(
        """
        ZADD b 3 mia 3 zoe 3 ann -> :3
        RENAME b latest -> +OK
        ZREVRANGE latest 0 -1 -> [$ann, $zoe, $mia]
        COPY latest k -> :1
        ZREVRANGE k 0 -1 -> [$zoe, $mia, $ann]
        ZUNIONSTORE b 2 k latest -> :3
        ZINCRBY b 0.5 ann -> -is not one
        """);
    assertThat(node.client.score("b", PlayerId.of("zoe"))).hasValue(6);
  }

  @Test
  void theBinaryProtocolReadsAKeyHighestFirstAndNeverRoundsIt() throws IOException {
    redis.ask("ZADD k 2 ann 2 bob -1.5 cy inf ");
    assertThat(node.client.top("k", 9).stream().map(e -> e.player() + "=" + e.value()))
        .containsExactly("=Infinity", "bob=2.0", "ann=2.0", "cy=-1.5");
    assertThat(node.client.rank("k", PlayerId.of("ann")).orElseThrow().rank()).isEqualTo(3);
    assertThat(node.client.score("k", PlayerId.of("ann"))).hasValue(2);
    assertThat(node.client.count("k", -2, 1)).isEqualTo(1);
    assertThat(node.client.describeBoard("k").isKey()).isTrue();
    assertThatThrownBy(() -> node.client.score("k", PlayerId.of("cy")))
        .hasMessageContaining("-1.5");
    assertThatThrownBy(() -> node.client.remove("k", PlayerId.of("cy")))
        .hasMessageContaining("Redis-style");
    assertThatThrownBy(() -> node.client.createBoard("k", BoardSettings.DEFAULT))
        .hasMessageContaining("RENAME it away");
  }
}
