package dev.rostrum.engine.board;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.engine.archive.SealedSet;
import dev.rostrum.engine.store.Memory;
import dev.rostrum.engine.store.Partition;
import dev.rostrum.engine.store.PlayerHasher;
import dev.rostrum.engine.store.SkipList;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The storage that all boards share, and the freeing of it. Owned by the engine's thread. */
public final class Arena {
  /** A board with more players is spread over all partitions. */
  static final int MAX_SMALL_BOARD = 2048;

  private static final int RELEASE_STEPS = 256;

  public final Memory memory = new Memory();
  public final PlayerHasher hasher;
  final Partition[] partitions;

  /** For what belongs to no one partition. It is written only while they all are still. */
  final Partition aside;

  private final Deque<SkipList> garbage = new ArrayDeque<>();
  private BoardSettings lastSettings = BoardSettings.DEFAULT;
  private int nextHome;
  private long bytesAtLastCheck;

  public Arena(int partitionCount, long hashSeed) {
    hasher = new PlayerHasher(hashSeed);
    aside = new Partition(memory, hasher);
    partitions = new Partition[partitionCount];
    Arrays.setAll(partitions, i -> new Partition(memory, hasher));
  }

  public int partitionCount() {
    return partitions.length;
  }

  public long countLongMemberBytes() {
    long bytes = 0;
    for (Partition partition : partitions) {
      bytes += partition.countLongMemberBytes();
    }
    return bytes;
  }

  /** Returns an empty board without a name, laid out for this many players. */
  public Board newBoard(BoardSettings settings, boolean isKey, long expectedSize) {
    nextHome = (nextHome + 1) % partitions.length;
    if (!isKey && !settings.equals(lastSettings)) { // many small boards then share one copy
      lastSettings = settings;
    }
    BoardSettings shared = isKey ? settings : lastSettings;
    return expectedSize > MAX_SMALL_BOARD
        ? new Board(shared, isKey, this, 0, partitions.length, null)
        : new Board(shared, isKey, this, nextHome, 1, null);
  }

  /** Returns an empty board that is in use without a name. */
  Board newAnnex(BoardSettings settings, int sets) {
    return attach(new Board(settings, false, this, sets == 1 ? nextHome : 0, sets, null));
  }

  Board newSealed(BoardSettings settings, SealedSet rows) {
    return attach(new Board(settings, false, this, 0, 1, rows));
  }

  private Board attach(Board annex) {
    annex.isListed = true;
    memory.account(Catalog.BOARD_BYTES);
    return annex;
  }

  void discardAnnex(@Nullable Board annex) {
    if (annex != null) {
      annex.isListed = false;
      memory.account(-Catalog.BOARD_BYTES);
      discardIfUnused(annex);
    }
  }

  public Board newKey(long expectedSize) {
    return newBoard(Board.KEY_SETTINGS, true, expectedSize);
  }

  boolean hasOutgrownItsPartition(Board board) {
    return board.sets.length < partitions.length && board.size() > MAX_SMALL_BOARD;
  }

  /** Returns a copy of a board that uses every partition. */
  Board spread(Board board) {
    Board spread = newBoard(board.settings, board.isKey, board.size());
    board.forEachRow(row -> spread.put(spread.find(row.player), row, null));
    return spread;
  }

  /** Frees a board's rows in due course, once it has neither a name nor a reader. */
  public void discardIfUnused(Board board) {
    if (board.isListed) {
      return;
    }
    discardAnnex(board.hidden);
    discardAnnex(board.bans);
    board.hidden = null;
    board.bans = null;
    if (!board.isWatched() && board.size() > 0 && board.sealed == null) {
      Collections.addAll(garbage, board.sets);
      if (board.distinct != null) {
        garbage.add(board.distinct.list);
      }
    }
  }

  void discard(SkipList list) {
    garbage.add(list);
  }

  /**
   * Frees as much as has been taken since the last call, so that no rate of writes can outrun the
   * upkeep. No operation may be waiting in the queue.
   */
  public void keepUp() {
    while (!garbage.isEmpty() && memory.bytesInUse() > bytesAtLastCheck) {
      releaseSome();
    }
    bytesAtLastCheck = memory.bytesInUse();
  }

  /** Frees a bounded share of what was discarded, and returns whether more is left. */
  public boolean releaseSome() {
    for (int step = 0; step < RELEASE_STEPS && !garbage.isEmpty(); step++) {
      if (!garbage.getFirst().releaseSome()) {
        garbage.removeFirst();
      }
    }
    return !garbage.isEmpty();
  }
}
