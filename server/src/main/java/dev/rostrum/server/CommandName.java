package dev.rostrum.server;

import dev.rostrum.engine.redis.Arguments;
import dev.rostrum.engine.redis.RedisCommand;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A name that clients may send, and the one kind of command that it stands for. */
record CommandName(
    String name, int arity, @Nullable RedisCommand engine, @Nullable LocalCommand local) {
  static final List<CommandName> ALL =
      Stream.concat(
              Stream.of(RedisCommand.values())
                  .filter(command -> command.arity != 0)
                  .map(command -> new CommandName(command.name(), command.arity, command, null)),
              Stream.of(LocalCommand.values())
                  .map(command -> new CommandName(command.name(), command.arity, null, command)))
          .toList();

  private static final CommandName[][] BY_LENGTH =
      IntStream.rangeClosed(
              0, ALL.stream().mapToInt(each -> each.name.length()).max().orElseThrow())
          .mapToObj(
              length ->
                  ALL.stream()
                      .filter(each -> each.name.length() == length)
                      .toArray(CommandName[]::new))
          .toArray(CommandName[][]::new);

  static @Nullable CommandName of(Arguments args) {
    if (args.length(0) < BY_LENGTH.length) {
      for (CommandName candidate : BY_LENGTH[args.length(0)]) {
        if (args.is(0, candidate.name)) {
          return candidate;
        }
      }
    }
    return null;
  }

  /** Whether it works before authentication. */
  boolean isOpenToAll() {
    return local == LocalCommand.AUTH || local == LocalCommand.HELLO || local == LocalCommand.QUIT;
  }

  /** Whether it changes what holds for a whole parcel: the token, or the bound on staleness. */
  boolean beginsParcel() {
    return local == LocalCommand.READONLY
        || local == LocalCommand.AUTH
        || local == LocalCommand.HELLO
        || local == LocalCommand.RESET;
  }

  boolean takes(int arguments) {
    return arity < 0 ? arguments >= -arity : arguments == arity;
  }

  String lowerCase() {
    return name.toLowerCase(Locale.ROOT);
  }
}
