package dev.rostrum.engine.archive;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.io.IOException;
import java.util.Iterator;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;

/**
 * A sealed period's rows on the {@link Shelf}.
 *
 * <pre>
 *  | magic, version | block, crc | ... | bucket, crc | ... | offset of each record, and of the end |
 *  bucket = (tag of a player's hash, position)...
 * </pre>
 *
 * A record's checksum is mixed with its number and the seed, so a wrong offset or file shows too.
 *
 * @param crc of all its bytes
 * @param seed of the players' hashes
 */
public record Archive(long id, long bytes, int crc, long seed) {
  static final byte[] HEADER = {'R', 'S', 'A', 'R', 1, 0, 0, 0};

  private static final int PIECE_BYTES = 64 << 10;

  /** There are 32 to 64 players in each. */
  static int bucketsFor(int rows) {
    return Integer.highestOneBit(rows / 32 | 1);
  }

  static int checksum(byte[] bytes, int from, int length, int record, long seed) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, from, length);
    return (int) crc.getValue() ^ record ^ (int) seed;
  }

  /** Returns the whole of it in pieces. Reading the last throws if any was damaged. */
  public Iterator<byte[]> pieces(Shelf shelf) {
    CRC32C seen = new CRC32C();
    return LongStream.iterate(0, offset -> offset < bytes, offset -> offset + PIECE_BYTES)
        .mapToObj(
            offset -> {
              byte[] piece = new byte[(int) Math.min(PIECE_BYTES, bytes - offset)];
              read(shelf, offset, piece, piece.length);
              seen.update(piece);
              if (offset + piece.length == bytes && (int) seen.getValue() != crc) {
                throw unreadable("it fails its checksum");
              }
              return piece;
            })
        .iterator();
  }

  void read(Shelf shelf, long offset, byte[] into, int length) {
    try {
      shelf.read(id, offset, into, length);
    } catch (IOException e) {
      throw unreadable(e.toString());
    }
  }

  RostrumException unreadable(String cause) {
    return ErrorCode.SERVER_FAILURE.exception("archive %d cannot be read: %s", id, cause);
  }

  static Archive read(WireReader in) {
    return new Archive(in.readLong(), in.readLong(), in.readInt(), in.readLong());
  }

  void write(WireWriter out) {
    out.writeLong(id);
    out.writeLong(bytes);
    out.writeInt(crc);
    out.writeLong(seed);
  }
}
