package dev.rostrum.files;

import dev.rostrum.api.Submission;
import java.io.IOException;

/** Where an import's rows come from. */
public interface RowSource {
  /** Takes each row. A {@link RostrumException} that it throws is blamed on the row. */
  interface Sink {
    void accept(Submission row) throws IOException;
  }

  void read(Sink sink) throws IOException;

  /** Whether unchanged data always gives the rows in the same order. */
  default boolean hasStableOrder() {
    return true;
  }
}
