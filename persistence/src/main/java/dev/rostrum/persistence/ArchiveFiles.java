package dev.rostrum.persistence;

import dev.rostrum.api.RostrumException;
import dev.rostrum.engine.archive.Archive;
import dev.rostrum.engine.archive.Shelf;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;

/** The archives of a data directory, each in a file {@code N.archive}. Any thread may use it. */
final class ArchiveFiles implements Shelf, Closeable {
  private static final int MAX_OPEN_FILES = 64;

  /** Syncing as it goes keeps the log's syncs from waiting behind a whole archive. */
  private static final int SYNC_BYTES = 8 << 20;

  private final DataDirectory directory;

  /** The one read longest ago comes first. */
  private final Map<Long, FileChannel> open = new LinkedHashMap<>(16, 0.75f, true);

  private long nextId;
  private long draftId = Long.MAX_VALUE;

  ArchiveFiles(DataDirectory directory) throws IOException {
    this.directory = directory;
    NavigableSet<Long> present = directory.list(DataDirectory.ARCHIVE);
    this.nextId = present.isEmpty() ? 1 : present.last() + 1;
  }

  private Path file(long id) {
    return directory.file(id, DataDirectory.ARCHIVE);
  }

  @Override
  public synchronized Draft create(long wanted) throws IOException {
    long id = wanted == 0 ? nextId : wanted;
    Draft draft = new FileDraft(id);
    nextId = Math.max(nextId, id + 1);
    draftId = id;
    return draft;
  }

  private final class FileDraft implements Draft {
    private final long id;
    private final Path temporary;
    private final FileChannel channel;
    private long written;

    FileDraft(long id) throws IOException {
      this.id = id;
      this.temporary = Disk.temporary(file(id));
      this.channel =
          FileChannel.open(
              temporary,
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE,
              StandardOpenOption.TRUNCATE_EXISTING);
    }

    @Override
    public long id() {
      return id;
    }

    @Override
    public void append(byte[] bytes, int length) throws IOException {
      if (!directory.disk.hasRoom(directory.path)) { // the log needs what is left
        throw new IOException(directory.disk.describeShortage(directory.path));
      }
      directory.disk.write(temporary, channel, ByteBuffer.wrap(bytes, 0, length), written);
      if ((written + length) / SYNC_BYTES > written / SYNC_BYTES) {
        channel.force(false);
      }
      written += length;
    }

    @Override
    public void commit() throws IOException {
      directory.disk.commit(file(id));
    }

    @Override
    public void close() throws IOException {
      synchronized (ArchiveFiles.this) {
        draftId = Long.MAX_VALUE;
      }
      channel.close();
      directory.disk.delete(temporary);
    }
  }

  @Override
  public synchronized long firstUnfinished() {
    return Math.min(draftId, nextId);
  }

  @Override
  public synchronized void read(long id, long offset, byte[] into, int length) throws IOException {
    FileChannel channel = open.get(id);
    if (channel == null) {
      if (open.size() == MAX_OPEN_FILES) {
        closeChannel(open.keySet().iterator().next());
      }
      channel = FileChannel.open(file(id));
      open.put(id, channel);
    }
    for (ByteBuffer buffer = ByteBuffer.wrap(into, 0, length); buffer.hasRemaining(); ) {
      if (offset < 0 || channel.read(buffer, offset + buffer.position()) < 0) {
        throw new EOFException(file(id) + " is cut short");
      }
    }
  }

  private synchronized void closeChannel(long id) throws IOException {
    FileChannel channel = open.remove(id);
    if (channel != null) {
      channel.close();
    }
  }

  /** Makes sure that an archive is there, without reading it. */
  void require(Archive archive) throws IOException {
    Path file = file(archive.id());
    if (!Files.exists(file) || Files.size(file) != archive.bytes()) {
      throw new DamagedDataException(
          file,
          Files.exists(file) ? "it cannot be read: its length is wrong" : "the file is missing");
    }
  }

  /** Reads the whole of an archive. */
  void check(Archive archive) throws IOException {
    require(archive);
    try {
      archive.pieces(this).forEachRemaining(piece -> {});
    } catch (RostrumException e) {
      throw new DamagedDataException(file(archive.id()), e.getMessage());
    }
  }

  /** Deletes the archives below a number that are not wanted. */
  void prune(long below, Set<Long> wanted) throws IOException {
    for (long id : directory.list(DataDirectory.ARCHIVE).headSet(below)) {
      if (!wanted.contains(id)) {
        directory.disk.delete(file(id));
        closeChannel(id);
      }
    }
  }

  @Override
  public synchronized void close() throws IOException {
    for (long id : List.copyOf(open.keySet())) {
      closeChannel(id);
    }
  }
}
