package dev.rostrum.api;

import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Loads many rows so that an interruption counts none twice. A board remembers every import, and
 * how many of its rows it has taken, until it is emptied.
 */
public final class Imports {
  private Imports() {}

  /**
   * Returns how many rows of this import the board has already. It is refused while another is
   * unfinished.
   *
   * @param id stands for the rows, such as their hash
   * @param afresh whether to apply every row again, and to abandon an unfinished import
   */
  public record Begin(String board, long id, boolean afresh) implements Request<Long> {
    @Override
    public Opcode opcode() {
      return Opcode.BEGIN_IMPORT;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(id);
      out.writeBoolean(afresh);
    }

    @Override
    public Long readResult(WireReader in) {
      return in.readLong();
    }
  }

  /** Returns what {@link Begin} would, and changes nothing. */
  public record Progress(String board, long id, boolean afresh) implements Request<Long> {
    @Override
    public Opcode opcode() {
      return Opcode.IMPORT_PROGRESS;
    }

    @Override
    public void writeBody(WireWriter out) {
      new Begin(board, id, afresh).writeBody(out);
    }

    @Override
    public Long readResult(WireReader in) {
      return in.readLong();
    }
  }

  /**
   * Applies the next rows, all or none, and returns how many missed a sealed period. They also
   * reach closed periods, and keep those from being sealed until the import ends.
   *
   * @param offset the number of rows before them
   * @param totals whether the board's bounds on one submission do not apply
   * @param encoded the submissions, as {@link Submission#write} gives them
   */
  public record Rows(
      String board, long id, long offset, boolean totals, int count, ByteBuffer encoded)
      implements Request<Integer> {
    public static Rows of(
        String board, long id, long offset, boolean totals, List<Submission> rows) {
      WireWriter out = new WireWriter();
      rows.forEach(row -> row.write(out, false));
      return new Rows(board, id, offset, totals, rows.size(), ByteBuffer.wrap(out.toByteArray()));
    }

    public List<Submission> submissions() {
      WireWriter bytes = new WireWriter();
      writeRows(bytes);
      WireReader in = bytes.reader();
      return in.readList(count, () -> Submission.read(in));
    }

    @Override
    public Opcode opcode() {
      return Opcode.IMPORT_ROWS;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(id);
      out.writeLong(offset);
      out.writeBoolean(totals);
      out.writeInt(count);
      writeRows(out);
    }

    private void writeRows(WireWriter out) {
      int at = out.claim(encoded.remaining());
      encoded.get(encoded.position(), out.array(), at, encoded.remaining());
    }

    @Override
    public Integer readResult(WireReader in) {
      return in.readInt();
    }
  }

  public record End(String board, long id) implements Request.Silent {
    @Override
    public Opcode opcode() {
      return Opcode.END_IMPORT;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(id);
    }
  }
}
