package dev.rostrum.persistence;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.getLong;
import static dev.rostrum.api.wire.LittleEndian.putInt;
import static dev.rostrum.api.wire.LittleEndian.putLong;

import org.jspecify.annotations.Nullable;

/**
 * What precedes each batch of write frames in a segment.
 *
 * <pre>
 *  0     4        8             12         20      28
 *  | crc | length | payload crc | sequence | clock | synced | frames...
 * </pre>
 *
 * The first checksum also covers the directory's id, which no client knows, so that bytes inside a
 * player's id cannot pass for a header.
 *
 * @param clock the time at which the engine runs the batch
 * @param synced the last batch known to be on disk when this one was written. Sectors reach the
 *     disk in any order, so only this can tell damage from a tear.
 */
record BatchHeader(int length, int payloadCrc, long sequence, long clock, long synced) {
  static final int BYTES = 36;

  private static final int LENGTH = 4;
  private static final int PAYLOAD_CRC = 8;
  private static final int SEQUENCE = 12;
  private static final int CLOCK = 20;
  private static final int SYNCED = 28;

  void write(byte[] bytes, long directory) {
    putInt(bytes, LENGTH, length);
    putInt(bytes, PAYLOAD_CRC, payloadCrc);
    putLong(bytes, SEQUENCE, sequence);
    putLong(bytes, CLOCK, clock);
    putLong(bytes, SYNCED, synced);
    putInt(bytes, 0, crc(bytes, 0, directory));
  }

  /** Returns the header at an offset, or null if there is no whole and valid one. */
  static @Nullable BatchHeader parse(byte[] bytes, int at, long directory) {
    if (bytes.length - at < BYTES) {
      return null;
    }
    int length = getInt(bytes, at + LENGTH);
    if (length <= 0
        || length > WriteAheadLog.MAX_BATCH_BYTES
        || getInt(bytes, at) != crc(bytes, at, directory)) {
      return null;
    }
    return new BatchHeader(
        length,
        getInt(bytes, at + PAYLOAD_CRC),
        getLong(bytes, at + SEQUENCE),
        getLong(bytes, at + CLOCK),
        getLong(bytes, at + SYNCED));
  }

  private static int crc(byte[] bytes, int at, long directory) {
    return FileHeader.crc(bytes, at + LENGTH, BYTES - LENGTH) ^ Long.hashCode(directory);
  }

  boolean matchesPayload(byte[] bytes, int at) {
    return length <= bytes.length - at && payloadCrc == FileHeader.crc(bytes, at, length);
  }
}
