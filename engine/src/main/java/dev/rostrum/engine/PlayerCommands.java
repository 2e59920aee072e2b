package dev.rostrum.engine;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.SubmitFlags;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Period;
import dev.rostrum.engine.board.PlayerOp;
import dev.rostrum.engine.board.PlayerQueue;
import dev.rostrum.engine.board.Series;
import dev.rostrum.engine.board.Stamps;
import dev.rostrum.engine.board.UndoLog;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The binary requests that name players. Single ones wait in the queue for company; a request for
 * many players has the queue to itself. Owned by the engine's thread.
 */
final class PlayerCommands {
  private final Catalog catalog;
  private final Stamps stamps;
  private final PlayerQueue queue;
  private final UndoLog undo = new UndoLog();
  private final FriendList friends = new FriendList();

  /** The boards of a request for many players: one for them all, or one each. */
  private final List<Board> boards = new ArrayList<>();

  private final PlayerQueue.Replier singleReplier = PlayerCommands::replyAlone;
  private final PlayerQueue.Replier itemReplier =
      new PlayerQueue.Replier() {
        @Override
        public void reply(PlayerOp op, WireWriter out) {
          replyToItem(op, out);
        }

        @Override
        public void alsoRan(PlayerOp op) {
          op.recordUndo(undo);
        }
      };

  /** The flags of an import's rows, or 0 for any other request. */
  private int importFlags;

  private final Set<Period> periodsImported = new HashSet<>();
  private int rowsThatMissed;

  private @Nullable RostrumException batchFailure;
  private int itemsAnswered;

  PlayerCommands(Catalog catalog, Stamps stamps, PlayerQueue queue) {
    this.catalog = catalog;
    this.stamps = stamps;
    this.queue = queue;
  }

  /** Takes a request about one player. Its reply may wait in the queue. */
  void enqueue(int kind, int requestId, WireReader in, long clock, WireWriter out) {
    decode(kind, readBoard(kind, in), in, clock).tag = requestId;
    in.requireEnd();
    queue.accept(singleReplier, clock, out);
  }

  private Board readBoard(int kind, WireReader in) {
    if (kind >= PlayerOp.REMOVE) {
      return BoardCommands.requireWritable(catalog.readTarget(in), kind == PlayerOp.SUBMIT);
    }
    Board board = catalog.read(in);
    if (kind == PlayerOp.TIER_RANK) {
      return BoardCommands.requireTiers(board);
    }
    return kind > PlayerOp.RANK ? BoardCommands.requireCreated(board) : board;
  }

  private PlayerOp decode(int kind, Board board, WireReader in, long clock) {
    PlayerOp op = queue.next();
    int flags = kind == PlayerOp.SUBMIT ? in.readByte() : 0;
    if ((flags & ~SubmitFlags.ALL) != 0) {
      throw ErrorCode.BAD_REQUEST.exception("unknown submission flags %d", flags);
    }
    op.row.player.read(in, board.isKey);
    if (kind == PlayerOp.SUBMIT && board.series() != null) {
      Series.checkId(op.row.player);
    }
    long value = kind == PlayerOp.SUBMIT ? in.readLong() : 0;
    long time = 0;
    if ((flags & SubmitFlags.DATED) != 0) {
      time = in.readLong();
      Limits.checkEventTime(time, clock);
    }
    op.prepare(kind, board, flags | importFlags, value, time);
    if ((flags & SubmitFlags.EXTRA_VALUES) != 0) {
      Entries.readExtraScores(board, in, op.scoring.given);
    } else if (kind == PlayerOp.SUBMIT && board.order.extraColumns > 0) {
      Entries.checkExtraScores(board, 0);
    }
    if ((flags & SubmitFlags.METADATA) != 0 || kind == PlayerOp.SET_METADATA) {
      Entries.readMetadata(board, in, op.scoring.given);
    }
    if ((flags & SubmitFlags.REASON) != 0) {
      op.scoring.reason = Entries.readReason(in);
    }
    return op;
  }

  private static void replyAlone(PlayerOp op, WireWriter out) {
    RostrumException failure = op.failure();
    if (failure != null) {
      Frames.writeError(out, op.tag, failure);
    } else {
      int frame = Frames.begin(out, op.tag, Frames.STATUS_OK);
      Results.write(op, out);
      Frames.end(out, frame);
    }
  }

  /**
   * Runs a request for many players of one board. For this and all below, the queue must be empty.
   */
  void runBatch(int kind, WireReader in, long clock, WireWriter out) {
    runBatch(kind, readBoard(kind, in), in, clock, out);
  }

  /** Replies with the number of rows that missed a period, and returns that of all. */
  int importRows(Board board, int flags, WireReader in, long clock, WireWriter out) {
    importFlags = flags;
    rowsThatMissed = 0;
    try {
      runBatch(PlayerOp.SUBMIT, board, in, clock, out);
      Series series = board.series();
      if (series != null) {
        series.settlement.hold(periodsImported);
      }
    } finally {
      importFlags = 0;
      periodsImported.clear();
    }
    out.writeInt(rowsThatMissed);
    return itemsAnswered;
  }

  /** Replies with the players' ranks in a period, and then with those in the one before. */
  void rankChanges(WireReader in, long clock, WireWriter out) {
    Board board = catalog.read(in);
    Series series = PeriodCommands.requireSeries(board);
    int players = in.position();
    runBatch(PlayerOp.RANK, board, in, clock, out);
    in.wrap(in.array(), players, in.position());
    runBatch(PlayerOp.RANK, series.boardBefore(board), in, clock, out);
  }

  private void runBatch(int kind, Board board, WireReader in, long clock, WireWriter out) {
    boards.clear();
    boards.add(board);
    int items =
        Limits.checkCount(
            in.readInt(),
            board.series() == null ? Limits.MAX_BATCH_ITEMS : Limits.MAX_PERIODIC_BATCH_ITEMS,
            "the number of items");
    if (checkItems(kind, items, in, clock)) {
      throw ErrorCode.BAD_REQUEST.exception("a submission in a batch cannot ask for ranks");
    }
    runItems(kind, items, in, itemReplier, clock, out);
  }

  void submitAll(WireReader in, long clock, WireWriter out) {
    int items = Limits.checkCount(in.readInt(), Limits.MAX_BOARDS_AT_ONCE, "the number of parts");
    boards.clear();
    while (boards.size() < items) {
      boards.add(readBoard(PlayerOp.SUBMIT, in));
    }
    checkItems(PlayerOp.SUBMIT, items, in, clock);
    runItems(PlayerOp.SUBMIT, items, in, itemReplier, clock, out);
  }

  void rankFriends(WireReader in, long clock, WireWriter out) {
    boards.clear();
    boards.add(catalog.read(in));
    int items = Limits.checkCount(in.readInt(), Limits.MAX_FRIENDS, "the number of friends");
    checkItems(PlayerOp.RANK, items, in, clock);
    friends.begin(boards.get(0));
    runItems(PlayerOp.RANK, items, in, friends, clock, out);
    friends.write(boards.get(0), out);
  }

  /**
   * Decodes every item before any runs, and leaves the reader where it was. Returns whether any
   * asks for ranks.
   */
  private boolean checkItems(int kind, int items, WireReader in, long clock) {
    int start = in.position();
    boolean wantsRanks = false;
    for (int item = 0; item < items; item++) {
      wantsRanks |= decode(kind, boardOf(item), in, clock).wantsRanks();
    }
    in.requireEnd();
    in.wrap(in.array(), start, in.position());
    return wantsRanks;
  }

  private Board boardOf(int item) {
    int index = Math.min(item, boards.size() - 1);
    Board board = boards.get(index);
    if (!board.isListed()) {
      boards.set(index, catalog.current(board));
    }
    return boards.get(index);
  }

  /** All or nothing. */
  private void runItems(
      int kind, int items, WireReader in, PlayerQueue.Replier replier, long clock, WireWriter out) {
    for (int i = 0; kind == PlayerOp.SUBMIT && i < boards.size(); i++) {
      catalog.touch(boards.get(i).name()); // how far a failing batch gets depends on the partitions
    }
    long lastStamp = stamps.last;
    undo.clear();
    int historyMark = catalog.history.backlog.mark();
    batchFailure = null;
    itemsAnswered = 0;
    for (int item = 0; item < items && batchFailure == null; item++) {
      decode(kind, boardOf(item), in, clock);
      queue.accept(replier, clock, out);
      if (importFlags != 0 && boards.get(0).isRoot()) {
        periodsImported.addAll(queue.takers);
      }
    }
    queue.flush(out);
    catalog.history.backlog.settle(historyMark, batchFailure == null);
    if (batchFailure != null) {
      undo.rollBack(catalog);
      stamps.last = lastStamp;
      throw batchFailure;
    }
  }

  private void replyToItem(PlayerOp op, WireWriter out) {
    op.recordUndo(undo);
    itemsAnswered++;
    RostrumException failure = op.failure();
    if (failure == null && importFlags != 0) {
      rowsThatMissed += op.missed.isEmpty() ? 0 : 1;
    } else if (failure == null) {
      Results.write(op, out);
    } else if (batchFailure == null) {
      batchFailure =
          failure
              .code()
              .exception(
                  "item %d, on board '%s': %s",
                  itemsAnswered, op.board.name(), failure.getMessage());
    }
  }
}
