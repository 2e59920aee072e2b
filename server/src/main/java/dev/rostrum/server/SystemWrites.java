package dev.rostrum.server;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.Periods;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.cluster.Replica;
import dev.rostrum.engine.Engine;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Adds the {@link SystemRequests} that must precede a batch. They are logged only beside other
 * writes, so an unused data directory stays empty. Owned by the engine's thread.
 */
final class SystemWrites {
  private final Engine engine;
  private final MemoryBudget memory;
  private final Duration idempotencyWindow;
  private final @Nullable Replica replica;
  private CompletableFuture<Boolean> membersSupportFormat;

  /** The answer to the last poll, which stands while the next one is pending. */
  private boolean isFormatSupported;

  /** The limits to log with the next batch. */
  private List<SystemRequests.LimitBoardTime> timeLimits = List.of();

  SystemWrites(Engine engine, Quotas quotas, MemoryBudget memory, @Nullable Replica replica) {
    this.engine = engine;
    this.memory = memory;
    this.idempotencyWindow = quotas.idempotency().window();
    this.replica = replica;
    this.membersSupportFormat = CompletableFuture.completedFuture(replica == null);
  }

  /** In a cluster that is still on format 1, asks again whether every member has been upgraded. */
  void pollMembers() {
    if (replica != null
        && replica.isRunning()
        && engine.isFormatVersion1()
        && membersSupportFormat.isDone()) {
      isFormatSupported = membersSupportFormat.join();
      membersSupportFormat =
          replica
              .roster
              .allMembersSupport(SystemRequests.FORMAT_VERSION)
              .exceptionally(failure -> false);
    }
  }

  /**
   * Decides which boards must stop before a carry-over, or may go on. No long command may be
   * running.
   */
  void planCarryOvers(long nowNanos) {
    if (!engine.isFormatVersion1() || canUpgrade()) {
      timeLimits =
          engine
              .getCarryOverPlanner()
              .planLimits(
                  EpochNanos.toMillis(nowNanos),
                  memory.getFreeBytesForCarryOvers(),
                  replica == null || replica.leads());
    }
  }

  /** Whether a batch is needed even if no client writes. */
  boolean hasTimeLimits() {
    return !timeLimits.isEmpty();
  }

  /**
   * Returns the requests that run the carry-overs of the boards that are about to go on, in slices.
   */
  List<Periods.Advance> listResumedBoards() {
    return timeLimits.stream().map(limit -> new Periods.Advance(limit.board())).toList();
  }

  /**
   * Fills the head of a batch. No long command may be running, since these writes can affect any
   * board.
   */
  void addTo(Parcel preface, List<Parcel> parcels) {
    if (engine.isFormatVersion1() && !canUpgrade()) {
      return;
    }
    if (engine.isFormatVersion1()
        || (!engine.isConfigured(idempotencyWindow) && (replica == null || replica.leads()))) {
      preface.add(SystemRequests.Configure.withRandomKey(idempotencyWindow));
    }
    Set<ZoneId> zones = engine.getZoneRules().getOutdatedZones();
    for (int i = 0; i < parcels.size(); i++) {
      zones = parcels.get(i).createsBoard ? addZonesOfNewBoards(parcels.get(i), zones) : zones;
    }
    for (ZoneId zone : zones) {
      preface.add(SystemRequests.SetZoneRules.fromJdk(zone));
    }
    timeLimits.forEach(preface::add);
    timeLimits = List.of();
  }

  private Set<ZoneId> addZonesOfNewBoards(Parcel parcel, Set<ZoneId> zones) {
    Set<ZoneId> all = new HashSet<>(zones);
    byte[] frames = parcel.frames.array();
    for (int frame = 0; frame < parcel.frames.size(); frame += Frames.length(frames, frame)) {
      BoardSettings settings = ClusterRules.readNewBoardSettings(frames, frame);
      if (settings != null && engine.getZoneRules().isOutdated(settings.schedule().zone())) {
        all.add(settings.schedule().zone());
      }
    }
    return all;
  }

  private boolean canUpgrade() {
    return membersSupportFormat.getNow(isFormatSupported);
  }
}
