package dev.rostrum.engine.clock;

import dev.rostrum.api.Limits;
import dev.rostrum.engine.Engine;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * The time that a node logs. It follows the wall clock through small corrections. After a larger
 * step it continues by the monotonic clock, because logged time seals periods and deletes data, and
 * cannot be taken back.
 *
 * <ul>
 *   <li>A step of more than {@link Limits#MAX_CLOCK_STEP} is adopted once it has lasted {@link
 *       #STEP_CONFIRMATION_TIME}.
 *   <li>A forward step of more than {@link #MAX_AUTOMATIC_STEP} is adopted only through {@link
 *       #accept}.
 *   <li>No monotonic clock spans a restart, so a gap of up to {@link #MAX_AUTOMATIC_STEP} counts as
 *       downtime.
 * </ul>
 *
 * All times are nanoseconds. Any thread may use it.
 */
public final class TrustedClock {
  public static final Duration STEP_CONFIRMATION_TIME = Duration.ofMinutes(10);
  public static final Duration MAX_AUTOMATIC_STEP = Duration.ofDays(7);

  private final LongSupplier wallClock;
  private final LongSupplier monotonicClock;

  /** The trusted time minus the monotonic clock. */
  private long offset;

  /** The wall clock minus the trusted time while a step is suspect, and otherwise 0. */
  private long suspectStep;

  private long suspectSince;

  /** A wall clock that started behind the log may step forward to this time without suspicion. */
  private long maxCorrectedTime = Long.MIN_VALUE;

  private boolean isRestartChecked;
  private long recoveredNanos = Long.MIN_VALUE;
  private boolean hasRecoveredDeadlines;
  private boolean isTimeUnknown;

  public TrustedClock(LongSupplier wallClock, LongSupplier monotonicClock) {
    this.wallClock = wallClock;
    this.monotonicClock = monotonicClock;
    this.offset = wallClock.getAsLong() - monotonicClock.getAsLong();
  }

  /** Returns the trusted time since 1970. */
  public synchronized long nowNanos() {
    long monotonic = monotonicClock.getAsLong();
    long wall = wallClock.getAsLong();
    long step = wall - (monotonic + offset);
    boolean isDowntime = isTimeUnknown && step <= MAX_AUTOMATIC_STEP.toNanos();
    if (isSmall(step) || isDowntime || (step > 0 && wall <= maxCorrectedTime)) {
      adopt(wall, monotonic);
    } else if (!isSmall(step - suspectStep)) {
      suspectStep = step;
      suspectSince = monotonic;
    } else if (step <= MAX_AUTOMATIC_STEP.toNanos()
        && monotonic - suspectSince >= STEP_CONFIRMATION_TIME.toNanos()) {
      adopt(wall, monotonic);
    }
    return monotonic + offset;
  }

  private static boolean isSmall(long step) {
    return Math.abs(step) <= Limits.MAX_CLOCK_STEP.toNanos();
  }

  private void adopt(long wall, long monotonic) {
    offset = wall - monotonic;
    suspectStep = 0;
    isTimeUnknown = false;
    maxCorrectedTime =
        wall >= maxCorrectedTime - MAX_AUTOMATIC_STEP.toNanos() ? Long.MIN_VALUE : maxCorrectedTime;
  }

  public long readWallNanos() {
    return wallClock.getAsLong();
  }

  /**
   * Returns how far the wall clock was from the trusted time at the last reading, or 0 if it is
   * trusted.
   */
  public synchronized long getSuspectStepNanos() {
    return suspectStep;
  }

  /**
   * Whether the node has restarted after a gap that may be either long downtime or a wrong clock.
   */
  public synchronized boolean isTimeUnknown() {
    return isTimeUnknown;
  }

  /**
   * Records a time that was logged before this process started.
   *
   * @param hasDeadlines whether advancing from it to the wall clock's time may end or delete
   *     anything
   */
  public synchronized void addRecoveredTime(long loggedNanos, boolean hasDeadlines) {
    recoveredNanos = Math.max(recoveredNanos, loggedNanos);
    hasRecoveredDeadlines |= hasDeadlines;
  }

  public void addRecoveredState(Engine engine) {
    if (engine.getLatestMillis() != Long.MIN_VALUE) {
      addRecoveredTime(
          TimeUnit.MILLISECONDS.toNanos(engine.getLatestMillis()),
          engine.hasDeadlineBy(readWallNanos()));
    }
  }

  /**
   * Compares the wall clock with the recovered time, once. After too long a gap the time continues
   * from the log until the gap is accepted or goes away.
   */
  public synchronized void checkRestart() {
    if (!isRestartChecked && recoveredNanos != Long.MIN_VALUE) {
      long monotonic = monotonicClock.getAsLong();
      long wall = wallClock.getAsLong();
      if (hasRecoveredDeadlines && wall - recoveredNanos > MAX_AUTOMATIC_STEP.toNanos()) {
        offset = recoveredNanos - monotonic;
        isTimeUnknown = true;
      } else if (wall < recoveredNanos) {
        maxCorrectedTime = recoveredNanos + MAX_AUTOMATIC_STEP.toNanos();
      }
    }
    isRestartChecked = true;
  }

  /** Whether the wall clock is within {@link Limits#MAX_CLOCK_STEP} of {@code nanos}. */
  public boolean matchesWallClock(long nanos) {
    return nanos > 0 && isSmall(readWallNanos() - nanos);
  }

  /**
   * Adopts the wall clock if it agrees with {@code confirmedNanos}, the present time according to
   * an operator.
   */
  public synchronized void accept(long confirmedNanos) {
    if (matchesWallClock(confirmedNanos)) {
      adopt(wallClock.getAsLong(), monotonicClock.getAsLong());
    }
  }

  /**
   * Continues from the time of a cluster's leader, so that a failover does not step the logged
   * time.
   */
  public synchronized void followLeader(long leaderNanos) {
    addRecoveredTime(leaderNanos, true);
    checkRestart();
    long monotonic = monotonicClock.getAsLong();
    if (!isSmall(leaderNanos - (monotonic + offset))) {
      offset = leaderNanos - monotonic;
      suspectStep = 0;
    }
    suspectSince = monotonic; // a follower's wall clock confirms nothing
  }
}
