package dev.rostrum.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Request;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class FrameFuzzTest {
  /**
   * A second engine gets only what the first accepted, so a refusal that changed anything shows.
   */
  @Property(tries = 30, shrinking = ShrinkingMode.OFF)
  void aDamagedRequestGetsOneReplyAndARefusalChangesNothing(@ForAll long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    RandomRequests requests = new RandomRequests(seed, 500);
    Engine fuzzed = new Engine(2, Runnable::run, random.split());
    Engine witness = new Engine(1, Runnable::run, random.split());
    for (Request<?> create : requests.createBoards()) {
      Twin.facade(fuzzed).call(create);
      Twin.facade(witness).call(create);
    }
    int refused = 0;
    for (int id = 0; id < 4000; id++) {
      byte[] frame = damaged(id, id % 50 == 0 ? requests.upkeep() : requests.any(), random);
      int status = run(fuzzed, frame, id);
      // A score out of bounds is found after the write has taken its turn on the clock.
      if (status == Frames.STATUS_OK
          || status == ErrorCode.SCORE_OVERFLOW.status()
          || status == ErrorCode.OUT_OF_BOUNDS.status()) {
        assertThat(run(witness, frame, id)).isEqualTo(status);
      } else {
        refused++;
      }
    }
    assertThat(refused).isBetween(1000, 3900);
    assertThat(Model.contentsOf(Twin.facade(fuzzed)))
        .isEqualTo(Model.contentsOf(Twin.facade(witness)));
  }

  private static byte[] damaged(int id, Request<?> request, SplittableRandom random) {
    WireWriter out = new WireWriter();
    request.writeBody(out);
    byte[] body =
        random.nextInt(5) == 0 ? out.toByteArray() : Mutations.mutate(out.toByteArray(), random);
    out.truncate(0);
    int code = random.nextInt(10) == 0 ? random.nextInt(256) : request.opcode().code();
    int frame = Frames.begin(out, id, code);
    out.writeRaw(body, 0, body.length);
    Frames.end(out, frame);
    return out.toByteArray();
  }

  private static int run(Engine engine, byte[] frame, int id) {
    WireWriter reply = new WireWriter();
    engine.execute(frame, 0, frame.length, RandomRequests.START, reply);
    assertThat(Frames.length(reply.array(), 0)).isEqualTo(reply.size());
    assertThat(Frames.id(reply.array(), 0)).isEqualTo(id);
    return Frames.code(reply.array(), 0);
  }
}
