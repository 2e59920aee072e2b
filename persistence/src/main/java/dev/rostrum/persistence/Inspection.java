package dev.rostrum.persistence;

import dev.rostrum.engine.Engine;
import dev.rostrum.engine.Summary;
import dev.rostrum.engine.archive.Archive;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;

/**
 * What a full check of a stopped node's directory has found.
 *
 * @param state what a node would start with, unless it would refuse to
 * @param damage what is wrong, including what a node can do without
 * @param tornFile a segment that ends in an unfinished write, which is no damage
 */
public record Inspection(Optional<Summary> state, List<String> damage, Optional<Path> tornFile) {
  static Engine newEngine() {
    return new Engine(1, Runnable::run, new SecureRandom());
  }

  /** Checks every checksum of every file, and changes none. Of a cluster's node it reads no log. */
  public static Inspection of(Path path) throws IOException {
    try (DataDirectory directory = DataDirectory.lockUsed(path, new Disk(0))) {
      return of(directory);
    }
  }

  static Inspection of(DataDirectory directory) throws IOException {
    Set<String> damage = new LinkedHashSet<>();
    try {
      directory.readManifest();
      Recovery recovery = Recovery.loadSnapshot(directory, Inspection::newEngine);
      recovery.damage().forEach(e -> damage.add(e.getMessage()));
      checkSpares(directory, recovery, damage);
      Optional<Path> torn =
          directory.isReplica()
              ? Optional.empty()
              : recovery.replay(directory, recovery.snapshot() + 1).tornFile();
      for (Archive archive : recovery.engine().archives().stored()) {
        try {
          directory.archives.check(archive);
        } catch (DamagedDataException e) {
          damage.add(e.getMessage());
        }
      }
      return new Inspection(Optional.of(recovery.engine().summary()), List.copyOf(damage), torn);
    } catch (DamagedDataException e) {
      damage.add(e.getMessage());
      return new Inspection(Optional.empty(), List.copyOf(damage), Optional.empty());
    }
  }

  /** Checks the older snapshots and the log that follows them, which a start does not read. */
  private static void checkSpares(DataDirectory directory, Recovery recovery, Set<String> damage)
      throws IOException {
    NavigableSet<Long> older =
        directory.list(DataDirectory.SNAPSHOT).headSet(recovery.snapshot(), false);
    for (long sequence : older) {
      try {
        SnapshotFile.check(directory, sequence);
      } catch (DamagedDataException e) {
        damage.add(e.getMessage());
      }
    }
    if (directory.isReplica()) {
      return;
    }
    NavigableSet<Long> segments = directory.list(DataDirectory.LOG);
    try {
      long from = !older.isEmpty() ? older.last() + 1 : segments.isEmpty() ? 1 : segments.first();
      new LogReplay(directory, recovery.engine(), Long.MAX_VALUE).run(from, recovery.snapshot());
    } catch (DamagedDataException e) {
      damage.add(e.getMessage());
    }
  }
}
