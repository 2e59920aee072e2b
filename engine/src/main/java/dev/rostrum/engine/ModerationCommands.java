package dev.rostrum.engine;

import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.PlayerLocator;
import dev.rostrum.engine.board.Ranker;
import dev.rostrum.engine.store.Player;
import dev.rostrum.engine.store.Row;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Bans, and showing and erasing a player. Owned by the engine's thread. */
final class ModerationCommands {
  private final State state;
  private final Catalog catalog;
  private final RangeCommands ranges;
  private final Ranker ranker;
  private final Player player = new Player();
  private final Row row = new Row();

  ModerationCommands(State state, RangeCommands ranges) {
    this.state = state;
    this.catalog = state.catalog;
    this.ranges = ranges;
    this.ranker = new Ranker(catalog.arena);
  }

  private @Nullable Board readBoardOrAll(WireReader in) {
    return in.readBoolean() ? BoardCommands.requireWritable(catalog.readTarget(in), true) : null;
  }

  void setBan(WireReader in, long clock, WireWriter out) {
    Board board = readBoardOrAll(in);
    player.read(in, false);
    boolean banned = in.readBoolean();
    in.requireEnd();
    out.writeBoolean(catalog.bans.set(board, player, banned, clock));
  }

  void listBans(WireReader in, WireWriter out) {
    Board board = readBoardOrAll(in);
    long position = RangeCommands.readPosition(in);
    int limit = RangeCommands.readLimit(in);
    Board list = board == null ? catalog.bans.everywhere : board.bans();
    ranges.writePage(
        list == null ? catalog.bans.everywhere : list, position, list == null ? 0 : limit, out);
  }

  /** Returns the boards and keys that know the player, whose id is all of the request. */
  private List<Board> holders(WireReader in, boolean evenSealed) {
    player.read(in, false);
    in.requireEnd();
    return catalog.locator.findCandidates(player, evenSealed).stream()
        .flatMap(state::withPeriods)
        .filter(board -> evenSealed || !board.isSealed())
        .filter(
            board ->
                Board.holds(board, player)
                    || Board.holds(board.hidden(), player)
                    || Board.holds(board.bans(), player))
        .sorted(Comparator.comparing(Board::name))
        .toList();
  }

  void show(WireReader in, WireWriter out) {
    List<Board> boards = holders(in, true);
    int start = out.size();
    out.writeBoolean(Board.holds(catalog.bans.everywhere, player));
    out.writeInt(boards.size());
    for (Board board : boards) {
      out.writeBytes(board.name().toBytes());
      out.writeBoolean(Board.holds(board.bans(), player));
      row.player.copyFrom(player);
      long position = board.locate(row);
      Board hidden = board.hidden();
      boolean hasEntry = position >= 0 || (hidden != null && hidden.load(player, row));
      out.writeBoolean(hasEntry);
      if (hasEntry) {
        out.writeLong(position < 0 ? 0 : ranker.rank(board, row, position));
        Entries.writeAlone(board, row, out);
      }
      Entries.checkSize(out, start);
    }
  }

  /** It counts as an erasure even if nothing is found, since old files may know the player. */
  void erase(WireReader in, long clock, WireWriter out) {
    long entries = 0;
    for (Board board : holders(in, false)) {
      removeFrom(board.bans());
      if (removeFrom(board) || removeFrom(board.hidden())) {
        entries++;
        catalog.changed(board);
      }
    }
    removeFrom(catalog.bans.everywhere);
    catalog.timetable.archives.erase(player);
    catalog.history.erased(player);
    state.erasures.add(player, clock);
    out.writeLong(entries);
  }

  private boolean removeFrom(@Nullable Board board) {
    if (board == null || !Board.holds(board, player)) {
      return false;
    }
    board.remove(board.find(player), player);
    return true;
  }

  /**
   * Starts the search that a frame will need, or returns null if it is malformed or names its
   * board.
   */
  static PlayerLocator.@Nullable Search prepareSearch(Catalog catalog, byte[] frames, int frame) {
    int code = Frames.code(frames, frame);
    WireReader in =
        new WireReader(frames, frame + Frames.HEADER_BYTES, frame + Frames.length(frames, frame));
    try {
      if (code == Opcode.SET_BAN.code() && in.readBoolean()) {
        return null;
      }
      Player target = new Player();
      target.read(in, false);
      return catalog.locator.startSearch(target, code == Opcode.SHOW_PLAYER.code());
    } catch (RostrumException malformed) {
      return null; // running the frame reports it
    }
  }
}
