package dev.rostrum.server;

import static dev.rostrum.api.wire.LittleEndian.getLong;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.clock.TrustedClock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects the {@link TrustedClock} to the engine, the node's log and its metrics. Owned by the
 * engine's thread.
 */
final class ClockMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(ClockMonitor.class);

  private final Engine engine;
  private final NodeStatus status;
  private final TrustedClock clock;
  private long reportedStep;
  private boolean isFutureReported;

  /**
   * In a cluster the log is replayed later, so the restart is checked at the node's first entry.
   */
  ClockMonitor(Engine engine, NodeStatus status, boolean isCluster) {
    this.engine = engine;
    this.status = status;
    this.clock = status.trustedClock;
    clock.addRecoveredState(engine);
    if (!isCluster) {
      clock.checkRestart();
      warnOfLongDowntime();
    }
    engine.onClockAccepted(clock::accept);
  }

  private void warnOfLongDowntime() {
    long loggedMillis = engine.getLatestMillis();
    long nowMillis = EpochNanos.toMillis(clock.nowNanos());
    if (loggedMillis != Long.MIN_VALUE
        && nowMillis - loggedMillis > TrustedClock.MAX_AUTOMATIC_STEP.toMillis()) {
      LOG.warn(
          "the clock reads {}, and the last write was at {}; following the clock, since nothing expires in between",
          Instant.ofEpochMilli(nowMillis),
          Instant.ofEpochMilli(loggedMillis));
    }
  }

  void poll() {
    long now = clock.nowNanos();
    long step = clock.getSuspectStepNanos();
    if (step != reportedStep) {
      status.clockSteps.addAndGet(reportedStep == 0 ? 1 : 0);
      reportedStep = step;
      reportStep(step, now);
    }
    long nowMillis = EpochNanos.toMillis(now);
    status.loggedTimeAheadMillis = Math.max(nowMillis, engine.getLatestMillis()) - nowMillis;
    boolean isFuture = status.loggedTimeAheadMillis > Limits.MAX_CLOCK_STEP.toMillis();
    if (isFuture && !isFutureReported) {
      LOG.error(
          "the data's time, {}, is ahead of the clock, {}; if the clock is right, stop the node and run rostrum clock rewind",
          Instant.ofEpochMilli(engine.getLatestMillis()),
          Instant.ofEpochMilli(nowMillis));
    }
    isFutureReported = isFuture;
  }

  private void reportStep(long step, long now) {
    if (clock.isTimeUnknown()) {
      LOG.error("{}", createUnknownTimeError().getMessage());
    } else if (step == 0) {
      LOG.warn("following the wall clock again, at {}", EpochNanos.toInstant(now));
    } else {
      LOG.warn(
          "the wall clock stepped from {} to {}; continuing by the monotonic clock until {}",
          EpochNanos.toInstant(now),
          EpochNanos.toInstant(now + step),
          step > TrustedClock.MAX_AUTOMATIC_STEP.toNanos()
              ? "it steps back or you run rostrum clock accept"
              : "the step has lasted "
                  + TrustedClock.STEP_CONFIRMATION_TIME.toMinutes()
                  + " minutes");
    }
  }

  private RostrumException createUnknownTimeError() {
    return ErrorCode.BUSY.exception(
        "writes are rejected because the clock reads %s, more than %d days after the last logged time, %s; correct the clock or, if it is right, run rostrum clock accept",
        EpochNanos.toInstant(clock.readWallNanos()).truncatedTo(ChronoUnit.SECONDS),
        TrustedClock.MAX_AUTOMATIC_STEP.toDays(),
        Instant.ofEpochMilli(engine.getLatestMillis()));
  }

  /**
   * Rejects the writes that cannot be dated, and an {@link AcceptClock} that disagrees with the
   * wall clock.
   */
  @Nullable RostrumException findRejection(byte[] frames, int frame) {
    Opcode opcode = Frames.isRedis(frames, frame) ? null : Opcode.of(Frames.code(frames, frame));
    if (opcode == Opcode.ACCEPT_CLOCK) {
      boolean isWellFormed = Frames.length(frames, frame) >= Frames.HEADER_BYTES + Long.BYTES;
      long confirmed = isWellFormed ? getLong(frames, frame + Frames.HEADER_BYTES) : 0;
      return clock.matchesWallClock(confirmed)
          ? null
          : ErrorCode.BAD_REQUEST.exception(
              "the node's wall clock reads %s, more than %d minutes from the time to accept, %s; correct the clock that is wrong",
              EpochNanos.toInstant(clock.readWallNanos()),
              Limits.MAX_CLOCK_STEP.toMinutes(),
              EpochNanos.toInstant(confirmed));
    }
    return clock.isTimeUnknown()
            && Frames.isWrite(frames, frame)
            && (opcode == null || !opcode.isControlWrite())
        ? createUnknownTimeError()
        : null;
  }

  boolean isTimeUnknown() {
    return clock.isTimeUnknown();
  }
}
