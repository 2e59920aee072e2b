package dev.rostrum.engine;

import static dev.rostrum.api.wire.LittleEndian.getLong;
import static dev.rostrum.api.wire.LittleEndian.putInt;

import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.PlayerOp;
import dev.rostrum.engine.board.PlayerQueue;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Gathers some players' entries, and writes them out ranked among themselves. */
final class FriendList implements PlayerQueue.Replier {
  private static final int INDEX_BITS = 16;

  /** The entries as they come, each of which starts with its rank on the board. */
  private final WireWriter entries = new WireWriter();

  private final int[] starts = new int[Limits.MAX_FRIENDS + 1];

  /** Each entry's position above its index. */
  private final long[] keys = new long[Limits.MAX_FRIENDS];

  private final int[] ranks = new int[Limits.MAX_FRIENDS];
  private int count;
  private int type;
  private @Nullable RostrumException failure;

  void begin(Board board) {
    entries.reset();
    count = 0;
    failure = null;
    type = Entries.typeOfPage(board) | Frames.OWN_RANKS;
  }

  @Override
  public void reply(PlayerOp op, WireWriter out) {
    failure = failure == null ? op.failure() : failure;
    if (op.found) {
      entries.writeLong(op.rank);
      Entries.writeRow(op.board, type, op.row, entries);
      keys[count] = op.position << INDEX_BITS | count;
      starts[++count] = entries.size();
    }
  }

  void write(Board board, WireWriter out) {
    if (failure != null) {
      throw failure;
    }
    Arrays.sort(keys, 0, count);
    out.writeLong(0);
    int countField = out.claim(Integer.BYTES);
    out.writeByte(type);
    int written = 0;
    long previousRank = 0;
    for (int i = 0, rank = 0; i < count; i++) {
      if (i > 0 && keys[i] >>> INDEX_BITS == keys[i - 1] >>> INDEX_BITS) {
        continue; // named twice
      }
      int index = (int) keys[i] & ((1 << INDEX_BITS) - 1);
      long boardRank = getLong(entries.array(), starts[index]);
      rank = boardRank == previousRank ? rank : (int) board.rankAfter(rank, written);
      previousRank = boardRank;
      ranks[written++] = rank;
      out.writeRaw(entries.array(), starts[index], starts[index + 1] - starts[index]);
    }
    putInt(out.array(), countField, written);
    for (int i = 0; i < written; i++) {
      out.writeInt(ranks[i]);
    }
  }
}
