package dev.rostrum.server;

import dev.rostrum.api.Clusters;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.engine.clock.TrustedClock;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** What a node tells its clients about itself. Any thread may read it. */
final class NodeStatus {
  final TrustedClock trustedClock;

  /** The trusted time. */
  final InstantSource clock;

  final String runId = UUID.randomUUID().toString().replace("-", "");
  final Instant started;
  final SyncPolicy sync;
  final Quotas quotas;
  final AtomicLong lastClientId = new AtomicLong();
  final AtomicLong clockSteps = new AtomicLong();
  final AtomicInteger respClients = new AtomicInteger();
  final Map<String, String> thresholds = new ConcurrentHashMap<>(RedisConfig.THRESHOLDS);

  volatile boolean backupFailed;

  // The engine's thread writes these.
  volatile long bytesInUse;
  volatile long reservedBytes;
  volatile long idempotencyBytes;
  volatile long stalledBoards;
  volatile long loggedTimeAheadMillis;

  volatile long freeDiskBytes;
  volatile int blockedClients;
  volatile long logBytesSinceSnapshot;
  volatile long logBytesPerSnapshot;
  volatile boolean snapshotRunning;
  volatile boolean snapshotFailed;
  volatile Instant lastSnapshot;

  /** Whether the node has given up on hearing from a majority of its cluster, for now. */
  volatile boolean cutOff;

  /**
   * A reading of {@link System#nanoTime}: the engine has every write that was acknowledged before
   * it.
   */
  private volatile long freshAsOf = System.nanoTime() - Clusters.ReadLocally.UNBOUNDED.toNanos();

  NodeStatus(TrustedClock trustedClock, SyncPolicy sync, Quotas quotas) {
    this.quotas = quotas;
    this.trustedClock = trustedClock;
    this.clock = () -> EpochNanos.toInstant(trustedClock.nowNanos());
    this.sync = sync;
    this.started = clock.instant();
    this.lastSnapshot = started;
  }

  void freshAsOf(long nanoTime) {
    freshAsOf = nanoTime;
  }

  long stalenessNanos() {
    return System.nanoTime() - freshAsOf;
  }

  long nowNanos() {
    return trustedClock.nowNanos();
  }
}
