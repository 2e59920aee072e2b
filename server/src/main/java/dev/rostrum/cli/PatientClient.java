package dev.rostrum.cli;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Waits out {@code BUSY}, for verbs that make many calls one after another. */
record PatientClient(Leaderboards server) implements Leaderboards {
  /** Less than an export may sit idle. */
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private static final Duration PAUSE = Duration.ofMillis(100);

  @Override
  public <R> R call(Request<R> request) {
    for (long pauses = PATIENCE.dividedBy(PAUSE); ; pauses--) {
      try {
        return server.call(request);
      } catch (RostrumException e) {
        if (e.code() != ErrorCode.BUSY || pauses == 0) {
          throw e;
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
  }
}
