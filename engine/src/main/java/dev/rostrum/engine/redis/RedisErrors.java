package dev.rostrum.engine.redis;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RostrumException;

/** Refusals in Redis's words. The reply puts {@code ERR} in front. */
public final class RedisErrors {
  private RedisErrors() {}

  public static RostrumException of(String message) {
    return new RostrumException(ErrorCode.BAD_REQUEST, message);
  }

  public static RostrumException syntax() {
    return of("syntax error");
  }

  public static RostrumException arity(String command) {
    return of("wrong number of arguments for '" + command + "' command");
  }

  public static void check(boolean condition, String message) {
    if (!condition) {
      throw of(message);
    }
  }

  public static void checkSyntax(boolean condition) {
    if (!condition) {
      throw syntax();
    }
  }
}
