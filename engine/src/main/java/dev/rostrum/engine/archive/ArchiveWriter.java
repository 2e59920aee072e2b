package dev.rostrum.engine.archive;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Order;
import dev.rostrum.api.wire.Decimals;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Sha256;
import dev.rostrum.engine.store.PlayerHasher;
import dev.rostrum.engine.store.Row;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.zip.CRC32C;

/**
 * Turns blocks into an {@link Archive} and the checksum of its standings. That is the SHA-256 of
 * one line for each row: the rank, the id and each score, with tabs between. Owned by one thread.
 */
final class ArchiveWriter {
  private static final int BUFFER_BYTES = 64 << 10;

  private static final int STEPS_PER_PAUSE = 1 << 13;

  private final Shelf.Draft draft;
  private final BoardSettings settings;
  private final long seed;
  private final PlayerHasher hasher;
  private final int[] tags;
  private final long[] offsets;
  private final WireWriter buffer = new WireWriter();
  private final WireWriter lines = new WireWriter();
  private final MessageDigest standings = Sha256.newDigest();
  private final CRC32C whole = new CRC32C();
  private final Block block = new Block();
  private final Row row = new Row();
  private long flushed;
  private int records;
  private int steps;

  ArchiveWriter(Shelf.Draft draft, BoardSettings settings, int rows, long seed) {
    this.draft = draft;
    this.settings = settings;
    this.seed = seed;
    this.hasher = new PlayerHasher(seed);
    this.tags = new int[rows];
    this.offsets = new long[Block.blocksFor(rows) + Archive.bucketsFor(rows) + 1];
    buffer.writeRaw(Archive.HEADER, 0, Archive.HEADER.length);
    offsets[0] = buffer.size();
  }

  void addBlock(byte[] bytes, int from, int length) throws IOException {
    block.reset(records, tags.length);
    block.bytes.writeRaw(bytes, from, length);
    lines.truncate(0);
    for (int i = 0; i < block.count(); i++) {
      block.load(i, row);
      hasher.hash(row.player);
      int position = records * Block.ROWS + i;
      // Anonymised rows have one id, and must not crowd one bucket.
      tags[position] = row.player.textLength() == 0 ? position : (int) row.player.hash();
      addLine(block.rank(i));
    }
    standings.update(lines.array(), 0, lines.size());
    buffer.writeRaw(bytes, from, length);
    endRecord();
  }

  private void addLine(int rank) {
    Decimals.write(rank, lines);
    lines.writeByte('\t');
    int at = lines.claim(row.player.textLength());
    row.player.spell(lines.array(), at, row.player.textLength());
    addScore(settings.order(), row.score);
    for (int column = 0; column < settings.extraColumns().size(); column++) {
      addScore(settings.extraColumns().get(column), row.tail.word(column));
    }
    lines.writeByte('\n');
  }

  private void addScore(Order order, long word) {
    long score = order == Order.DESC ? ~word : word;
    lines.writeByte('\t');
    if (score >= 0) {
      Decimals.write(score, lines);
    } else {
      byte[] text = Long.toString(score).getBytes(US_ASCII);
      lines.writeRaw(text, 0, text.length);
    }
  }

  private void endRecord() throws IOException {
    int start = (int) (offsets[records] - flushed);
    buffer.writeInt(Archive.checksum(buffer.array(), start, buffer.size() - start, records, seed));
    offsets[++records] = flushed + buffer.size();
    flushIfOver(BUFFER_BYTES);
  }

  private void flushIfOver(int bytes) throws IOException {
    if (buffer.size() > bytes) {
      whole.update(buffer.array(), 0, buffer.size());
      draft.append(buffer.array(), buffer.size());
      flushed += buffer.size();
      buffer.truncate(0);
    }
  }

  /**
   * Adds the index, and returns once the archive is durable. It pauses often, since it may share a
   * core with requests.
   */
  Archive finish(Runnable pause) throws IOException {
    int mask = Archive.bucketsFor(tags.length) - 1;
    int[] ends = new int[mask + 1];
    for (int position = 0; position < tags.length; position++) {
      ends[tags[position] & mask]++;
      pace(pause);
    }
    for (int bucket = 1; bucket <= mask; bucket++) {
      ends[bucket] += ends[bucket - 1];
    }
    int[] next = ends.clone();
    int[] positions = new int[tags.length];
    for (int position = 0; position < tags.length; position++) {
      positions[--next[tags[position] & mask]] = position;
      pace(pause);
    }
    for (int bucket = 0; bucket <= mask; bucket++) {
      for (int i = next[bucket]; i < ends[bucket]; i++) {
        buffer.writeInt(tags[positions[i]]);
        buffer.writeInt(positions[i]);
        pace(pause);
      }
      endRecord();
    }
    for (long offset : offsets) {
      buffer.writeLong(offset);
      flushIfOver(BUFFER_BYTES);
    }
    flushIfOver(0);
    draft.commit();
    return new Archive(draft.id(), flushed, (int) whole.getValue(), seed);
  }

  private void pace(Runnable pause) {
    if (++steps % STEPS_PER_PAUSE == 0) {
      pause.run();
    }
  }

  String checksum() {
    return HexFormat.of().formatHex(standings.digest());
  }
}
