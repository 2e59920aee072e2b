package dev.rostrum.persistence;

import dev.rostrum.api.Printable;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Steps through the intact batches in the bytes of one segment. */
final class SegmentReader {
  final Path file;
  final byte[] bytes;

  /** Where the next batch should begin. */
  int position = FileHeader.BYTES;

  private final long directory;

  SegmentReader(Path file, long directory) throws IOException {
    if (Files.size(file) > WriteAheadLog.MAX_SEGMENT_BYTES + 2L * WriteAheadLog.MAX_BATCH_BYTES) {
      throw new DamagedDataException(file, "it is larger than any segment");
    }
    this.file = file;
    this.bytes = Files.readAllBytes(file);
    this.directory = directory;
  }

  /** Returns the batch at the position, or null if it is not intact. */
  @Nullable BatchHeader peek() {
    BatchHeader batch = BatchHeader.parse(bytes, position, directory);
    return batch != null && batch.matchesPayload(bytes, payload()) ? batch : null;
  }

  int payload() {
    return position + BatchHeader.BYTES;
  }

  void skip(BatchHeader batch) {
    position = payload() + batch.length();
  }

  /** Runs the batch at the position, and leaves its replies in the writer. */
  void apply(BatchHeader batch, Engine engine, WireWriter replies) throws DamagedDataException {
    try {
      replies.reset();
      Frames.requireWhole(bytes, payload(), payload() + batch.length());
      engine.execute(bytes, payload(), payload() + batch.length(), batch.clock(), replies);
      engine.tidy(batch.clock());
    } catch (RuntimeException e) {
      throw (DamagedDataException)
          damage(batch.sequence(), "cannot be replayed: " + Printable.of(e.toString()))
              .initCause(e);
    }
  }

  /** Whether nothing follows but the zeros that were written ahead. */
  boolean isAtEnd() {
    return IntStream.range(position, bytes.length).allMatch(at -> bytes[at] == 0);
  }

  /** Whether a header after the position says that this batch had reached the disk. */
  boolean showsSynced(long sequence) {
    for (int at = position; at < bytes.length; at++) {
      BatchHeader later = BatchHeader.parse(bytes, at, directory);
      if (later != null && later.synced() >= sequence) {
        return true;
      }
    }
    return false;
  }

  DamagedDataException damage(long sequence, String cause) {
    return new DamagedDataException(
        file, "batch " + sequence + " at offset " + position + " " + cause);
  }
}
