package dev.rostrum.persistence;

import dev.rostrum.api.wire.WireWriter;
import java.io.IOException;

/** The chunks of an {@link Image}, from wherever they are. */
public interface Chunks {
  /** Writes the next chunk to an empty writer, and returns whether another follows. */
  boolean next(WireWriter out) throws IOException;
}
