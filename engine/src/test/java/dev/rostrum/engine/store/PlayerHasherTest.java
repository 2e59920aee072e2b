package dev.rostrum.engine.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlayerHasherTest {
  private static final int BUCKET_BITS = 10;

  private static long bucket(PlayerHasher hasher, String id) {
    Player player = new Player();
    player.setText(id.getBytes(UTF_8), 0, id.length());
    hasher.hash(player);
    return PlayerHasher.tag(player.hash()) & ((1 << BUCKET_BITS) - 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "user:"})
  void idsThatCollideUnderOneKeySpreadUnderAnother(String prefix) {
    PlayerHasher known = new PlayerHasher(1);
    PlayerHasher secret = new PlayerHasher(2);
    Stream<String> chosen =
        Stream.iterate(0, i -> i + 1)
            .map(i -> prefix + i)
            .filter(id -> bucket(known, id) == 0)
            .limit(1 << BUCKET_BITS);
    Map<Long, Long> loads =
        chosen.collect(Collectors.groupingBy(id -> bucket(secret, id), Collectors.counting()));
    assertThat(Collections.max(loads.values())).isLessThan(10);
  }
}
