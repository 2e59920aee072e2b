package dev.rostrum.api;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.time.Instant;
import java.util.Optional;

/**
 * A board's name, rules and number of players.
 *
 * @param isKey whether it is a Redis-style key, which can only be read from here
 * @param expiresAt when it will be deleted or, if Redis's {@code EXPIRE} said so, emptied
 */
public record BoardInfo(
    String name, BoardSettings settings, long size, boolean isKey, Optional<Instant> expiresAt) {
  static BoardInfo read(WireReader in) {
    return new BoardInfo(
        in.readText(),
        BoardSettings.read(in),
        in.readLong(),
        in.readBoolean(),
        in.readOptional(() -> Instant.ofEpochMilli(in.readLong())));
  }

  public void write(WireWriter out) {
    out.writeText(name);
    settings.write(out);
    out.writeLong(size);
    out.writeBoolean(isKey);
    out.writeBoolean(expiresAt.isPresent());
    expiresAt.ifPresent(time -> out.writeLong(time.toEpochMilli()));
  }
}
