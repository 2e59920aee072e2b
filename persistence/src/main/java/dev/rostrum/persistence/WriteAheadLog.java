package dev.rostrum.persistence;

import dev.rostrum.api.Limits;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The writing end of the log: numbered batches of the requests that write, exactly as they were
 * sent. A segment is synced before the next begins, so only the newest can be torn.
 *
 * <p>One thread at a time gathers and appends; any thread may sync. After a failed sync every call
 * fails, since a second sync can succeed for data that the first one lost.
 */
public final class WriteAheadLog implements Closeable {
  public static final int MAX_BATCH_BYTES = Limits.MAX_COMMAND_BYTES + 8 * Limits.MAX_FRAME_BYTES;
  static final int MAX_SEGMENT_BYTES = 64 << 20;

  /** Syncing a write over zeros takes half as long as syncing one that extends the file. */
  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(1 << 20);

  private final DataDirectory directory;
  private final Disk disk;
  private final int segmentBytes;
  private final int zeroBytes;
  private final SyncMark mark;
  private final WireWriter batch = new WireWriter();

  /** Held while syncing or changing segments. */
  private final Object syncLock = new Object();

  private volatile LongConsumer onSync = nanos -> {};
  private volatile Segment segment;
  private volatile boolean segmentEnded;
  private volatile long appended;
  private volatile long synced;
  private volatile @Nullable IOException failure;

  private static final class Segment {
    final Path file;
    final FileChannel channel;

    /** Where the batches end, and where the zeros after them do. */
    long end = FileHeader.BYTES;

    long zeroed;

    Segment(Path file) throws IOException {
      this.file = file;
      this.channel = FileChannel.open(file, StandardOpenOption.WRITE);
    }
  }

  WriteAheadLog(DataDirectory directory, long lastSequence, int segmentBytes) throws IOException {
    this.directory = directory;
    this.disk = directory.disk;
    this.segmentBytes = segmentBytes;
    this.zeroBytes = Math.min(ZEROS.capacity(), segmentBytes);
    this.appended = lastSequence;
    this.synced = lastSequence;
    this.segment = new Segment(directory.addSegment(lastSequence + 1));
    this.mark = new SyncMark(directory);
    mark.advance(lastSequence);
    batch.claim(BatchHeader.BYTES);
  }

  /** Adds the writes among these frames to the next batch. */
  public void gather(byte[] frames, int from, int to) {
    for (int frame = from; frame < to; frame += Frames.length(frames, frame)) {
      if (Frames.isWrite(frames, frame)) {
        batch.writeRaw(frames, frame, Frames.length(frames, frame));
      }
    }
  }

  public int gatheredBytes() {
    return batch.size() - BatchHeader.BYTES;
  }

  /** Whether the next batch begins a segment, and so waits for the disk. */
  public boolean isSegmentFull() {
    return segment.end >= segmentBytes || segmentEnded;
  }

  /** Has a new segment begin with the next batch. Any thread may call it. */
  public void endSegment() {
    segmentEnded = true;
  }

  /**
   * Hands the gathered batch to the operating system and, if it is to be durable, waits for the
   * disk.
   *
   * @throws NotLoggedException if there was no room; after any other failure the log is of no use
   */
  public void append(long clock, boolean durable) throws IOException {
    int length = gatheredBytes();
    if (length == 0 || length > MAX_BATCH_BYTES) {
      throw new IllegalStateException("a batch of " + length + " bytes could not be read back");
    }
    requireHealthy();
    try {
      if (isSegmentFull()) {
        nextSegment();
      }
      int crc = FileHeader.crc(batch.array(), BatchHeader.BYTES, length);
      long sequence = appended + 1;
      new BatchHeader(length, crc, sequence, clock, synced).write(batch.array(), directory.id);
      write(durable);
      appended = sequence;
    } catch (SyncFailedException e) {
      failure = e;
      throw e;
    } catch (IOException e) {
      takeBack();
      throw new NotLoggedException(e);
    } finally {
      batch.reset();
      batch.claim(BatchHeader.BYTES);
    }
    if (durable) {
      sync();
    }
  }

  private void write(boolean durable) throws IOException {
    Segment open = segment;
    long end = open.end + batch.size();
    if (durable && end > open.zeroed && batch.size() < zeroBytes / 8) {
      disk.write(open.file, open.channel, ZEROS.slice(0, zeroBytes), open.end);
      open.zeroed = open.end + zeroBytes;
    }
    disk.write(open.file, open.channel, ByteBuffer.wrap(batch.array(), 0, batch.size()), open.end);
    open.end = end;
  }

  /** The batch is about to be refused, so not even a power cut may bring it back. */
  private void takeBack() throws IOException {
    synchronized (syncLock) {
      requireHealthy();
      Segment open = segment;
      try {
        open.channel.truncate(open.end);
        open.zeroed = 0;
        disk.sync(open.file, open.channel);
      } catch (IOException e) {
        failure = e;
        throw e;
      }
    }
  }

  private void nextSegment() throws IOException {
    synchronized (syncLock) {
      sync();
      FileChannel full = segment.channel;
      segment = new Segment(directory.addSegment(appended + 1));
      segmentEnded = false;
      full.close();
    }
  }

  /** Returns once every batch appended so far is on disk. */
  public void sync() throws IOException {
    synchronized (syncLock) {
      requireHealthy();
      long target = appended;
      try {
        if (synced < target) {
          long start = System.nanoTime();
          disk.sync(segment.file, segment.channel);
          onSync.accept(System.nanoTime() - start);
          synced = target;
          mark.advance(target);
        }
      } catch (IOException e) {
        failure = e;
        throw e;
      }
    }
  }

  /** Tells a listener how many nanoseconds each sync took, one at a time. */
  public void onSync(LongConsumer listener) {
    onSync = listener;
  }

  public long lastSequence() {
    return appended;
  }

  private void requireHealthy() throws SyncFailedException {
    if (failure != null) {
      throw (SyncFailedException)
          new SyncFailedException("the log has failed before").initCause(failure);
    }
  }

  @Override
  public void close() throws IOException {
    try (mark) {
      sync();
    } finally {
      segment.channel.close();
    }
  }
}
