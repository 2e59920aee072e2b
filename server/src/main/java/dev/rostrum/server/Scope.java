package dev.rostrum.server;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.engine.redis.Arguments;
import dev.rostrum.engine.redis.RedisCommand;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a token allows. Each includes those before it. */
enum Scope {
  READ,
  WRITE,
  ADMIN;

  static Scope neededFor(Opcode opcode) {
    return switch (opcode) {
      case CREATE_BOARD, DROP_BOARD, CLEAR, RENAME, COPY, EXPIRE, PRUNE, MERGE -> ADMIN;
      case SET_BAN, LIST_BANS, SHOW_PLAYER, ERASE, PURGE, MARK_PURGED, SNAPSHOT, BACKUP -> ADMIN;
      case CLOSE_PERIOD, SEAL_PERIOD, BEGIN_IMPORT, IMPORT_ROWS, END_IMPORT, ADVANCE -> ADMIN;
      case IMPORT_PROGRESS, PLAYER_HISTORY, PAST_STANDINGS, REFORM_CLUSTER -> ADMIN;
      case DELETE_RECOVERY_FILES, LIST_ERASURES, BACKUP_HISTORY -> ADMIN;
      case CONFIGURE, SET_ZONE_RULES, LIMIT_BOARD_TIME, LOCATE_PLAYER, ACCEPT_CLOCK -> ADMIN;
      default -> opcode.isWrite() ? WRITE : READ;
    };
  }

  static Scope neededFor(CommandName name, Arguments args) {
    RedisCommand command = name.engine();
    if (command != null) {
      return command == RedisCommand.FLUSHDB || command == RedisCommand.FLUSHALL
          ? ADMIN
          : command.writes() ? WRITE : READ;
    }
    boolean administers =
        name.local() == LocalCommand.SAVE
            || name.local() == LocalCommand.BGSAVE
            || (name.local() == LocalCommand.CONFIG && args.is(1, "SET"));
    return administers ? ADMIN : READ;
  }

  /** Returns why this scope is not enough, or null if it is. */
  @Nullable RostrumException refuse(Scope needed) {
    return compareTo(needed) >= 0
        ? null
        : ErrorCode.FORBIDDEN.exception(
            "this needs a token with %s scope, and yours has %s", needed, this);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
