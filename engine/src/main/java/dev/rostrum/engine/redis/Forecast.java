package dev.rostrum.engine.redis;

import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Series;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Estimates what requests will cost before they are logged: the rows that they go through, and the
 * memory that they may take. It errs on the high side. Owned by the engine's thread.
 */
public final class Forecast {
  /** So few rows that a whole parcel of such commands is quick. */
  private static final int FEW_ROWS = 256;

  /** A new key's objects and first leaf. */
  private static final int BOARD_BYTES = Catalog.BOARD_BYTES + 192;

  /** A row's memory to the bytes that ask for it, at worst. */
  private static final int GROWTH_PER_BYTE = 6;

  /** Stands for the results that are only replied with. */
  private static final BoardName NOWHERE = new BoardName(new byte[Limits.MAX_BOARD_NAME_BYTES]);

  /** The shortest submission in a batch. */
  private static final int ITEM_BYTES = 11;

  private final Catalog catalog;
  private final SpanParser spans;
  private final ReplySizeEstimator replySizes;
  private final BoardProtection protection;
  private final WireReader body = new WireReader(new byte[0], 0, 0);
  private final Arguments args = new Arguments();

  private final Plans plans = new Plans();
  private final Footprint footprint = new Footprint();
  private final BoardName boardName = new BoardName(new byte[0]);
  private long rows;
  private long growth;
  private long carryOverBytes;
  private boolean isTransaction;
  private boolean isWrite;
  private @Nullable Board replacedBoard;

  public Forecast(Catalog catalog) {
    this.catalog = catalog;
    this.spans = new SpanParser(catalog);
    this.replySizes = new ReplySizeEstimator(catalog, plans, spans);
    this.protection = new BoardProtection(catalog, spans);
  }

  /** Whether a command's cost may be far more than its length suggests. Any thread may ask. */
  public static boolean isNeededFor(RedisCommand command, Arguments args) {
    return switch (command) {
      case ZADD, ZREM, ZMSCORE -> args.count() > FEW_ROWS;
      case ZRANGE, ZREVRANGE, ZRANGEBYSCORE, ZREVRANGEBYSCORE, ZRANGEBYLEX, ZREVRANGEBYLEX ->
          !asksForFewRows(command, args);
      case ZRANDMEMBER -> args.count() > 2;
      case ZPOPMIN, ZPOPMAX, BZPOPMIN, BZPOPMAX -> true;
      case ZREMRANGEBYRANK, ZREMRANGEBYSCORE, ZREMRANGEBYLEX, ZMPOP, BZMPOP, ZSCAN -> true;
      case ZUNION, ZINTER, ZDIFF, ZINTERCARD, ZUNIONSTORE, ZINTERSTORE, ZDIFFSTORE -> true;
      case ZRANGESTORE, COPY, RENAME, RENAMENX -> true;
      default -> false;
    };
  }

  static boolean asksForFewRows(RedisCommand command, Arguments args) {
    int count = args.count();
    if (command == RedisCommand.ZREVRANGE
        || (command == RedisCommand.ZRANGE
            && (count == 4 || (count == 5 && args.is(4, "WITHSCORES"))))) {
      long start = args.numberOrNegative(2);
      return start >= 0 && isFew(args.numberOrNegative(3) - start);
    }
    int last = args.is(count - 1, "WITHSCORES") ? count - 2 : count - 1;
    return last >= 6 && args.is(last - 2, "LIMIT") && isFew(args.numberOrNegative(last));
  }

  private static boolean isFew(long rows) {
    return rows >= 0 && rows <= FEW_ROWS;
  }

  /**
   * Returns the most memory that so many requests of so many bytes take, if none needs more care.
   */
  private static long plainGrowth(int requests, int bytes) {
    return (long) requests * BOARD_BYTES + (long) bytes * GROWTH_PER_BYTE;
  }

  /**
   * The same for requests that may be submissions, each of which can add a row to several periods.
   */
  public long boundSubmissionGrowth(int requests, int bytes) {
    return plainGrowth(requests, bytes) * catalog.timetable.getMaxCycleCount();
  }

  /** Forgets what earlier commands were going to store. */
  public void beginBatch() {
    plans.clear();
    replySizes.beginBatch();
  }

  /** Returns the rows that the last frame assessed goes through. */
  public long rows() {
    return rows;
  }

  /** Returns the bytes that it may take, which is 0 for whatever only reads or removes. */
  public long growth() {
    return growth;
  }

  /**
   * Returns the bytes that its carry-over takes. They are not part of {@link #growth}, since they
   * have been reserved.
   */
  public long getCarryOverBytes() {
    return carryOverBytes;
  }

  /** Returns a bound on its reply if it is a pop or a transaction that writes, and otherwise 0. */
  public long getReplyBytes() {
    return replySizes.getBytes();
  }

  public int getMaxReplyBytes() {
    return isTransaction ? RespWriter.MAX_TRANSACTION_REPLY_BYTES : RespWriter.MAX_REPLY_BYTES;
  }

  /**
   * Returns the name of a created board that it would empty or replace through a Redis command, or
   * null.
   */
  public @Nullable BoardName getReplacedBoard() {
    return replacedBoard == null ? null : replacedBoard.root().name();
  }

  /** Looks at one frame, which no long command may be blocking. */
  public void assess(byte[] frames, int frame) {
    rows = 0;
    growth = 0;
    carryOverBytes = 0;
    isTransaction = false;
    isWrite = Frames.isWrite(frames, frame);
    replacedBoard = null;
    replySizes.beginFrame();
    plans.beginFrame();
    add(frames, frame);
  }

  /** Whether a frame may write to a board that keeps a history. */
  public boolean writesHistory(byte[] frames, int frame) {
    return Frames.isWrite(frames, frame)
        && footprint.writesAny(
            frames,
            frame,
            name -> {
              Board board = catalog.peek(catalog.rootName(name));
              return board != null && board.settings.history();
            });
  }

  /** Notes that the last frame will not run. */
  public void retract() {
    plans.retractFrame();
  }

  private void add(byte[] frames, int frame) {
    int length = Frames.length(frames, frame);
    int code = Frames.code(frames, frame);
    if (!Frames.isRedis(frames, frame)) {
      addBinary(frames, frame);
      return;
    }
    RedisCommand command = RedisCommand.of(code);
    if (command == RedisCommand.EXEC_READS || command == RedisCommand.EXEC_WRITES) {
      isTransaction = true;
      for (int inner = frame + Frames.HEADER_BYTES + RedisCommand.EXEC_HEADER_BYTES;
          inner < frame + length;
          inner += Frames.length(frames, inner)) {
        add(frames, inner);
      }
    } else if (command.arity != 0) {
      body.wrap(frames, frame + Frames.HEADER_BYTES, frame + length);
      args.read(body);
      try {
        if (isWrite) {
          replacedBoard =
              replacedBoard != null ? replacedBoard : protection.findAffectedBoard(command, args);
          replySizes.add(command, args, length);
        }
        addCommand(command, length);
      } catch (RostrumException invalid) {
        rows++; // it will be refused at once
      }
    }
  }

  private void addBinary(byte[] frames, int frame) {
    int length = Frames.length(frames, frame);
    Opcode opcode = Opcode.of(Frames.code(frames, frame));
    if (opcode == null || Frames.flags(frames, frame) == Frames.ANSWERED) {
      return;
    }

    body.wrap(frames, frame + Frames.HEADER_BYTES, frame + length);
    try {
      addRequest(opcode, length);
    } catch (RostrumException malformed) {
      rows++; // it will be refused at once
    }
  }

  private void addRequest(Opcode opcode, int length) {
    switch (opcode) {
      case CREATE_BOARD -> growth += plainGrowth(1, length);
      // Each board that has the player may need a place for hidden rows.
      case SET_BAN ->
          growth += plainGrowth(body.readBoolean() ? 2 : 1 + catalog.countCreated(), length);
      case SUBMIT, SUBMIT_BATCH, SET_METADATA -> addSubmissions(1, length);
      case SUBMIT_ALL -> addSubmissions(body.readInt(), length);
      case IMPORT_ROWS -> {
        addSubmissions(1, length);
        Board board = catalog.peek(boardName);
        int newPeriods =
            board != null && board.isRoot() ? Limits.MAX_CYCLES * (1 + length / ITEM_BYTES) : 0;
        growth += plainGrowth(newPeriods, 0);
      }
      case CLOSE_PERIOD, ADVANCE -> {
        Board root = catalog.peek(nextName());
        Series series = root == null ? null : root.series();
        rows += series == null ? 0 : series.settlement.rowsToCarry(Long.MAX_VALUE);
        if (series != null && opcode == Opcode.CLOSE_PERIOD) {
          carryOverBytes = series.settlement.estimateCloseBytes(body.readText());
        }
      }
      case PRUNE -> rows += planned(nextName()).rows();
      case RENAME -> {
        BoardName from = nextName().copy();
        plans.move(from, nextName(), planned(from));
      }
      case COPY -> {
        Plans.Size source = planned(nextName());
        rows += source.rows();
        store(nextName(), source);
      }
      case MERGE -> {
        BoardName target = nextName().copy();
        Plans.Size result = Plans.Size.NONE;
        for (int left = body.readInt(); left > 0; left--) {
          result = result.plus(planned(nextName()));
        }
        rows += result.rows();
        // The target may have dense ranks, which can take as much again.
        store(target, result.plus(new Plans.Size(0, result.rows() * Board.ROW_BYTES, 0)));
      }
      default -> {}
    }
  }

  private void addSubmissions(int boards, int length) {
    growth += boundSubmissionGrowth(1, length);
    for (int left = boards; left > 0; left--) {
      plans.add(
          nextName(),
          new Plans.Size(
              length / ITEM_BYTES, (long) length * GROWTH_PER_BYTE, Limits.MAX_PLAYER_BYTES));
    }
  }

  private BoardName nextName() {
    int length = body.readLength();
    return boardName.pointAt(body.array(), body.skip(length), length);
  }

  private void addCommand(RedisCommand command, int length) {
    rows += args.count() / 2;
    switch (command) {
      case ZADD, ZINCRBY -> {
        growth += boundSubmissionGrowth(1, length);
        plans.add(
            args.key(1),
            new Plans.Size(
                args.count() / 2 - 1, (long) length * GROWTH_PER_BYTE, args.findMaxLength(2)));
      }
      case ZRANGE,
          ZREVRANGE,
          ZRANGEBYSCORE,
          ZREVRANGEBYSCORE,
          ZRANGEBYLEX,
          ZREVRANGEBYLEX,
          ZREMRANGEBYRANK,
          ZREMRANGEBYSCORE,
          ZREMRANGEBYLEX -> {
        long present = catalog.find(args.key(1)).size();
        rows += plannedRows(1, present <= FEW_ROWS ? present : spans.parse(command, args).size());
      }
      case ZPOPMIN, ZPOPMAX, ZMPOP, BZMPOP -> rows += PopRequest.parse(command, args).count();
      case ZRANDMEMBER ->
          rows +=
              args.count() > 2
                  ? (long) Math.min(Integer.MAX_VALUE, Math.abs((double) args.integer(2)))
                  : 0;
      case ZSCAN ->
          rows +=
              Math.min(
                  plannedRows(1, catalog.find(args.key(1)).size()),
                  IntStream.range(3, args.count())
                      .mapToLong(args::numberOrNegative)
                      .reduce(0, Math::max));
      case ZUNION, ZINTER, ZDIFF -> growth += plans.store(NOWHERE, combine(command, 1));
      case ZINTERCARD -> combine(command, 1);
      case ZUNIONSTORE, ZINTERSTORE, ZDIFFSTORE -> {
        Plans.Size result = combine(command, 2);
        store(args.key(1), result);
        if (!catalog.find(args.key(1)).isKey) { // the result is then copied
          growth += plans.store(NOWHERE, result);
        }
      }
      case ZRANGESTORE -> addRangeStore();
      case COPY, RENAME, RENAMENX -> addCopy(command);
      default -> {}
    }
  }

  private void addRangeStore() {
    long taken = spans.parse(RedisCommand.ZRANGESTORE, args).size();
    Plans.Size whole = sizeOf(catalog.find(args.key(2)));
    long bytes = (long) ((double) whole.bytes() * taken / Math.max(1, whole.rows()));
    Plans.Size result = plans.grown(args.key(2), new Plans.Size(taken, bytes, whole.maxIdLength()));
    rows += result.rows();
    store(args.key(1), result);
  }

  private void addCopy(RedisCommand command) {
    Plans.Size source = planned(args.key(1));
    if (command == RedisCommand.COPY
        || !catalog.find(args.key(1)).isKey
        || !catalog.find(args.key(2)).isKey) {
      rows += source.rows();
      store(args.key(2), source);
    }
    if (command != RedisCommand.COPY) {
      plans.move(args.key(1).copy(), args.key(2), source);
    }
  }

  /** Counts in the sources' rows, and returns the most that the result can be. */
  private Plans.Size combine(RedisCommand command, int at) {
    boolean unites = command == RedisCommand.ZUNION || command == RedisCommand.ZUNIONSTORE;
    Plans.Size result = Plans.Size.NONE;
    for (int i = at + 1; i < args.count() && i - at <= args.integer(at); i++) {
      Plans.Size source = planned(args.key(i));
      rows += source.rows();
      result = unites || i == at + 1 ? result.plus(source) : result;
    }
    return result;
  }

  private void store(BoardName name, Plans.Size result) {
    growth += BOARD_BYTES + name.length() + plans.store(name, result);
  }

  private long plannedRows(int key, long presentRows) {
    return plans.grown(args.key(key), new Plans.Size(presentRows, 0, 0)).rows();
  }

  private Plans.Size planned(BoardName name) {
    Board board = catalog.find(name);
    return plans.grown(name, sizeOf(board).plus(sizeOf(board.hidden())).plus(sizeOf(board.bans())));
  }

  private static Plans.Size sizeOf(@Nullable Board board) {
    return board == null
        ? Plans.Size.NONE
        : new Plans.Size(board.size(), board.estimateCopyBytes(), board.getMaxIdLength());
  }
}
