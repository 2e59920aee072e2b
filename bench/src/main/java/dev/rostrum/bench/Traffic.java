package dev.rostrum.bench;

import java.util.SplittableRandom;

/** Makes up the requests for one server, and tells the model of each write. */
final class Traffic {
  static final int FRIENDS = 200;

  final Population population;
  final ScoreModel model;

  /** The request that {@link #advance} made up last. */
  Operation operation = Operation.SET;

  int player;

  /** A score, an amount to add, the number of rows before a page, or the least score of a tier. */
  long value;

  CommandTemplate command = CommandTemplate.ON_MEMBERS.get(0);

  private final boolean skewed;
  private final SplittableRandom random = new SplittableRandom(1);
  private int loaded;

  /** Skewed traffic sends half of its requests to the first 0.4% of the players. */
  Traffic(Population population, boolean skewed) {
    this.population = population;
    this.skewed = skewed;
    this.model = new ScoreModel(population);
  }

  void advance(Workload workload) {
    operation = workload.next(random);
    player = operation == Operation.SET ? loaded++ : randomPlayer();
    value =
        switch (operation) {
          case SET -> population.firstScore(player);
          case ADD -> 1 + random.nextInt(population.scores().largestAdd);
          case TIER -> population.tierFloor(1 + random.nextInt(Population.TIERS - 1));
          case PAGE, AROUND, STANDING -> random.nextInt(population.boardSize());
          case SCORE, RANK, TOP, FRIENDS, COMMAND -> 0;
        };
    if (operation == Operation.SET || operation == Operation.ADD) {
      model.add(player, value);
    }
  }

  int playersToLoad() {
    return population.players() - loaded;
  }

  /** Returns a player's friend of that number, on the same board. */
  static int friend(Population population, int player, int number) {
    int size = population.boardSize();
    return player - player % size + (int) ((player + (long) number * (size / FRIENDS + 1)) % size);
  }

  /** Moves on to any player of the same board. */
  void pickNeighbour() {
    player += random.nextInt(population.boardSize()) - player % population.boardSize();
  }

  private int randomPlayer() {
    return skewed
        ? (int) (Math.pow(random.nextDouble(), 8) * population.players())
        : random.nextInt(population.players());
  }
}
