package dev.rostrum.engine.redis;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.board.PlayerQueue;
import dev.rostrum.engine.board.Stamps;
import java.util.random.RandomGenerator;

/**
 * Runs the frames of Redis commands. A frame's body is the arguments, each after its length, and a
 * reply's body is RESP. The front end has checked the arity. Owned by the engine's thread.
 */
public final class RedisCommands {
  private final Catalog catalog;
  private final PlayerQueue queue;
  private final MemberCommands members;
  private final SpanParser spans;
  private final Rows rows;
  private final Copier copier;
  private final Pacer pacer;
  private final PopCommands pops;
  private final CombineCommands combine;
  private final BrowseCommands browse;
  private final KeyCommands keys;
  private final ExpiryCommands expiry;
  private final Watches watches;
  private final WireReader body = new WireReader(new byte[0], 0, 0);
  private final Arguments args = new Arguments();
  private final RespWriter reply = new RespWriter(new WireWriter());
  private boolean inTransaction;

  public RedisCommands(
      Catalog catalog,
      Stamps stamps,
      PlayerQueue queue,
      Watches watches,
      RandomGenerator random,
      Pacer pacer) {
    this.catalog = catalog;
    this.queue = queue;
    this.watches = watches;
    this.pacer = pacer;
    this.rows = new Rows(catalog, pacer);
    this.copier = new Copier(catalog, stamps, rows, pacer);
    this.members = new MemberCommands(catalog, queue, pacer);
    this.spans = new SpanParser(catalog);
    this.pops = new PopCommands(catalog, rows);
    this.combine = new CombineCommands(catalog, rows, copier, pacer);
    this.browse = new BrowseCommands(catalog, rows, random, pacer);
    this.keys = new KeyCommands(catalog, copier);
    this.expiry = new ExpiryCommands(catalog);
  }

  public void restateWatch(long client, WireWriter frames) {
    watches.restate(client, frames);
  }

  /** Runs one frame. Its reply may wait in the queue. */
  public void execute(byte[] frames, int frame, long clock, WireWriter out) {
    pacer.did(1);
    RedisCommand command = RedisCommand.of(Frames.code(frames, frame));
    body.wrap(frames, frame + Frames.HEADER_BYTES, frame + Frames.length(frames, frame));
    reply.use(out, Frames.flags(frames, frame));
    if (command.arity != 0 || command == RedisCommand.ENGINE_INFO) {
      args.read(body);
    }
    try {
      switch (command) {
        case ZADD, ZINCRBY -> members.add(args, command == RedisCommand.ZINCRBY, clock, reply);
        case ZRANK, ZREVRANK -> members.rank(args, command, clock, reply);
        case ZSCORE -> members.score(args, clock, reply);
        case ZMSCORE -> members.scores(args, clock, reply);
        case ZREM -> members.remove(args, clock, reply);
        default -> runAlone(command, clock, out);
      }
    } catch (RostrumException refusal) {
      queue.flush(out);
      int error = Frames.begin(out, 0, Frames.STATUS_OK);
      reply.error(refusal);
      Frames.end(out, error);
    }
  }

  private void runAlone(RedisCommand command, long clock, WireWriter out) {
    queue.flush(out);
    catalog.arena.keepUp();
    int frame = Frames.begin(out, 0, Frames.STATUS_OK);
    int status = Frames.STATUS_OK;
    if (!inTransaction) {
      reply.writeReplyStart = command.writes() ? frame : RespWriter.NO_WRITE;
    }
    try {
      switch (command) {
        case BZPOPMIN, BZPOPMAX ->
            status =
                pops.blockingPop(args, command == RedisCommand.BZPOPMAX, !inTransaction, reply);
        case ZMPOP, BZMPOP -> status = pops.multiPop(args, command.blocks(), !inTransaction, reply);
        default -> runOnSortedSets(command, clock);
      }
    } catch (RostrumException refusal) {
      out.truncate(frame);
      throw refusal;
    }
    Frames.setCode(out.array(), frame, status);
    Frames.end(out, frame);
  }

  private void runOnSortedSets(RedisCommand command, long clock) {
    switch (command) {
      case ZCARD -> reply.integer(keys.size(args, 1));
      case ZCOUNT, ZLEXCOUNT -> reply.integer(spans.parse(command, args).size());
      case ZRANGE, ZREVRANGE, ZRANGEBYSCORE, ZREVRANGEBYSCORE, ZRANGEBYLEX, ZREVRANGEBYLEX -> {
        Span span = spans.resolve(command, args, pacer);
        rows.writeArray(span, Rows.Shape.of(spans.withScores, reply), reply);
      }
      case ZRANGESTORE -> {
        Span span = spans.resolve(command, args, pacer);
        copier.copy(span, args.key(1), Board.NEVER, clock);
        reply.integer(span.size());
      }
      case ZREMRANGEBYRANK, ZREMRANGEBYSCORE, ZREMRANGEBYLEX -> {
        Span span = spans.resolve(command, args, pacer);
        rows.remove(span);
        reply.integer(span.size());
      }
      case ZPOPMIN, ZPOPMAX -> pops.pop(args, command == RedisCommand.ZPOPMAX, reply);
      case ZUNION -> combine.list(Combination.Kind.UNION, command, args, reply);
      case ZINTER -> combine.list(Combination.Kind.INTER, command, args, reply);
      case ZDIFF -> combine.list(Combination.Kind.DIFF, command, args, reply);
      case ZUNIONSTORE -> combine.store(Combination.Kind.UNION, command, args, clock, reply);
      case ZINTERSTORE -> combine.store(Combination.Kind.INTER, command, args, clock, reply);
      case ZDIFFSTORE -> combine.store(Combination.Kind.DIFF, command, args, clock, reply);
      case ZINTERCARD -> combine.count(args, reply);
      case ZRANDMEMBER -> browse.randomMembers(args, reply);
      case ZSCAN -> browse.scanMembers(args, reply);
      default -> runOnKeys(command, clock);
    }
  }

  private void runOnKeys(RedisCommand command, long clock) {
    switch (command) {
      case EXISTS, DEL, UNLINK -> keys.count(args, command != RedisCommand.EXISTS, reply);
      case TYPE -> reply.status(keys.size(args, 1) > 0 ? "zset" : "none");
      case KEYS -> browse.keys(args, reply);
      case SCAN -> browse.scanKeys(args, reply);
      case DBSIZE -> reply.integer(catalog.countFilled());
      case MEMORY -> keys.memoryUsage(args, reply);
      case FLUSHDB, FLUSHALL -> keys.flush(args, reply);
      case COPY -> keys.copy(args, clock, reply);
      case RENAMENX -> reply.bool(keys.rename(args, false, clock));
      case RENAME -> {
        keys.rename(args, true, clock);
        reply.ok();
      }
      case EXPIRE -> expiry.expire(command, args, ExpiryCommands.SECONDS, true, reply);
      case PEXPIRE -> expiry.expire(command, args, ExpiryCommands.MILLIS, true, reply);
      case EXPIREAT -> expiry.expire(command, args, ExpiryCommands.SECONDS, false, reply);
      case PEXPIREAT -> expiry.expire(command, args, ExpiryCommands.MILLIS, false, reply);
      case PERSIST -> expiry.persist(args, reply);
      case TTL -> expiry.timeLeft(args, ExpiryCommands.SECONDS, EpochNanos.toMillis(clock), reply);
      case PTTL -> expiry.timeLeft(args, ExpiryCommands.MILLIS, EpochNanos.toMillis(clock), reply);
      case EXPIRETIME -> expiry.timeLeft(args, ExpiryCommands.SECONDS, 0, reply);
      case PEXPIRETIME -> expiry.timeLeft(args, ExpiryCommands.MILLIS, 0, reply);
      default -> runForFrontEnd(command, clock);
    }
  }

  /** Apart from the first three, these have an empty reply. */
  private void runForFrontEnd(RedisCommand command, long clock) {
    switch (command) {
      case LITERAL -> reply.out().writeRaw(body.array(), body.position(), body.remaining());
      case ENGINE_INFO -> keys.info(args, reply);
      case EXEC_READS, EXEC_WRITES -> runTransaction(clock, reply.out());
      case WATCH_KEYS -> watches.watch(body);
      case UNWATCH_KEYS -> watches.end(body.readLong());
      case RESTATE_WATCH -> watches.restore(body);
      case TICK -> {}
      default -> throw new IllegalStateException("nothing runs " + command);
    }
  }

  private void runTransaction(long clock, WireWriter out) {
    long client = body.readLong();
    int commands = body.readInt();
    if (!watches.end(client)) {
      reply.nullArray();
      return;
    }
    int start = out.size();
    reply.array(commands);
    boolean overflowed = false;
    byte[] frames = body.array();
    int replies = out.size();
    inTransaction = true;
    for (int frame = body.position(), end = frame + body.remaining();
        frame < end;
        frame += Frames.length(frames, frame)) {
      execute(frames, frame, clock, out);
      if (out.size() - replies > RespWriter.MAX_TRANSACTION_REPLY_BYTES) {
        overflowed = true;
        out.truncate(replies);
      }
    }
    queue.flush(out);
    inTransaction = false;
    if (overflowed) {
      out.truncate(start);
      throw ErrorCode.LIMIT_EXCEEDED.exception(
          reply.writeReplyStart == RespWriter.NO_WRITE
              ? "the reply would be over %d MiB; ask for fewer rows"
              : "the transaction has run, but its reply is over %d MiB",
          RespWriter.MAX_TRANSACTION_REPLY_BYTES >> 20);
    }
    out.truncate(Frames.joinBodies(out.array(), replies, out.size()));
  }
}
