package dev.rostrum.server;

import java.util.ArrayList;
import java.util.List;

/** Parcels that are logged together. Owned by the engine's thread. */
final class Batch {
  final List<Parcel> parcels = new ArrayList<>();

  /** Whether the last of them is to run in slices. */
  boolean endsLong;

  boolean hasWrites() {
    for (int i = 0; i < parcels.size(); i++) {
      if (parcels.get(i).hasWrites) {
        return true;
      }
    }
    return false;
  }
}
