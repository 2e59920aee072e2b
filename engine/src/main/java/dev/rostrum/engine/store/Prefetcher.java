package dev.rostrum.engine.store;

/**
 * Loads many cache lines at once. Java has no prefetch instruction, but the processor overlaps the
 * misses of a tight loop of independent loads. Owned by one thread.
 */
public final class Prefetcher {
  private static final int CAPACITY = 1024;

  private final Memory memory;
  private final int[] lines = new int[CAPACITY];
  private int count;

  @SuppressWarnings("UnusedVariable") // keeps the compiler from dropping the loads
  private int sink;

  public Prefetcher(Memory memory) {
    this.memory = memory;
  }

  /** Queues a line. Past the capacity an earlier one is forgotten, which only costs time. */
  void want(int line) {
    lines[count++ & (CAPACITY - 1)] = line;
  }

  void want(int firstLine, int lastLine) {
    for (int line = firstLine; line <= lastLine; line++) {
      want(line);
    }
  }

  public void fetch() {
    int sum = 0;
    for (int i = 0, end = Math.min(count, CAPACITY); i < end; i++) {
      int line = lines[i];
      sum += memory.page(line)[Memory.offset(line)];
    }
    sink += sum;
    count = 0;
  }
}
