package dev.rostrum.engine.archive;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.getLong;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.store.Player;
import dev.rostrum.engine.store.PlayerHasher;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Reads an {@link Archive} a record at a time. A rank takes four small reads. */
final class ArchiveReader implements SealedRows {
  private static final int MAX_RECORD_BYTES = 1 << 20;

  private final Archives archives;
  private final Archive archive;
  private final int blocks;
  private final int buckets;
  private @Nullable PlayerHasher hasher;

  ArchiveReader(Archives archives, Archive archive, int rows) {
    this.archives = archives;
    this.archive = archive;
    this.blocks = Block.blocksFor(rows);
    this.buckets = Archive.bucketsFor(rows);
  }

  @Override
  public void read(int number, Block into) {
    readRecord(number, into.bytes);
  }

  @Override
  public int find(Player player, IntPredicate isThere) {
    hasher = hasher == null ? new PlayerHasher(archive.seed()) : hasher;
    hasher.hash(player);
    int tag = (int) player.hash();
    WireWriter bucket = new WireWriter();
    readRecord(blocks + (tag & (buckets - 1)), bucket);
    for (WireReader in = bucket.reader(); in.remaining() > 0; ) {
      boolean matches = in.readInt() == tag;
      int position = in.readInt();
      if (matches && isThere.test(position)) {
        return position;
      }
    }
    return -1;
  }

  private void readRecord(int record, WireWriter into) {
    byte[] offsets = new byte[2 * Long.BYTES];
    archive.read(
        archives.shelf,
        archive.bytes() - Long.BYTES * (blocks + buckets + 1L - record),
        offsets,
        offsets.length);
    long start = getLong(offsets, 0);
    long length = getLong(offsets, Long.BYTES) - start;
    if (start < 0
        || start > archive.bytes() - length
        || length < Integer.BYTES
        || length > MAX_RECORD_BYTES) {
      throw archive.unreadable("the place of record " + record + " is damaged");
    }
    into.claim((int) length);
    archive.read(archives.shelf, start, into.array(), into.size());
    into.truncate(into.size() - Integer.BYTES);
    if (getInt(into.array(), into.size())
        != Archive.checksum(into.array(), 0, into.size(), record, archive.seed())) {
      throw archive.unreadable("record " + record + " fails its checksum");
    }
  }

  @Override
  public void release() {
    if (archives.shelf
        instanceof HeapShelf heap) { // a file stays for as long as a snapshot lists it
      heap.forget(archive.id());
    }
  }
}
