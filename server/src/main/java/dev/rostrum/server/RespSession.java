package dev.rostrum.server;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.Clusters;
import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.redis.Arguments;
import dev.rostrum.engine.redis.BoardProtection;
import dev.rostrum.engine.redis.Forecast;
import dev.rostrum.engine.redis.RedisCommand;
import dev.rostrum.engine.redis.RedisErrors;
import dev.rostrum.engine.redis.RespWriter;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns one client's commands into the frames of its parcel, and keeps its transaction. A reply of
 * the front end's own travels as a literal, which keeps it in order without ending the parcel.
 */
final class RespSession {
  /** A guess at the rows in a reply whose length only the engine can tell. */
  private static final int UNKNOWN_ROWS = 31;

  private static final int MAX_WATCHED_BYTES = Limits.MAX_FRAME_BYTES;
  private static final int MAX_QUOTED_BYTES = 128;
  private static final int MAX_ANONYMOUS_COMMANDS = 16;
  private static final int USUAL_STALENESS_MILLIS = 1000;

  /** What the engine keeps for a watched key, beside its name. */
  private static final int WATCH_OVERHEAD_BYTES = 128;

  private final Parcel parcel;
  private final LocalCommands local;
  private final Login login;
  private final RespWriter reply = new RespWriter(new WireWriter());

  /** The commands since MULTI, or null outside a transaction. */
  private @Nullable Parcel queued;

  private boolean doomed;
  private long watchedBytes;
  private boolean quit;

  private int anonymousCommands;

  RespSession(Parcel parcel, LocalCommands local, Login login) {
    this.login = login;
    this.parcel = parcel;
    this.local = local;
  }

  long bytesKept() {
    return watchedBytes + (queued == null ? 0 : queued.frames.array().length);
  }

  boolean hasQuit() {
    return quit;
  }

  /** Takes a command, or returns false if it has to be the first of the next parcel. */
  boolean accept(Arguments args) throws ProtocolException {
    CommandName name = CommandName.of(args);
    if (parcel.count > 0 && name != null && name.beginsParcel()) {
      return false;
    }
    anonymousCommands = login.isDone() ? 0 : anonymousCommands + 1;
    quit = anonymousCommands > MAX_ANONYMOUS_COMMANDS;
    RostrumException denial =
        login.isAdmin() || name == null || name.isOpenToAll()
            ? null
            : login.refuse(Scope.neededFor(name, args));
    if (denial != null) {
      parcel.refusals.add(denial.code());
      refuse(denial);
      return true;
    }
    if (name != null && name.local() == LocalCommand.EXEC && args.count() > 1 && queued != null) {
      doomed = true;
      exec();
      return true;
    } else if (name == null || !name.takes(args.count())) {
      refuse(name == null ? unknown(args) : RedisErrors.arity(name.lowerCase()));
      return true;
    }
    RedisCommand command = name.engine();
    if (command == null) {
      return acceptLocal(requireNonNull(name.local()), args);
    }
    if (queued == null && command.blocks()) {
      if (parcel.count > 0) {
        return false;
      }
      parcel.kind = Parcel.Kind.BLOCKING_POP;
    }
    Parcel target = queued == null ? parcel : queued;
    int frame = command.begin(target.frames, local.protocol());
    args.write(1, target.frames);
    target.endFrame(frame, command.listsRows() ? UNKNOWN_ROWS : 0);
    target.protectsBoards |= !login.isAdmin() && BoardProtection.appliesTo(command);
    target.needsForecast |= target.protectsBoards || Forecast.isNeededFor(command, args);
    confirmIfQueued();
    return true;
  }

  private static RostrumException unknown(Arguments args) throws ProtocolException {
    String name = args.text(0).substring(0, Math.min(args.length(0), MAX_QUOTED_BYTES));
    boolean isRequestLine = args.count() == 3 && args.text(2).startsWith("HTTP/");
    return switch (isRequestLine ? "POST" : name.toUpperCase(Locale.ROOT)) {
      // A web page can make a browser send such lines to this port, with commands in the body.
      case "POST", "HOST:" -> throw new ProtocolException("this port does not speak HTTP");
      // Redisson retries these without end if it is told that they are unknown.
      case "EVAL", "EVALSHA", "EVAL_RO", "EVALSHA_RO", "FCALL", "FCALL_RO" ->
          RedisErrors.of(LocalCommands.NO_LUA);
      default ->
          RedisErrors.of(
              "unknown command '"
                  + name
                  + "': Rostrum offers sorted sets only, with no other data types; see COMMAND LIST");
    };
  }

  private boolean acceptLocal(LocalCommand command, Arguments args) {
    boolean saves = command == LocalCommand.SAVE || command == LocalCommand.BGSAVE;
    if (queued != null
        && (saves
            || command == LocalCommand.READONLY
            || command == LocalCommand.READWRITE
            || command == LocalCommand.HELLO
            || command == LocalCommand.AUTH)) {
      refuse(RedisErrors.of("Command not allowed inside a transaction"));
      return true;
    } else if (saves && parcel.count > 0) {
      return false;
    }
    try {
      run(command, args);
    } catch (RostrumException e) {
      literal(out -> out.error(e));
    }
    return true;
  }

  private void run(LocalCommand command, Arguments args) {
    switch (command) {
      case MULTI -> {
        RedisErrors.check(queued == null, "MULTI calls can not be nested");
        queued = new Parcel(Parcel.Recipient.NOBODY);
        doomed = false;
        literal(RespWriter::ok);
      }
      case EXEC -> exec();
      case DISCARD, RESET -> {
        RedisErrors.check(queued != null || command == LocalCommand.RESET, "DISCARD without MULTI");
        parcel.maxStalenessNanos = command == LocalCommand.RESET ? 0 : parcel.maxStalenessNanos;
        queued = null;
        unwatch(parcel);
        local.write(command, args, parcel);
      }
      case READONLY, READWRITE -> {
        parcel.maxStalenessNanos = command == LocalCommand.READWRITE ? 0 : boundOf(args).toNanos();
        literal(RespWriter::ok);
      }
      case WATCH -> watch(args);
      case QUIT -> {
        quit = true;
        literal(RespWriter::ok);
      }
      case SAVE -> {
        parcel.kind = Parcel.Kind.CHORE;
        parcel.endFrame(Frames.begin(parcel.frames, 0, Opcode.SNAPSHOT.code()), 0);
      }
      default -> {
        if (command == LocalCommand.UNWATCH && queued == null) {
          unwatch(parcel);
        }
        RostrumException misuse = LocalCommands.misuse(command, args);
        if (misuse != null) {
          refuse(misuse);
          return;
        }
        local.write(command, args, queued == null ? parcel : queued);
        confirmIfQueued();
      }
    }
  }

  private static Duration boundOf(Arguments readOnly) {
    RedisErrors.checkSyntax(readOnly.count() <= 2);
    long millis =
        readOnly.count() == 1
            ? USUAL_STALENESS_MILLIS
            : readOnly.integer(1, 0, "the bound on staleness must be a number of milliseconds");
    return new Clusters.ReadLocally(Duration.ofMillis(millis)).maxStaleness();
  }

  private void confirmIfQueued() {
    if (queued != null && queued.frames.size() > Limits.MAX_COMMAND_BYTES) {
      refuse(
          RedisErrors.of(
              "the transaction is over the limit of " + Limits.MAX_COMMAND_BYTES + " bytes"));
    } else if (queued != null) {
      literal(out -> out.status("QUEUED"));
      if (doomed) {
        queued.clear();
      }
    }
  }

  private void refuse(RostrumException refusal) {
    doomed = true;
    if (queued != null) {
      queued.clear();
    }
    literal(out -> out.error(refusal));
  }

  private void exec() {
    Parcel commands = queued;
    if (commands == null) {
      throw RedisErrors.of("EXEC without MULTI");
    }
    queued = null;
    if (doomed) {
      unwatch(parcel);
      literal(out -> out.error("EXECABORT", "Transaction discarded because of previous errors."));
      return;
    }
    long watcher = watchedBytes > 0 ? local.clientId : 0;
    parcel.watchedBytes += watchedBytes;
    watchedBytes = 0;
    RedisCommand exec = commands.hasWrites ? RedisCommand.EXEC_WRITES : RedisCommand.EXEC_READS;
    int frame = exec.begin(parcel.frames, local.protocol());
    parcel.frames.writeLong(watcher);
    parcel.frames.writeInt(commands.count);
    parcel.frames.writeRaw(commands.frames.array(), 0, commands.frames.size());
    parcel.endFrame(frame, commands.weight());
    parcel.needsForecast |= commands.needsForecast || commands.count > Parcel.MAX_WEIGHT;
    parcel.protectsBoards |= commands.protectsBoards;
    if (watcher != 0 && commands.hasWrites) {
      parcel.watcher = watcher;
    }
  }

  /** It fills the parcel: the engine must have the watch before its transaction is logged. */
  private void watch(Arguments args) {
    RedisErrors.check(queued == null, "WATCH inside MULTI is not allowed");
    long bytes =
        watchedBytes
            + IntStream.range(1, args.count())
                .mapToLong(i -> args.length(i) + (long) WATCH_OVERHEAD_BYTES)
                .sum();
    watchedBytes = Limits.checkCount(bytes, MAX_WATCHED_BYTES, "the watched keys' length in bytes");
    int frame = RedisCommand.WATCH_KEYS.begin(parcel.frames, local.protocol());
    parcel.frames.writeLong(local.clientId);
    args.write(1, parcel.frames);
    parcel.endFrame(frame, Parcel.MAX_WEIGHT);
    literal(RespWriter::ok);
  }

  /** Returns whether there was a watch to end. */
  boolean unwatch(Parcel target) {
    if (watchedBytes == 0) {
      return false;
    }
    watchedBytes = 0;
    int frame = RedisCommand.UNWATCH_KEYS.begin(target.frames, local.protocol());
    target.frames.writeLong(local.clientId);
    target.endFrame(frame, 0);
    return true;
  }

  private void literal(Consumer<RespWriter> body) {
    int frame = RedisCommand.LITERAL.begin(parcel.frames, local.protocol());
    body.accept(reply.use(parcel.frames, local.protocol()));
    parcel.endFrame(frame, 0);
  }
}
