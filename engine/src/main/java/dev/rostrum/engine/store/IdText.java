package dev.rostrum.engine.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.rostrum.api.wire.Decimals;
import java.util.Arrays;

/** The text of ids that are held as numbers or as packed UUIDs, without allocation. */
final class IdText {
  static final int UUID_CHARS = 36;

  /** Where each byte's two digits start in a UUID's text. */
  private static final int[] UUID_DIGITS = {
    0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34
  };

  private static final int[] UUID_DASHES = {8, 13, 18, 23};
  private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);

  /** A lower-case hexadecimal digit's value, or -1. Upper case would be a different id. */
  private static final byte[] HEX_VALUES = new byte[256];

  static {
    Arrays.fill(HEX_VALUES, (byte) -1);
    for (int value = 0; value < HEX.length; value++) {
      HEX_VALUES[HEX[value]] = (byte) value;
    }
  }

  private IdText() {}

  static int decimalChar(long number, int index) {
    return '0' + (int) (number / Decimals.powerOfTen(Decimals.digits(number) - 1 - index) % 10);
  }

  /** Compares two numbers of zero or more as their decimal text, where 10 comes before 9. */
  static int compareDecimals(long a, long b) {
    int extra = Decimals.digits(a) - Decimals.digits(b);
    if (extra == 0) {
      return Long.compare(a, b);
    }
    int padded =
        extra > 0
            ? Long.compareUnsigned(a, b * Decimals.powerOfTen(extra))
            : Long.compareUnsigned(a * Decimals.powerOfTen(-extra), b);
    return padded != 0 ? padded : extra;
  }

  /** Packs 36 characters into 16 bytes. Returns false if they are not a canonical UUID. */
  static boolean packUuid(byte[] text, int offset, byte[] packed) {
    int invalid = 0;
    for (int dash : UUID_DASHES) {
      invalid |= -((text[offset + dash] ^ '-') & 0xFF);
    }
    for (int i = 0; i < UUID_DIGITS.length; i++) {
      int at = offset + UUID_DIGITS[i];
      int value = HEX_VALUES[text[at] & 0xFF] << 4 | HEX_VALUES[text[at + 1] & 0xFF];
      invalid |= value;
      packed[i] = (byte) value;
    }
    return invalid >= 0;
  }

  static void spellUuid(byte[] packed, byte[] text, int offset) {
    for (int dash : UUID_DASHES) {
      text[offset + dash] = '-';
    }
    for (int i = 0; i < UUID_DIGITS.length; i++) {
      text[offset + UUID_DIGITS[i]] = HEX[packed[i] >> 4 & 0xF];
      text[offset + UUID_DIGITS[i] + 1] = HEX[packed[i] & 0xF];
    }
  }

  static int uuidChar(byte[] packed, int index) {
    int digit = index;
    for (int dash : UUID_DASHES) {
      if (index == dash) {
        return '-';
      }
      digit -= index > dash ? 1 : 0;
    }
    return HEX[packed[digit / 2] >> (digit % 2 == 0 ? 4 : 0) & 0xF];
  }
}
