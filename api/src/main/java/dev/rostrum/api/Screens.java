package dev.rostrum.api;

import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.List;
import java.util.Optional;

/** The reads that each fill a screen. {@link Leaderboards} describes them. */
public final class Screens {
  private Screens() {}

  public record MyStanding(String board, PlayerId player) implements Request<Optional<Standing>> {
    @Override
    public Opcode opcode() {
      return Opcode.STANDING;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      player.write(out);
    }

    @Override
    public Optional<Standing> readResult(WireReader in) {
      return Entry.readRanked(in, player).map(entry -> Standing.read(in, entry));
    }
  }

  public record TierRank(String board, PlayerId player) implements Request<Optional<TierPlace>> {
    @Override
    public Opcode opcode() {
      return Opcode.TIER_RANK;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      player.write(out);
    }

    @Override
    public Optional<TierPlace> readResult(WireReader in) {
      return TierPlace.read(in);
    }
  }

  public record TierSizes(String board) implements Request<List<TierSize>> {
    @Override
    public Opcode opcode() {
      return Opcode.TIER_SIZES;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
    }

    @Override
    public List<TierSize> readResult(WireReader in) {
      return in.readList(in.readInt(), () -> new TierSize(in.readText(), in.readLong()));
    }
  }

  public record TierPage(String board, String tier, long from, int limit)
      implements Request<List<GroupEntry>> {
    @Override
    public Opcode opcode() {
      return Opcode.TIER_PAGE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeText(tier);
      out.writeLong(from);
      out.writeInt(limit);
    }

    @Override
    public List<GroupEntry> readResult(WireReader in) {
      long ranksAbove = in.readLong();
      return Entry.readPage(in).stream()
          .map(entry -> new GroupEntry(entry.rank() - ranksAbove, entry))
          .toList();
    }
  }

  public record Friends(String board, List<PlayerId> players) implements Request<List<GroupEntry>> {
    public Friends {
      Limits.checkCount(players.size(), Limits.MAX_FRIENDS, "the number of friends");
      players = List.copyOf(players);
    }

    @Override
    public Opcode opcode() {
      return Opcode.FRIENDS;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeInt(players.size());
      players.forEach(player -> player.write(out));
    }

    @Override
    public List<GroupEntry> readResult(WireReader in) {
      return Entry.readPage(in).stream().map(entry -> new GroupEntry(in.readInt(), entry)).toList();
    }
  }

  public record PageFrom(String board, Cursor cursor, boolean backward, int limit)
      implements Request.Paged {
    @Override
    public Opcode opcode() {
      return Opcode.PAGE_FROM;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeBytes(cursor.toBytes());
      out.writeBoolean(backward);
      out.writeInt(limit);
    }
  }

  public record RankOfScore(String board, long score, List<Long> extraScores)
      implements Request<Long> {
    public RankOfScore {
      Limits.checkCount(1L + extraScores.size(), Limits.MAX_COLUMNS, "the number of score columns");
      extraScores = List.copyOf(extraScores);
    }

    @Override
    public Opcode opcode() {
      return Opcode.RANK_OF_SCORE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(score);
      out.writeLongs(extraScores);
    }

    @Override
    public Long readResult(WireReader in) {
      return in.readLong();
    }
  }

  public record AtPercentile(String board, int millionths) implements Request<Optional<Entry>> {
    @Override
    public Opcode opcode() {
      return Opcode.AT_PERCENTILE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeInt(millionths);
    }

    @Override
    public Optional<Entry> readResult(WireReader in) {
      return Entry.readPage(in).stream().findAny();
    }
  }

  public record Summarise(String board, int buckets) implements Request<Optional<Statistics>> {
    @Override
    public Opcode opcode() {
      return Opcode.STATISTICS;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeInt(buckets);
    }

    @Override
    public Optional<Statistics> readResult(WireReader in) {
      return in.readOptional(() -> Statistics.read(in));
    }
  }
}
