package dev.rostrum.api;

import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The writes to whole boards. {@link Leaderboards} describes them. */
public final class Upkeep {
  private Upkeep() {}

  public record Clear(String board) implements Request.Silent {
    @Override
    public Opcode opcode() {
      return Opcode.CLEAR;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
    }
  }

  public record Rename(String board, String newName) implements Request.Silent {
    @Override
    public Opcode opcode() {
      return Opcode.RENAME;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeText(newName);
    }
  }

  public record Copy(String board, String newName) implements Request<Long> {
    @Override
    public Opcode opcode() {
      return Opcode.COPY;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeText(newName);
    }

    @Override
    public Long readResult(WireReader in) {
      return in.readLong();
    }
  }

  /** A time of null takes the expiry away. */
  public record Expire(String board, @Nullable Instant at) implements Request.Silent {
    @Override
    public Opcode opcode() {
      return Opcode.EXPIRE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(at == null ? Long.MAX_VALUE : EpochNanos.toMillis(EpochNanos.of(at)));
    }
  }

  public record Prune(String board, Instant since, boolean evenIfActive) implements Request<Long> {
    @Override
    public Opcode opcode() {
      return Opcode.PRUNE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(EpochNanos.of(since));
      out.writeBoolean(evenIfActive);
    }

    @Override
    public Long readResult(WireReader in) {
      return in.readLong();
    }
  }

  public record MergeBoards(String target, List<String> sources, Aggregate aggregate)
      implements Request<Long> {
    public MergeBoards {
      sources = List.copyOf(sources);
    }

    @Override
    public Opcode opcode() {
      return Opcode.MERGE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(target);
      out.writeInt(sources.size());
      sources.forEach(out::writeText);
      out.writeByte(Aggregate.BY_CODE.indexOf(aggregate));
    }

    @Override
    public Long readResult(WireReader in) {
      return in.readLong();
    }
  }
}
