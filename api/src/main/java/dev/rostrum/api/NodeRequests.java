package dev.rostrum.api;

import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.List;

/** The requests that concern a connection or a whole node, and no board. */
public final class NodeRequests {
  private NodeRequests() {}

  /** Presents a token. A node without tokens accepts any. */
  public record Authenticate(String token) implements Request.Silent {
    @Override
    public Opcode opcode() {
      return Opcode.AUTHENTICATE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(token);
    }

    @Override
    public String toString() {
      return "Authenticate";
    }
  }

  /** Begins a session, within which a write that is sent again takes effect once. */
  public record OpenSession(long session) implements Request.Silent {
    @Override
    public Opcode opcode() {
      return Opcode.OPEN_SESSION;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeLong(session);
    }
  }

  /** Lets the node forget a session's results. */
  public record CloseSession(long session) implements Request.Silent {
    @Override
    public Opcode opcode() {
      return Opcode.CLOSE_SESSION;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeLong(session);
    }
  }

  /** A node's note to itself that the first so many erasures have left its files. */
  public record MarkPurged(long erasures) implements Request.Silent {
    @Override
    public Opcode opcode() {
      return Opcode.MARK_PURGED;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeLong(erasures);
    }
  }

  /**
   * Deletes the {@code before-repair-*} directories and the {@code .damaged} and {@code .torn}
   * files, on every node of a cluster, and returns how many there were. They may be the only copy
   * of lost data, so a purge leaves them.
   */
  public record DeleteRecoveryFiles() implements Request<Long> {
    @Override
    public Opcode opcode() {
      return Opcode.DELETE_RECOVERY_FILES;
    }

    @Override
    public void writeBody(WireWriter out) {}

    @Override
    public Long readResult(WireReader in) {
      return in.readLong();
    }
  }

  /** Begins a backup when {@code cursor} is 0, and otherwise continues one. A cursor works once. */
  public record Backup(long cursor) implements Request<BackupPage> {
    @Override
    public Opcode opcode() {
      return Opcode.BACKUP;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeLong(cursor);
    }

    @Override
    public BackupPage readResult(WireReader in) {
      return BackupPage.read(in);
    }
  }

  /**
   * Part of a node's state as it was when the backup began.
   *
   * @param cursor what fetches the next page, or 0 after the last
   */
  public record BackupPage(long cursor, ByteBuffer chunk) {
    /** A last page that holds nothing. */
    public static final BackupPage END = new BackupPage(0, ByteBuffer.allocate(0));

    static BackupPage read(WireReader in) {
      return new BackupPage(in.readLong(), ByteBuffer.wrap(in.readRaw(in.remaining())));
    }

    public void write(WireWriter out) {
      out.writeLong(cursor);
      int offset = out.claim(chunk.remaining());
      chunk.get(chunk.position(), out.array(), offset, chunk.remaining());
    }
  }

  /**
   * Copies the embedded history for a backup. It begins when {@code cursor} is 0, and a cursor
   * works once. A node whose history is not embedded replies {@link BackupPage#END}.
   */
  public record BackupHistory(long cursor, Step step) implements Request<BackupPage> {
    /** Send {@code CONTINUE}s, then the first {@link Backup} request, then {@code FINISH}es. */
    public enum Step {
      /** Reads the next chunk. An empty chunk means that the copy has caught up. */
      CONTINUE,
      /** Reads the next chunk, and ends the copy, with cursor 0, once it has caught up again. */
      FINISH,
      /** Ends the copy. */
      CANCEL;

      static final List<Step> BY_CODE = List.of(CONTINUE, FINISH, CANCEL);
    }

    public static BackupHistory read(WireReader in) {
      BackupHistory request = new BackupHistory(in.readLong(), in.readChoice(Step.BY_CODE, "step"));
      in.requireEnd();
      return request;
    }

    @Override
    public Opcode opcode() {
      return Opcode.BACKUP_HISTORY;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeLong(cursor);
      out.writeByte(Step.BY_CODE.indexOf(step));
    }

    @Override
    public BackupPage readResult(WireReader in) {
      return BackupPage.read(in);
    }
  }
}
