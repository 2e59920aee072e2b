package dev.rostrum.engine;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * Long reads in progress, by cursor. They are not part of the logged state. A cursor works once, so
 * a repeated request is an error and never a silently skipped page. Owned by the engine's thread.
 */
final class Cursors<T> {
  private record Open<T>(T read, long lastUsed) {}

  private final String noun;
  private final int limit;
  private final RandomGenerator random;
  private final Consumer<T> closer;
  private final Map<Long, Open<T>> open = new HashMap<>();

  Cursors(String noun, int limit, RandomGenerator random, Consumer<T> closer) {
    this.noun = noun;
    this.limit = limit;
    this.random = random;
    this.closer = closer;
  }

  /** Returns the read that a cursor stands for, or a new one for the cursor 0. */
  T take(long cursor, Supplier<T> begin) {
    if (cursor == 0) {
      Limits.checkCount(open.size() + 1L, limit, "the number of open " + noun + "s");
      return begin.get();
    }
    Open<T> found = open.remove(cursor);
    if (found == null) {
      throw ErrorCode.NO_SUCH_EXPORT.exception(
          "the %s has ended, sat idle for %d seconds, ran out of memory, or did not survive a restart",
          noun, Limits.MAX_EXPORT_IDLE.toSeconds());
    }
    return found.read();
  }

  /** Returns the cursor for a read that has more to give. */
  long keep(T read, long clock) {
    long cursor = random.nextLong() | 1;
    open.put(cursor, new Open<>(read, clock));
    return cursor;
  }

  boolean isEmpty() {
    return open.isEmpty();
  }

  void closeAll() {
    open.values().forEach(each -> closer.accept(each.read()));
    open.clear();
  }

  void closeIdle(long clock) {
    if (open.isEmpty()) {
      return;
    }
    for (Iterator<Open<T>> all = open.values().iterator(); all.hasNext(); ) {
      Open<T> each = all.next();
      if (clock - each.lastUsed() > Limits.MAX_EXPORT_IDLE.toNanos()) {
        closer.accept(each.read());
        all.remove();
      }
    }
  }
}
