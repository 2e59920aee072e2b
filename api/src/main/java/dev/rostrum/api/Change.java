package dev.rostrum.api;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;

/**
 * One row of the score history.
 *
 * @param id its place in the history; later changes have greater ones
 * @param time when the node made it
 * @param period empty on a board without periods
 * @param delta empty if it does not fit 64 bits
 * @param score the new one; empty if the player has left the board
 * @param reason what the submission gave, or empty
 */
public record Change(
    long id,
    Instant time,
    Kind kind,
    String board,
    String period,
    PlayerId player,
    OptionalLong delta,
    OptionalLong score,
    List<Long> extraScores,
    Instant reachedAt,
    String metadata,
    String reason) {

  /**
   * What happened. The kinds from {@link #CREATE} on are about a whole board, and have no player.
   */
  public enum Kind {
    ADD,
    SET,
    BEST,
    IMPORT,
    METADATA,
    /** The entry came with a copy, a merge or one of Redis's stores. */
    FILL,
    REMOVE,
    /** A better entry pushed it off a capped board. */
    EVICT,
    CREATE,
    CLEAR,
    DROP,
    /** The reason is the board's earlier name. */
    RENAME,
    /** Deletes a player's rows, and leaves none. */
    ERASE;

    /** The constants, in the order of their codes on the wire and on disk. */
    public static final List<Kind> BY_CODE =
        List.of(
            ADD, SET, BEST, IMPORT, METADATA, FILL, REMOVE, EVICT, CREATE, CLEAR, DROP, RENAME,
            ERASE);
  }

  /** What stands for the player in a change to a whole board. */
  public static final PlayerId NOBODY = PlayerId.read(new WireReader(new byte[] {1}, 0, 1));

  /** The reason of a {@link Kind#METADATA} row that says that its board has banned the player. */
  public static final String BANNED = "banned";

  /** The reason of a {@link Kind#METADATA} row that says that the ban has been lifted. */
  public static final String UNBANNED = "unbanned";

  /** The metadata of a whole-board row if the board has seasons and no carry-over. */
  public static final String NO_CARRY_OVER = "no carry-over";

  /** Followed by the first season's name, the metadata of a whole-board row with a carry-over. */
  public static final String CARRY_OVER_AFTER = "carry-over after ";

  /** Returns whether this row says that the entry is hidden by a ban on its board. */
  public boolean marksBan() {
    return kind == Kind.METADATA && reason.equals(BANNED);
  }

  public static Change read(WireReader in) {
    return new Change(
        in.readLong(),
        Instant.ofEpochMilli(in.readLong()),
        in.readChoice(Kind.BY_CODE, "kind"),
        in.readText(),
        in.readText(),
        PlayerId.read(in),
        in.readOptionalLong(),
        in.readOptionalLong(),
        in.readLongs(),
        EpochNanos.toInstant(in.readLong()),
        in.readText(),
        in.readText());
  }

  public void write(WireWriter out) {
    out.writeLong(id);
    out.writeLong(time.toEpochMilli());
    out.writeByte(Kind.BY_CODE.indexOf(kind));
    out.writeText(board);
    out.writeText(period);
    player.write(out);
    out.writeOptionalLong(delta);
    out.writeOptionalLong(score);
    out.writeLongs(extraScores);
    out.writeLong(EpochNanos.of(reachedAt));
    out.writeText(metadata);
    out.writeText(reason);
  }
}
