package dev.rostrum.api.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Request;
import dev.rostrum.api.Submission;
import java.util.HexFormat;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class WireTest {
  @Test
  void numbersOfEveryLengthRoundTripAndAreSpelledAsTheJdkDoes() {
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < 20_000; i++) {
      long number =
          i < 38 ? Decimals.powerOfTen(i / 2) - i % 2 : random.nextLong() >>> (1 + i % 63);
      WireWriter out = new WireWriter();
      out.writeVarint(~number);
      out.writeVarint(number);
      Decimals.write(number, out);
      WireReader in = out.reader();
      assertThat(in.readVarint()).isEqualTo(~number);
      assertThat(in.readVarint()).isEqualTo(number);
      assertThat(new String(in.readRaw(in.remaining()), US_ASCII)).isEqualTo(Long.toString(number));
    }
  }

  /** The example in docs/protocol.md. */
  @Test
  void aSubmissionIsEncodedAsDocumented() {
    WireWriter out = new WireWriter();
    Frames.writeRequest(
        out, 7, new Request.Submit("cup", Submission.of(PlayerId.of("ann"), 5), false));
    assertThat(HexFormat.ofDelimiter(" ").formatHex(out.toByteArray()))
        .isEqualTo(
            "1b 00 00 00 07 00 00 00 82 00 03 63 75 70 03 04 61 6e 6e 05 00 00 00 00 00 00 00");
  }

  @Test
  void aLengthIsCheckedBeforeAnythingIsAllocated() {
    WireWriter out = new WireWriter();
    out.writeVarint(Integer.MAX_VALUE);
    assertThatThrownBy(() -> out.reader().readBytes()).hasMessageContaining("ends inside a field");
  }
}
