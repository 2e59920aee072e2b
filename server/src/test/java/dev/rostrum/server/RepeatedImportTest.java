package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Imports;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class RepeatedImportTest extends RespFixture {
  private static final PlayerId ANN = PlayerId.of("ann");

  /** Runs the first {@code rowsSent} of an import of two rows, each of which adds {@code id}. */
  private void runImport(String board, long id, int rowsSent, boolean force) {
    for (long offset = node.client.call(new Imports.Begin(board, id, force));
        offset < rowsSent;
        offset++) {
      node.client.call(Imports.Rows.of(board, id, offset, false, List.of(Submission.of(ANN, id))));
    }
    if (rowsSent == 2) {
      node.client.call(new Imports.End(board, id));
    }
  }

  @Test
  void boardRemembersEveryImportUntilItIsEmptied() throws IOException {
    node.client.createBoard("cup", BoardSettings.DEFAULT);
    runImport("cup", 1, 2, false);
    runImport("cup", 10, 1, false);
    runImport("cup", 100, 2, true);
    redis.ask("SAVE");
    runImport("cup", 1000, 2, false);
    crash();
    node.client.copyBoard("cup", "copy");
    for (String board : List.of("cup", "copy")) {
      for (long id : new long[] {1, 10, 100, 1000, 1}) {
        runImport(board, id, 2, false);
      }
      assertThat(node.client.score(board, ANN)).hasValue(2222);
    }
    node.client.clearBoard("cup");
    runImport("cup", 1, 2, false);
    assertThat(node.client.score("cup", ANN)).hasValue(2);
  }
}
