package dev.rostrum.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a file holds, it gives rows or a message that names it. */
class TextSourceFuzzTest {
  static Stream<byte[]> seeds() {
    return Stream.of(
            "t\nplayer;score;at\n'=a;1.000,00;13.01.2020 5:04 PM +2\n",
            "player,score,x\na,\"1,000\",\"Jan 2nd, 2020\"\n",
            "{\"player\":7,\"score\":1e3,\"at\":1578927840.5,\"player_hex\":\"ff\"}\n")
        .map(text -> text.getBytes(UTF_8));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "1m")
  void textFile(byte[] input) {
    Layout layout =
        new Layout(
            "player",
            List.of("score"),
            null,
            null,
            null,
            new Spelling(ZoneId.of("Europe/Berlin"), null, null));
    try {
      new TextSource(
              new ByteArrayInputStream(input),
              "in",
              layout,
              new TextSource.Options(null, UTF_8, null))
          .read(row -> assertThat(row.player().toBytes()).isNotEmpty());
    } catch (IOException refusal) {
      assertThat(refusal).hasMessageStartingWith("in");
    }
  }
}
