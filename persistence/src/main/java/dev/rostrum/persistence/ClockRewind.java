package dev.rostrum.persistence;

import dev.rostrum.api.EpochNanos;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** Moves a stopped node's data back from a future time. See {@link Engine#rewindClock}. */
public final class ClockRewind {
  private ClockRewind() {}

  /**
   * Returns the changes, which are none if the data is not in the future.
   *
   * @param apply whether to store the result
   */
  public static List<String> rewindDirectory(Path path, Disk disk, Instant now, boolean apply)
      throws IOException {
    if (Files.isRegularFile(path)) {
      throw new IOException(
          path + " is a file; to rewind a backup, restore it and rewind the new directory");
    }
    try (DataDirectory directory = DataDirectory.lockUsed(path, disk)) {
      if (directory.isReplica()) {
        throw new IOException(
            path
                + " belongs to a node of a cluster; restore a backup of the cluster, and rewind that directory");
      }
    }
    try (Storage storage = Storage.open(path, disk, Inspection::newEngine)) {
      List<String> changes = storage.engine().rewindClock(EpochNanos.of(now));
      if (apply && !changes.isEmpty()) {
        // The rewind is not in the log, so the spare snapshot must have it too.
        storage.forceSnapshot(EpochNanos.of(now));
        storage.forceSnapshot(EpochNanos.of(now));
      }
      return changes;
    }
  }
}
