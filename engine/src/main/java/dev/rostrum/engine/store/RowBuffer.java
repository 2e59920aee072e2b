package dev.rostrum.engine.store;

/** The unpacked rows of up to two leaves, on their way to being packed again. */
final class RowBuffer {
  private static final int CAPACITY = 2 * Leaves.MAX_ROWS;

  final long[] scores = new long[CAPACITY];
  final long[] times = new long[CAPACITY];
  final long[] ids = new long[CAPACITY];
  final byte[] fingerprints = new byte[CAPACITY];
  int count;

  /** Scratch space for the rows' hashes. */
  final long[] hashes = new long[CAPACITY];

  void insert(int index, long score, long time, long id, byte fingerprint) {
    int after = count++ - index;
    if (after > 0) {
      System.arraycopy(scores, index, scores, index + 1, after);
      System.arraycopy(times, index, times, index + 1, after);
      System.arraycopy(ids, index, ids, index + 1, after);
      System.arraycopy(fingerprints, index, fingerprints, index + 1, after);
    }
    scores[index] = score;
    times[index] = time;
    ids[index] = id;
    fingerprints[index] = fingerprint;
  }
}
