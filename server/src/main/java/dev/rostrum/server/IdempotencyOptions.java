package dev.rostrum.server;

import dev.rostrum.api.Limits;
import java.time.Duration;

/**
 * How long a node keeps idempotency keys, and the memory that they may use.
 *
 * @param memoryBytes when the keys use this much, writes with a new key are rejected
 */
public record IdempotencyOptions(Duration window, long memoryBytes) {
  /** The store allocates 64 KiB at a time. */
  private static final long MIN_MEMORY_BYTES = 1 << 20;

  /** The store addresses 16 GiB. */
  private static final long MAX_MEMORY_BYTES = 8L << 30;

  public static final IdempotencyOptions DEFAULT =
      new IdempotencyOptions(
          Limits.IDEMPOTENCY_WINDOW,
          Math.min(MAX_MEMORY_BYTES, Runtime.getRuntime().maxMemory() / 16));

  public IdempotencyOptions {
    if (window.toSeconds() < 1 || window.compareTo(Limits.MAX_IDEMPOTENCY_WINDOW) > 0) {
      throw new IllegalArgumentException(
          "--idempotency-window must be from 1s to "
              + Limits.MAX_IDEMPOTENCY_WINDOW.toDays()
              + "d");
    } else if (memoryBytes < MIN_MEMORY_BYTES || memoryBytes > MAX_MEMORY_BYTES) {
      throw new IllegalArgumentException(
          "--idempotency-memory must be from 1m to " + (MAX_MEMORY_BYTES >> 30) + "g");
    }
  }
}
