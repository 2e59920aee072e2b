package dev.rostrum.cli;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * What clients saw of one counter that only grows by one. It is linearizable if no two increments
 * gave the same value, no call saw less than one that ended before it began, and none saw more
 * increments than had begun.
 */
final class CounterHistory {
  /** An increment whose outcome is unknown has no value. */
  record Call(long start, long end, boolean increments, OptionalLong value) {}

  final Queue<Call> calls = new ConcurrentLinkedQueue<>();

  /** Returns the calls that cannot be explained. */
  List<Call> violations() {
    List<Call> answered =
        calls.stream()
            .filter(call -> call.value().isPresent())
            .sorted(Comparator.comparingLong(Call::end))
            .toList();
    long[] starts =
        calls.stream().filter(Call::increments).mapToLong(Call::start).sorted().toArray();
    NavigableMap<Long, Long> highestByEnd = new TreeMap<>(Map.of(Long.MIN_VALUE, 0L));
    Set<Long> given = new HashSet<>();
    List<Call> violations = new ArrayList<>();
    for (Call call : answered) {
      long value = call.value().getAsLong();
      boolean tooLow =
          value < highestByEnd.lowerEntry(call.start()).getValue() + (call.increments() ? 1 : 0);
      boolean tooHigh =
          value > starts.length || (value > 0 && starts[(int) value - 1] > call.end());
      if (tooLow || tooHigh || (call.increments() && !given.add(value))) {
        violations.add(call);
      }
      highestByEnd.put(call.end(), Math.max(value, highestByEnd.lastEntry().getValue()));
    }
    return violations;
  }
}
