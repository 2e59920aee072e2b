package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.Clusters;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.Request;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.cluster.ClusterKey;
import dev.rostrum.cluster.ClusterOptions;
import dev.rostrum.cluster.Roster;
import dev.rostrum.engine.Summary;
import dev.rostrum.engine.clock.TrustedClock;
import dev.rostrum.history.HistoryOptions;
import dev.rostrum.persistence.BackupFile;
import dev.rostrum.persistence.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/**
 * Nodes of one cluster in this process. Their clocks disagree a little, and a test can move them
 * all on.
 */
final class TestCluster implements Closeable {
  final AtomicLong clockOffset = new AtomicLong();

  /** Added to one node's wall clock alone. */
  final Map<String, Duration> wallClockSteps = new ConcurrentHashMap<>();

  HistoryOptions history = HistoryOptions.DEFAULT;
  ClusterKey key;

  private final Path folder;
  private final Map<String, Node> running = new TreeMap<>();
  private final Map<String, List<Integer>> ports = new HashMap<>();
  private final List<RostrumClient> clients = new ArrayList<>();
  final List<Throwable> fatal = new CopyOnWriteArrayList<>();

  TestCluster(Path folder) {
    this.folder = folder;
  }

  Path data(String id) {
    return folder.resolve(id);
  }

  private int port(String id, int which) {
    return ports
        .computeIfAbsent(id, unused -> List.of(FreePorts.next(), FreePorts.next()))
        .get(which);
  }

  String peerAddress(String id) {
    return "127.0.0.1:" + port(id, 0);
  }

  String address(String id) {
    return "127.0.0.1:" + port(id, 1);
  }

  Node node(String id) {
    return running.get(id);
  }

  /** Reads the private field, since no request exposes the roster. */
  Roster getRoster(String id) throws ReflectiveOperationException {
    Field setting = Node.class.getDeclaredField("setting");
    setting.setAccessible(true);
    return ((Service.Setting) setting.get(node(id))).replica().roster;
  }

  /** Each letter is a node's id. */
  void start(String ids, String listed) throws IOException {
    String list =
        letters(listed).map(id -> id + "=" + peerAddress(id)).collect(Collectors.joining(","));
    for (String id : letters(ids).toList()) {
      NodeOptions options =
          new NodeOptions(
              data(id),
              port(id, 1),
              OptionalInt.of(0),
              OptionalInt.of(0),
              1 + id.charAt(0) % 3,
              SyncPolicy.ALWAYS,
              1,
              Access.LOOPBACK,
              Quotas.DEFAULT,
              history,
              Duration.ofDays(1),
              ClusterOptions.parse(id, list, key));
      running.put(
          id,
          Node.start(
              options,
              new Disk(0),
              new TrustedClock(
                  () ->
                      EpochNanos.of(Instant.now().plusMillis(id.charAt(0) % 3 * 40L))
                          + clockOffset.get()
                          + wallClockSteps.getOrDefault(id, Duration.ZERO).toNanos(),
                  () -> System.nanoTime() + clockOffset.get()),
              fatal::add));
    }
  }

  /** Starts a new cluster, and waits until every founder has the log: until then none may stop. */
  void foundCluster(String ids) throws IOException {
    start(ids, ids);
    letters(ids).forEach(this::connect);
  }

  static Stream<String> letters(String ids) {
    return ids.chars().mapToObj(Character::toString);
  }

  void stop(String ids) throws IOException {
    for (String id : letters(ids).toList()) {
      running.remove(id).close();
    }
  }

  RostrumClient connect(String ids, ClientOptions options) {
    clients.add(RostrumClient.connect(letters(ids).map(this::address).toList(), options));
    return clients.get(clients.size() - 1);
  }

  /** Returns a client of these nodes, once they have a majority. */
  RostrumClient connect(String ids) {
    RostrumClient client = connect(ids, TestNode.PATIENT);
    eventually(() -> TestNode.failureOf(() -> client.call(Request.Control.PING)) == null);
    return client;
  }

  static void eventually(Callable<Boolean> condition) {
    Awaitility.await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofSeconds(40))
        .until(condition);
  }

  RespWire resp(String id) throws IOException {
    return new RespWire(node(id).respPort().orElseThrow());
  }

  Http http(String id) {
    return new Http(node(id).httpPort().orElseThrow(), List.of("Host: 127.0.0.1"));
  }

  String leader() {
    return connect(running.keySet().iterator().next()).call(new Clusters.Status(true)).stream()
        .filter(each -> each.role() == Clusters.Role.LEADER)
        .findAny()
        .orElseThrow()
        .id();
  }

  void assertSameState() throws IOException {
    Set<Summary> states = new HashSet<>();
    for (String id : running.keySet()) {
      Path backup = folder.resolve("backup");
      BackupSchedule.backUp(connect(id), backup, new Disk(0));
      states.add(BackupFile.verify(backup));
      Files.delete(backup);
    }
    assertThat(states).hasSize(1);
  }

  @Override
  public void close() throws IOException {
    clients.forEach(RostrumClient::close);
    stop(String.join("", running.keySet()));
    assertThat(fatal).isEmpty();
  }
}
