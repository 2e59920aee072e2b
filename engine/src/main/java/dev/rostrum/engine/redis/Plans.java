package dev.rostrum.engine.redis;

import dev.rostrum.engine.board.BoardName;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** What the earlier writes of a batch may do to each name, before any of them has run. */
final class Plans {
  /** An upper bound on a board's rows, its memory and the length of its ids. */
  record Size(long rows, long bytes, int maxIdLength) {
    static final Size NONE = new Size(0, 0, 0);

    /** Beyond any node, and low enough that no sum overflows. */
    private static final long HUGE = 1L << 40;

    Size plus(Size other) {
      return new Size(
          Math.min(HUGE, rows + other.rows),
          Math.min(HUGE, bytes + other.bytes),
          Math.max(maxIdLength, other.maxIdLength));
    }

    Size max(Size other) {
      return new Size(
          Math.max(rows, other.rows),
          Math.max(bytes, other.bytes),
          Math.max(maxIdLength, other.maxIdLength));
    }
  }

  /**
   * A write may fail or do nothing, so sizes only grow.
   *
   * @param charged the memory already set aside for results under this name
   */
  private record Plan(Size replacement, Size added, long charged) {
    static final Plan NONE = new Plan(Size.NONE, Size.NONE, 0);
  }

  private final Map<BoardName, Plan> plans = new HashMap<>();

  /** The plans as they were before the present frame changed them. */
  private final Map<BoardName, Plan> before = new HashMap<>();

  void clear() {
    if (!plans.isEmpty()) {
      plans.clear();
    }
  }

  void beginFrame() {
    if (!before.isEmpty()) {
      before.clear();
    }
  }

  void retractFrame() {
    plans.putAll(before);
  }

  boolean hasPlan(BoardName name) {
    return !of(name).equals(Plan.NONE);
  }

  /** Returns the most that a board of this size can have become. */
  Size grown(BoardName name, Size present) {
    Plan plan = of(name);
    return present.max(plan.replacement()).plus(plan.added());
  }

  void add(BoardName name, Size more) {
    Plan plan = of(name);
    set(name, new Plan(plan.replacement(), plan.added().plus(more), plan.charged()));
  }

  /**
   * Returns the memory to set aside for a new result. It frees the one before, so a name needs room
   * for two at most.
   */
  long store(BoardName name, Size result) {
    Plan plan = of(name);
    long charge = Math.max(0, Math.min(result.bytes(), 2 * result.bytes() - plan.charged()));
    set(name, new Plan(plan.replacement().max(result), plan.added(), plan.charged() + charge));
    return charge;
  }

  /** The rows keep their memory, which later results under the old name then cannot use. */
  void move(BoardName from, BoardName to, Size moved) {
    set(from, new Plan(of(from).replacement(), of(from).added(), 0));
    set(to, new Plan(of(to).replacement().max(moved), of(to).added(), of(to).charged()));
  }

  private Plan of(BoardName name) {
    return plans.isEmpty() ? Plan.NONE : plans.getOrDefault(name, Plan.NONE);
  }

  private void set(BoardName name, Plan plan) {
    BoardName kept = name.copy();
    before.putIfAbsent(kept, Objects.requireNonNullElse(plans.put(kept, plan), Plan.NONE));
  }
}
