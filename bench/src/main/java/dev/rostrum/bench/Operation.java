package dev.rostrum.bench;

/** One thing that the harness asks of a server. */
enum Operation {
  SET(0),
  ADD(0),
  SCORE(0),
  RANK(0),
  TOP(100),
  PAGE(20),
  AROUND(21),
  /** A player's rank and score, the board's size, and the neighbours' scores. */
  STANDING(3),
  /** A player's rank within their tier. */
  TIER(0),
  /** The ranks and scores of {@link Traffic#FRIENDS} players. */
  FRIENDS(0),
  /** The {@link Traffic}'s Redis command. */
  COMMAND(0);

  final int rows;

  Operation(int rows) {
    this.rows = rows;
  }
}
