package dev.rostrum.engine.board;

import dev.rostrum.api.Limits;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.store.Player;
import dev.rostrum.engine.store.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows that a request for many players has replaced so far. Owned by the engine's thread. */
public final class UndoLog {
  private final WireWriter records = new WireWriter();
  private final List<Board> boards = new ArrayList<>();

  private int[] starts = new int[Limits.MAX_BATCH_ITEMS];

  public void clear() {
    records.reset();
    boards.clear();
  }

  /** Notes a player's earlier row, or that they had none. */
  void add(Board board, boolean hidden, Player player, @Nullable Row earlier) {
    if (boards.size()
        == starts.length) { // a submission can change several periods, and push players off them
      starts = Arrays.copyOf(starts, 2 * starts.length);
    }
    starts[boards.size()] = records.size();
    boards.add(board);
    records.writeBoolean(hidden);
    player.write(records);
    if (earlier != null) {
      records.writeLong(earlier.score);
      records.writeLong(earlier.time);
      earlier.tail.write(records);
    }
  }

  public void rollBack(Catalog catalog) {
    Row row = new Row();
    int end = records.size();
    for (int i = boards.size() - 1; i >= 0; end = starts[i--]) {
      WireReader in = new WireReader(records.array(), starts[i], end);
      Board visible = catalog.current(boards.get(i));
      Board board = in.readBoolean() ? catalog.bans.hiddenRows(visible) : visible;
      row.player.read(in, false);
      long place = board.find(row.player);
      if (in.remaining() > 0) {
        row.score = in.readLong();
        row.time = in.readLong();
        row.tail.read(in);
        board.put(place, row, null);
      } else {
        board.remove(place, row.player);
      }
    }
  }
}
