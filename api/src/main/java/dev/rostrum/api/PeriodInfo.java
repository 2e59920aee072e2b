package dev.rostrum.api;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One period of a board.
 *
 * @param start empty for the total and for the first season that is closed by hand
 * @param end the first instant after it, if that is known
 * @param sealNumber counts the board's sealed periods from 1, in the order of sealing; 0 before
 * @param checksum the SHA-256 of the standings as they were sealed; empty before
 */
public record PeriodInfo(
    String name,
    State state,
    Optional<Instant> start,
    Optional<Instant> end,
    long size,
    long sealNumber,
    String checksum) {
  /** How far a period has come. */
  public enum State {
    /** It takes scores, late ones included. */
    OPEN,
    /** It rejects scores, but players can still be removed or banned. */
    CLOSED,
    /** Its standings are final, and on their way to the disk. */
    SEALING,
    SEALED;

    /** The constants, in the order of their codes on the wire. */
    public static final List<State> BY_CODE = List.of(OPEN, CLOSED, SEALING, SEALED);
  }

  static PeriodInfo read(WireReader in) {
    Supplier<Instant> time = () -> Instant.ofEpochMilli(in.readLong());
    return new PeriodInfo(
        in.readText(),
        in.readChoice(State.BY_CODE, "state"),
        in.readOptional(time),
        in.readOptional(time),
        in.readLong(),
        in.readLong(),
        in.readText());
  }

  public void write(WireWriter out) {
    out.writeText(name);
    out.writeByte(State.BY_CODE.indexOf(state));
    for (Optional<Instant> edge : List.of(start, end)) {
      out.writeBoolean(edge.isPresent());
      edge.ifPresent(time -> out.writeLong(time.toEpochMilli()));
    }
    out.writeLong(size);
    out.writeLong(sealNumber);
    out.writeText(checksum);
  }
}
