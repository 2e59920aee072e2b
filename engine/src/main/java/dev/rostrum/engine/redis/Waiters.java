package dev.rostrum.engine.redis;

import static java.util.Objects.requireNonNull;

import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.Catalog;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Who waits for which keys to have members, first come first served. This is not stored state.
 * Owned by the engine's thread.
 */
public final class Waiters<T> {
  private final Catalog catalog;
  private final Map<BoardName, Set<T>> byKey = new HashMap<>();
  private final Map<T, List<BoardName>> keysOf = new HashMap<>();

  /** The awaited keys that may have members. */
  private final Set<BoardName> promising = new LinkedHashSet<>();

  public Waiters(Catalog catalog) {
    this.catalog = catalog;
    catalog.onChange(
        key -> {
          if (!byKey.isEmpty() && byKey.containsKey(key)) {
            promising.add(key.copy());
          }
        });
  }

  public void add(T waiter, List<BoardName> keys) {
    keysOf.put(waiter, keys);
    keys.forEach(key -> byKey.computeIfAbsent(key, name -> new LinkedHashSet<>()).add(waiter));
    promising.addAll(keys);
  }

  public void remove(T waiter) {
    for (BoardName key : requireNonNull(keysOf.remove(waiter))) {
      byKey.computeIfPresent(key, (name, all) -> all.remove(waiter) && all.isEmpty() ? null : all);
    }
  }

  /** Passes on, for each awaited key, as many of its first waiters as it has members. */
  public void forEachServable(Consumer<T> action) {
    if (promising.isEmpty()) {
      return;
    }
    promising.removeIf(
        key ->
            !byKey.containsKey(key) || (!catalog.isReserved(key) && catalog.find(key).size() == 0));
    for (BoardName key : promising) {
      if (!catalog.isReserved(key)) {
        requireNonNull(byKey.get(key)).stream().limit(catalog.find(key).size()).forEach(action);
      }
    }
  }
}
