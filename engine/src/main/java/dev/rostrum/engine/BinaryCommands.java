package dev.rostrum.engine;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.Trailers;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.board.PlayerOp;
import dev.rostrum.engine.board.PlayerQueue;
import dev.rostrum.engine.redis.LongCommands;
import java.util.function.Consumer;

/** Runs the frames of Rostrum's own protocol. Owned by the engine's thread. */
final class BinaryCommands implements LongCommands.Binary {
  private final PlayerQueue queue;
  private final PlayerCommands players;
  private final RangeCommands ranges;
  private final DistributionCommands distributions;
  private final BoardCommands boards;
  private final UpkeepCommands upkeep;
  private final ModerationCommands moderation;
  private final PeriodCommands periods;
  private final ImportCommands imports;
  private final SystemCommands system;
  private final Exports exports;
  private final State state;
  private final WireReader body = new WireReader(new byte[0], 0, 0);

  BinaryCommands(State state, PlayerQueue queue, Exports exports, Pacer pacer) {
    this.state = state;
    this.queue = queue;
    this.exports = exports;
    this.system = new SystemCommands(state);
    this.players = new PlayerCommands(state.catalog, state.stamps, queue);
    this.imports = new ImportCommands(state.catalog, players);
    this.ranges = new RangeCommands(state.catalog, state.merge);
    this.distributions = new DistributionCommands(state.catalog);
    this.boards = new BoardCommands(state.catalog);
    this.upkeep = new UpkeepCommands(state.catalog, pacer);
    this.moderation = new ModerationCommands(state, ranges);
    this.periods = new PeriodCommands(state.catalog, pacer);
  }

  /** Runs the frame that has this number within its call. Its reply may wait in the queue. */
  void execute(byte[] frames, int frame, int number, long clock, WireWriter out) {
    try {
      if (Frames.flags(frames, frame) == 0) {
        dispatch(frames, frame, frame + Frames.length(frames, frame), clock, out);
      } else if (admit(frames, frame, number, clock, out)) {
        runOnce(frames, frame, clock, out);
      }
    } catch (RostrumException refusal) {
      refuse(frames, frame, refusal, out);
    }
  }

  private void refuse(byte[] frames, int frame, RostrumException refusal, WireWriter out) {
    queue.flush(out);
    Frames.writeError(out, Frames.id(frames, frame), refusal);
  }

  /**
   * Other calls come and go during the pauses, so the session's bookkeeping is set aside meanwhile.
   */
  @Override
  public void executeSlow(byte[] frames, long clock, WireWriter out) {
    Consumer<WireWriter> keepReply = replies -> {};
    try {
      state.sessions.begin(out);
      if (Frames.flags(frames, 0) == 0 || admit(frames, 0, 0, clock, out)) {
        keepReply = state.sessions.setAside();
        runOnce(frames, 0, clock, out);
      }
    } catch (RostrumException refusal) {
      refuse(frames, 0, refusal, out);
    }
    keepReply.accept(out);
  }

  /** Keys are remembered, and a session's replies kept, in the order of the log. */
  @Override
  public boolean mustFollow(byte[] slow, byte[] frames, int frame) {
    if (Frames.has(slow, 0, Frames.KEYED) && Frames.has(frames, frame, Frames.KEYED)) {
      return true;
    } else if (!Trailers.hasSession(slow, 0)) {
      return false;
    }
    return Frames.code(frames, frame) == Opcode.OPEN_SESSION.code()
        ? state.sessions.isCrowded()
        : Trailers.hasSession(frames, frame)
            && Trailers.session(frames, frame) == Trailers.session(slow, 0);
  }

  /** Returns whether a write with trailers is to run. If not, it has had its first reply again. */
  private boolean admit(byte[] frames, int frame, int number, long clock, WireWriter out) {
    int unused = Trailers.bodyEnd(frames, frame); // refuses trailers that do not fit
    int code = Frames.code(frames, frame);
    if (!Frames.isWrite(frames, frame)
        || code == Opcode.OPEN_SESSION.code()
        || code == Opcode.CLOSE_SESSION.code()) {
      throw ErrorCode.BAD_REQUEST.exception("only a write to a board can have a key or a session");
    }
    if (Frames.has(frames, frame, Frames.SEQUENCED)
        && !state.sessions.admit(frames, frame, number, clock)) {
      queue.flush(out);
      state.sessions.collect(out);
      state.erasures.noteRepeat(clock, state.keys.getWindowMillis());
      state.sessions.repeat(frames, frame, out);
      return false;
    }
    return true;
  }

  private void runOnce(byte[] frames, int frame, long clock, WireWriter out) {
    int bodyEnd = Trailers.bodyEnd(frames, frame);
    if (Frames.has(frames, frame, Frames.KEYED)) {
      queue.flush(out);
      Runnable write =
          () -> {
            dispatch(frames, frame, bodyEnd, clock, out);
            queue.flush(out);
          };
      if (!state.keys.answer(frames, frame, state.catalog.latestMillis(), out, write)) {
        state.erasures.noteRepeat(clock, state.keys.getWindowMillis());
      }
    } else {
      dispatch(frames, frame, bodyEnd, clock, out);
    }
  }

  private void dispatch(byte[] frames, int request, int bodyEnd, long clock, WireWriter out) {
    int id = Frames.id(frames, request);
    body.wrap(frames, request + Frames.HEADER_BYTES, bodyEnd);
    Opcode opcode = Opcode.of(Frames.code(frames, request));
    if (opcode == null) {
      throw ErrorCode.BAD_REQUEST.exception("unknown opcode %d", Frames.code(frames, request));
    }
    int kind =
        switch (opcode) {
          case SCORE -> PlayerOp.SCORE;
          case RANK -> PlayerOp.RANK;
          case TIER_RANK -> PlayerOp.TIER_RANK;
          case STANDING -> PlayerOp.STANDING;
          case SUBMIT -> PlayerOp.SUBMIT;
          case REMOVE -> PlayerOp.REMOVE;
          case SET_METADATA -> PlayerOp.SET_METADATA;
          default -> -1;
        };
    if (kind >= 0) {
      players.enqueue(kind, id, body, clock, out);
      return;
    }
    queue.flush(out);
    int frame = Frames.begin(out, id, Frames.STATUS_OK);
    try {
      if (opcode.isWrite()) {
        state.catalog.arena.keepUp();
        write(opcode, clock, out);
      } else {
        read(opcode, clock, out);
        if (opcode == Opcode.RANKS || opcode == Opcode.FRIENDS || opcode == Opcode.RANK_CHANGES) {
          Limits.checkReplySpace(
              out); // their rows are written by the queue, which cannot stop midway
        }
      }
    } catch (RostrumException refusal) {
      out.truncate(frame);
      throw refusal;
    }
    Frames.end(out, frame);
  }

  private void read(Opcode opcode, long clock, WireWriter out) {
    switch (opcode) {
      case PING -> body.requireEnd();
      case DESCRIBE_BOARD -> boards.describe(body, out);
      case LIST_BOARDS -> boards.list(body, out);
      case RANKS -> players.runBatch(PlayerOp.RANK, body, clock, out);
      case FRIENDS -> players.rankFriends(body, clock, out);
      case PAGE -> ranges.page(body, out);
      case PAGE_FROM -> ranges.pageFromCursor(body, out);
      case TIER_PAGE -> ranges.tierPage(body, out);
      case AT_PERCENTILE -> ranges.atPercentile(body, out);
      case AROUND -> ranges.around(body, out);
      case SCORE_RANGE -> ranges.scoreRange(body, out);
      case COUNT -> ranges.count(body, out);
      case TIER_SIZES -> distributions.tierSizes(body, out);
      case RANK_OF_SCORE -> distributions.rankOfScore(body, out);
      case STATISTICS -> distributions.statistics(body, out);
      case LIST_BANS -> moderation.listBans(body, out);
      case SHOW_PLAYER -> moderation.show(body, out);
      case RANK_CHANGES -> players.rankChanges(body, clock, out);
      case LIST_PERIODS -> periods.list(body, out);
      case SEALED_SINCE -> periods.sealedSince(body, out);
      case IMPORT_PROGRESS -> imports.begin(body, false, out);
      case EXPORT -> exports.nextRows(body, clock, out);
      case BACKUP -> {
        state.sessions.collect(out);
        exports.nextChunk(body, () -> state.image(true), clock, out);
      }
      default -> {
        body.requireEnd();
        throw ErrorCode.BAD_REQUEST.exception("%s needs a server", opcode);
      }
    }
  }

  private void write(Opcode opcode, long clock, WireWriter out) {
    switch (opcode) {
      case CREATE_BOARD -> boards.create(body, out);
      case DROP_BOARD -> boards.drop(body);
      case SUBMIT_BATCH -> players.runBatch(PlayerOp.SUBMIT, body, clock, out);
      case SUBMIT_ALL -> players.submitAll(body, clock, out);
      case CLEAR -> upkeep.clear(body);
      case RENAME -> upkeep.rename(body);
      case EXPIRE -> upkeep.expire(body);
      case COPY -> upkeep.copy(body, out);
      case PRUNE -> upkeep.prune(body, clock, out);
      case MERGE -> upkeep.merge(body, out);
      case SET_BAN -> moderation.setBan(body, clock, out);
      case ERASE -> moderation.erase(body, clock, out);
      case BEGIN_IMPORT -> imports.begin(body, true, out);
      case IMPORT_ROWS -> imports.rows(body, clock, out);
      case END_IMPORT -> imports.end(body);
      case CLOSE_PERIOD, SEAL_PERIOD -> periods.settle(opcode == Opcode.SEAL_PERIOD, body, out);
      case ADVANCE -> periods.advance(body);
      case CONFIGURE -> system.configure(body);
      case SET_ZONE_RULES -> system.setZoneRules(body);
      case LIMIT_BOARD_TIME -> system.limitBoardTime(body, clock);
      case LOCATE_PLAYER -> system.locatePlayer(body);
      case ACCEPT_CLOCK -> system.acceptClock(body);
      case MARK_PURGED -> state.erasures.markPurged(readOnlyNumber(), clock);
      case OPEN_SESSION -> {
        state.sessions.collect(out);
        state.sessions.open(readOnlyNumber(), clock);
      }
      case CLOSE_SESSION -> {
        state.sessions.collect(out);
        state.sessions.close(readOnlyNumber());
      }
      default -> throw new IllegalStateException("nothing runs " + opcode);
    }
  }

  private long readOnlyNumber() {
    long number = body.readLong();
    body.requireEnd();
    return number;
  }
}
