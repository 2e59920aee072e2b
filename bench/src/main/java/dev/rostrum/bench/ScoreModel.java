package dev.rostrum.bench;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Every player's score, to check answers against. Adds commute, so the order in which connections
 * were served does not matter. Servers break ties differently, so a rank may be any of its tie's.
 */
final class ScoreModel {
  private final Population population;
  private final long[] scores;

  /** Writes wait here: applied in bulk, their cache misses overlap and do not slow the load. */
  private final int[] pendingPlayers = new int[1024];

  private final long[] pendingValues = new long[pendingPlayers.length];
  private int pending;

  /** The rank counts the players with scores under the ceiling. */
  private record Claim(long score, long rank, long ceiling, Answer source) {
    Claim(long score, long rank, Answer source) {
      this(score, rank, Long.MAX_VALUE, source);
    }
  }

  ScoreModel(Population population) {
    this.population = population;
    this.scores = new long[population.players()];
  }

  void add(int player, long value) {
    pendingPlayers[pending] = player;
    pendingValues[pending++] = value;
    if (pending == pendingPlayers.length) {
      settle();
    }
  }

  private void settle() {
    for (int i = 0; i < pending; i++) {
      scores[pendingPlayers[i]] += pendingValues[i];
    }
    pending = 0;
  }

  /** Throws unless every answer is right. No write may have been under way. */
  void check(List<Answer> answers) {
    settle();
    answers.stream()
        .flatMap(this::claims)
        .collect(Collectors.groupingBy(claim -> population.boardOf(claim.source().player())))
        .forEach(this::checkRanks);
  }

  private Stream<Claim> claims(Answer answer) {
    long own = scores[answer.player()];
    List<Long> given = answer.scores();
    if (answer.operation() == Operation.RANK) {
      return Stream.of(new Claim(own, answer.rank(), answer));
    } else if (answer.operation() == Operation.SCORE) {
      require(given.equals(List.of(own)), answer);
      return Stream.empty();
    } else if (answer.operation() == Operation.TIER) {
      return Stream.of(new Claim(own, answer.rank(), population.tierCeiling(own), answer));
    } else if (answer.operation() == Operation.FRIENDS) {
      require(
          given.equals(
              IntStream.range(0, Traffic.FRIENDS)
                  .map(i -> Traffic.friend(population, answer.player(), i))
                  .distinct()
                  .mapToObj(friend -> scores[friend])
                  .sorted(Comparator.reverseOrder())
                  .toList()),
          answer);
      return Stream.of(new Claim(given.get(0), answer.rank(), answer));
    } else if (answer.operation() == Operation.STANDING) {
      require(given.contains(own), answer);
    } else if (answer.operation() == Operation.AROUND) {
      require(!given.isEmpty(), answer);
    } else {
      long rows = Math.min(answer.operation().rows, population.boardSize() - answer.value());
      require(answer.rank() == answer.value() + 1 && given.size() == rows, answer);
    }
    return IntStream.range(0, given.size())
        .mapToObj(i -> new Claim(given.get(i), answer.rank() + i, answer));
  }

  private void checkRanks(int board, List<Claim> claims) {
    long[] cuts =
        claims.stream()
            .flatMapToLong(
                claim -> LongStream.of(claim.score(), claim.score() + 1, claim.ceiling()))
            .sorted()
            .distinct()
            .toArray();
    int size = population.boardSize();
    long[] below = new long[cuts.length + 1];
    for (int player = board * size; player < (board + 1) * size; player++) {
      int found = Arrays.binarySearch(cuts, scores[player]);
      below[found < 0 ? ~found : found + 1]++;
    }
    Arrays.parallelPrefix(below, Long::sum);
    for (Claim claim : claims) {
      int cut = Arrays.binarySearch(cuts, claim.score());
      long counted = below[Arrays.binarySearch(cuts, claim.ceiling())];
      require(
          claim.rank() > counted - below[cut + 1] && claim.rank() <= counted - below[cut],
          claim.source());
    }
  }

  private static void require(boolean right, Answer answer) {
    if (!right) {
      throw new IllegalStateException("a wrong answer: " + answer);
    }
  }
}
