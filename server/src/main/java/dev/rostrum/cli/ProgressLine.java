package dev.rostrum.cli;

import java.io.PrintWriter;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarConsumer;
import me.tongfei.progressbar.ProgressBarStyle;

/** Draws a progress bar over itself on one line. */
final class ProgressLine implements ProgressBarConsumer {
  private final PrintWriter out;

  /** A log file would keep every frame of the bar. The launcher tells. */
  private boolean closed = Boolean.getBoolean("rostrum.redirected");

  /** Close it after its bar, which leaves it open if it ends before its first refresh. */
  ProgressLine(PrintWriter out) {
    this.out = out;
  }

  ProgressBar bar(String task, long steps) {
    return new ProgressBarBuilder()
        .setTaskName(task)
        .setInitialMax(steps)
        .setStyle(ProgressBarStyle.ASCII)
        .setUpdateIntervalMillis(250)
        .setConsumer(this)
        .build();
  }

  @Override
  public int getMaxRenderedLength() {
    return 79;
  }

  @Override
  public synchronized void accept(String bar) {
    if (!closed) { // the timer's last refresh can come late, and would overwrite what follows
      out.print("\r" + bar);
      out.flush();
    }
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      out.println();
      out.flush();
    }
  }
}
