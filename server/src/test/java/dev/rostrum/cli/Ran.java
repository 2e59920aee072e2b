package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.server.TestNode;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;

/** What a command printed, and its exit status. */
record Ran(int status, String out, String err) {
  static Ran inProcess(TestNode node, String... arguments) {
    return offline(
        Stream.concat(Stream.of(arguments), Stream.of("--port=" + node.port()))
            .toArray(String[]::new));
  }

  /** Returns a verb's JSON without its quotes and times. */
  static String terse(TestNode node, String line) {
    return inProcess(node, (line + " --json").split(" "))
        .succeeded()
        .strip()
        .replaceAll(",\"(at|since)\":\"[^\"]*\"|\"", "");
  }

  static Ran offline(String... all) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status = Main.run(all, new PrintWriter(out), new PrintWriter(err));
    return new Ran(status, out.toString(), err.toString());
  }

  String succeeded() {
    assertThat(status).as(err).isZero();
    return out;
  }

  void failedWith(String cause) {
    assertThat(status).isNotZero();
    assertThat(out).isEmpty();
    assertThat(err.replaceAll("(?m)(\\r.*)+\\n|^\\n", "")) // less any progress bars
        .hasLineCount(1)
        .startsWith("rostrum: ")
        .contains(cause);
  }
}
