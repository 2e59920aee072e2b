package dev.rostrum.cluster;

import dev.rostrum.api.Done;
import dev.rostrum.persistence.Storage;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** What a {@link Replica} needs from the node that it is part of. Any thread may call it. */
public interface Host {
  /** Says that the inbox has an entry, or that there is another leader. */
  void wake();

  Storage storage();

  Ledger ledger();

  /** Returns what runs tasks on the engine's thread, between batches. */
  Executor engineThread();

  /** Rids this node's files of every player whose erasure has been acknowledged. */
  CompletableFuture<Done> purge();
}
