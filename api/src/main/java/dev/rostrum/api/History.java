package dev.rostrum.api;

import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.time.Instant;
import java.util.List;

/** The reads of the score history, which a server answers from its SQL database. */
public final class History {
  private History() {}

  /** Returns the name of the one season of {@code schedule} that can have no carry-over. */
  public static String getFirstSeasonName(Schedule schedule) {
    return schedule.seasons().isEmpty() ? "season-1" : schedule.seasons().get(0).name();
  }

  /** Returns whether a period's name is a season's. Other names are {@code total} or dates. */
  public static boolean isSeasonName(String period) {
    return !period.isEmpty() && Character.isLetter(period.charAt(0)) && !period.equals("total");
  }

  /**
   * Some changes.
   *
   * @param cursor what fetches the next page, or 0 after the last
   * @param behind how many changes, of all players, had yet to reach the database
   */
  public record Page(List<Change> changes, long cursor, long behind) {
    static Page read(WireReader in) {
      return new Page(
          in.readList(in.readInt(), () -> Change.read(in)), in.readLong(), in.readLong());
    }

    public void write(WireWriter out) {
      out.writeInt(changes.size());
      changes.forEach(change -> change.write(out));
      out.writeLong(cursor);
      out.writeLong(behind);
    }
  }

  /**
   * A player's changes, the newest first. Begin with the cursor 0.
   *
   * @param board a board or one of its periods, or empty for all
   */
  public record OfPlayer(PlayerId player, String board, long cursor, int limit)
      implements Request<Page> {
    public OfPlayer {
      Limits.checkPlayerLength(player.toBytes().length);
      Limits.checkCount(limit, Limits.MAX_HISTORY_ROWS, "the limit");
    }

    public static OfPlayer read(WireReader in) {
      return new OfPlayer(PlayerId.read(in), in.readText(), in.readLong(), in.readInt());
    }

    @Override
    public Opcode opcode() {
      return Opcode.PLAYER_HISTORY;
    }

    @Override
    public void writeBody(WireWriter out) {
      player.write(out);
      out.writeText(board);
      out.writeLong(cursor);
      out.writeInt(limit);
    }

    @Override
    public History.Page readResult(WireReader in) {
      return History.Page.read(in);
    }
  }

  /**
   * The latest change of each player who was on a board, or in one period of it, when it last had a
   * player's change by a time. A page may be empty and yet not be the last.
   *
   * @param boardMissing whether the caller knows that the board no longer exists. A season is then
   *     rejected unless the history shows that it began without a carry-over.
   */
  public record Standings(String board, Instant asOf, long cursor, boolean boardMissing)
      implements Request<Page> {
    /** A time after every change. */
    public static final Instant LATEST = EpochNanos.toInstant(Long.MAX_VALUE);

    public Standings(String board, Instant asOf, long cursor) {
      this(board, asOf, cursor, false);
    }

    public static Standings read(WireReader in) {
      return new Standings(
          in.readText(),
          EpochNanos.toInstant(in.readLong()),
          in.readLong(),
          in.remaining() > 0 && in.readBoolean());
    }

    @Override
    public Opcode opcode() {
      return Opcode.PAST_STANDINGS;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(EpochNanos.of(asOf));
      out.writeLong(cursor);
      if (boardMissing) { // optional, so that other requests keep their released encoding
        out.writeBoolean(true);
      }
    }

    @Override
    public History.Page readResult(WireReader in) {
      return History.Page.read(in);
    }
  }
}
