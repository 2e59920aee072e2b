package dev.rostrum.server;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.redis.Arguments;
import dev.rostrum.engine.redis.RedisCommand;
import dev.rostrum.engine.redis.RedisErrors;
import dev.rostrum.engine.redis.RespWriter;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers one client's commands about its connection and the server. */
final class LocalCommands {
  static final String NO_LUA = "Rostrum does not offer Lua scripts or functions";

  final long clientId;

  private final NodeStatus status;
  private final Runnable snapshotSoon;
  private final Login login;
  private final RespWriter reply = new RespWriter(new WireWriter());
  private int protocol = Frames.RESP2;
  private String clientName = "";

  LocalCommands(NodeStatus status, Runnable snapshotSoon, Login login) {
    this.status = status;
    this.snapshotSoon = snapshotSoon;
    this.login = login;
    this.clientId = status.lastClientId.incrementAndGet();
  }

  int protocol() {
    return protocol;
  }

  /** Returns the refusal of a subcommand that is unknown or has the wrong number of arguments. */
  static @Nullable RostrumException misuse(LocalCommand command, Arguments args) {
    int count = args.count();
    boolean client =
        ((args.is(1, "ID") || args.is(1, "GETNAME")) && count == 2)
            || (args.is(1, "SETNAME") && count == 3)
            || (args.is(1, "SETINFO") && count == 4);
    boolean config = count > 2 && (args.is(1, "GET") || (args.is(1, "SET") && count % 2 == 0));
    String problem = "unknown subcommand or wrong number of arguments; Rostrum offers ";
    if (command == LocalCommand.CLIENT && !client) {
      return RedisErrors.of(problem + "CLIENT ID, GETNAME, SETNAME and SETINFO");
    }
    return command == LocalCommand.CONFIG && !config
        ? RedisErrors.of(problem + "CONFIG GET and SET")
        : null;
  }

  /** Adds the frame that answers a command. */
  void write(LocalCommand command, Arguments args, Parcel target) {
    if (command == LocalCommand.INFO) {
      int frame = RedisCommand.ENGINE_INFO.begin(target.frames, protocol);
      RedisInfo.writeArguments(args, status, target.frames);
      target.endFrame(frame, 0);
      return;
    }
    int frame = RedisCommand.LITERAL.begin(target.frames, protocol);
    reply.use(target.frames, protocol);
    try {
      answer(command, args);
    } catch (RostrumException e) {
      reply.error(e);
    }
    target.endFrame(frame, 0);
  }

  private void answer(LocalCommand command, Arguments args) {
    switch (command) {
      case PING, ECHO -> echo(args);
      case HELLO -> hello(args);
      case CLIENT -> client(args);
      case CONFIG -> RedisConfig.answer(args, status, reply);
      case COMMAND -> describeCommands(args);
      case AUTH -> {
        RedisErrors.checkSyntax(args.count() <= 3);
        if (logIn(args, args.count() - 1, args.count() == 3)) {
          reply.ok();
        }
      }
      case LASTSAVE -> reply.integer(status.lastSnapshot.getEpochSecond());
      case TIME -> {
        Instant now = status.clock.instant();
        reply.array(2);
        reply.bulk(Long.toString(now.getEpochSecond()));
        reply.bulk(Long.toString(now.getLong(ChronoField.MICRO_OF_SECOND)));
      }
      case SELECT -> {
        args.requireFirstDatabase(1);
        reply.ok();
      }
      case FUNCTION, SCRIPT -> {
        RedisErrors.check(args.is(1, "FLUSH"), NO_LUA);
        reply.ok();
      }
      case BGSAVE -> {
        RedisErrors.checkSyntax(args.count() == 1 || (args.count() == 2 && args.is(1, "SCHEDULE")));
        snapshotSoon.run();
        reply.status("Background saving started");
      }
      case RESET -> {
        protocol = Frames.RESP2;
        clientName = "";
        login.end();
        reply.status("RESET");
      }
      default -> reply.ok(); // the session has done the work
    }
  }

  private void echo(Arguments args) {
    if (args.count() > 2) {
      throw RedisErrors.arity("ping");
    } else if (args.count() == 2) {
      reply.bulk(args.bytes(1));
    } else {
      reply.status("PONG");
    }
  }

  private void hello(Arguments args) {
    long version =
        args.count() == 1
            ? protocol
            : args.integer(1, Long.MIN_VALUE, "Protocol version is not an integer or out of range");
    if (version != Frames.RESP2 && version != Frames.RESP3) {
      reply.error("NOPROTO", "unsupported protocol version");
      return;
    }
    String name = clientName;
    for (int i = 2; i < args.count(); i += 2) {
      if (args.is(i, "AUTH")) {
        RedisErrors.check(++i + 1 < args.count(), "Syntax error in HELLO option 'AUTH'");
        if (!logIn(args, i + 1, true)) {
          return;
        }
        continue;
      }
      RedisErrors.check(
          args.is(i, "SETNAME") && i + 1 < args.count(),
          "Syntax error in HELLO option '" + args.text(i) + "'");
      name = checkedName(args.text(i + 1));
    }
    if (!login.isDone()) {
      throw ErrorCode.UNAUTHORIZED.exception(
          "HELLO must be called with the client already authenticated, or with AUTH");
    }
    clientName = name;
    protocol = (int) version;
    reply.use(reply.out(), protocol).map(7);
    Stream.of("server", "redis", "version", RedisInfo.REDIS_VERSION, "proto").forEach(reply::bulk);
    reply.integer(protocol);
    reply.bulk("id");
    reply.integer(clientId);
    Stream.of("mode", "standalone", "role", "master", "modules").forEach(reply::bulk);
    reply.array(0);
  }

  /** Returns whether the token is good, and otherwise replies. Its user's name means nothing. */
  private boolean logIn(Arguments args, int token, boolean hasUser) {
    // As in a Redis without a password, the default user gets in with any.
    RedisErrors.check(
        login.isRequired() || (hasUser && args.text(token - 1).equals("default")),
        "AUTH called without any password configured");
    boolean good = login.present(args.bytes(token));
    if (!good) {
      reply.error("WRONGPASS", "invalid username-password pair or user is disabled.");
    }
    return good;
  }

  private static String checkedName(String name) {
    RedisErrors.check(
        name.chars().allMatch(c -> c > ' ' && c <= '~'),
        "Client names cannot contain spaces, newlines or special characters.");
    return name;
  }

  private void client(Arguments args) {
    if (args.is(1, "ID")) {
      reply.integer(clientId);
    } else if (!args.is(1, "GETNAME")) {
      clientName = args.is(1, "SETNAME") ? checkedName(args.text(2)) : clientName;
      reply.ok();
    } else if (clientName.isEmpty()) {
      reply.nullValue();
    } else {
      reply.bulk(clientName);
    }
  }

  private void describeCommands(Arguments args) {
    if (args.is(1, "COUNT")) {
      reply.integer(CommandName.ALL.size());
    } else if (args.is(1, "LIST") && args.count() == 2) {
      reply.array(CommandName.ALL.size());
      CommandName.ALL.forEach(name -> reply.bulk(name.lowerCase()));
    } else if (args.is(1, "DOCS")) {
      reply.map(0);
    } else {
      RedisErrors.check(args.count() == 1, "of COMMAND, Rostrum offers COUNT, LIST and DOCS");
      reply.array(0);
    }
  }
}
