package dev.rostrum.persistence;

import static dev.rostrum.api.wire.LittleEndian.getInt;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.zip.CRC32C;

/**
 * What follows the map in a snapshot's file. Chronicle Map trusts its own structures, and may wait
 * for good on a damaged one, so the whole file is checked before it is opened.
 *
 * <pre>
 *  | map | file header | chunks: 4 | lock's offset: 8 | crc of the map: 4 | crc of the trailer: 4 |
 * </pre>
 *
 * @param lock where the map's one lock is. A reader takes it, and one that is killed leaves it
 *     taken, so the checksum counts it as free.
 */
record SnapshotTrailer(int chunks, long lock, int mapCrc) {
  private static final int BYTES = FileHeader.BYTES + 20;
  private static final int BUFFER_BYTES = 1 << 18;

  static void append(Path file, FileHeader header, int chunks, long lock, Disk disk)
      throws IOException {
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      WireWriter out = new WireWriter();
      out.writeRaw(header.toBytes(), 0, FileHeader.BYTES);
      out.writeInt(chunks);
      out.writeLong(lock);
      out.writeInt(crc(channel, channel.size(), lock));
      out.writeInt(FileHeader.crc(out.array(), 0, out.size()));
      disk.write(file, channel, ByteBuffer.wrap(out.toByteArray()), channel.size());
    }
  }

  static FileHeader header(Path file) throws IOException {
    return FileHeader.parse(FileHeader.Kind.SNAPSHOT, checkedBytes(file), file);
  }

  static SnapshotTrailer read(Path file, FileHeader expected) throws IOException {
    byte[] bytes = checkedBytes(file);
    expected.require(bytes, file);
    WireReader in = new WireReader(bytes, FileHeader.BYTES, BYTES);
    return new SnapshotTrailer(in.readInt(), in.readLong(), in.readInt());
  }

  private static byte[] checkedBytes(Path file) throws IOException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(Math.max(0, Files.size(file) - BYTES));
      bytes = in.readNBytes(BYTES);
    }
    int crcField = BYTES - Integer.BYTES;
    if (bytes.length < BYTES || getInt(bytes, crcField) != FileHeader.crc(bytes, 0, crcField)) {
      throw new DamagedDataException(file, "it is cut short, or its end fails its checksum");
    }
    return bytes;
  }

  void checkMap(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      if (crc(channel, channel.size() - BYTES, lock) != mapCrc) {
        throw new DamagedDataException(file, "it fails its checksum");
      }
    }
  }

  /** The directory's lock shows that nobody else is reading. */
  void freeLock(Path file) throws IOException {
    try (RandomAccessFile map = new RandomAccessFile(file.toFile(), "rw")) {
      map.seek(lock);
      if (map.readLong() != 0) {
        map.seek(lock);
        map.writeLong(0);
      }
    }
  }

  private static int crc(FileChannel channel, long end, long lock) throws IOException {
    CRC32C crc = new CRC32C();
    ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
    for (long at = 0; at < end; at = at == lock ? at + Long.BYTES : at) {
      buffer.clear().limit((int) Math.min(BUFFER_BYTES, (at < lock ? lock : end) - at));
      if (channel.read(buffer, at) < 0) {
        break;
      }
      at += buffer.position();
      crc.update(buffer.flip());
    }
    return (int) crc.getValue();
  }
}
