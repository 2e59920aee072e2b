package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import me.tongfei.progressbar.ProgressBar;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
  /** An error message follows, and must start on a line of its own. */
  @Test
  void aBarThatEndsAtOnceStillEndsItsLine() {
    for (int i = 0; i < 2000; i++) {
      StringWriter text = new StringWriter();
      try (ProgressLine line = new ProgressLine(new PrintWriter(text));
          ProgressBar bar = line.bar("Work", 1)) {
        bar.step();
      }
      assertThat(text.toString()).endsWith("\n").containsOnlyOnce("\n");
    }
  }
}
