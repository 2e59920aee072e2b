package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandLineTest {
  private static final String AT = "2020-01-02T03:04:05Z";

  @TempDir Path folder;
  private TestNode node;

  @BeforeEach
  void start() throws IOException {
    node = new TestNode(folder.resolve("data"));
    run("board", "create", "b").succeeded();
  }

  @AfterEach
  void stop() throws IOException {
    node.close();
  }

  private Ran run(String... arguments) {
    return Ran.inProcess(node, arguments);
  }

  @Test
  void jsonHasScoresAsStrings() {
    assertThat(run("submit", "b", "李", "9223372036854775807", "--at", AT, "--json").succeeded())
        .startsWith("{\"rank\":1,\"player\":\"李\",\"score\":\"9223372036854775807\",");
    run("submit", "b", "1001", "-5", "--at", AT).succeeded();
    String second = "{\"rank\":2,\"player\":\"1001\",\"score\":\"-5\",\"at\":\"" + AT + "\"}";
    assertThat(run("rank", "b", "1001", "--json").succeeded()).isEqualTo(second + "\n");
    assertThat(run("top", "b", "--from", "2", "--json").succeeded())
        .isEqualTo("[" + second + "]\n");
    assertThat(run("around", "b", "1001", "--before", "0", "--json").succeeded())
        .isEqualTo("[" + second + "]\n");
    assertThat(run("range", "b", "-9", "0", "--json").succeeded()).isEqualTo("[" + second + "]\n");
    assertThat(run("count", "b", "-9", "0", "--json").succeeded()).isEqualTo("{\"count\":1}\n");
  }

  @Test
  void aTableKeepsControlCharactersOffTheTerminal() {
    run("submit", "b", "a\033[2Jb", "7", "--at", AT).succeeded();
    assertThat(run("top", "b").succeeded())
        .isEqualTo("rank  player       score  at\n1     a\\u001b[2Jb  7      " + AT + "\n");
  }

  @Test
  void boardsAreCreatedListedAndDropped() {
    run("board", "create", "laps", "--order", "asc", "--op", "best", "--ties", "id").succeeded();
    assertThat(run("board", "list").succeeded().lines())
        .containsExactly(
            "board  order  op    ties   size  ranks    tiers  guards  expires  periods  history",
            "b      desc   add   first  0     ordinal  -      -       -        -        false",
            "laps   asc    best  id     0     ordinal  -      -       -        -        false");
    run("board", "create", "laps").failedWith("other settings: order asc, op best, ties id");
    run("board", "drop", "laps").succeeded();
    run("board", "describe", "laps").failedWith("no board named 'laps'");
  }

  @Test
  void aMistakeIsOneLineAndChangesNothing() {
    run("submit", "b", "ann", "1.5").failedWith("'1.5' is not a whole number");
    run("submit", "b", "ann", "1", "--at", "2020-01-02").failedWith("not a time with a zone");
    run("submit", "b", "ann", "1", "--at", "2200-01-01T00:00:00Z").failedWith("in the future");
    run("submit", "b", "", "1").failedWith("empty");
    run("submit", "b", "ann").failedWith("VALUE");
    run("rank", "b", "a\nb").failedWith("is not on board");
    run("top", "b", "--from", "0").failedWith("ranks start at 1");
    run("import", "b", "absent.csv").failedWith("absent.csv: no such file");
    assertThat(node.client.size("b")).isZero();
  }
}
