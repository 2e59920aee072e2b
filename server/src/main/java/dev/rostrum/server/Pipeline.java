package dev.rostrum.server;

import dev.rostrum.api.Done;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Periods;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.cluster.Host;
import dev.rostrum.cluster.Ledger;
import dev.rostrum.cluster.Replica;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.redis.RedisCommand;
import dev.rostrum.history.HistoryService;
import dev.rostrum.persistence.Storage;
import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The path of every request: admit, batch, log, apply, reply.
 *
 * <p>Parcels gather while the engine's thread reads its sockets, and run once it has finished, so a
 * batch spans connections. A batch with writes goes to the {@link Journal} first, while the next
 * one gathers. The engine therefore holds only what the log does. On a single node, parcels that
 * only read wait for the disk only when a key's expiry has to be logged first.
 *
 * <p>A long parcel ends its batch and then runs in slices. Parcels that it would affect wait before
 * they are logged, so the log's order stays one that gives the same results.
 *
 * <p>A reply can bring the next parcel at once, in the middle of a batch, so {@link #submit} only
 * queues. Owned by the engine's thread, apart from the methods that say otherwise.
 */
final class Pipeline {
  private static final long CHECK_MILLIS = 250;
  private static final long SNAPSHOT_RETRY_SECONDS = 30;

  final Admission admission;
  final Purges purges;
  final LocalClient localClient = new LocalClient(this::submit);

  private final EventLoop loop;
  private final Threads threads;
  private final Engine engine;
  private final Journal journal;
  private final NodeStatus status;

  private final BlockedPops blockedPops;
  private final Applier applier;
  private final LongRunner longRunner;
  private final Snapshots snapshots;
  private final Archiver archiver;

  private final HistoryService history;
  private final Chores chores;
  private final SystemWrites systemWrites;
  private final Storage storage;
  private final MemoryBudget memory;
  private final DiskSpace disk;
  private final ClockMonitor clock;
  private final PlayerSearches searches;
  private final Metrics metrics;

  private final Runnable drain = this::drain;
  private final Predicate<Parcel> leavesReads = this::leavesReads;

  private final List<Parcel> reading = new ArrayList<>();
  private final Deque<Parcel> writing = new ArrayDeque<>();

  /** The parcels whose writes are on their way to the log. */
  private final Batch batch = new Batch();

  /** What the server itself has to log at the head of a batch. */
  private final Parcel preface = new Parcel(Parcel.Recipient.NOBODY);

  private boolean drainScheduled;
  private CompletableFuture<Done> archiveSnapshot = CompletableFuture.completedFuture(Done.DONE);
  private @Nullable CompletableFuture<Done> stopped;

  @SuppressWarnings("FutureReturnValueIgnored") // the check ends with the loop
  Pipeline(
      Service.Setting setting,
      Threads threads,
      Storage storage,
      HistoryService history,
      @Nullable Ledger ledger) {
    NodeOptions options = setting.options();
    Replica replica = setting.replica();
    Consumer<Throwable> onFatal = setting.onFatal();
    this.loop = threads.engineLoop;
    this.threads = threads;
    this.engine = storage.engine();
    this.storage = storage;
    this.status = setting.status();
    this.clock = new ClockMonitor(engine, status, replica != null);

    this.history = history;

    this.metrics = setting.clients().metrics;
    this.journal =
        replica == null || ledger == null
            ? new LocalJournal(this, storage.log(), options.sync(), threads, onFatal)
            : new ClusterJournal(
                this,
                replica,
                storage,
                ledger,
                new ClusterRules(replica.nodeId(), options.history().database() != null),
                status,
                metrics.syncs,
                loop);
    IntSupplier freeReplyBytes = setting.clients()::getFreeReplyBytes;
    this.blockedPops = new BlockedPops(engine, loop, status);
    this.applier =
        new Applier(
            engine,
            options.partitions(),
            blockedPops,
            metrics,
            loop,
            status::nowNanos,
            freeReplyBytes,
            onFatal);
    this.longRunner = new LongRunner(engine, threads, freeReplyBytes, onFatal);
    this.snapshots = new Snapshots(storage, journal, localClient, status, threads, onFatal);
    this.memory = new MemoryBudget(engine, status.quotas, snapshots);
    this.disk = new DiskSpace(setting.disk(), options.data(), engine, this::compactLog);
    this.admission =
        new Admission(engine, history, status.quotas, memory, disk, clock, freeReplyBytes);
    this.systemWrites = new SystemWrites(engine, status.quotas, memory, replica);
    this.searches =
        new PlayerSearches(
            engine, loop, snapshots, replica == null ? null : localClient, this::enqueue);
    this.archiver =
        new Archiver(
            engine.archives(), threads, () -> archiveSnapshot = snapshots.forceSnapshot(), onFatal);
    this.purges = new Purges(storage, journal, snapshots, archiver, history, threads);
    this.chores = new Chores(snapshots, purges, history, replica, localClient, metrics, loop);
    if (replica != null && journal instanceof Host host) {
      replica.attach(host);
    }
    loop.scheduleWithFixedDelay(this::runPeriodicChecks, 0, CHECK_MILLIS, TimeUnit.MILLISECONDS);
  }

  private void runPeriodicChecks() {
    clock.poll();
    disk.poll();
    systemWrites.pollMembers();
    memory.refreshReservations();
    if (!longRunner.isRunning() && journal.isCaughtUp()) {
      systemWrites.planCarryOvers(status.nowNanos());
    }
    if (memory.needsSnapshot() && !status.snapshotRunning && archiveSnapshot.isDone()) {
      archiveSnapshot =
          snapshots
              .forceSnapshot()
              .exceptionallyComposeAsync(
                  CompletableFuture::failedFuture,
                  CompletableFuture.delayedExecutor(SNAPSHOT_RETRY_SECONDS, TimeUnit.SECONDS));
    }
    status.bytesInUse = engine.bytesInUse();
    status.reservedBytes = engine.getCarryOverPlanner().getReservedBytes();
    status.idempotencyBytes = engine.getIdempotencyBytes();
    status.stalledBoards = engine.getCarryOverPlanner().countStalledBoards();
    status.freeDiskBytes = storage.freeBytes();
    archiver.carryOn();
    history.carryOn();
    purges.beginIfDue(status.nowNanos());
    scheduleDrain();
  }

  /** Takes a parcel, from any thread. */
  void submit(Parcel parcel) {
    if (!loop.inEventLoop()) {
      loop.execute(() -> submit(parcel));
    } else if (stopped == null && parcel.kind == Parcel.Kind.CHORE) {
      loop.execute(() -> chores.run(parcel));
    } else if (stopped == null) {
      admission.enter(parcel);
      if (!searches.deferIfSearching(parcel)) {
        enqueue(parcel);
      }
    } else if (parcel.protocol == null) { // a client's connection is about to close
      WireWriter reply = new WireWriter();
      Frames.writeError(reply, 0, ErrorCode.UNAVAILABLE.exception("the node is stopping"));
      parcel.recipient.deliver(reply.array(), 0, reply.size());
    }
  }

  private void enqueue(Parcel parcel) {
    (journal.takes(parcel) ? writing : reading).add(parcel);
    scheduleDrain();
  }

  /** Stops a client's blocking pops from waiting. Any thread may call it. */
  void abandon(Parcel parcel) {
    parcel.abandoned = true;
    if (parcel.kind == Parcel.Kind.BLOCKING_POP) {
      loop.execute(() -> blockedPops.giveUpIfOver(parcel));
    }
  }

  /** Starts a snapshot that nobody waits for. Any thread may call it. */
  @SuppressWarnings("FutureReturnValueIgnored") // a failure is logged, and shows in INFO
  void snapshotSoon() {
    loop.execute(snapshots::take);
  }

  /**
   * The log is kept from the older of two snapshots on, so deleting all of it takes a new segment
   * and two snapshots.
   */
  private CompletableFuture<Done> compactLog(boolean endSegment) {
    CompletableFuture<?> ended =
        endSegment ? journal.endSegment() : CompletableFuture.completedFuture(Done.DONE);
    return ended
        .thenCompose(done -> snapshots.forceSnapshot())
        .thenCompose(done -> snapshots.forceSnapshot());
  }

  void scheduleDrain() {
    if (!drainScheduled) {
      drainScheduled = true;
      loop.execute(drain);
    }
  }

  private void drain() {
    drainScheduled = false;
    long now = engine.longCommands().floorOf(status.nowNanos());
    while (!writing.isEmpty() && journal.turnsAway(writing.getFirst())) {
      reading.add(writing.removeFirst());
    }
    boolean wanted = !writing.isEmpty() || (stopped == null && journal.wantsBatch());
    // In a cluster the leader's clock counts, so a tick only rides along.
    boolean tick =
        stopped == null
            && (wanted || !journal.isShared())
            && (engine.needsTick(now) || (systemWrites.hasTimeLimits() && !longRunner.isRunning()));
    if (tick && !journal.isShared()) {
      writing.addAll(reading);
      reading.clear();
    }
    reading.removeIf(leavesReads);
    if (!reading.isEmpty()) {
      apply(reading, now);
    }
    if (batch.parcels.isEmpty()
        && (tick || wanted || !writing.isEmpty())
        && !journal.lingers(writing.size())) {
      if (!journal.isCaughtUp()) { // an empty batch catches up without advancing the logged time
        preface.clear();
        batch.parcels.add(preface);
      } else {
        if (tick) {
          queueCarryOvers(now);
        }
        gatherBatch(tick || journal.isShared()); // other nodes' entries may bring deadlines
      }
      journal.commit(batch, now);
    }
    // A cluster's node need not wait for a batch that holds only the preface.
    if (stopped != null
        && batch.parcels.size() <= (journal.isShared() ? 1 : 0)
        && writing.isEmpty()
        && searches.isIdle()
        && !longRunner.isRunning()) {
      journal.stop();
      stopped.complete(Done.DONE);
    }
  }

  private void queueCarryOvers(long now) {
    Set<Periods.Advance> advances = new LinkedHashSet<>(engine.longWorkBy(now));
    if (!longRunner.isRunning()) {
      systemWrites.planCarryOvers(now);
      advances.addAll(systemWrites.listResumedBoards());
    }
    advances.forEach(request -> writing.addFirst(Parcel.ofSlow(request)));
  }

  /** A long read goes with the writes, since it can start only at the end of a batch. */
  private boolean leavesReads(Parcel parcel) {
    if (longRunner.holdsUp(parcel)) {
      return true;
    }
    return parcel.needsForecast && admission.screenAlone(parcel) && writing.add(parcel);
  }

  private void gatherBatch(boolean tick) {
    preface.clear();
    batch.parcels.add(preface);
    admission.beginBatch();
    // A parcel is at most one largest command and a little, so the batch stays within its limit.
    for (long size = 0; !writing.isEmpty() && !batch.endsLong && size < Limits.MAX_FRAME_BYTES; ) {
      Parcel parcel = writing.removeFirst();
      if (longRunner.holdsUp(parcel)) {
        continue;
      }
      boolean isLong = admission.screen(parcel);
      if (isLong && longRunner.isAheadOf(parcel)) {
        continue;
      }
      batch.endsLong = isLong;
      batch.parcels.add(parcel);
      size += parcel.frames.size() + (journal.isShared() ? 0 : parcel.watchedBytes);
    }
    if (!longRunner.isRunning() && (tick || batch.hasWrites())) {
      systemWrites.addTo(preface, batch.parcels);
    }
    for (int i = 1; i < batch.parcels.size() && !journal.isShared(); i++) {
      long watcher = batch.parcels.get(i).watcher;
      if (watcher != 0) {
        int frame = preface.frames.size();
        engine.restateWatch(watcher, preface.frames);
        preface.endFrame(frame, 0);
      }
    }
    if (tick) {
      preface.endFrame(RedisCommand.TICK.begin(preface.frames, Frames.RESP2), 0);
    }
  }

  /**
   * Answers the open batch, which has not been logged, once each of its parcels has been refused.
   */
  void giveUp(Consumer<Parcel> refusal) {
    preface.clear();
    batch.endsLong = false;
    batch.parcels.forEach(refusal);
    apply(batch.parcels, engine.longCommands().floorOf(status.nowNanos()));
    carryOn();
  }

  /** Takes the long parcel off the end of the open batch, to be screened again for a later one. */
  void postponeLongParcel() {
    batch.endsLong = false;
    writing.addFirst(batch.parcels.remove(batch.parcels.size() - 1));
  }

  int parcelsWaiting() {
    return writing.size();
  }

  /**
   * Whether a batch of the log cannot run yet. Only another node's long parcel can come between.
   */
  boolean mustWait(Batch logged, long time) {
    return longRunner.isInTheWayOf(logged, time);
  }

  /** Runs a batch that the log has under this number: the open one, or another node's. */
  void applyBatch(Batch logged, long time, long sequence, int bytes) {
    Parcel longOne = logged.endsLong ? logged.parcels.remove(logged.parcels.size() - 1) : null;
    logged.endsLong = false;
    long start = System.nanoTime();
    apply(logged.parcels, time);
    if (longOne != null) {
      snapshots.hold();
    }
    snapshots.applied(sequence, bytes, System.nanoTime() - start);
    disk.addLoggedBytes(bytes);
    if (longOne != null) {
      admission.leave(longOne);
      admission.reserveForLongRun(logged == batch);
      longRunner.start(longOne, time, this::longRunEnded);
    }
    carryOn();
  }

  private void apply(List<Parcel> parcels, long time) {
    for (int i = 0; i < parcels.size(); i++) {
      admission.leave(parcels.get(i));
    }
    applier.apply(parcels, time);
  }

  private void longRunEnded(Parcel parcel, WireWriter replies, long nanos, List<Parcel> waiting) {
    admission.longRunEnded();
    journal.longRunEnded();
    metrics.observe(parcel, replies.array(), 0, replies.size(), System.nanoTime());
    snapshots.release(parcel.hasWrites ? nanos : 0);
    for (int i = waiting.size() - 1; i >= 0; i--) {
      writing.addFirst(waiting.get(i));
    }
    if (parcel.kind == Parcel.Kind.BLOCKING_POP) {
      blockedPops.answered(parcel, replies.array(), 0, replies.size());
    } else { // copying a long reply takes long too
      threads.longCommands.execute(
          () -> parcel.recipient.deliver(replies.array(), 0, replies.size()));
    }
    carryOn();
  }

  private void carryOn() {
    history.carryOn();
    searches.scheduleTurn();
    if (stopped == null) {
      blockedPops.wake(writing);
    }
    if (!writing.isEmpty() || stopped != null) {
      scheduleDrain();
    }
  }

  /** Takes no more parcels, answers those that it has, and saves a snapshot. For any thread. */
  CompletableFuture<Done> stop() {
    CompletableFuture<Done> drained = new CompletableFuture<>();
    loop.execute(
        () -> {
          stopped = drained;
          archiver.stop();
          scheduleDrain();
        });
    return drained.thenComposeAsync(done -> snapshots.takeAtFullSpeed(), loop);
  }
}
