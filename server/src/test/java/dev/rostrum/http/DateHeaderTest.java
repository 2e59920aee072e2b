package dev.rostrum.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class DateHeaderTest {
  @Test
  void lineIsFixedWidthAndFollowsClockInBothDirections() {
    long epochMillis = Instant.parse("2026-03-01T04:05:06Z").toEpochMilli();
    String line = DateHeader.getLine(epochMillis);
    assertThat(line).isEqualTo("date: Sun, 01 Mar 2026 04:05:06 GMT\r\n");
    assertThat(DateHeader.getLine(epochMillis + 999)).isSameAs(line);
    assertThat(DateHeader.getLine(epochMillis + 1000)).contains("04:05:07");
    assertThat(DateHeader.getLine(epochMillis - 1)).contains("04:05:05");
  }
}
