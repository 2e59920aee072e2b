package dev.rostrum.engine.board;

import dev.rostrum.api.Change;
import dev.rostrum.api.Cycle;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.History;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.history.Backlog;
import dev.rostrum.engine.store.Player;
import dev.rostrum.engine.store.Row;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Notes what happens to the boards that keep a history, and ignores all others. Only what a request
 * does is noted, and many rows always in rank order, so that replay notes the same in the same
 * order. Owned by the engine's thread.
 *
 * <p>From format 2 on, a banned player's latest row always {@link Change#marksBan marks the ban},
 * and whole-board rows state the carry-over. Both use existing kinds, because released clients
 * reject an unknown one.
 */
public final class Recorder {
  private static final byte[] NO_REASON = {};
  private static final byte[] BANNED = Change.BANNED.getBytes(StandardCharsets.UTF_8);
  private static final byte[] UNBANNED = Change.UNBANNED.getBytes(StandardCharsets.UTF_8);

  public final Backlog backlog = new Backlog();

  private final Catalog catalog;
  private final Row nobody = new Row();

  Recorder(Catalog catalog) {
    this.catalog = catalog;
    nobody.setFirstOf(0);
    nobody.time = 0;
  }

  /** Notes a player's new row, or their last. A new player's earlier score is 0. */
  void changed(Change.Kind kind, Board board, Row row, long earlierScore, byte[] reason) {
    writeEntry(kind, board, row, earlierScore, reason);
    if (!isRemoval(kind) && isBanned(board, row.player)) {
      recordBanState(board, row, true);
    }
  }

  private static boolean isRemoval(Change.Kind kind) {
    return kind == Change.Kind.REMOVE || kind == Change.Kind.EVICT;
  }

  private boolean isBanned(Board board, Player player) {
    // A board that outgrows its partition is replaced in mid-round, and its bans move with the
    // name.
    Board owner = board.root().isListed() ? board.root() : catalog.peek(board.name);
    return owner != null && Board.holds(owner.bans, player);
  }

  /** Repeats an unchanged entry, with a reason that says whether its board bans the player. */
  void recordBanState(Board board, Row row, boolean banned) {
    if (board.settings.history() && !catalog.format.isVersion1()) {
      writeEntry(
          Change.Kind.METADATA, board, row, board.flipScore(row.score), banned ? BANNED : UNBANNED);
    }
  }

  /** Records the bans that were set in format 1, and so have no rows, before a drop loses them. */
  private void recordVersion1Bans(Board root) {
    Board bans = root.bans;
    if (bans == null || catalog.format.isVersion1()) {
      return;
    }
    Row entry = new Row();
    List<Board> boards = catalog.unsealedBoardsOf(root);
    Merge merge = new Ranker(catalog.arena).rowsFrom(bans, 0, 1);
    for (; merge.hasRow(); merge.advance()) {
      if (EpochNanos.toMillis(merge.row().time) <= catalog.format.getUpgradedAtMillis()) {
        for (Board board : boards) {
          if (board.hidden != null && board.hidden.load(merge.row().player, entry)) {
            recordBanState(board, entry, true);
          }
        }
      }
    }
  }

  private void writeEntry(
      Change.Kind kind, Board board, Row row, long earlierScore, byte[] reason) {
    int start = backlog.position();
    WireWriter out = begin(kind, board, row.player);
    boolean leaves = isRemoval(kind);
    long score = leaves ? 0 : board.flipScore(row.score);
    boolean deltaFits = ((score ^ earlierScore) & (score ^ (score - earlierScore))) >= 0;
    out.writeOptionalLong(deltaFits ? OptionalLong.of(score - earlierScore) : OptionalLong.empty());
    out.writeOptionalLong(leaves ? OptionalLong.empty() : OptionalLong.of(score));
    int columns = leaves ? 0 : board.order.extraColumns;
    out.writeByte(columns);
    for (int column = 0; column < columns; column++) {
      out.writeLong(board.flipExtra(column, row.tail.word(column)));
    }
    out.writeLong(board.flipTime(row.time));
    int metadata = leaves ? 0 : row.tail.length() - columns * Long.BYTES;
    out.writeVarint(metadata);
    out.writeRaw(row.tail.array(), columns * Long.BYTES, metadata);
    out.writeBytes(reason);
    backlog.end(start);
  }

  private WireWriter begin(Change.Kind kind, @Nullable Board board, Player player) {
    WireWriter out = backlog.begin();
    out.writeLong(catalog.loggedMillis());
    out.writeByte(Change.Kind.BY_CODE.indexOf(kind));
    (board == null ? BoardName.EMPTY : board.root().name).write(out);
    out.writeText(
        board == null || board.root().name.equals(board.name) ? "" : board.name.afterLastColon());
    player.write(out);
    return out;
  }

  /** Notes an entry that has come, gone or kept its score, other than by a submission. */
  void row(Change.Kind kind, Board board, Row row) {
    if (board.settings.history()) {
      changed(
          kind, board, row, kind == Change.Kind.FILL ? 0 : board.flipScore(row.score), NO_REASON);
    }
  }

  public void event(Change.Kind kind, Board board) {
    if (board.settings.history()) {
      if (kind == Change.Kind.DROP) {
        recordVersion1Bans(board);
      }
      event(kind, board, nobody.player, NO_REASON);
    }
  }

  public void renamed(Board board, BoardName earlier) {
    if (board.settings.history()) {
      event(Change.Kind.RENAME, board, nobody.player, earlier.toBytes());
    }
  }

  /** The database may know the player from boards that are gone, so this is always noted. */
  public void erased(Player player) {
    event(Change.Kind.ERASE, null, player, NO_REASON);
  }

  private void event(Change.Kind kind, @Nullable Board board, Player player, byte[] reason) {
    int start = backlog.position();
    WireWriter out = begin(kind, board, player);
    out.writeOptionalLong(OptionalLong.empty());
    out.writeOptionalLong(OptionalLong.empty());
    out.writeLongs(List.of());
    out.writeLong(0);
    out.writeText(board == null ? "" : describeCarryOver(board.settings.schedule()));
    out.writeBytes(reason);
    backlog.end(start);
  }

  /** A carry-over runs lazily and so has no rows. A rebuild needs to know which seasons had one. */
  private String describeCarryOver(Schedule schedule) {
    if (catalog.format.isVersion1()
        || schedule.cycles().stream().noneMatch(cycle -> cycle.unit() == Cycle.Unit.SEASON)) {
      return "";
    }
    return schedule.carryOver() == 0
        ? Change.NO_CARRY_OVER
        : Change.CARRY_OVER_AFTER + History.getFirstSeasonName(schedule);
  }

  /**
   * Notes a board that has just been installed with all its rows, as a new one or a cleared one.
   */
  public void filled(Change.Kind start, Board board, Pacer pacer) {
    event(start, board);
    rows(Change.Kind.FILL, board, board, 0, board.size(), row -> true, pacer);
    if (board.hidden != null) {
      rows(Change.Kind.FILL, board, board.hidden, 0, board.hiddenSize(), row -> true, pacer);
    }
  }

  /** Notes that some of the rows from a position on, the board's own or hidden, are about to go. */
  public void leaving(
      Board board, Board rows, long from, long count, Predicate<Row> chosen, Pacer pacer) {
    rows(Change.Kind.REMOVE, board, rows, from, count, chosen, pacer);
  }

  private void rows(
      Change.Kind kind,
      Board board,
      Board rows,
      long from,
      long count,
      Predicate<Row> chosen,
      Pacer pacer) {
    if (board.settings.history() && count > 0) {
      Merge merge = new Ranker(catalog.arena).rowsFrom(rows, from, 1);
      for (long left = count; left > 0; left--, merge.advance()) {
        if (chosen.test(merge.row())) {
          row(kind, board, merge.row());
          backlog.spillIfLarge();
        }
        pacer.did(1);
      }
    }
  }
}
