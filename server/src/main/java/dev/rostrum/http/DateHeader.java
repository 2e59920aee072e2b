package dev.rostrum.http;

import io.netty.handler.codec.DateFormatter;
import java.time.Instant;
import java.util.Date;

/** The {@code Date} response header, formatted once a second. Any thread may use it. */
public final class DateHeader {
  private record CachedLine(long epochSecond, String line) {}

  /** Threads that race to replace it each store a consistent value, so it needs no lock. */
  private static volatile CachedLine cached = formatLine(0);

  private DateHeader() {}

  /** Returns the header line for the current time, with its CRLF. */
  public static String getLine() {
    return getLine(System.currentTimeMillis());
  }

  static String getLine(long epochMillis) {
    long epochSecond = epochMillis / 1000;
    CachedLine current = cached;
    if (current.epochSecond() != epochSecond) {
      current = formatLine(epochSecond);
      cached = current;
    }
    return current.line();
  }

  private static CachedLine formatLine(long epochSecond) {
    String date = DateFormatter.format(Date.from(Instant.ofEpochSecond(epochSecond)));
    return new CachedLine(epochSecond, "date: " + date + "\r\n");
  }
}
