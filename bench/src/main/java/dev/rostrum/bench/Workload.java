package dev.rostrum.bench;

import java.util.List;
import java.util.SplittableRandom;

/** A stream of operations. */
enum Workload {
  /** Every player's first score, once. */
  LOAD(Operation.SET),
  ADD(Operation.ADD),
  RANK(Operation.RANK),
  /** Nine ranks to one add, on each connection. */
  MIXED(Operation.RANK),
  SCORE(Operation.SCORE),
  TOP(Operation.TOP),
  PAGE(Operation.PAGE),
  AROUND(Operation.AROUND),
  STANDING(Operation.STANDING),
  TIER(Operation.TIER),
  FRIENDS(Operation.FRIENDS),
  COMMAND(Operation.COMMAND);

  /** Those that can be repeated, on any server, without further settings. */
  static final List<Workload> PLAIN = List.of(ADD, RANK, MIXED, SCORE, TOP, PAGE, AROUND);

  /** Those that need a board with tiers. */
  static final List<Workload> SCREENS = List.of(STANDING, TIER, FRIENDS);

  private final Operation usual;

  Workload(Operation usual) {
    this.usual = usual;
  }

  Operation next(SplittableRandom random) {
    return this == MIXED && random.nextInt(10) == 0 ? Operation.ADD : usual;
  }

  boolean writes() {
    return this == LOAD || this == ADD || this == MIXED || this == COMMAND;
  }
}
