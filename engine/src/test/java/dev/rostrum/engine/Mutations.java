package dev.rostrum.engine;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Damages well-formed input the ways that find a parser's faults. */
public final class Mutations {
  private static final byte[] EDGES = {0, 1, 0x7F, (byte) 0x80, (byte) 0xFF};

  private Mutations() {}

  public static byte[] mutate(byte[] input, SplittableRandom random) {
    byte[] bytes = input.clone();
    for (int edits = 1 + random.nextInt(3); edits > 0 && bytes.length > 0; edits--) {
      int at = random.nextInt(bytes.length);
      switch (random.nextInt(6)) {
        case 0 -> bytes = Arrays.copyOf(bytes, at);
        case 1 -> bytes = Arrays.copyOf(bytes, bytes.length + 1 + random.nextInt(9));
        case 2 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
        case 3 -> bytes[at] = bytes[random.nextInt(bytes.length)];
        case 4 -> System.arraycopy(bytes, at + 1, bytes, at, bytes.length - at - 1);
        default ->
            Arrays.fill(
                bytes,
                at,
                Math.min(bytes.length, at + 1 + random.nextInt(11)),
                EDGES[random.nextInt(EDGES.length)]);
      }
    }
    return bytes;
  }
}
