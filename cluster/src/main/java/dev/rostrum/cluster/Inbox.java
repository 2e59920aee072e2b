package dev.rostrum.cluster;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The committed entries on their way from Ratis's thread to the engine's. */
public final class Inbox {
  /** Ratis waits while this much is here. The log on disk holds the rest. */
  private static final int MAX_BYTES = 32 << 20;

  private static final int BYTES_PER_ENTRY = 256;

  private final Queue<Proposal.Committed> entries = new ConcurrentLinkedQueue<>();
  private final Semaphore room = new Semaphore(MAX_BYTES);

  private final AtomicBoolean closed = new AtomicBoolean();

  Inbox() {}

  private static int weightOf(Proposal.Committed entry) {
    return BYTES_PER_ENTRY + entry.proposal().frames().length;
  }

  void add(Proposal.Committed entry) {
    room.acquireUninterruptibly(weightOf(entry));
    entries.add(entry);
  }

  public Proposal.@Nullable Committed peek() {
    return entries.peek();
  }

  public void remove() {
    room.release(weightOf(entries.remove()));
  }

  /** Keeps Ratis from waiting for an engine that has stopped. */
  void close() {
    if (!closed.getAndSet(true)) {
      room.release(Integer.MAX_VALUE - MAX_BYTES);
    }
  }
}
