package dev.rostrum.bench;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;

/** A protocol, as far as the harness speaks it. */
interface Dialect {
  int INCOMPLETE = -1;

  /** Returns what the client sends first. */
  byte[] greeting();

  /** Returns the server's answer to that. */
  default byte[] welcome() {
    return greeting();
  }

  /** Lets a cluster's node answer the reads of later connections by itself. */
  default void allowLocalReads() {}

  /**
   * Asks to be told once a replica has synced the writes so far. Returns false if every reply says
   * that anyway.
   */
  default boolean writeWaitForReplicas(WireWriter out) {
    return false;
  }

  /**
   * Returns where the answer to that begins, if the bytes end with it, or else {@link #INCOMPLETE}.
   */
  default int startOfReplicasReply(byte[] bytes, int end) {
    return end;
  }

  void write(Traffic request, WireWriter out);

  /**
   * Returns where the whole reply to an operation ends, or {@link #INCOMPLETE}.
   *
   * @throws IllegalStateException if it is an error
   */
  int endOfReply(Operation operation, byte[] bytes, int from, int end);

  /** Reads the whole reply to an operation that does not write. */
  Answer read(Operation operation, int player, long value, WireReader reply);
}
