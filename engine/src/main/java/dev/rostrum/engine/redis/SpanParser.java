package dev.rostrum.engine.redis;

import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Pacer;
import org.jspecify.annotations.Nullable;

/** Finds the rows that a command on a range names. Owned by one thread. */
final class SpanParser {
  /** Whether the last command parsed asks for scores. */
  boolean withScores;

  private final Catalog catalog;
  private final Bounds bounds;

  // The argument indexes of the last command's bounds if they were members, and otherwise 0.
  private int minMemberIndex;
  private int maxMemberIndex;

  SpanParser(Catalog catalog) {
    this.catalog = catalog;
    this.bounds = new Bounds(catalog);
  }

  /** Returns the rows to read or remove. Unlike {@link #parse}, it may go through all of them. */
  Span resolve(RedisCommand command, Arguments args, Pacer pacer) {
    Span span = parse(command, args);
    return minMemberIndex == 0
        ? span
        : bounds.trimToMemberBounds(span, args, minMemberIndex, maxMemberIndex, pacer);
  }

  Span parse(RedisCommand command, Arguments args) {
    return switch (command) {
      case ZRANGE -> withOptions(args, 1, null, false);
      case ZRANGESTORE -> withOptions(args, 2, null, false);
      case ZREVRANGE -> withOptions(args, 1, Bounds.By.RANK, true);
      case ZRANGEBYSCORE, ZCOUNT, ZREMRANGEBYSCORE -> withOptions(args, 1, Bounds.By.SCORE, false);
      case ZREVRANGEBYSCORE -> withOptions(args, 1, Bounds.By.SCORE, true);
      case ZRANGEBYLEX, ZLEXCOUNT, ZREMRANGEBYLEX -> withOptions(args, 1, Bounds.By.LEX, false);
      case ZREVRANGEBYLEX -> withOptions(args, 1, Bounds.By.LEX, true);
      case ZREMRANGEBYRANK -> withOptions(args, 1, Bounds.By.RANK, false);
      default -> throw new IllegalArgumentException(command + " has no range");
    };
  }

  /** ZRANGE's options choose the bounds; an older command's name does. */
  private Span withOptions(
      Arguments args, int key, Bounds.@Nullable By fixed, boolean fixedDescending) {
    Bounds.By by = fixed;
    boolean descending = fixedDescending;
    long offset = 0;
    long limit = -1;
    withScores = false;
    for (int i = key + 3; i < args.count(); i++) {
      if (key == 1 && args.is(i, "WITHSCORES")) {
        withScores = true;
      } else if (args.is(i, "LIMIT") && i + 2 < args.count()) {
        offset = args.integer(++i);
        limit = args.integer(++i);
      } else if (fixed == null && !descending && args.is(i, "REV")) {
        descending = true;
      } else {
        RedisErrors.checkSyntax(by == null && (args.is(i, "BYSCORE") || args.is(i, "BYLEX")));
        by = args.is(i, "BYLEX") ? Bounds.By.LEX : Bounds.By.SCORE;
      }
    }
    by = by == null ? Bounds.By.RANK : by;
    RedisErrors.check(
        limit == -1 || by != Bounds.By.RANK,
        "syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
    RedisErrors.check(
        !withScores || by != Bounds.By.LEX,
        "syntax error, WITHSCORES not supported in combination with BYLEX");
    minMemberIndex = by != Bounds.By.LEX ? 0 : descending ? key + 2 : key + 1;
    maxMemberIndex = by != Bounds.By.LEX ? 0 : descending ? key + 1 : key + 2;
    Span span = bounds.find(catalog.find(args.key(key)), by, args, key + 1, descending);
    return by == Bounds.By.RANK
        ? span
        : span.slice(offset < 0 ? span.size() : offset, limit < 0 ? span.size() : limit);
  }
}
