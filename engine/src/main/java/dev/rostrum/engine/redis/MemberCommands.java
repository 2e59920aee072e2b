package dev.rostrum.engine.redis;

import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.board.PlayerOp;
import dev.rostrum.engine.board.PlayerQueue;
import dev.rostrum.engine.board.Scoring;
import dev.rostrum.engine.board.Series;
import java.util.Locale;

/**
 * The commands that name members. With one member a command waits in the queue for company; with
 * more it has the queue to itself. Owned by the engine's thread.
 */
final class MemberCommands {
  /** In an operation's tag, beside the protocol: CH, or WITHSCORE. */
  private static final int EXTRA = 1 << 2;

  /** Beside the flags of a {@link PlayerOp}. */
  private static final int COUNT_CHANGED = 1 << 16;

  private static final int INCREMENT = 1 << 17;

  private final Catalog catalog;
  private final PlayerQueue queue;
  private final Pacer pacer;
  private final RespWriter late = new RespWriter(new WireWriter());
  private final PlayerQueue.Replier countReplier = this::replyWithCount;
  private final PlayerQueue.Replier scoreReplier = this::replyWithScore;
  private final PlayerQueue.Replier rankReplier = this::replyWithRank;
  private final PlayerQueue.Replier itemReplier = this::takeItem;
  private long tally;

  MemberCommands(Catalog catalog, PlayerQueue queue, Pacer pacer) {
    this.pacer = pacer;
    this.catalog = catalog;
    this.queue = queue;
  }

  /** Runs ZADD or ZINCRBY. Every argument is checked before anything changes. */
  void add(Arguments args, boolean increment, long clock, RespWriter reply) {
    int flags = increment ? INCREMENT : 0;
    int first = 2;
    for (int option; (option = addOption(args, first)) != 0; first++) {
      flags |= option;
    }
    checkAddOptions(flags, args.count() - first);
    Board board = Catalog.requireWhole(catalog.findTarget(args.key(1)));
    if (board.isRoot()) {
      catalog.seriesOf(board).requireOpen();
    }
    long score = 0;
    for (int i = args.count() - 2; i >= first; i -= 2) {
      score = ScoreText.score(board, args, i);
      if (board.isRoot()) {
        args.member(i + 1, queue.next().row.player);
        Series.checkId(queue.next().row.player);
      }
      if (!board.isKey) {
        checkSubmission(board, args.length(i + 1), score, (flags & INCREMENT) != 0);
      }
    }
    int items = (args.count() - first) / 2;
    if (!board.isListed() && (flags & Scoring.IF_PRESENT) == 0) {
      KeyCommands.checkNewKey(args.length(1));
      board = catalog.arena.newKey(0);
      catalog.install(args.key(1), board, Board.NEVER);
    }
    boolean adds = (flags & INCREMENT) != 0;
    flags |= adds ? Scoring.ADD : Scoring.SET;
    int tag = reply.protocol() | ((flags & COUNT_CHANGED) != 0 ? EXTRA : 0);
    if (items == 1) {
      prepare(PlayerOp.SUBMIT, board, flags, score, tag, args, first + 1);
      queue.accept(adds ? scoreReplier : countReplier, clock, reply.out());
      return;
    }
    int frame = beginItems(reply);
    for (int i = first; i < args.count(); i += 2) {
      board = catalog.current(board);
      prepare(PlayerOp.SUBMIT, board, flags, ScoreText.score(board, args, i), tag, args, i + 1);
      queue.accept(itemReplier, clock, reply.out());
      pacer.did(1);
    }
    endWithTally(frame, reply);
  }

  /** A sum is judged later, but it comes alone. */
  private static void checkSubmission(Board board, int idLength, long value, boolean adds) {
    Limits.checkPlayerLength(idLength);
    if (board.order.extraColumns > 0) {
      board.settings.checkExtraScores(board.name().toString(), 0);
    }
    board.settings.guards().checkValue(value);
    if (!adds) {
      board.settings.guards().checkScore(value);
    }
  }

  private static int addOption(Arguments args, int index) {
    if (index == args.count()
        || args.length(index) == 0
        || args.array()[args.offset(index)] <= '9') {
      return 0;
    }
    return switch (args.text(index).toUpperCase(Locale.ROOT)) {
      case "NX" -> Scoring.IF_ABSENT;
      case "XX" -> Scoring.IF_PRESENT;
      case "GT" -> Scoring.IF_GREATER;
      case "LT" -> Scoring.IF_LESS;
      case "CH" -> COUNT_CHANGED;
      case "INCR" -> INCREMENT;
      default -> 0;
    };
  }

  private static void checkAddOptions(int flags, int rest) {
    RedisErrors.checkSyntax(rest > 0 && rest % 2 == 0);
    RedisErrors.check(
        Integer.bitCount(flags & (Scoring.IF_ABSENT | Scoring.IF_PRESENT)) < 2,
        "XX and NX options at the same time are not compatible");
    RedisErrors.check(
        Integer.bitCount(flags & (Scoring.IF_ABSENT | Scoring.IF_GREATER | Scoring.IF_LESS)) < 2,
        "GT, LT, and/or NX options at the same time are not compatible");
    RedisErrors.check(
        (flags & INCREMENT) == 0 || rest == 2,
        "INCR option supports a single increment-element pair");
  }

  void remove(Arguments args, long clock, RespWriter reply) {
    if (args.count() == 3) {
      prepare(PlayerOp.REMOVE, find(PlayerOp.REMOVE, args), 0, 0, reply.protocol(), args, 2);
      queue.accept(countReplier, clock, reply.out());
      return;
    }
    find(PlayerOp.REMOVE, args); // refuses before the reply begins
    int frame = beginItems(reply);
    queueEach(PlayerOp.REMOVE, args, clock, reply);
    endWithTally(frame, reply);
  }

  void score(Arguments args, long clock, RespWriter reply) {
    prepare(PlayerOp.SCORE, catalog.find(args.key(1)), 0, 0, reply.protocol(), args, 2);
    queue.accept(scoreReplier, clock, reply.out());
  }

  void scores(Arguments args, long clock, RespWriter reply) {
    int frame = beginItems(reply);
    reply.array(args.count() - 2);
    queueEach(PlayerOp.SCORE, args, clock, reply);
    queue.flush(reply.out());
    Frames.end(reply.out(), frame);
  }

  void rank(Arguments args, RedisCommand command, long clock, RespWriter reply) {
    if (args.count() > 4) {
      throw RedisErrors.arity(command.toString());
    }
    RedisErrors.checkSyntax(args.count() == 3 || args.is(3, "WITHSCORE"));
    Board board = catalog.find(args.key(1));
    int flags =
        PlayerOp.POSITION
            | (board.isHighFirst() == (command == RedisCommand.ZREVRANK) ? 0 : PlayerOp.FROM_END);
    int tag = reply.protocol() | (args.count() == 4 ? EXTRA : 0);
    prepare(PlayerOp.RANK, board, flags, 0, tag, args, 2);
    queue.accept(rankReplier, clock, reply.out());
  }

  private Board find(int kind, Arguments args) {
    return kind == PlayerOp.REMOVE
        ? Catalog.requireUnsealed(catalog.findTarget(args.key(1)))
        : catalog.find(args.key(1));
  }

  private void prepare(
      int kind, Board board, int flags, long value, int tag, Arguments args, int member) {
    PlayerOp op = queue.next();
    op.prepare(kind, board, flags, value, 0);
    op.tag = tag;
    args.member(member, op.row.player);
  }

  private void queueEach(int kind, Arguments args, long clock, RespWriter reply) {
    Board board = find(kind, args);
    for (int i = 2; i < args.count(); i++) {
      board = catalog.current(board);
      prepare(kind, board, 0, 0, reply.protocol(), args, i);
      queue.accept(itemReplier, clock, reply.out());
      pacer.did(1);
    }
  }

  private int beginItems(RespWriter reply) {
    queue.flush(reply.out());
    tally = 0;
    return Frames.begin(reply.out(), 0, Frames.STATUS_OK);
  }

  private void takeItem(PlayerOp op, WireWriter out) {
    if (op.kind == PlayerOp.SCORE) {
      writeScore(op, late.use(out, op.tag));
    } else if (counts(op)) {
      tally++;
    }
  }

  private static boolean counts(PlayerOp op) {
    return op.changedBoard() && (op.kind == PlayerOp.REMOVE || !op.found || (op.tag & EXTRA) != 0);
  }

  private void endWithTally(int frame, RespWriter reply) {
    queue.flush(reply.out());
    reply.integer(tally);
    Frames.end(reply.out(), frame);
  }

  private int begin(PlayerOp op, WireWriter out) {
    late.use(out, op.tag & ~EXTRA);
    return Frames.begin(out, 0, Frames.STATUS_OK);
  }

  private void replyWithCount(PlayerOp op, WireWriter out) {
    int frame = begin(op, out);
    late.bool(counts(op));
    Frames.end(out, frame);
  }

  private void replyWithScore(PlayerOp op, WireWriter out) {
    int frame = begin(op, out);
    writeScore(op, late);
    Frames.end(out, frame);
  }

  private static void writeScore(PlayerOp op, RespWriter reply) {
    RostrumException failure = op.failure();
    if (failure != null) {
      reply.error(failure);
    } else if (op.kind == PlayerOp.SUBMIT ? op.outcome() == Scoring.SKIPPED : !op.found) {
      reply.nullValue();
    } else {
      reply.score(op.board, op.score());
    }
  }

  private void replyWithRank(PlayerOp op, WireWriter out) {
    int frame = begin(op, out);
    boolean withScore = (op.tag & EXTRA) != 0;
    RostrumException failure = op.failure();
    if (failure != null) {
      late.error(failure);
    } else if (!op.found && withScore) {
      late.nullArray();
    } else if (!op.found) {
      late.nullValue();
    } else if (withScore) {
      late.array(2);
      late.integer(op.position);
      late.score(op.board, op.score());
    } else {
      late.integer(op.position);
    }
    Frames.end(out, frame);
  }
}
