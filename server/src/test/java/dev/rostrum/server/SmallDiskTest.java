package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.persistence.Disk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class SmallDiskTest {
  private static final long MIB = 1 << 20;
  private static final String METADATA = "x".repeat(1000);

  @TempDir Path directory;
  private volatile long capacityBytes;

  /** A disk of {@code capacityBytes} that holds only the data directory. */
  private final Disk disk =
      new Disk(16 * MIB) {
        @Override
        protected long getFreeBytes(Path data) {
          return capacityBytes - Stream.of(data.toFile().listFiles()).mapToLong(File::length).sum();
        }
      };

  private static ErrorCode writeMebibyte(TestNode node, long firstPlayer) {
    return TestNode.failureOf(
        () ->
            node.client.submitBatch(
                "cup",
                LongStream.range(firstPlayer, firstPlayer + 1000)
                    .mapToObj(id -> Submission.of(PlayerId.of(id), 1).withMetadata(METADATA))
                    .toList()));
  }

  @Test
  void nodeRecoversByItselfEachTimeItsLogFillsTheDisk() throws IOException {
    capacityBytes = 40 * MIB;
    try (TestNode node = new TestNode(directory, Quotas.DEFAULT, disk)) {
      node.client.createBoard("cup", BoardSettings.DEFAULT);
      for (int i = 0; i < 100; i++) {
        Awaitility.await().pollDelay(Duration.ZERO).until(() -> writeMebibyte(node, 0) == null);
      }
      assertThat(node.client.score("cup", PlayerId.of(0))).hasValue(100);
      Awaitility.await().until(() -> disk.hasRoom(directory));
    }
  }

  @Test
  void removalsUseTheReserveAndBringWritesBack() throws IOException {
    capacityBytes = 1000 * MIB;
    try (TestNode node = new TestNode(directory, Quotas.DEFAULT, disk);
        RespWire redis = new RespWire(node.respPort())) {
      node.client.createBoard("cup", BoardSettings.DEFAULT);
      for (int i = 0; i < 20; i++) {
        assertThat(writeMebibyte(node, i * 1000L)).isNull();
      }
      capacityBytes = 33 * MIB; // the data alone now leaves less than the reserve
      Awaitility.await()
          .until(() -> redis.ask("ZINCRBY cup 1 0").toString().startsWith("-MISCONF"));
      Awaitility.await().until(() -> redis.ask("ZREM cup 1").equals(":1"));
      Awaitility.await()
          .until(
              () -> {
                try (RostrumClient newClient = node.connect()) {
                  return TestNode.failureOf(() -> newClient.dropBoard("cup")) == null;
                }
              });
      Awaitility.await()
          .atMost(Duration.ofSeconds(30))
          .until(() -> redis.ask("ZADD key 1 member").equals(":1"));
    }
  }

  @Test
  void spareSnapshotIsDeletedWhenAThirdDoesNotFit() throws IOException {
    capacityBytes = 1000 * MIB;
    try (TestNode node = new TestNode(directory, Quotas.DEFAULT, disk)) {
      node.client.createBoard("cup", BoardSettings.DEFAULT);
      for (int i = 0; i < 30; i++) {
        assertThat(writeMebibyte(node, i * 1000L)).isNull();
      }
      node.client.snapshot();
      assertThat(writeMebibyte(node, 0)).isNull();
      node.client.snapshot();
      capacityBytes =
          Stream.of(directory.toFile().listFiles()).mapToLong(File::length).sum() + 10 * MIB;
      Awaitility.await().atMost(Duration.ofSeconds(30)).until(() -> disk.hasRoom(directory));
      Awaitility.await().until(() -> writeMebibyte(node, 0) == null);
    }
  }
}
