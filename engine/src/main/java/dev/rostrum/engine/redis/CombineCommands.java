package dev.rostrum.engine.redis;

import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Pacer;

/** The commands that combine keys. Owned by the engine's thread. */
final class CombineCommands {
  private final Catalog catalog;
  private final Rows rows;
  private final Copier copier;

  private final Pacer pacer;

  CombineCommands(Catalog catalog, Rows rows, Copier copier, Pacer pacer) {
    this.pacer = pacer;
    this.catalog = catalog;
    this.rows = rows;
    this.copier = copier;
  }

  void count(Arguments args, RespWriter reply) {
    reply.integer(
        new Combination(Combination.Kind.INTER, RedisCommand.ZINTERCARD, args, 1, catalog)
            .count(pacer));
  }

  void list(Combination.Kind kind, RedisCommand command, Arguments args, RespWriter reply) {
    Combination combination = new Combination(kind, command, args, 1, catalog);
    Board result = catalog.arena.newKey(combination.expectedSize());
    try {
      combination.compute(result, pacer);
      rows.writeArray(
          Span.byScore(result, false), Rows.Shape.of(combination.withScores, reply), reply);
    } finally {
      catalog.arena.discardIfUnused(result);
    }
  }

  void store(
      Combination.Kind kind, RedisCommand command, Arguments args, long clock, RespWriter reply) {
    Combination combination = new Combination(kind, command, args, 2, catalog);
    Board result = catalog.arena.newKey(combination.expectedSize());
    try {
      combination.compute(result, pacer);
      if (catalog.find(args.key(1)).isKey) {
        copier.install(result, args.key(1), Board.NEVER);
      } else {
        copier.copy(Span.all(result), args.key(1), Board.NEVER, clock);
      }
      reply.integer(result.size());
    } finally {
      catalog.arena.discardIfUnused(result);
    }
  }
}
