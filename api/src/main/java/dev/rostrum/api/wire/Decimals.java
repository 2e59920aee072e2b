package dev.rostrum.api.wire;

import static dev.rostrum.api.wire.LittleEndian.putLong;

import java.util.stream.LongStream;

/** The decimal text of numbers of zero or more, without allocation. */
public final class Decimals {
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(19).toArray();

  private static final int EIGHT_DIGITS = 100_000_000;

  private Decimals() {}

  public static long powerOfTen(int exponent) {
    return POWERS_OF_TEN[exponent];
  }

  public static int digits(long number) {
    long odd = number | 1; // gives zero one digit, and crosses no power of ten
    int estimate = ((Long.SIZE - Long.numberOfLeadingZeros(odd)) * 1233) >>> 12; // times log10(2)
    return odd >= POWERS_OF_TEN[estimate] ? estimate + 1 : estimate;
  }

  /** Spells a number's last so many digits in the bytes from {@code offset} on. */
  public static void spell(long number, int digits, byte[] text, int offset) {
    long rest = number;
    int at = offset + digits;
    for (; at - offset >= Long.BYTES; rest /= EIGHT_DIGITS) {
      at -= Long.BYTES;
      putLong(text, at, eightDigits(rest % EIGHT_DIGITS));
    }
    for (; at > offset; rest /= 10) {
      text[--at] = (byte) ('0' + rest % 10);
    }
  }

  /** Halves a number's digits three times, in all lanes of a word at once. The products divide. */
  private static long eightDigits(long number) {
    long fours = (number / 10_000) | ((number % 10_000) << 32);
    long hundreds = ((fours * 10_486) >>> 20) & 0x0000_007F_0000_007FL;
    long twos = hundreds | ((fours - 100 * hundreds) << 16);
    long tens = ((twos * 103) >>> 10) & 0x000F_000F_000F_000FL;
    return tens | ((twos - 10 * tens) << 8) | 0x3030_3030_3030_3030L;
  }

  public static void write(long number, WireWriter out) {
    int digits = digits(number);
    int offset = out.claim(digits);
    spell(number, digits, out.array(), offset);
  }
}
