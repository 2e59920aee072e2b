package dev.rostrum.cluster;

import dev.rostrum.api.Limits;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import dev.rostrum.persistence.Storage;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.ratis.server.protocol.TermIndex;

/**
 * How far an engine has come in the log, and each process's latest batch, so that a batch that was
 * sent twice runs once and one that was overtaken never. It is the same on every node, and goes
 * into each image as its note. Owned by the engine's thread.
 */
public final class Ledger {
  /** Every running node proposes each second, so only processes that have ended are forgotten. */
  private static final int MAX_ORIGINS = 16 * Limits.MAX_CLUSTER_NODES;

  private final Engine engine;

  /** The origin that was heard from longest ago comes first. */
  private final Map<Long, Long> latestBatches = new LinkedHashMap<>();

  private long term;
  private volatile long index;
  private volatile long clusterId;

  /** The last entry whose long part has run. */
  private long lastLong;

  /** A snapshot without a note is that of the single node which has seeded the cluster. */
  public Ledger(Storage storage) {
    this(storage.engine());
    if (index == 0 && storage.sequenceAtStart() > 0) {
      index = storage.sequenceAtStart();
      clusterId = storage.id();
    }
  }

  Ledger(Engine engine) {
    this.engine = engine;
    engine.keepNote(this::toNote).ifPresent(note -> load(new WireReader(note, 0, note.length)));
  }

  private void load(WireReader note) {
    term = note.readLong();
    index = note.readLong();
    clusterId = note.readLong();
    lastLong = note.readLong();
    while (note.remaining() > 0) {
      latestBatches.put(note.readLong(), note.readLong());
    }
  }

  private byte[] toNote() {
    WireWriter note = new WireWriter();
    LongStream.of(term, index, clusterId, lastLong).forEach(note::writeLong);
    latestBatches.forEach(
        (origin, number) -> LongStream.of(origin, number).forEach(note::writeLong));
    return note.toByteArray();
  }

  /** Returns the number of the last entry, or 0. Any thread may call it. */
  public long index() {
    return index;
  }

  TermIndex position() {
    return TermIndex.valueOf(term, index);
  }

  /**
   * Returns a random number that all nodes know, or 0 before the first entry. Any thread may call
   * it.
   */
  public long clusterId() {
    return clusterId;
  }

  /**
   * Returns the number after which a process numbers its clients, so that no two nodes' watches
   * meet.
   */
  public static long firstClientOf(long origin) {
    return origin >>> 1 & -1L << Integer.SIZE;
  }

  /** Whether an entry's frames are to run. */
  public boolean isNew(Proposal proposal) {
    return proposal.number() > latestBatches.getOrDefault(proposal.origin(), 0L);
  }

  /**
   * Whether a proposal's long part is to be skipped, for its node to propose again. It was given
   * its memory before another had taken any, and the two together may not fit.
   */
  public boolean isOvertaken(Proposal proposal) {
    return proposal.hasLongPart() && proposal.seen() < lastLong;
  }

  /** Moves on to an entry. */
  public void advance(Proposal.Committed entry) {
    long origin = entry.proposal().origin();
    term = entry.term();
    index = entry.index();
    if (!isNew(entry.proposal())) {
      return;
    }
    lastLong = entry.proposal().hasLongPart() && !isOvertaken(entry.proposal()) ? index : lastLong;
    clusterId = clusterId == 0 ? origin : clusterId;
    latestBatches.remove(origin);
    latestBatches.put(origin, entry.proposal().number());
    if (latestBatches.size() > MAX_ORIGINS) {
      long ended = latestBatches.keySet().iterator().next();
      latestBatches.remove(ended);
      engine.forgetWatches(
          client -> client >>> Integer.SIZE == firstClientOf(ended) >>> Integer.SIZE);
    }
  }
}
