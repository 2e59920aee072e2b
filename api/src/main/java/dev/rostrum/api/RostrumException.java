package dev.rostrum.api;

import static java.util.Objects.requireNonNull;

/** A request that failed, with a message that names the cause. */
public final class RostrumException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ErrorCode code;

  public RostrumException(ErrorCode code, String message) {
    super(message);
    this.code = code;
  }

  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
