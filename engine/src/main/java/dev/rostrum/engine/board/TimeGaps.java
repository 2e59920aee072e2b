package dev.rostrum.engine.board;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * The long gaps in the logged time, such as downtime, that some board has yet to settle. A period
 * that closes inside a gap is sealed at the gap's end. Boards settle lazily, so without this record
 * the sealing time would depend on when a board was first read. Owned by the engine's thread.
 */
public final class TimeGaps {
  public static final long MIN_GAP_MILLIS = TimeUnit.MINUTES.toMillis(1);

  private final NavigableMap<Long, Long> startByEnd = new TreeMap<>();

  TimeGaps() {}

  public void add(long startMillis, long endMillis) {
    startByEnd.put(endMillis, startMillis);
  }

  /** Returns the end of the gap that contains {@code millis}, or else {@code millis}. */
  long skipGap(long millis) {
    Map.Entry<Long, Long> gap = startByEnd.ceilingEntry(millis);
    return gap != null && gap.getValue() < millis ? gap.getKey() : millis;
  }

  void clear() {
    startByEnd.clear();
  }

  /** Returns each gap's start under its end. */
  public Map<Long, Long> copy() {
    return new TreeMap<>(startByEnd);
  }
}
