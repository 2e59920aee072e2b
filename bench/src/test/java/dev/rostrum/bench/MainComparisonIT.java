package dev.rostrum.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** It takes as long as the rest of {@link BenchIT}, and so runs beside that. */
@Timeout(300)
class MainComparisonIT {
  @Test
  @Tag("peers")
  void aComparisonHasARatioForEveryWorkload() throws IOException {
    assertThat(
            BenchIT.bench(
                    "compare --parts=main --servers=key,redis,valkey --players=3000 --rounds=1 --seconds=0.02")
                .lines())
        .filteredOn(line -> line.matches(".*\\dx \\|"))
        .hasSize(19);
  }
}
