package dev.rostrum.files;

import static dev.rostrum.api.wire.LittleEndian.getLong;

import dev.rostrum.api.Imports;
import dev.rostrum.api.Submission;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Sha256;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;

/** Encoded submissions in a temporary file, in batches of the size that an import sends. */
final class Batches implements Closeable {
  private static final int BATCH_ROWS = 2_000;

  /** Keeps a batch of the longest rows well within a frame. */
  private static final int BATCH_BYTES = 256 << 10;

  /** Takes each batch. */
  interface Reader {
    void accept(int rows, ByteBuffer encoded) throws IOException;
  }

  private final Spool spool = new Spool();
  private final MessageDigest digest = Sha256.newDigest();
  private final WireWriter open = new WireWriter();
  private int openRows;
  private long batches;
  private final MessageDigest rowDigest = Sha256.newDigest();
  private long rowHashSum;
  private int lastBatchRowCount;

  Batches() throws IOException {}

  void add(Submission row) throws IOException {
    int rowOffset = open.size();
    row.write(open, false);
    rowDigest.update(open.array(), rowOffset, open.size() - rowOffset);
    rowHashSum += getLong(rowDigest.digest(), 0);
    if (++openRows == BATCH_ROWS || open.size() >= BATCH_BYTES) {
      endBatch();
    }
  }

  private void endBatch() throws IOException {
    if (openRows > 0) {
      digest.update(open.array(), 0, open.size());
      spool.out.writeInt(openRows);
      spool.out.writeInt(open.size());
      spool.out.write(open.array(), 0, open.size());
      open.truncate(0);
      lastBatchRowCount = openRows;
      openRows = 0;
      batches++;
    }
  }

  /** Returns a hash of all the rows. Call it once, after the last. */
  long fingerprint() throws IOException {
    endBatch();
    return getLong(digest.digest(), 0);
  }

  /** Returns a hash of all the rows that does not depend on their order. */
  long getUnorderedHash() {
    return rowHashSum;
  }

  /** Valid after {@link #fingerprint}. */
  int getLastBatchRowCount() {
    return lastBatchRowCount;
  }

  void forEach(Reader reader) throws IOException {
    endBatch();
    DataInputStream in = spool.rewind();
    for (long left = batches; left > 0; left--) {
      int rows = in.readInt();
      byte[] encoded = new byte[in.readInt()];
      in.readFully(encoded);
      reader.accept(rows, ByteBuffer.wrap(encoded));
    }
  }

  static List<Submission> decode(int rows, ByteBuffer encoded) {
    return new Imports.Rows("", 0, 0, false, rows, encoded).submissions();
  }

  @Override
  public void close() throws IOException {
    spool.close();
  }
}
