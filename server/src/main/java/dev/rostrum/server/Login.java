package dev.rostrum.server;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RostrumException;
import io.github.bucket4j.Bucket;
import org.jspecify.annotations.Nullable;

/** The token that one connection has shown. Owned by the connection's event loop. */
final class Login {
  /** The most that a connection may have waiting before it has authenticated. */
  static final int MAX_ANONYMOUS_BYTES = 4096;

  @SuppressWarnings("StaticAssignmentOfThrowable") // only its code and message are used
  private static final RostrumException OVER_THE_RATE =
      ErrorCode.BUSY.exception("the token is over its rate limit; try again later");

  private final Tokens tokens;
  private Tokens.@Nullable Grant grant;
  private int tokensVersion;
  private boolean invalidated;

  Login(Tokens tokens) {
    this.tokens = tokens;
    this.tokensVersion = tokens.getVersion();
    this.grant = tokens.anonymous();
  }

  /**
   * Applies reloaded tokens. Returns false, on every later call too, once the connection's token
   * has been revoked or has lost scope.
   */
  boolean revalidateToken() {
    int currentVersion = tokens.getVersion();
    if (currentVersion != tokensVersion) {
      tokensVersion = currentVersion;
      Tokens.Grant previous = grant;
      if (previous != null) {
        grant = tokens.findCurrentGrant(previous);
        invalidated |= grant == null || grant.scope().compareTo(previous.scope()) < 0;
      }
    }
    return !invalidated;
  }

  boolean isRequired() {
    return tokens.areRequired();
  }

  boolean isDone() {
    return grant != null;
  }

  /** Returns whether the token is good. A wrong one changes nothing. */
  boolean present(byte[] token) {
    Tokens.Grant found = tokens.check(token);
    grant = found == null ? grant : found;
    return found != null;
  }

  void end() {
    grant = tokens.anonymous();
  }

  /** Returns why the connection may not do what needs this scope, or null if it may. */
  @Nullable RostrumException refuse(Scope needed) {
    return grant == null
        ? ErrorCode.UNAUTHORIZED.exception("Authentication required.")
        : grant.scope().refuse(needed);
  }

  boolean isAdmin() {
    return grant != null && grant.scope() == Scope.ADMIN;
  }

  /** Refuses the requests that are past the token's rate. */
  void limitRate(Parcel parcel) {
    Bucket rate = grant == null ? null : grant.rate();
    if (rate != null) {
      parcel.refuse((frames, frame) -> rate.tryConsume(1) ? null : OVER_THE_RATE);
    }
  }
}
