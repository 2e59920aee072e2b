package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Clusters;
import dev.rostrum.api.Entry;
import dev.rostrum.api.History;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.server.FreePorts;
import dev.rostrum.server.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three real processes under load, each round with a fault. {@code -Drounds=50} runs more than the
 * few here.
 */
class ClusterFaultsIT {
  private static final int ROUNDS = Integer.getInteger("rounds", 4);
  private static final int NODES = 3;

  private enum Fault {
    KILL,
    PAUSE,
    PARTITION,
    RESTART
  }

  @TempDir Path folder;

  private final List<Integer> ports = Stream.generate(FreePorts::next).limit(NODES).toList();
  private final List<Integer> respPorts = Stream.generate(FreePorts::next).limit(NODES).toList();
  private final List<String> addresses = ports.stream().map(port -> "127.0.0.1:" + port).toList();
  private final Launcher.Server[] nodes = new Launcher.Server[NODES];
  private final SplittableRandom random = new SplittableRandom(Long.getLong("seed", 1));
  private Wires wires;
  private TestDatabase database;

  @AfterEach
  void stop() throws IOException {
    Stream.of(nodes).filter(Objects::nonNull).forEach(Launcher.Server::close);
    if (wires != null) {
      wires.close();
      database.close();
    }
  }

  private void start(int node) throws IOException {
    ProcessBuilder serve =
        Launcher.builder(
            Files.createDirectories(folder.resolve("node" + node)),
            List.of(
                "serve",
                "--port=" + ports.get(node),
                "--resp-port=" + respPorts.get(node),
                "--node-id=" + node,
                wires.clusterOption(),
                "--history-url=" + database.url,
                "--partitions=" + (1 + node)));
    serve
        .environment()
        .put(
            "ROSTRUM_JAVA_OPTS",
            "-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=" + wires.hostsFile(node));
    nodes[node] = Launcher.serve(serve);
  }

  private <R> R ask(int node, Request<R> request) {
    try (RostrumClient client = RostrumClient.connect("127.0.0.1", ports.get(node))) {
      return client.call(request);
    }
  }

  private static void eventually(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .ignoreException(RostrumException.class)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofMinutes(1))
        .until(condition);
  }

  /** Waits until every node serves, and returns the leader. */
  private int awaitHealth() {
    int[] leader = {-1};
    eventually(
        "all nodes",
        () -> {
          IntStream.range(0, NODES).forEach(node -> ask(node, Request.Control.PING));
          leader[0] =
              ask(0, new Clusters.Status(true)).stream()
                  .map(Clusters.Member::role)
                  .toList()
                  .indexOf(Clusters.Role.LEADER);
          return leader[0] >= 0;
        });
    return leader[0];
  }

  private void signal(String name, int node) throws IOException {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + nodes[node].process().pid())
                .start()
                .onExit()
                .join()
                .exitValue())
        .isZero();
  }

  @Test
  void theCheckerRejectsAStaleReadARepeatAndAValueFromNowhere() {
    CounterHistory.Call write = new CounterHistory.Call(0, 2, true, OptionalLong.of(1));
    for (long[] other :
        new long[][] {{1, 0, 0, 0}, {3, 0, 0, 1}, {1, 1, 1, 1}, {1, 0, 2, 1}, {1, 1, 2, 0}}) {
      CounterHistory history = new CounterHistory();
      history.calls.addAll(
          List.of(
              write,
              new CounterHistory.Call(other[0], 4, other[1] == 1, OptionalLong.of(other[2]))));
      assertThat(history.violations()).hasSize((int) other[3]);
    }
  }

  @Test
  void noAcknowledgedWriteIsLostAndNoneRunsTwice() throws Exception {
    wires = new Wires(folder, NODES);
    database = new TestDatabase("SQLITE", folder);
    for (int node = 0; node < NODES; node++) {
      start(node);
    }
    awaitHealth();
    ask(0, new Request.CreateBoard("once", BoardSettings.DEFAULT));
    ask(1, new Request.CreateBoard("audited", BoardSettings.DEFAULT.withHistory(true)));
    try (ClusterLoad load = new ClusterLoad(addresses, respPorts)) {
      for (int round = 0; round < ROUNDS; round++) {
        runRound(round, load);
      }
      awaitHealth();
      load.stop();
      check(load);
    }
    Stream.of(nodes).forEach(node -> node.process().destroy());
    Set<String> digests = new HashSet<>();
    for (Launcher.Server node : nodes) {
      assertThat(node.process().waitFor())
          .as(Files.readString(node.folder().resolve("log")))
          .isZero();
      digests.add(Ran.offline("verify", node.folder().resolve("data").toString()).succeeded());
    }
    assertThat(digests).hasSize(1);
  }

  private void runRound(int round, ClusterLoad load) throws Exception {
    Fault fault = Fault.values()[round % Fault.values().length];
    boolean ofLeader = round / Fault.values().length % 3 != 1;
    int victim = (awaitHealth() + (ofLeader ? 0 : 1 + random.nextInt(NODES - 1))) % NODES;
    Thread.sleep(200 + random.nextInt(500));
    long start = System.nanoTime();
    switch (fault) {
      case KILL -> nodes[victim].close();
      case PAUSE -> signal("STOP", victim);
      case PARTITION -> wires.isolate(victim);
      case RESTART -> nodes[victim].process().destroy();
    }
    long struck = System.nanoTime();
    eventually("a write", () -> load.lastAcknowledgedFrom > struck);
    System.out.printf(
        "%s of a %s: the next write was acknowledged after %d ms%n",
        fault, ofLeader ? "leader" : "follower", (System.nanoTime() - start) / 1_000_000);
    if (round % 3 == 1 && fault != Fault.RESTART) {
      // It fails for the victim's sake, but the others' logs then no longer reach back to the
      // victim's.
      assertThatThrownBy(() -> ask((victim + 1) % NODES, Request.Control.PURGE))
          .isInstanceOf(RostrumException.class);
    }
    Thread.sleep(
        random.nextInt(
            fault == Fault.KILL || fault == Fault.RESTART ? 200 : ROUNDS > 10 ? 4000 : 1000));
    switch (fault) {
      case PAUSE -> signal("CONT", victim);
      case PARTITION -> wires.isolate(-1);
      case KILL, RESTART -> {
        nodes[victim].process().waitFor();
        start(victim);
      }
    }
  }

  private void check(ClusterLoad load) throws SQLException {
    assertThat(load.counter.violations()).isEmpty();
    assertThat(load.counter.calls)
        .filteredOn(call -> call.value().isPresent())
        .hasSizeGreaterThan(50 * ROUNDS);
    try (RostrumClient client = RostrumClient.connect(addresses, ClientOptions.DEFAULT)) {
      BitSet present = new BitSet();
      for (long rank = 1; rank <= client.size("once"); rank += Limits.MAX_PAGE_ROWS) {
        for (Entry entry : client.page("once", rank, Limits.MAX_PAGE_ROWS)) {
          assertThat(entry.score()).as("%s", entry).isEqualTo(1);
          present.set(Integer.parseInt(entry.player().toString()));
        }
      }
      System.out.printf(
          "%d writes acknowledged, %d uncertain; %d calls on the counter%n",
          load.acknowledged.cardinality(), load.uncertain.cardinality(), load.counter.calls.size());
      present.andNot(load.uncertain);
      present.xor(load.acknowledged);
      assertThat(present.stream().limit(10)).as("lost, or run though refused").isEmpty();

      long total = client.score("audited", ClusterLoad.COUNTER).orElseThrow();
      load.counter.calls.add(
          new CounterHistory.Call(
              System.nanoTime(), System.nanoTime(), false, OptionalLong.of(total)));
      assertThat(load.counter.violations()).isEmpty();
      eventually(
          "the history",
          () -> client.call(new History.OfPlayer(ClusterLoad.COUNTER, "", 0, 1)).behind() == 0);
      assertThat(database.run("SELECT score FROM rostrum_history WHERE player <> '' ORDER BY id"))
          .isEqualTo(LongStream.rangeClosed(1, total).mapToObj(Long::toString).toList());
    }
  }
}
