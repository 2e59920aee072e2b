package dev.rostrum.engine.redis;

import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.board.RealScores;
import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.Player;
import dev.rostrum.engine.store.RankedSet;
import dev.rostrum.engine.store.Row;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleBinaryOperator;

/** The arguments of a union, intersection or difference, and its result. Sums are doubles. */
final class Combination {
  /** Which members the result has. */
  enum Kind {
    UNION,
    INTER,
    DIFF
  }

  private record Source(Board board, double weight) {}

  boolean withScores;

  private final Kind kind;
  private final List<Source> sources = new ArrayList<>();

  /** Where the member that was last kept is in each source. */
  private final long[] places;

  private DoubleBinaryOperator aggregate = (a, b) -> zeroIfNaN(a + b);
  private long limit = Long.MAX_VALUE;

  /** Reads the arguments from the number of keys on, which is at 2 in a command that stores. */
  Combination(Kind kind, RedisCommand command, Arguments args, int at, Catalog catalog) {
    this.kind = kind;
    long keys = args.integer(at);
    RedisErrors.check(keys >= 1, "at least 1 input key is needed for '" + command + "' command");
    RedisErrors.checkSyntax(keys < args.count() - at);
    for (int i = at + 1; i <= at + keys; i++) {
      Board source = catalog.find(args.key(i));
      sources.add(new Source(command.writes() ? Catalog.requireUnsealed(source) : source, 1));
    }
    places = new long[sources.size()];
    boolean counts = command == RedisCommand.ZINTERCARD;
    boolean weighs = kind != Kind.DIFF && !counts;
    for (int i = at + 1 + sources.size(); i < args.count(); i++) {
      if (weighs && args.is(i, "WEIGHTS") && i + keys < args.count()) {
        for (int source = 0; source < keys; source++) {
          double weight = ScoreText.real(args, ++i, "weight value is not a float");
          sources.set(source, new Source(sources.get(source).board(), weight));
        }
      } else if (weighs && args.is(i, "AGGREGATE") && i + 1 < args.count()) {
        aggregate = aggregate(args, ++i);
      } else if (counts && args.is(i, "LIMIT") && i + 1 < args.count()) {
        limit = args.integer(++i, 0, "LIMIT can't be negative");
        limit = limit == 0 ? Long.MAX_VALUE : limit;
      } else {
        RedisErrors.checkSyntax(at == 1 && !counts && args.is(i, "WITHSCORES"));
        withScores = true;
      }
    }
    if (kind != Kind.DIFF) { // the smallest leads an intersection, and Redis sums in this order
      sources.sort(Comparator.comparingLong(source -> source.board().size()));
    }
  }

  private static DoubleBinaryOperator aggregate(Arguments args, int index) {
    if (args.is(index, "MIN")) {
      return (a, b) -> b < a ? b : a;
    } else if (args.is(index, "MAX")) {
      return (a, b) -> b > a ? b : a;
    }
    RedisErrors.checkSyntax(args.is(index, "SUM"));
    return (a, b) -> zeroIfNaN(a + b);
  }

  private static double zeroIfNaN(double value) {
    return Double.isNaN(value) ? 0 : value;
  }

  long expectedSize() {
    return sources.get(kind == Kind.UNION ? sources.size() - 1 : 0).board().size();
  }

  /** Returns the size of the intersection, or the limit. */
  long count(Pacer pacer) {
    long count = 0;
    Row row = new Row();
    for (RankedSet set : sources.get(0).board().sets) {
      for (long place = set.select(0);
          place != Place.NOWHERE && count < limit;
          place = set.next(place)) {
        set.load(place, row);
        count += keeps(row.player) ? 1 : 0;
        pacer.did(sources.size());
      }
    }
    return count;
  }

  private boolean keeps(Player member) {
    for (int i = 1; i < sources.size(); i++) {
      places[i] = sources.get(i).board().find(member);
      if ((places[i] == Place.NOWHERE) == (kind == Kind.INTER)) {
        return false;
      }
    }
    return true;
  }

  /** Fills an empty key. */
  void compute(Board result, Pacer pacer) {
    for (Source source : kind == Kind.UNION ? sources : sources.subList(0, 1)) {
      source
          .board()
          .forEachRow(
              row -> {
                if (kind == Kind.UNION || keeps(row.player)) {
                  include(source, row, result);
                }
                pacer.did(kind == Kind.UNION ? 1 : sources.size());
              });
    }
  }

  private void include(Source source, Row row, Board result) {
    double score = zeroIfNaN(source.weight() * Copier.asReal(source.board(), row.score));
    for (int i = 1; kind == Kind.INTER && i < sources.size(); i++) {
      Board other = sources.get(i).board();
      score =
          aggregate.applyAsDouble(score, sources.get(i).weight() * scoreAt(other, places[i], row));
    }
    long place =
        kind == Kind.UNION || sources.size() == 1 ? result.find(row.player) : Place.NOWHERE;
    if (place != Place.NOWHERE) {
      score = aggregate.applyAsDouble(scoreAt(result, place, row), score);
    }
    row.score = result.flipScore(RealScores.encode(score));
    row.time = 0;
    row.tail.clear();
    result.put(place, row, null);
  }

  private static double scoreAt(Board board, long place, Row row) {
    return Copier.asReal(board, board.setOf(row.player).score(place));
  }
}
