package dev.rostrum.history;

import org.jspecify.annotations.Nullable;

/**
 * Where the history goes.
 *
 * @param database null for SQLite in the data directory
 * @param outboxBytes how much may wait before the boards with a history refuse writes
 */
public record HistoryOptions(@Nullable SqlAddress database, long outboxBytes) {
  public static final HistoryOptions DEFAULT = new HistoryOptions(null, 1L << 30);

  private static final long MAX_FILE_BYTES = 16 << 20;

  public HistoryOptions {
    if (outboxBytes < 4096) {
      throw new IllegalArgumentException("--history-outbox must be at least 4k");
    }
  }

  long fileBytes() {
    return Math.min(MAX_FILE_BYTES, outboxBytes / 4);
  }
}
