package dev.rostrum.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.engine.store.PlayerHasher;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class KeyedResultStoreTest {
  @Property(tries = 10, shrinking = ShrinkingMode.OFF)
  void matchesAQueueAndAMap(@ForAll long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    KeyedResultStore store = new KeyedResultStore(new PlayerHasher(seed));
    Deque<KeyedResultStore.Result> queue = new ArrayDeque<>();
    Map<Long, KeyedResultStore.Result> newest = new HashMap<>();
    long millis = 0;
    for (int step = 0; step < 100_000; step++) {
      long key = random.nextInt(60_000);
      assertSameResult(store.find(key, 7), newest.get(key));
      if (queue.isEmpty() || random.nextInt(10) < (step < 60_000 ? 9 : 1)) {
        millis += random.nextInt(20_000) == 0 ? 1L << 32 : random.nextInt(3);
        byte[] body = new byte[random.nextInt(10_000) == 0 ? 100_000 : random.nextInt(40)];
        for (int i = 0; i < body.length; i++) {
          body[i] = (byte) (random.nextBoolean() ? 0 : random.nextInt());
        }
        queue.add(new KeyedResultStore.Result(key, 7, random.nextInt(), millis, body));
        newest.put(key, queue.getLast());
        store.append(queue.getLast());
      } else {
        assertThat(store.getOldestMillis()).isEqualTo(queue.getFirst().millis());
        newest.remove(queue.getFirst().keyHigh(), queue.removeFirst());
        store.removeOldest();
      }
    }
    Iterator<KeyedResultStore.Result> frozen = store.freeze();
    while (store.getResultCount() > 0) {
      store.removeOldest();
    }
    assertThat(store.getAllocatedBytes()).isZero();
    queue.forEach(expected -> assertSameResult(frozen.next(), expected));
    assertThat(frozen.hasNext()).isFalse();
  }

  private static void assertSameResult(
      KeyedResultStore.Result actual, KeyedResultStore.Result expected) {
    assertThat(describe(actual)).isEqualTo(describe(expected));
  }

  private static List<Object> describe(KeyedResultStore.Result result) {
    return result == null
        ? List.of()
        : List.of(
            result.keyHigh(),
            result.contentHash(),
            result.millis(),
            ByteBuffer.wrap(result.body()));
  }
}
