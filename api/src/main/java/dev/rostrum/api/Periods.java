package dev.rostrum.api;

import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The requests about periods. {@link Leaderboards} describes them. */
public final class Periods {
  private Periods() {}

  /** Returns the name under which any read finds one period of a board. */
  public static String of(String board, String period) {
    return board + ":" + period;
  }

  public record ListAll(String board, long from, int limit) implements Request<List<PeriodInfo>> {
    @Override
    public Opcode opcode() {
      return Opcode.LIST_PERIODS;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(from);
      out.writeInt(limit);
    }

    @Override
    public List<PeriodInfo> readResult(WireReader in) {
      return in.readList(in.readInt(), () -> PeriodInfo.read(in));
    }
  }

  public record SealedSince(String board, long sealNumber, int limit)
      implements Request<List<PeriodInfo>> {
    @Override
    public Opcode opcode() {
      return Opcode.SEALED_SINCE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(sealNumber);
      out.writeInt(limit);
    }

    @Override
    public List<PeriodInfo> readResult(WireReader in) {
      return in.readList(in.readInt(), () -> PeriodInfo.read(in));
    }
  }

  public record Close(String board, String period) implements Request<String> {
    @Override
    public Opcode opcode() {
      return Opcode.CLOSE_PERIOD;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeText(period);
    }

    @Override
    public String readResult(WireReader in) {
      return in.readText();
    }
  }

  public record Seal(String board, String period) implements Request<String> {
    @Override
    public Opcode opcode() {
      return Opcode.SEAL_PERIOD;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeText(period);
    }

    @Override
    public String readResult(WireReader in) {
      return in.readText();
    }
  }

  public record RankChanges(String board, List<PlayerId> players)
      implements Request<List<Optional<RankChange>>> {
    public RankChanges {
      players = List.copyOf(players);
    }

    @Override
    public Opcode opcode() {
      return Opcode.RANK_CHANGES;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeInt(players.size());
      players.forEach(player -> player.write(out));
    }

    @Override
    public List<Optional<RankChange>> readResult(WireReader in) {
      List<Optional<Entry>> now = new Request.Ranks(board, players).readResult(in);
      Iterator<Optional<Entry>> before =
          new Request.Ranks(board, players).readResult(in).iterator();
      List<Optional<RankChange>> changes = new ArrayList<>();
      for (Optional<Entry> entry : now) {
        OptionalLong previous = before.next().stream().mapToLong(Entry::rank).findAny();
        changes.add(entry.map(found -> new RankChange(found, previous)));
      }
      return Collections.unmodifiableList(changes);
    }
  }

  /**
   * A node's way to run a carry-over that is due in slices. Any other request would run it at once.
   */
  public record Advance(String board) implements Request.Silent {
    @Override
    public Opcode opcode() {
      return Opcode.ADVANCE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
    }
  }
}
