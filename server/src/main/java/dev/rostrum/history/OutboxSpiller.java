package dev.rostrum.history;

import dev.rostrum.engine.history.Backlog;
import dev.rostrum.persistence.Storage;
import java.io.IOException;
import java.io.SyncFailedException;
import java.io.UncheckedIOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Appends the changes of a large copy or prune to the outbox while it runs, so that it cannot
 * record them faster than they are stored. Owned by the engine's thread.
 */
final class OutboxSpiller implements Backlog.Spiller {
  private static final Logger LOG = LoggerFactory.getLogger(OutboxSpiller.class);

  /** Bounds the buffer of one append to about 4 MiB. */
  private static final int CHUNKS_PER_APPEND = 64;

  private final Storage storage;
  private final Backlog backlog;
  private final long fileBytes;
  private final Runnable onAppend;

  OutboxSpiller(Storage storage, long fileBytes, Runnable onAppend) {
    this.storage = storage;
    this.backlog = storage.engine().backlog();
    this.fileBytes = fileBytes;
    this.onAppend = onAppend;
  }

  /**
   * Replaces recovery's spiller, and moves what that holds to the outbox. Call it before the first
   * snapshot, which could otherwise still be reading the spilled chunks.
   */
  void install() {
    Backlog.Spiller previous = backlog.replaceSpiller(this);
    if (backlog.hasSpilledChunks()) {
      appendChunks(backlog.waiting());
    }
    if (!backlog.hasSpilledChunks()) {
      previous.close();
    }
  }

  @Override
  public void spill(List<Backlog.Chunk> chunks) {
    appendChunks(chunks);
    onAppend.run();
  }

  private void appendChunks(List<Backlog.Chunk> chunks) {
    try {
      storage.syncLog(); // the outbox must hold no change whose write a power cut could lose
      for (int from = 0; from < chunks.size(); from += CHUNKS_PER_APPEND) {
        int to = Math.min(chunks.size(), from + CHUNKS_PER_APPEND);
        storage.outbox().append(chunks.subList(from, to), fileBytes);
      }
    } catch (SyncFailedException e) {
      throw new UncheckedIOException(e); // stops the node, like every failed sync
    } catch (IOException e) {
      LOG.warn("cannot write the outbox, so history changes stay in the backlog: {}", e.toString());
    }
    backlog.storedThrough(storage.outbox().last());
  }
}
