package dev.rostrum.engine.redis;

import dev.rostrum.api.Limits;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.store.RankedSet;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * The commands on whole keys. To them a created board exists while it has players, and they never
 * remove its settings. Owned by the engine's thread.
 */
final class KeyCommands {

  private final Catalog catalog;
  private final Copier copier;

  KeyCommands(Catalog catalog, Copier copier) {
    this.catalog = catalog;
    this.copier = copier;
  }

  static void checkNewKey(int length) {
    Limits.checkCount(length, Limits.MAX_KEY_BYTES, "the key's length in bytes");
  }

  long size(Arguments args, int index) {
    return catalog.find(args.key(index)).size();
  }

  /** Runs EXISTS or DEL. */
  void count(Arguments args, boolean delete, RespWriter reply) {
    for (int i = 1; delete && i < args.count() && args.count() > 2; i++) { // before any has gone
      Catalog.requireNoPeriods(catalog.find(args.key(i)));
    }
    int count = 0;
    for (int i = 1; i < args.count(); i++) {
      Board board = catalog.find(args.key(i));
      count += board.size() > 0 ? 1 : 0;
      if (delete) {
        catalog.clear(board);
      }
    }
    reply.integer(count);
  }

  void flush(Arguments args, RespWriter reply) {
    RedisErrors.checkSyntax(
        args.count() == 1 || (args.count() == 2 && (args.is(1, "SYNC") || args.is(1, "ASYNC"))));
    catalog.all().forEach(catalog::clear);
    reply.ok();
  }

  /** Returns whether the rows moved. */
  boolean rename(Arguments args, boolean replace, long clock) {
    Board source = Catalog.requireNoPeriods(catalog.find(args.key(1)));
    RedisErrors.check(source.size() > 0, "no such key");
    Board target = catalog.find(args.key(2));
    if (target == source || (target.size() > 0 && !replace)) {
      return false;
    }
    if (source.isKey && target.isKey) {
      checkNewKey(args.length(2));
      catalog.touch(source.name());
      catalog.detach(source);
      copier.install(source, args.key(2), source.deadline());
    } else {
      RedisErrors.check(
          source.hiddenSize() == 0 && !source.anyRowHasATail(),
          "that would lose the board's hidden entries, further columns or metadata; use rostrum board rename");
      copier.copy(Span.all(source), args.key(2), source.deadline(), clock);
      catalog.clear(source);
    }
    return true;
  }

  void copy(Arguments args, long clock, RespWriter reply) {
    boolean replace = false;
    for (int i = 3; i < args.count(); i++) {
      if (args.is(i, "REPLACE")) {
        replace = true;
      } else {
        RedisErrors.checkSyntax(args.is(i, "DB") && i + 1 < args.count());
        args.requireFirstDatabase(++i);
      }
    }
    RedisErrors.check(
        !Arrays.equals(args.bytes(1), args.bytes(2)),
        "source and destination objects are the same");
    Board source = catalog.find(args.key(1));
    boolean copies = source.size() > 0 && (replace || size(args, 2) == 0);
    if (copies) {
      copier.copy(Span.all(source), args.key(2), source.deadline(), clock);
    }
    reply.bool(copies);
  }

  void memoryUsage(Arguments args, RespWriter reply) {
    RedisErrors.check(args.is(1, "USAGE"), "of MEMORY, Rostrum offers only USAGE");
    if (args.count() < 3) {
      throw RedisErrors.arity("memory|usage");
    }
    for (int i = 3; i < args.count(); i += 2) {
      RedisErrors.checkSyntax(
          args.is(i, "SAMPLES") && i + 1 < args.count() && args.integer(i + 1) >= 0);
    }
    Board board = catalog.find(args.key(2));
    if (board.size() == 0) {
      reply.nullValue();
    } else {
      reply.integer(
          Catalog.BOARD_BYTES
              + args.length(2)
              + Stream.of(board.sets).mapToLong(RankedSet::estimateBytes).sum());
    }
  }

  void info(Arguments args, RespWriter reply) {
    StringBuilder text = new StringBuilder(args.text(1));
    for (int i = 2; i < args.count(); i++) {
      text.append(text.isEmpty() ? "" : "\r\n");
      if (args.is(i, "MEMORY")) {
        long used = catalog.arena.memory.bytesInUse();
        text.append("# Memory\r\nused_memory:" + used + "\r\nmaxmemory_policy:noeviction\r\n");
      } else {
        long keys = catalog.countFilled();
        text.append("# Keyspace\r\n");
        text.append(
            keys == 0 ? "" : "db0:keys=" + keys + ",expires=" + catalog.countExpiring() + "\r\n");
      }
    }
    reply.verbatim(text.toString());
  }
}
