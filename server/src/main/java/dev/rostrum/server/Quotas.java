package dev.rostrum.server;

import java.time.Duration;

/**
 * What a node lets its clients take. The defaults follow the heap, which the launcher sizes from
 * the machine or the container.
 *
 * @param memoryBytes for boards and client sessions
 * @param requestsInFlight those read and not yet answered; a long one counts once for each 64 bytes
 * @param bufferBytes for all connections' unfinished requests and unread replies
 * @param patience how long a request may stay unfinished, or replies unread; a new connection has a
 *     third of it to authenticate
 */
public record Quotas(
    long memoryBytes,
    int connections,
    int requestsInFlight,
    long bufferBytes,
    Duration patience,
    IdempotencyOptions idempotency) {
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  /** The rest of the heap is for buffers, a log segment in recovery, and the collector. */
  public static final long MOST_MEMORY = Math.max(HEAP / 8, HEAP / 5 * 3 - (64 << 20));

  public static final Quotas DEFAULT =
      new Quotas(
          MOST_MEMORY,
          (int) Math.min(10_000, HEAP >> 15),
          (int) Math.min(1 << 20, HEAP >> 11),
          HEAP / 8,
          Duration.ofSeconds(30));

  public Quotas(
      long memoryBytes,
      int connections,
      int requestsInFlight,
      long bufferBytes,
      Duration patience) {
    this(
        memoryBytes,
        connections,
        requestsInFlight,
        bufferBytes,
        patience,
        IdempotencyOptions.DEFAULT);
  }

  /**
   * Returns the limit on {@code memoryBytes}, which is lower if idempotency keys have more than
   * their default.
   */
  public static long getMaxMemoryBytes(IdempotencyOptions idempotency) {
    return MOST_MEMORY
        - Math.max(0, idempotency.memoryBytes() - IdempotencyOptions.DEFAULT.memoryBytes());
  }

  public Quotas {
    if (getMaxMemoryBytes(idempotency) < 1) {
      throw new IllegalArgumentException(
          "--idempotency-memory leaves no memory for data in a heap of "
              + (HEAP >> 20)
              + "m; raise that with ROSTRUM_JAVA_OPTS=-Xmx...");
    } else if (memoryBytes > getMaxMemoryBytes(idempotency)) {
      throw new IllegalArgumentException(
          "--max-memory can be at most "
              + (getMaxMemoryBytes(idempotency) >> 20)
              + "m with an --idempotency-memory of "
              + (idempotency.memoryBytes() >> 20)
              + "m and a heap of "
              + (HEAP >> 20)
              + "m; raise that with ROSTRUM_JAVA_OPTS=-Xmx...");
    }
    if (memoryBytes < 1 || connections < 1 || requestsInFlight < 1 || patience.toMillis() < 1) {
      throw new IllegalArgumentException(
          "--max-memory, --max-connections, --max-in-flight and --client-timeout must be positive");
    }
  }
}
