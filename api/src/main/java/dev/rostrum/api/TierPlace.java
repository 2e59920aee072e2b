package dev.rostrum.api;

import dev.rostrum.api.wire.WireReader;
import java.util.Optional;

/** A player's tier, their rank within it, and its head count. */
public record TierPlace(String tier, long rank, long size) {
  static Optional<TierPlace> read(WireReader in) {
    return in.readOptional(() -> new TierPlace(in.readText(), in.readLong(), in.readLong()));
  }
}
