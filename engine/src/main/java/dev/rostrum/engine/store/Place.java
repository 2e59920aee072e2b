package dev.rostrum.engine.store;

/** A row's position, packed in a {@code long}: its leaf and its index there. A write voids it. */
public final class Place {
  public static final long NOWHERE = 0;

  private Place() {}

  static long of(int leaf, int index) {
    return (long) leaf << Integer.SIZE | index;
  }

  static int leaf(long place) {
    return (int) (place >>> Integer.SIZE);
  }

  static int index(long place) {
    return (int) place;
  }
}
