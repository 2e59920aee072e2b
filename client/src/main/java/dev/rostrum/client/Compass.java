package dev.rostrum.client;

import io.netty.channel.EventLoop;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Chooses among a cluster's nodes. Any of them takes any call, so the choice is only for speed: the
 * leader, or for local reads a random one, and never for long one that has gone silent. Owned by
 * the network thread.
 */
final class Compass {
  private static final long SILENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** The pauses between surveys: the least, and that while all is well. */
  private static final long SHORT_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private static final long LONG_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** The connection that it steers. */
  interface Traveller {
    /**
     * Whether the present node is worth giving up, given whether it has failed to answer a survey.
     */
    boolean canLeave(boolean lost);

    void leave();
  }

  private final Dialer dialer;
  private final EventLoop loop;
  private final boolean followsLeader;
  private final Traveller traveller;
  private int current;
  private int next;

  /** The nodes that have failed in a row, since the last useful reply. */
  private int failures;

  private boolean surveying;
  private boolean unsettled = true;
  private long lastSurvey = System.nanoTime() - LONG_PAUSE_NANOS;

  /** Doubles while surveys find no better node. */
  private long pauseNanos = SHORT_PAUSE_NANOS;

  Compass(Dialer dialer, EventLoop loop, boolean followsLeader, Traveller traveller) {
    this.dialer = dialer;
    this.loop = loop;
    this.followsLeader = followsLeader;
    this.traveller = traveller;
    this.current = followsLeader ? 0 : ThreadLocalRandom.current().nextInt(dialer.size());
    this.next = current;
  }

  int current() {
    return current;
  }

  /** Returns the node to dial now. Unless a survey says otherwise, the one after it is next. */
  int choose() {
    current = next;
    next = (current + 1) % dialer.size();
    unsettled = true;
    return current;
  }

  void noteUsefulReply() {
    failures = 0;
    pauseNanos = unsettled ? pauseNanos : SHORT_PAUSE_NANOS;
  }

  void noteDisconnection() {
    failures = Math.min(failures + 1, dialer.size());
  }

  /** Whether a node is left that has not failed, beside the present one. */
  boolean hasUntried() {
    return failures + 1 < dialer.size();
  }

  /** Whether each node has failed once. */
  boolean hasTriedAll() {
    return failures >= dialer.size();
  }

  void noteRefusal() {
    unsettled = true;
  }

  /**
   * Call this now and then while the client is in use, with how long it has been waiting to hear
   * something.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // a survey cannot fail
  void check(long silentNanos) {
    boolean silent = silentNanos > SILENCE_NANOS;
    // A long silence is likely a slow call.
    long pause =
        silent
            ? Math.max(SHORT_PAUSE_NANOS, silentNanos / 8)
            : unsettled ? pauseNanos : LONG_PAUSE_NANOS;
    if (dialer.size() > 1
        && !surveying
        && (silent || unsettled || followsLeader)
        && System.nanoTime() - lastSurvey >= pause) {
      surveying = true;
      Scout.survey(dialer, loop).thenAccept(this::steer);
    }
  }

  private void steer(Scout.Survey survey) {
    surveying = false;
    lastSurvey = System.nanoTime();
    boolean lost = !survey.answering().contains(current);
    int best = followsLeader || failures > 0 ? survey.leader().orElse(current) : current;
    if (best == current && lost && !survey.answering().isEmpty()) {
      best = survey.answering().get(ThreadLocalRandom.current().nextInt(survey.answering().size()));
    }
    unsettled = followsLeader && survey.leader().orElse(-1) != current;
    pauseNanos = Math.min(2 * pauseNanos, LONG_PAUSE_NANOS / 4);
    if (best != current && traveller.canLeave(lost)) {
      next = best;
      failures = -1; // leaving is no failure
      pauseNanos = SHORT_PAUSE_NANOS;
      traveller.leave();
    }
  }
}
