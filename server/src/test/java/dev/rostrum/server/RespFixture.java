package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.engine.Summary;
import dev.rostrum.persistence.BackupFile;
import dev.rostrum.persistence.Disk;
import dev.rostrum.persistence.Inspection;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A node, and a Redis client of it. */
@Timeout(60)
abstract class RespFixture {
  @TempDir Path folder;
  TestNode node;
  RespWire redis;
  private final List<RespWire> wires = new ArrayList<>();
  private int lives;

  @BeforeEach
  void start() throws IOException {
    node = new TestNode(folder.resolve("data" + lives), 1 + lives % 3, SyncPolicy.ALWAYS, 1);
    redis = connect();
  }

  @AfterEach
  void stop() throws IOException {
    for (RespWire wire : wires) {
      wire.close();
    }
    node.close();
  }

  RespWire connect() throws IOException {
    wires.add(new RespWire(node.respPort()));
    return wires.get(wires.size() - 1);
  }

  /** Goes on with what a crash would have left, other partitions, and the clock reset. */
  void crash() throws IOException {
    TestNode.crashCopy(folder.resolve("data" + lives), folder.resolve("data" + (lives + 1)));
    lives++;
    stop();
    start();
  }

  /**
   * Compares the live state with what recovery gives, from a snapshot and from the first batch on.
   */
  void assertReplayAgrees() throws IOException {
    Awaitility.await()
        .until(() -> redis.ask("INFO persistence").toString().contains("in_progress:0"));
    redis.ask("ZADD last 1 write");
    Path backup = folder.resolve("backup");
    BackupSchedule.backUp(node.client, backup, new Disk(0));
    Summary live = BackupFile.verify(backup);
    Path copy = TestNode.crashCopy(folder.resolve("data0"), folder.resolve("copy"));
    assertThat(Inspection.of(copy).state()).contains(live);
    try (Stream<Path> files = Files.list(copy)) {
      files
          .filter(file -> file.toString().endsWith(".snapshot"))
          .map(Path::toFile)
          .forEach(File::delete);
    }
    assertThat(Inspection.of(copy).state()).contains(live);
  }

  void passSeconds(long seconds) {
    node.clock.addAndGet(TimeUnit.SECONDS.toNanos(seconds));
  }

  /** Runs lines of the form "command -> reply". A reply that is an error need only contain that. */
  void expect(String script) throws IOException {
    expect(redis, script);
  }

  static void expect(RespWire redis, String script) throws IOException {
    for (String line : script.lines().toList()) {
      String[] sides = line.split(" -> ", 2);
      String reply = redis.ask(sides[0]).toString();
      if (sides[1].startsWith("-")) {
        assertThat(reply).as(sides[0]).startsWith("-").contains(sides[1].substring(1));
      } else {
        assertThat(reply).as(sides[0]).isEqualTo(sides[1]);
      }
    }
  }
}
