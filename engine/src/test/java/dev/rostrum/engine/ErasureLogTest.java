package dev.rostrum.engine;

import static dev.rostrum.engine.ErasureLog.BLOCK_ERASURES;
import static dev.rostrum.engine.ErasureLog.MAX_ERASURES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.ErasureList;
import dev.rostrum.api.ErasureList.Erasure;
import dev.rostrum.api.wire.WireReader;
import java.time.Instant;
import java.util.Iterator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ErasureLogTest {
  private static Erasure createErasure(long index) {
    return new Erasure(index, -index, Instant.ofEpochSecond(index));
  }

  private static ErasureLog createLog(int erasureCount) {
    ErasureLog log = new ErasureLog(new ErasureKey(new byte[32]), ErasureLog.NONE);
    LongStream.range(0, erasureCount).forEach(index -> log.append(createErasure(index)));
    return log;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, BLOCK_ERASURES, BLOCK_ERASURES + 1, MAX_ERASURES, MAX_ERASURES + 1})
  void imageHoldsTheListAsItWasWhenFrozen(int erasureCount) {
    ErasureLog log = createLog(erasureCount);
    ErasureList.Read first = new ErasureList.Read(0);
    ErasureList.Read last = new ErasureList.Read(Math.max(0, erasureCount - 5));
    ErasureList.Page expectedFirst = log.readPage(first);
    ErasureList.Page expectedLast = log.readPage(last);
    Iterator<byte[]> records = log.freeze(Image.ERASURE_LIST);
    log.append(createErasure(-1));

    Erasures loaded = new Erasures();
    records.forEachRemaining(record -> loaded.loadList(new WireReader(record, 1, record.length)));
    assertThat(loaded.readPage(first)).isEqualTo(expectedFirst);
    assertThat(loaded.readPage(last)).isEqualTo(expectedLast);
  }

  @Test
  void fullListEvictsItsOldestBlockAndReportsThat() {
    ErasureLog log = createLog(MAX_ERASURES + 1);
    ErasureList.Page page = log.readPage(new ErasureList.Read(0));
    assertThat(page.firstIndex()).isEqualTo(BLOCK_ERASURES);
    assertThat(page.erasures().get(0)).isEqualTo(createErasure(BLOCK_ERASURES));
    assertThat(page.unlistedThrough()).contains(createErasure(BLOCK_ERASURES - 1).time());
    assertThat(log.mayHaveEvicted(createErasure(BLOCK_ERASURES - 1).time())).isTrue();
    assertThat(log.mayHaveEvicted(createErasure(BLOCK_ERASURES).time())).isFalse();
  }
}
