package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.Ties;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LexRangeTest extends RespFixture {
  @Test
  void rangeFollowsMembersWhenTheirOrderAgreesWithTheScores() throws IOException {
    node.client.createBoard("board", new BoardSettings(Order.DESC, Operator.SET, Ties.ID));
    for (String name : List.of("key", "board")) {
      expect(
          """
          ZADD z 1 a 2 b 3 c 4 d -> :4
          ZRANGE z [b [c BYLEX -> [$b, $c]
          ZREVRANGEBYLEX z + (a LIMIT 1 5 -> [$c, $b]
          ZLEXCOUNT z (a (d -> :2
          ZREMRANGEBYLEX z - [a -> :1
          ZRANGE z 0 -1 -> [$b, $c, $d]"""
              .replace(" z ", " " + name + " "));
    }
    crash();
    expect("ZRANGE key 0 -1 -> [$b, $c, $d]");
  }

  @Test
  void noMemberOutsideTheBoundsIsReturnedOrRemovedInAnyOrder() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 150; round++) {
      boolean isOrdered = round % 2 == 0;
      List<String> add = new ArrayList<>(List.of("ZADD", "key" + round));
      for (char member = 'a'; member <= 'z'; member++) {
        Collections.addAll(
            add,
            Integer.toString(isOrdered ? member / 3 : random.nextInt(5)),
            String.valueOf(member));
      }
      redis.ask(add);
      int min = 'a' + random.nextInt(26);
      int max = min + random.nextInt('z' - min + 1);
      List<Object> inBounds =
          IntStream.range(min, max).<Object>mapToObj(member -> "$" + (char) member).toList();
      String range = " key" + round + " [" + (char) min + " (" + (char) max;
      List<Object> returned = List.copyOf((List<?>) redis.ask("ZRANGEBYLEX" + range));
      assertThat(isOrdered ? returned.equals(inBounds) : inBounds.containsAll(returned))
          .as("%s: %s", range, returned)
          .isTrue();
      assertThat(redis.ask("ZREMRANGEBYLEX" + range)).isEqualTo(":" + returned.size());
      assertThat(List.<Object>copyOf((List<?>) redis.ask("ZRANGE key" + round + " 0 -1")))
          .hasSize(26 - returned.size())
          .noneMatch(returned::contains);
    }
  }
}
