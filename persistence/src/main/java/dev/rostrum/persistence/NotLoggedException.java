package dev.rostrum.persistence;

import java.io.IOException;

/** A batch that could not be written and has left no trace. The log can still be used. */
public final class NotLoggedException extends IOException {
  private static final long serialVersionUID = 1L;

  NotLoggedException(IOException cause) {
    super(cause.getMessage(), cause);
  }
}
