package dev.rostrum.persistence;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.getLong;
import static dev.rostrum.api.wire.LittleEndian.putInt;

import dev.rostrum.api.Change;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Image;
import dev.rostrum.engine.history.Backlog;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The changes that wait for the history's database, in files {@code N.outbox} whose first change is
 * N. The newest stays even when it is empty, since its name says how far the outbox has come.
 *
 * <pre>
 * | file header | block... |      block = | crc of the rest | length | first id | last id | changes |
 * </pre>
 *
 * One thread appends while another reads.
 */
public final class Outbox {
  private static final int BLOCK_HEADER_BYTES = 24;

  private final DataDirectory directory;

  /** Each file's length by its number. */
  private final NavigableMap<Long, Long> files = new TreeMap<>();

  private volatile long last;
  private volatile long bytes;

  private volatile long pinnedBytes;

  private final Set<Pin> pins = new HashSet<>();

  /** Whether the newest file is this process's own, with nothing after its last block. */
  private boolean appendable;

  /** Where the last read ended: the next id, its file, and the offset. */
  private long nextRead;

  private long readFile;
  private long readOffset;

  /** It changes no file. */
  Outbox(DataDirectory directory) throws IOException {
    this.directory = directory;
    for (long first : directory.list(DataDirectory.OUTBOX)) {
      setLength(first, Files.size(file(first)));
    }
    if (!files.isEmpty()) {
      last = files.lastKey() - 1;
      try (FileChannel channel = FileChannel.open(file(files.lastKey()))) {
        long offset = FileHeader.BYTES;
        for (Backlog.Chunk chunk;
            (chunk = readBlock(channel, offset)) != null;
            offset += sizeOf(chunk)) {
          last = chunk.last();
        }
      }
    }
  }

  /**
   * Makes sure that what a killed process wrote is on disk, since no later snapshot will hold it.
   */
  void settle() throws IOException {
    if (!files.isEmpty()) {
      Path newest = file(files.lastKey());
      // After a failed sync the system may show bytes that it has given up on writing.
      try (FileChannel channel = FileChannel.open(newest, StandardOpenOption.WRITE)) {
        directory.disk.write(newest, channel, ByteBuffer.wrap(Files.readAllBytes(newest)), 0);
      }
      directory.disk.commitInPlace(newest);
    }
  }

  private Path file(long first) {
    return directory.file(first, DataDirectory.OUTBOX);
  }

  private void setLength(long first, long length) {
    bytes = bytes + length - Objects.requireNonNullElse(files.put(first, length), 0L);
  }

  private static int sizeOf(Backlog.Chunk chunk) {
    return BLOCK_HEADER_BYTES + chunk.bytes().length;
  }

  /** Returns the id of the latest change that it has had. */
  public long last() {
    return last;
  }

  /** Returns the id before the first that it still has. */
  public synchronized long released() {
    return files.isEmpty() ? last : files.firstKey() - 1;
  }

  /** Returns the size of its files, less those that only a {@link Pin} keeps. */
  public long bytes() {
    return Math.max(0, bytes - pinnedBytes);
  }

  /** Keeps {@link #release} from deleting the changes after an id, until it is closed. */
  public final class Pin implements AutoCloseable {
    private final long afterId;

    private Pin(long afterId) {
      this.afterId = afterId;
    }

    /** The next {@link #release} deletes the files. */
    @Override
    public void close() {
      synchronized (Outbox.this) {
        pins.remove(this);
      }
    }
  }

  public synchronized Pin pinAfter(long id) {
    Pin pin = new Pin(id);
    pins.add(pin);
    return pin;
  }

  /** Returns once the chunks are on disk. A file ends when it has reached the given size. */
  public synchronized void append(List<Backlog.Chunk> chunks, long fileBytes) throws IOException {
    WireWriter blocks = new WireWriter();
    long end = last;
    for (Backlog.Chunk chunk : chunks) {
      if (chunk.last() <= end) {
        continue;
      } else if (!appendable
          || chunk.first() > end + 1
          || files.lastEntry().getValue() + blocks.size() >= fileBytes) {
        write(blocks, end);
        beginFile(Math.max(end + 1, chunk.first()));
      }
      int block = blocks.claim(Integer.BYTES);
      blocks.writeInt(chunk.bytes().length);
      blocks.writeLong(chunk.first());
      blocks.writeLong(chunk.last());
      blocks.writeRaw(chunk.bytes(), 0, chunk.bytes().length);
      putInt(
          blocks.array(),
          block,
          FileHeader.crc(blocks.array(), block + Integer.BYTES, sizeOf(chunk) - Integer.BYTES));
      end = chunk.last();
    }
    write(blocks, end);
  }

  private void write(WireWriter blocks, long end) throws IOException {
    if (blocks.size() > 0) {
      Map.Entry<Long, Long> newest = files.lastEntry();
      Path file = file(newest.getKey());
      appendable = false;
      try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
        directory.disk.write(
            file, channel, ByteBuffer.wrap(blocks.array(), 0, blocks.size()), newest.getValue());
        directory.disk.sync(file, channel);
      }
      appendable = true;
      setLength(newest.getKey(), newest.getValue() + blocks.size());
      last = end;
      blocks.truncate(0);
    }
  }

  private void beginFile(long first) throws IOException {
    directory.disk.publish(
        file(first), ByteBuffer.wrap(directory.header(FileHeader.Kind.OUTBOX, first).toBytes()));
    setLength(first, FileHeader.BYTES);
    last = first - 1;
    appendable = true;
  }

  /** Ends the newest file, so that all that it holds now can be deleted. */
  public synchronized void endFile() throws IOException {
    if (!files.isEmpty() && files.lastEntry().getValue() > FileHeader.BYTES) {
      beginFile(last + 1);
    }
  }

  /** Returns the next changes after an id: about so many, or none if there are none. */
  public synchronized List<Change> readAfter(long id, int wanted) throws IOException {
    List<Change> changes = new ArrayList<>();
    long next = Math.max(id, released()) + 1;
    while (next <= last && changes.size() < wanted) {
      long first = files.floorKey(next);
      if (!Files.exists(file(first))) { // the operator has given up on it
        next = Objects.requireNonNullElse(files.higherKey(first), last + 1);
        continue;
      }
      next = read(first, next, wanted, changes);
    }
    return changes;
  }

  /** Returns some of the changes after an id, for another node's outbox, unless there are none. */
  public Optional<Backlog.Chunk> chunkAfter(long id) throws IOException {
    List<Change> changes = readAfter(id, 1);
    WireWriter out = new WireWriter();
    for (Change change : changes) {
      int length = out.claim(Integer.BYTES);
      change.write(out);
      putInt(out.array(), length, out.size() - length - Integer.BYTES);
    }
    return changes.stream()
        .findFirst()
        .map(
            first ->
                new Backlog.Chunk(
                    first.id(), changes.get(changes.size() - 1).id(), out.toByteArray()));
  }

  /** Reads on in one file, and returns the id that is next. */
  private long read(long first, long from, int wanted, List<Change> changes) throws IOException {
    long end = Objects.requireNonNullElse(files.higherKey(first), last + 1);
    long offset = from == nextRead && first == readFile ? readOffset : FileHeader.BYTES;
    long next = from;
    FileHeader.read(FileHeader.Kind.OUTBOX, file(first));
    try (FileChannel channel = FileChannel.open(file(first))) {
      while (next < end && changes.size() < wanted) {
        Backlog.Chunk chunk = readBlock(channel, offset);
        if (chunk == null) {
          throw new DamagedDataException(
              file(first),
              "changes "
                  + next
                  + " to "
                  + (end - 1)
                  + " are damaged or missing; delete the file to go on without them");
        }
        for (WireReader in = new WireReader(chunk.bytes(), 0, chunk.bytes().length);
            in.remaining() > 0; ) {
          in.skip(Integer.BYTES);
          Change change = Change.read(in);
          if (change.id() >= next && change.id() < end) {
            changes.add(change);
          }
        }
        next = Math.max(next, Math.min(end, chunk.last() + 1));
        offset += sizeOf(chunk);
      }
    }
    nextRead = next;
    readFile = first;
    readOffset = offset;
    return next;
  }

  private static Backlog.@Nullable Chunk readBlock(FileChannel channel, long offset)
      throws IOException {
    InputStream in = Channels.newInputStream(channel.position(offset));
    byte[] header = in.readNBytes(BLOCK_HEADER_BYTES);
    int length = header.length < BLOCK_HEADER_BYTES ? 0 : getInt(header, Integer.BYTES);
    if (length <= 0 || length > Image.MAX_CHUNK_BYTES) {
      return null;
    }
    byte[] block = Arrays.copyOf(header, BLOCK_HEADER_BYTES + length);
    boolean intact =
        in.readNBytes(block, BLOCK_HEADER_BYTES, length) == length
            && getInt(block, 0)
                == FileHeader.crc(block, Integer.BYTES, block.length - Integer.BYTES);
    return intact
        ? new Backlog.Chunk(
            getLong(block, Long.BYTES),
            getLong(block, 2 * Long.BYTES),
            Arrays.copyOfRange(block, BLOCK_HEADER_BYTES, block.length))
        : null;
  }

  /** Deletes the files that hold nothing after an id, the newest too if it has reached a size. */
  public synchronized void release(long id, long fileBytes) throws IOException {
    if (id >= last && !files.isEmpty() && files.lastEntry().getValue() >= fileBytes) {
      endFile();
    }
    long unpinnedId = pins.stream().mapToLong(pin -> pin.afterId).reduce(id, Math::min);
    while (files.size() > 1 && files.higherKey(files.firstKey()) <= unpinnedId + 1) {
      directory.disk.delete(file(files.firstKey()));
      bytes = bytes - files.pollFirstEntry().getValue();
    }
    Long firstNeeded = files.floorKey(id + 1);
    pinnedBytes =
        firstNeeded == null
            ? 0
            : files.headMap(firstNeeded).values().stream().mapToLong(Long::longValue).sum();
  }
}
