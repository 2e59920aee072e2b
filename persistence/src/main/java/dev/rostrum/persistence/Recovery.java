package dev.rostrum.persistence;

import dev.rostrum.engine.Engine;
import dev.rostrum.engine.archive.Archive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state that a data directory holds: the newest sound snapshot, then the log after it. Finding
 * it changes no file.
 *
 * @param snapshot the batch that the snapshot ends with, or 0 for the empty state
 * @param damage why each newer snapshot could not be used
 */
record Recovery(
    Engine engine, long snapshot, long snapshotBytes, List<DamagedDataException> damage) {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

  static Recovery loadSnapshot(DataDirectory directory, Supplier<Engine> newEngine)
      throws IOException {
    List<DamagedDataException> damage = new ArrayList<>();
    for (long sequence : directory.list(DataDirectory.SNAPSHOT).descendingSet()) {
      Path file = directory.file(sequence, DataDirectory.SNAPSHOT);
      LOG.info("loading {}", file);
      Engine engine = createEngine(directory, newEngine);
      try {
        long bytes = SnapshotFile.load(directory, sequence, engine.loader(Files.size(file)));
        return new Recovery(engine, sequence, bytes, damage);
      } catch (DamagedDataException e) {
        e.rethrowIfLaterFormat();
        damage.add(e);
      }
    }
    return new Recovery(createEngine(directory, newEngine), 0, 0, damage);
  }

  private static Engine createEngine(DataDirectory directory, Supplier<Engine> newEngine) {
    Engine engine = newEngine.get();
    engine.archives().use(directory.archives);
    engine.backlog().replaceSpiller(new BacklogSpillFile(directory, engine.backlog()));
    return engine;
  }

  void requireArchives(DataDirectory directory) throws IOException {
    for (Archive archive : engine.archives().stored()) {
      directory.archives.require(archive);
    }
  }

  /** Brings the engine up to date, checking the log from the segment that holds a batch on. */
  LogReplay replay(DataDirectory directory, long from) throws IOException {
    NavigableSet<Long> snapshots = directory.list(DataDirectory.SNAPSHOT);
    LogReplay replay = new LogReplay(directory, engine, snapshot);
    try {
      replay.run(
          from, Math.max(SyncMark.read(directory), snapshots.isEmpty() ? 0 : snapshots.last()));
      requireArchives(directory);
      return replay;
    } catch (DamagedDataException e) {
      damage.forEach(e::addSuppressed);
      throw e;
    }
  }
}
