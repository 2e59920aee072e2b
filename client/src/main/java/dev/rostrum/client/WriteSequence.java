package dev.rostrum.client;

import dev.rostrum.api.Done;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Trailers;
import java.security.SecureRandom;
import java.util.Collection;

/**
 * Numbers the writes within a session of the server's, which runs each number once. Owned by the
 * network thread.
 */
final class WriteSequence {
  private static final long NONE = 0;

  private long session = NONE;
  private int latest;
  private int confirmed;

  /** Whether the next write is a connection's first, so that none before it is still awaited. */
  private boolean reconnected;

  static long newId() {
    return new SecureRandom().nextLong() | 1;
  }

  boolean isOpen() {
    return session != NONE;
  }

  void open(long id) {
    session = id;
    latest = 0;
    confirmed = 0;
  }

  Request<Done> closing() {
    return new NodeRequests.CloseSession(session);
  }

  /** Readies a write for sending. One that has been sent before keeps its number. */
  void stamp(Call<?> write) {
    if (write.timesSent == 0) {
      write.session = session;
      Frames.setId(write.frame, 0, ++latest);
    }
    confirmed = reconnected ? write.id() - 1 : confirmed;
    reconnected = false;
    Trailers.setSession(write.frame, 0, session, confirmed);
  }

  /** Notes that a call, and so every one before it, has been answered. */
  void confirm(Call<?> call) {
    confirmed = call.isSequenced() ? call.id() : confirmed;
  }

  void disconnected() {
    reconnected = true;
  }

  /** The server has refused the first of these calls for want of the session, and will the rest. */
  void lose(Collection<Call<?>> unanswered) {
    session = NONE;
    for (Call<?> call : unanswered) {
      if (call.isSequenced() && call.timesSent - call.timesNotRun == 1) {
        call.timesSent = 0;
        call.timesNotRun = 0;
      }
    }
  }

  boolean canRepeat(Call<?> call) {
    return !call.isSequenced() || call.timesSent == 0 || call.session == session;
  }
}
