package dev.rostrum.engine.store;

import java.util.Arrays;

/** A growing stack of {@code int}s that can also be read by position. */
final class IntStack {
  private int[] values = new int[4];
  private int size;

  boolean isEmpty() {
    return size == 0;
  }

  int size() {
    return size;
  }

  int get(int index) {
    return values[index];
  }

  int peek() {
    return values[size - 1];
  }

  void push(int value) {
    if (size == values.length) {
      values = Arrays.copyOf(values, 2 * size);
    }
    values[size++] = value;
  }

  int pop() {
    return values[--size];
  }
}
