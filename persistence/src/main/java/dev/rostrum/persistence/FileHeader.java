package dev.rostrum.persistence;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * What every kind of file starts with.
 *
 * <pre>
 *  0       4         8           16         24
 *  | magic | version | directory | sequence | crc |
 * </pre>
 *
 * @param directory a random number that all files of one data directory share
 * @param sequence the number of a batch in the log; which one depends on the kind of file
 */
record FileHeader(Kind kind, long directory, long sequence) {
  static final int BYTES = 28;
  static final int VERSION = SystemRequests.FORMAT_VERSION;

  private static final int CRC = 24;

  enum Kind {
    MANIFEST("RSMF"),
    LOG("RSLG"),
    SNAPSHOT("RSSN"),
    BACKUP("RSBK"),
    SYNC_MARK("RSSY"),
    OUTBOX("RSOB");

    private final int magic;

    Kind(String magic) {
      this.magic = getInt(magic.getBytes(US_ASCII), 0);
    }
  }

  static int crc(byte[] bytes, int from, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, from, length);
    return (int) crc.getValue();
  }

  byte[] toBytes() {
    WireWriter out = new WireWriter();
    out.writeInt(kind.magic);
    out.writeInt(VERSION);
    out.writeLong(directory);
    out.writeLong(sequence);
    out.writeInt(crc(out.array(), 0, CRC));
    return out.toByteArray();
  }

  static FileHeader read(Kind kind, Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return parse(kind, in.readNBytes(BYTES), file);
    }
  }

  static FileHeader parse(Kind kind, byte[] bytes, Path file) throws DamagedDataException {
    WireReader in = new WireReader(bytes, 0, bytes.length);
    if (bytes.length < BYTES || in.readInt() != kind.magic) {
      throw new DamagedDataException(file, "the header is missing or not Rostrum's");
    }
    if (getInt(bytes, CRC) != crc(bytes, 0, CRC)) {
      throw new DamagedDataException(file, "the header fails its checksum");
    }
    int version = in.readInt();
    if (version < 1 || version > VERSION) {
      throw new DamagedDataException.LaterFormat(file, version);
    }
    return new FileHeader(kind, in.readLong(), in.readLong());
  }

  /** Checks that a file starts with this very header. */
  void require(byte[] bytes, Path file) throws DamagedDataException {
    FileHeader actual = parse(kind, bytes, file);
    if (actual.directory != directory) {
      throw new DamagedDataException(
          file, "it belongs to another data directory than the manifest does");
    }
    if (actual.sequence != sequence) {
      throw new DamagedDataException(file, "its name does not match its batch " + actual.sequence);
    }
  }
}
