package dev.rostrum.engine.redis;

import dev.rostrum.api.Limits;

/** Redis's patterns over bytes: {@code *}, {@code ?}, {@code [a-z]}, {@code [^a]} and {@code \}. */
public final class Glob {
  private static final int MAX_PATTERN_BYTES = 1024;
  private static final int NO_MATCH = -1;

  private final byte[] pattern;

  public Glob(byte[] pattern) {
    Limits.checkCount(pattern.length, MAX_PATTERN_BYTES, "the pattern's length in bytes");
    this.pattern = pattern;
  }

  /** Only the latest star is ever retried, so the time is at most the product of the lengths. */
  public boolean matches(byte[] text) {
    int at = 0;
    int afterStar = NO_MATCH;
    int starEnd = 0;
    for (int position = 0; position < text.length; ) {
      if (at < pattern.length && pattern[at] == '*') {
        afterStar = ++at;
        starEnd = position;
      } else if (at < pattern.length && (at = step(at, text[position])) != NO_MATCH) {
        position++;
      } else if (afterStar == NO_MATCH) {
        return false;
      } else {
        at = afterStar;
        position = ++starEnd;
      }
    }
    while (at < pattern.length && pattern[at] == '*') {
      at++;
    }
    return at == pattern.length;
  }

  /** Returns where the pattern goes on, if its item here takes this byte. */
  private int step(int at, byte next) {
    if (pattern[at] == '[') {
      return stepOverSet(at + 1, next);
    }
    int literal = pattern[at] == '\\' && at + 1 < pattern.length ? at + 1 : at;
    return pattern[at] == '?' || pattern[literal] == next ? literal + 1 : NO_MATCH;
  }

  private int stepOverSet(int start, byte next) {
    boolean negated = start < pattern.length && pattern[start] == '^';
    boolean found = false;
    int at = negated ? start + 1 : start;
    for (; at < pattern.length && pattern[at] != ']'; at++) {
      if (pattern[at] == '\\' && at + 1 < pattern.length) {
        found |= pattern[++at] == next;
      } else if (at + 2 < pattern.length && pattern[at + 1] == '-') {
        found |=
            next >= Math.min(pattern[at], pattern[at + 2])
                && next <= Math.max(pattern[at], pattern[at + 2]);
        at += 2;
      } else {
        found |= pattern[at] == next;
      }
    }
    return found == negated ? NO_MATCH : Math.min(at + 1, pattern.length);
  }
}
