package dev.rostrum.api;

import java.util.Locale;

/** Why a request failed. Except after {@link #OUTCOME_UNKNOWN}, the request changed nothing. */
public enum ErrorCode {
  /** The request is malformed, or an argument is invalid. */
  BAD_REQUEST(1),
  /** The request is over one of the {@link Limits}. */
  LIMIT_EXCEEDED(2),
  NO_SUCH_BOARD(3),
  /** A board of that name exists with other settings, or is in the way. */
  BOARD_CONFLICT(4),
  /** The new score would not fit in 64 bits. */
  SCORE_OVERFLOW(5),
  FUTURE_EVENT_TIME(6),
  /** The export has ended, sat idle too long, or did not survive a restart. */
  NO_SUCH_EXPORT(7),
  /** The server could not do what was asked, for a reason that the message gives. */
  SERVER_FAILURE(8),
  /** The server, or the token's rate limit, has no room for it now. Try again later. */
  BUSY(9),
  /** The write could take the server past its memory limit. Reads and removals still work. */
  MEMORY_FULL(10),
  /** The server cannot log writes for now. Reads still work. */
  DISK_FULL(11),
  /** The token is missing or wrong. */
  UNAUTHORIZED(12),
  /** The token's scope does not cover the request. */
  FORBIDDEN(13),
  /** The idempotency key belongs to a write with other content. */
  KEY_REUSED(14),
  /** The session was never opened, has been closed, or sat idle too long. */
  NO_SUCH_SESSION(15),
  /** The board's {@link Guards} do not allow the value, or the score that it would give. */
  OUT_OF_BOUNDS(16),
  /** None of the periods that the write belongs to is open, or the one that it names is sealed. */
  PERIOD_CLOSED(17),
  /** The board keeps a history, and the outbox in which that waits for its database is full. */
  HISTORY_FULL(18),
  /** The node cannot reach a majority of its cluster, or has yet to catch up with it. */
  NO_MAJORITY(19),
  /** Raised by the client: no answer came in time, and it is safe to repeat the request. */
  UNAVAILABLE(254),
  /**
   * A write was sent, by the client or on to a cluster, and no answer came. It may have taken
   * effect.
   */
  OUTCOME_UNKNOWN(255);

  private final int status;

  ErrorCode(int status) {
    this.status = status;
  }

  /** Returns the code for a reply's status, or {@link #SERVER_FAILURE} for one that is unknown. */
  public static ErrorCode ofStatus(int status) {
    for (ErrorCode code : values()) {
      if (code.status == status) {
        return code;
      }
    }
    return SERVER_FAILURE;
  }

  public int status() {
    return status;
  }

  @SuppressWarnings("AnnotateFormatMethod") // the annotation would be the client's dependency
  public RostrumException exception(String format, Object... arguments) {
    return new RostrumException(this, String.format(Locale.ROOT, format, arguments));
  }
}
