package dev.rostrum.server;

import dev.rostrum.api.Clusters;
import dev.rostrum.api.Done;
import dev.rostrum.api.Request;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.cluster.Host;
import dev.rostrum.cluster.Ledger;
import dev.rostrum.cluster.Proposal;
import dev.rostrum.cluster.Replica;
import dev.rostrum.persistence.Storage;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The journal of a cluster's node. It proposes one batch at a time, sends it again until it shows
 * in the log, and runs every node's entries in order.
 *
 * <p>Reads wait with the batch and are not in its entry. Once that has come round, the engine has
 * every write that was acknowledged before them. Ratis's own read index would be cheaper, but a
 * deposed leader can answer it from an old round of heartbeats.
 */
final class ClusterJournal implements Journal, Host {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterJournal.class);

  /** After this the node counts as cut off, and refuses at once until a batch comes round. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(3);

  /** An idle node proposes too: to learn that it is cut off, and to move the logged time. */
  private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final long RESEND_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long CHECK_MILLIS = 25;

  /**
   * An entry costs the same whatever it holds. Clients who have just been answered are given this
   * long to join those who wait, or the two groups would take turns for good, with an entry each.
   */
  private static final long LINGER_NANOS = 1_000_000;

  /** Catching up leaves the sockets a turn this often. */
  private static final long TURN_NANOS = 2_000_000;

  /**
   * Ratis keeps something in memory for each entry, so each counts for this much towards a
   * snapshot.
   */
  private static final int BYTES_PER_ENTRY = 1024;

  private final Pipeline pipeline;
  private final Replica replica;
  private final Storage storage;
  private final Ledger ledger;
  private final ClusterRules rules;
  private final NodeStatus status;
  private final Latencies commits;
  private final EventLoop loop;
  private final AtomicBoolean woken = new AtomicBoolean();
  private final Batch foreign = new Batch();
  private final Parcel foreignWrites = new Parcel(Parcel.Recipient.NOBODY);

  private @Nullable Open open;
  private long lastProposedAt = System.nanoTime() - IDLE_NANOS;
  private long lingerUntil = System.nanoTime();

  /** When this node last applied an entry of its own. */
  private long lastAppliedAt = System.nanoTime() - 2 * PATIENCE_NANOS;

  private int parcelsExpected;
  private boolean refreshWanted;
  private boolean checkScheduled;
  private boolean stopped;

  /** This node's batch on its way. Times are readings of {@link System#nanoTime}. */
  private static final class Open {
    final Batch batch;
    final Proposal proposal;
    final long proposedAt = System.nanoTime();
    @Nullable CompletableFuture<?> attempt;
    String sentTo = "";
    long sentAt;

    Open(Batch batch, Proposal proposal) {
      this.batch = batch;
      this.proposal = proposal;
    }
  }

  ClusterJournal(
      Pipeline pipeline,
      Replica replica,
      Storage storage,
      Ledger ledger,
      ClusterRules rules,
      NodeStatus status,
      Latencies commits,
      EventLoop loop) {
    this.pipeline = pipeline;
    this.replica = replica;
    this.storage = storage;
    this.ledger = ledger;
    this.rules = rules;
    this.status = status;
    this.commits = commits;
    this.loop = loop;
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public boolean takes(Parcel parcel) {
    rules.screen(parcel);
    if (parcel.hasWrites || ClusterRules.usesWatch(parcel)) {
      return true;
    } else if (!ClusterRules.readsState(parcel)
        || parcel.maxStalenessNanos >= Clusters.ReadLocally.UNBOUNDED.toNanos()) {
      return false;
    }
    long staleness = status.stalenessNanos();
    refreshWanted |=
        parcel.maxStalenessNanos > 0 && staleness > parcel.maxStalenessNanos / 2 && open == null;
    return staleness >= parcel.maxStalenessNanos;
  }

  @Override
  public boolean isCaughtUp() {
    return System.nanoTime() - lastAppliedAt < 2 * PATIENCE_NANOS;
  }

  @Override
  public boolean wantsBatch() {
    return open == null
        && replica.isRunning()
        && (refreshWanted || status.cutOff || System.nanoTime() - lastProposedAt >= IDLE_NANOS);
  }

  @Override
  public boolean lingers(int waiting) {
    return waiting < parcelsExpected && System.nanoTime() - lingerUntil < 0;
  }

  @Override
  public boolean turnsAway(Parcel parcel) {
    if (status.cutOff) {
      rules.refuse(parcel, false);
    }
    return status.cutOff;
  }

  @Override
  public void commit(Batch batch, long time) {
    WireWriter frames = new WireWriter();
    int lastStart = 0;
    for (Parcel parcel : batch.parcels) {
      lastStart = frames.size();
      ClusterRules.copyShared(parcel, frames);
    }
    Open proposed =
        new Open(
            batch,
            replica.newProposal(
                ledger.index(), frames.toByteArray(), batch.endsLong ? lastStart : frames.size()));
    open = proposed;
    lastProposedAt = proposed.proposedAt;
    refreshWanted = false;
    sendIfDue(proposed);
    scheduleCheck();
  }

  private void sendIfDue(Open proposed) {
    CompletableFuture<?> attempt = proposed.attempt;
    long now = System.nanoTime();
    replica
        .leader()
        .filter(
            leader ->
                attempt == null
                    || attempt.isCompletedExceptionally()
                    || !leader.equals(proposed.sentTo)
                    || now - proposed.sentAt >= RESEND_NANOS)
        .ifPresent(
            leader -> {
              proposed.attempt = replica.send(proposed.proposal, leader);
              proposed.sentTo = leader;
              proposed.sentAt = now;
            });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the check ends with the loop
  private void scheduleCheck() {
    if (!checkScheduled) {
      checkScheduled = true;
      loop.schedule(this::check, CHECK_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void check() {
    checkScheduled = false;
    Open proposed = open;
    if (proposed == null || replica.isCommitted(proposed.proposal)) {
      return;
    } else if (System.nanoTime() - proposed.proposedAt < PATIENCE_NANOS) {
      sendIfDue(proposed);
      scheduleCheck();
      return;
    }
    if (!status.cutOff) {
      replica.roster.explainSilence(
          causes ->
              LOG.warn(
                  "no majority answers, or this node is far behind; refusing writes and linearizable reads{}",
                  causes));
    }
    status.cutOff = true;
    open = null;
    pipeline.giveUp(parcel -> rules.refuse(parcel, proposed.attempt != null));
    pipeline.scheduleDrain();
  }

  @Override
  public void wake() {
    if (!woken.getAndSet(true)) {
      try {
        loop.execute(this::runEntries);
      } catch (RejectedExecutionException closed) {
        woken.set(true); // the entries wait for the next host
      }
    }
  }

  @Override
  public void longRunEnded() {
    wake();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // it only wakes
  private void runEntries() {
    woken.set(false);
    long start = System.nanoTime();
    for (Proposal.Committed entry;
        !stopped && (entry = replica.inbox.peek()) != null;
        replica.inbox.remove()) {
      if (System.nanoTime() - start > TURN_NANOS) {
        loop.schedule(this::wake, 0, TimeUnit.NANOSECONDS);
        return;
      } else if (entry.index() > ledger.index() && !run(entry)) {
        return;
      }
    }
  }

  /** Returns false if the entry has to wait for a long run. */
  private boolean run(Proposal.Committed entry) {
    Proposal proposal = entry.proposal();
    Open own =
        open != null
                && proposal.origin() == replica.origin
                && proposal.number() == open.proposal.number()
            ? open
            : null;
    if (own != null && own.batch.endsLong && ledger.isOvertaken(proposal)) {
      pipeline.postponeLongParcel();
    }
    Batch batch = own != null ? own.batch : ledger.isNew(proposal) ? unpack(proposal) : new Batch();
    if (pipeline.mustWait(batch, entry.time())) {
      return false;
    }
    ledger.advance(entry);
    if (own != null) {
      cameRound(own);
      if (!replica.leads()) {
        status.trustedClock.followLeader(entry.time());
      }
    }
    int answered = batch.parcels.size() - 1;
    int expected = pipeline.parcelsWaiting() + answered;
    pipeline.applyBatch(
        batch, entry.time(), entry.index(), BYTES_PER_ENTRY + proposal.frames().length);
    if (own != null && answered > 1) {
      linger(expected);
    }
    return true;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // it only wakes
  private void linger(int expected) {
    parcelsExpected = expected;
    lingerUntil = System.nanoTime() + LINGER_NANOS;
    loop.schedule(pipeline::scheduleDrain, LINGER_NANOS, TimeUnit.NANOSECONDS);
  }

  private void cameRound(Open own) {
    if (status.cutOff) {
      LOG.info("a majority answers; taking requests again");
    }
    open = null;
    status.cutOff = false;
    status.freshAsOf(own.proposedAt);
    lastAppliedAt = System.nanoTime();
    commits.add(System.nanoTime() - own.proposedAt, 1);
  }

  private Batch unpack(Proposal proposal) {
    byte[] frames = proposal.frames();
    foreign.parcels.clear();
    foreignWrites.clear();
    foreign.parcels.add(foreignWrites.fill(frames, 0, proposal.longFrom()));
    foreign.endsLong = proposal.hasLongPart() && !ledger.isOvertaken(proposal);
    if (foreign.endsLong) {
      foreign.parcels.add(
          new Parcel(Parcel.Recipient.NOBODY).fill(frames, proposal.longFrom(), frames.length));
    }
    return foreign;
  }

  @Override
  public CompletableFuture<?> endSegment() {
    return replica.endSegment();
  }

  @Override
  public CompletableFuture<Done> markPurged(long erasures) {
    return CompletableFuture.supplyAsync(
        () -> {
          storage.engine().erasures().markPurged(erasures, status.nowNanos());
          return Done.DONE;
        },
        loop);
  }

  @Override
  public void prune(long sequence) {
    replica.prune(sequence);
  }

  @Override
  public void stop() {
    stopped = true;
  }

  @Override
  public Storage storage() {
    return storage;
  }

  @Override
  public Ledger ledger() {
    return ledger;
  }

  @Override
  public Executor engineThread() {
    return loop;
  }

  @Override
  public CompletableFuture<Done> purge() {
    return pipeline
        .localClient
        .call(Request.Control.PING)
        .thenComposeAsync(done -> pipeline.purges.purge(), loop);
  }
}
