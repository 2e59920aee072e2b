package dev.rostrum.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class PeriodModelTest {
  @Property(tries = 100, shrinking = ShrinkingMode.OFF)
  void periodsMatchTheModelWhereverTheirRowsAre(@ForAll long seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    Twin twin = new Twin(seed, 20 + random.nextInt(300));
    PeriodRequests requests = new PeriodRequests(random, twin.requests);
    twin.run(List.of(requests.create()));
    requests.imported = () -> twin.model.series("timed").importedRows;
    for (int step = 0; step < 40; step++) {
      twin.requests.leap(requests.leap());
      long clock = twin.requests.tick();
      int size = random.nextInt(12) == 0 ? 500 : random.nextInt(60);
      twin.run(
          Stream.<Request<?>>generate(() -> requests.any(clock))
              .filter(
                  request ->
                      size < 500
                          || (request instanceof Request.Submit submit && !submit.withRanks()))
              .limit(size)
              .toList());
      switch (random.nextInt(8)) {
        case 0, 1 -> twin.engine.archives().runJobs();
        case 2 -> {
          twin.engine.archives().scrub();
          twin.engine.archives().runJobs();
        }
        case 3 -> restoreFromABackup(twin);
        default -> {}
      }
    }
    twin.assertSameContents();
  }

  private static void restoreFromABackup(Twin twin) {
    Engine copy = twin.newEngine();
    ImageLoader loader = copy.loader(Long.MAX_VALUE);
    Summary before = twin.engine.summary();
    long cursor = 0;
    do {
      WireWriter frame = new WireWriter();
      WireWriter reply = new WireWriter();
      Request<NodeRequests.BackupPage> request = new NodeRequests.Backup(cursor);
      Frames.writeRequest(frame, 0, request);
      twin.engine.execute(frame.array(), 0, frame.size(), 0, reply);
      NodeRequests.BackupPage page = Frames.readReply(reply.reader(), request);
      loader.load(new WireReader(page.chunk().array(), 0, page.chunk().remaining()));
      cursor = page.cursor();
    } while (cursor != 0);
    loader.finish();
    assertThat(copy.summary()).isEqualTo(before);
    twin.engine = copy;
  }
}
