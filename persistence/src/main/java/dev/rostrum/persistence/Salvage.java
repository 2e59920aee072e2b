package dev.rostrum.persistence;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Trailers;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.ImageLoader;
import dev.rostrum.engine.Summary;
import dev.rostrum.engine.archive.Archive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Rebuilds a damaged directory from the best snapshot and every intact batch after it, those beyond
 * a gap included. The original files stay, unchanged, in a folder inside it.
 */
public final class Salvage {
  /**
   * What a repair did.
   *
   * @param originals where the files are as they were, unless nothing was wrong
   * @param losses what is missing from the state, in words
   */
  public record Report(Summary state, Optional<Path> originals, List<String> losses) {}

  private final DataDirectory directory;
  private final List<String> losses = new ArrayList<>();
  private final WireWriter replies = new WireWriter();
  private final Set<Long> sessions = new HashSet<>();
  private Engine engine = Inspection.newEngine();
  private long next = 1;
  private String lastTime = "";
  private long orphans;

  private Salvage(DataDirectory directory) {
    this.directory = directory;
  }

  public static Report repair(Path path, Disk disk) throws IOException {
    try (DataDirectory directory = DataDirectory.lockUsed(path, disk)) {
      if (directory.isReplica()) {
        throw new IOException(
            path
                + " belongs to a node of a cluster; replace the node, and it copies the data from the others");
      }
      Inspection found = Inspection.of(directory);
      return found.damage().isEmpty()
          ? new Report(found.state().orElseThrow(), Optional.empty(), List.of())
          : new Salvage(directory).run();
    }
  }

  private Report run() throws IOException {
    NavigableSet<Long> segments = directory.list(DataDirectory.LOG);
    NavigableSet<Long> snapshots = directory.list(DataDirectory.SNAPSHOT);
    identify(segments, snapshots);
    long marked = SyncMark.read(directory);
    loadBase(segments, snapshots);
    engine.backlog().storedThrough(new Outbox(directory).last());
    boolean endIsClean = false;
    for (long first : segments) {
      endIsClean = replay(first);
    }
    long known =
        Stream.of(
                List.of(directory.newestSegment - 1, marked),
                snapshots,
                segments.stream().map(first -> first - 1).toList())
            .flatMap(Collection::stream)
            .reduce(0L, Math::max);
    skipTo(known + 1, "");
    if (!endIsClean || segments.ceiling(directory.newestSegment) == null) {
      losses.add(
          "the end of the log is missing or unreadable: any writes after batch "
              + (next - 1)
              + lastTime);
    }
    if (orphans > 0) {
      losses.add(
          orphans
              + " later writes to boards that do not exist, perhaps since their creation is lost");
    }

    abandonDamagedArchives();
    engine.backlog().skipPastStored();
    Path originals = keepOriginals();
    directory.disk.delete(SyncMark.fileIn(directory)); // it is written in place, and now has a link
    SnapshotFile.startFrom(directory, next, engine);
    directory.deleteBefore(next, DataDirectory.SNAPSHOT);
    directory.deleteBefore(next + 1, DataDirectory.LOG);
    return new Report(engine.summary(), Optional.of(originals), losses);
  }

  private void abandonDamagedArchives() throws IOException {
    for (Archive archive : engine.archives().stored()) {
      try {
        directory.archives.check(archive);
      } catch (DamagedDataException e) {
        losses.add(
            "the sealed period "
                + engine.archives().abandon(archive)
                + ", since "
                + e.getMessage());
      }
    }
  }

  /** The directory is the one that most files name. The manifest counts last, and only as one. */
  private void identify(NavigableSet<Long> segments, NavigableSet<Long> snapshots)
      throws IOException {
    List<Long> owners = new ArrayList<>();
    for (long first : segments.descendingSet()) {
      vote(
          () ->
              FileHeader.read(FileHeader.Kind.LOG, directory.file(first, DataDirectory.LOG))
                  .directory(),
          owners);
    }
    for (long sequence : snapshots) {
      vote(
          () ->
              SnapshotTrailer.header(directory.file(sequence, DataDirectory.SNAPSHOT)).directory(),
          owners);
    }
    vote(
        () -> {
          directory.readManifest();
          return directory.id;
        },
        owners);
    long id =
        owners.stream()
            .max(Comparator.comparingInt(owner -> Collections.frequency(owners, owner)))
            .orElseThrow(
                () ->
                    new DamagedDataException(
                        directory.path, "none of its files has a header left"));
    directory.newestSegment = id == directory.id ? directory.newestSegment : 0;
    directory.id = id;
  }

  private interface Owner {
    long read() throws IOException;
  }

  private static void vote(Owner owner, List<Long> owners) throws IOException {
    try {
      owners.add(owner.read());
    } catch (DamagedDataException e) {
      e.rethrowIfLaterFormat();
    }
  }

  private void loadBase(NavigableSet<Long> segments, NavigableSet<Long> snapshots)
      throws IOException {
    Recovery recovery = Recovery.loadSnapshot(directory, Inspection::newEngine);

    if (recovery.snapshot() > 0 || snapshots.isEmpty() || segments.contains(1L)) {
      engine = recovery.engine();
      next = recovery.snapshot() + 1;
      return;
    }
    ImageLoader loader = engine.loader(Long.MAX_VALUE);
    try {
      SnapshotFile.readUnchecked(directory, snapshots.last(), loader::load);
    } catch (DamagedDataException e) {
      losses.add(e.getMessage() + ": the boards and players from there on");
    }
    loader.finishEarly();
    next = snapshots.last() + 1;
  }

  /**
   * Returns whether the segment is this directory's, and has nothing after its last intact batch.
   */
  private boolean replay(long first) throws IOException {
    Path file = directory.file(first, DataDirectory.LOG);
    SegmentReader segment = new SegmentReader(file, directory.id);
    int end = segment.position;
    while (segment.position < segment.bytes.length) {
      BatchHeader batch = segment.peek();
      if (batch == null) {
        segment.position++;
        continue;
      }
      if (batch.sequence() >= next) {
        apply(segment, batch);
      }
      segment.skip(batch);
      end = segment.position;
    }
    segment.position = end;
    try {
      directory.header(FileHeader.Kind.LOG, first).require(segment.bytes, file);
    } catch (DamagedDataException e) {
      e.rethrowIfLaterFormat();
      return end > FileHeader.BYTES && segment.isAtEnd();
    }
    return segment.isAtEnd();
  }

  private void apply(SegmentReader segment, BatchHeader batch) throws DamagedDataException {
    Instant time = EpochNanos.toInstant(batch.clock());
    skipTo(batch.sequence(), ", before " + time);
    if (!losses.isEmpty()) {
      reopenSessions(segment, batch);
    }
    segment.apply(batch, engine, replies);
    for (int reply = 0;
        reply < replies.size() && !losses.isEmpty();
        reply += Frames.length(replies.array(), reply)) {
      orphans += Frames.code(replies.array(), reply) == ErrorCode.NO_SUCH_BOARD.status() ? 1 : 0;
    }
    lastTime = ", after " + time;
    next++;
  }

  private void skipTo(long sequence, String before) {
    if (sequence > next) {
      losses.add(
          "the writes of "
              + (sequence == next + 1
                  ? "batch " + next
                  : "batches " + next + " to " + (sequence - 1))
              + lastTime
              + before);
      next = sequence;
    }
  }

  /** The opening of a session may be lost, and its later writes must count all the same. */
  private void reopenSessions(SegmentReader segment, BatchHeader batch) {
    WireWriter openings = new WireWriter();
    byte[] bytes = segment.bytes;
    for (int frame = segment.payload();
        frame < segment.payload() + batch.length();
        frame += Frames.length(bytes, frame)) {
      if (Frames.has(bytes, frame, Frames.SEQUENCED)
          && sessions.add(Trailers.session(bytes, frame))) {
        Frames.writeRequest(
            openings, 0, new NodeRequests.OpenSession(Trailers.session(bytes, frame)));
      }
    }
    engine.execute(openings.array(), 0, openings.size(), batch.clock(), replies);
  }

  /** Links cost no room, and nothing writes to these files again. */
  private Path keepOriginals() throws IOException {
    Path originals = Files.createTempDirectory(directory.path, DataDirectory.BEFORE_REPAIR);
    try (Stream<Path> files = Files.list(directory.path)) {
      for (Path file :
          files
              .filter(
                  each ->
                      Files.isRegularFile(each)
                          && !each.endsWith("lock")
                          && !String.valueOf(each.getFileName()).startsWith(DataDirectory.HISTORY)
                          && !each.toString().endsWith(".tmp"))
              .toList()) {
        Files.createLink(originals.resolve(file.getFileName()), file);
      }
    }
    directory.disk.sync(originals);
    return originals;
  }
}
