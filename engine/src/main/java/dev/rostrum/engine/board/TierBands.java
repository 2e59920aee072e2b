package dev.rostrum.engine.board;

/** The head counts of tiers that go by score. Each set's writer keeps its own. */
final class TierBands {
  /** Keeps two writers' counts on different cache lines. */
  private static final int PADDING = 16;

  /** The score word of each tier's worst score, best first. */
  private final long[] worstWords;

  private final int stride;
  private final int[] counts;

  TierBands(long[] worstWords, int sets) {
    this.worstWords = worstWords;
    this.stride = worstWords.length + 1 + (sets > 1 ? PADDING : 0);
    this.counts = new int[sets * stride];
  }

  /** Returns a score's tier or, if it is in none, the number of tiers. */
  int tierOf(long scoreWord) {
    int tier = 0;
    for (long worst : worstWords) {
      tier += scoreWord > worst ? 1 : 0;
    }
    return tier;
  }

  void count(int set, long scoreWord, int change) {
    counts[set * stride + tierOf(scoreWord)] += change;
  }

  long playersAbove(int tier) {
    long players = 0;
    for (int first = 0; first < counts.length; first += stride) {
      for (int better = 0; better < tier; better++) {
        players += counts[first + better];
      }
    }
    return players;
  }
}
