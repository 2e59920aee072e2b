package dev.rostrum.engine.store;

import static dev.rostrum.api.wire.LittleEndian.getLong;

import java.util.stream.IntStream;

/**
 * One word of a leaf's rows, stored as its distance from a base in 0 to 8 bytes. The sum wraps, so
 * eight bytes hold any value from any base.
 */
final class Column {
  private static final long[] MASKS =
      IntStream.range(0, 16)
          .mapToLong(width -> width >= 8 ? -1 : (1L << (8 * width)) - 1)
          .toArray();

  private Column() {}

  static long mask(int width) {
    return MASKS[width & 15];
  }

  static long read(byte[] page, int at, int width, long base) {
    return base + (getLong(page, at) & mask(width));
  }

  static boolean fits(long value, int width, long base) {
    return ((value - base) & ~mask(width)) == 0;
  }

  /** Returns the bytes for values this far apart, with a quarter to spare for later ones. */
  static int widthFor(long unsignedRange) {
    long padded = unsignedRange + (unsignedRange >>> 2);
    return unsignedRange < 0 ? Long.BYTES : (71 - Long.numberOfLeadingZeros(padded)) >>> 3;
  }

  /** Returns the base that leaves equal room below the least value and above the greatest. */
  static long baseFor(long least, long unsignedRange, int width) {
    return least - ((mask(width) - unsignedRange) >>> 1);
  }
}
