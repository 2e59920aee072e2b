package dev.rostrum.persistence;

import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the log into an engine, and tells a torn end from damage. Only {@link #settle} writes. */
final class LogReplay {
  private static final Logger LOG = LoggerFactory.getLogger(LogReplay.class);

  private final DataDirectory directory;
  private final Engine engine;
  private final long applied;
  private final WireWriter replies = new WireWriter();
  private long next;
  private long bytesReplayed;

  /** The newest segment, at the end of its whole batches. */
  private @Nullable SegmentReader last;

  /** Where each of its batches begins that no later one shows to be synced. */
  private final Deque<Integer> doubtful = new ArrayDeque<>();

  /** Prepares to replay into an engine that holds the state after batch {@code applied}. */
  LogReplay(DataDirectory directory, Engine engine, long applied) {
    this.directory = directory;
    this.engine = engine;
    this.applied = applied;
  }

  long lastSequence() {
    return next - 1;
  }

  long bytesReplayed() {
    return bytesReplayed;
  }

  /** Reads from the segment with batch {@code from} to the end, at or after {@code knownSynced}. */
  void run(long from, long knownSynced) throws IOException {
    NavigableSet<Long> segments = directory.list(DataDirectory.LOG);
    next = Objects.requireNonNullElse(segments.floor(from), from);
    for (long first : segments.tailSet(next, true)) {
      Path file = directory.file(first, DataDirectory.LOG);
      if (first != next) {
        throw new DamagedDataException(
            file, "it starts at batch " + first + ", but the log before it ends at " + (next - 1));
      }
      last = null; // two segments need not be in memory at once
      last = replaySegment(file, first == segments.last(), knownSynced);
    }
    if (directory.newestSegment > 0 && segments.ceiling(directory.newestSegment) == null) {
      throw new DamagedDataException(
          directory.file(directory.newestSegment, DataDirectory.LOG), "the file is missing");
    }
    if (lastSequence() < knownSynced) {
      throw new DamagedDataException(
          last == null ? directory.path : last.file,
          "the log ends at batch "
              + lastSequence()
              + ", but batch "
              + knownSynced
              + " had been synced");
    }
  }

  private SegmentReader replaySegment(Path file, boolean newest, long knownSynced)
      throws IOException {
    SegmentReader segment = new SegmentReader(file, directory.id);
    directory.header(FileHeader.Kind.LOG, next).require(segment.bytes, file);
    doubtful.clear();
    for (BatchHeader batch; (batch = segment.peek()) != null; segment.skip(batch), next++) {
      if (batch.sequence() != next) {
        throw segment.damage(next, "has batch " + batch.sequence() + " in its place");
      }
      if (next > applied) {
        segment.apply(batch, engine, replies);
        bytesReplayed += batch.length();
      }
      doubtful.add(segment.position);
      while (doubtful.size() > Math.max(1, next - batch.synced())) {
        doubtful.remove();
      }
    }
    if (!segment.isAtEnd() && (!newest || next <= knownSynced || segment.showsSynced(next))) {
      throw segment.damage(next, "fails its checksum, and had been synced");
    }
    return segment;
  }

  /** Returns the newest segment if it ends in an unfinished write. */
  Optional<Path> tornFile() {
    return last == null || last.isAtEnd() ? Optional.empty() : Optional.of(last.file);
  }

  /** Sets a torn end aside, and syncs what was replayed: replies are about to depend on it. */
  void settle() throws IOException {
    if (last == null) {
      return;
    }
    int end = last.position;
    try (FileChannel segment = FileChannel.open(last.file, StandardOpenOption.WRITE)) {
      if (!last.isAtEnd()) {
        Path copy = directory.file(next, ".torn");
        directory.disk.publish(copy, ByteBuffer.wrap(last.bytes, end, last.bytes.length - end));
        LOG.warn("{} ends in an unfinished write; moved it to {}", last.file, copy);
      }
      segment.truncate(end);
      // After a failed sync the system may show bytes that it has given up on writing.
      int from = doubtful.isEmpty() ? end : doubtful.getFirst();
      directory.disk.write(last.file, segment, ByteBuffer.wrap(last.bytes, from, end - from), from);
      directory.disk.sync(last.file, segment);
    }
  }
}
