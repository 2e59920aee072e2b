package dev.rostrum.api;

import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireWriter;
import java.time.Instant;

/**
 * Confirms a step of the server's wall clock, so that the server adopts it at once. It needs an
 * admin token.
 *
 * @param now the present time by a clock that the caller trusts. The request fails with {@link
 *     ErrorCode#BAD_REQUEST} unless the server's wall clock is within {@link Limits#MAX_CLOCK_STEP}
 *     of it
 */
public record AcceptClock(Instant now) implements Request.Silent {
  @Override
  public Opcode opcode() {
    return Opcode.ACCEPT_CLOCK;
  }

  @Override
  public void writeBody(WireWriter out) {
    out.writeLong(EpochNanos.of(now));
  }
}
