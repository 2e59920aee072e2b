package dev.rostrum.server;

import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.redis.Arguments;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The text of Redis's INFO, apart from the sections that only the engine knows. */
final class RedisInfo {
  /** Clients choose their commands by this. */
  static final String REDIS_VERSION = "7.2.0";

  private static final Set<String> EVERYTHING = Set.of("all", "default", "everything");

  private RedisInfo() {}

  static void writeArguments(Arguments args, NodeStatus status, WireWriter out) {
    Set<String> asked =
        IntStream.range(1, args.count())
            .mapToObj(i -> args.text(i).toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    boolean all = asked.isEmpty() || !Collections.disjoint(asked, EVERYTHING);
    Predicate<String> wanted = name -> all || asked.contains(name.toLowerCase(Locale.ROOT));
    out.writeText(
        sections(status).stream()
            .filter(lines -> wanted.test(lines.get(0)))
            .map(lines -> "# " + String.join("\r\n", lines) + "\r\n")
            .collect(Collectors.joining("\r\n")));
    Stream.of("memory", "keyspace").filter(wanted).forEach(out::writeText);
  }

  private static List<List<String>> sections(NodeStatus status) {
    return List.of(
        List.of(
            "Server",
            "redis_version:" + REDIS_VERSION,
            "server_name:rostrum",
            "redis_mode:standalone",
            "run_id:" + status.runId,
            "process_id:" + ProcessHandle.current().pid(),
            "uptime_in_seconds:"
                + Duration.between(status.started, status.clock.instant()).toSeconds()),
        List.of(
            "Clients",
            "connected_clients:" + status.respClients.get(),
            "blocked_clients:" + status.blockedClients),
        List.of(
            "Persistence",
            "loading:0",
            "rdb_bgsave_in_progress:" + (status.snapshotRunning ? 1 : 0),
            "rdb_last_save_time:" + status.lastSnapshot.getEpochSecond(),
            "rdb_last_bgsave_status:" + (status.snapshotFailed ? "err" : "ok"),
            "log_bytes_since_snapshot:" + status.logBytesSinceSnapshot,
            "log_bytes_per_snapshot:" + status.logBytesPerSnapshot,
            "aof_enabled:1"),
        List.of("Replication", "role:master", "connected_slaves:0"),
        List.of("Cluster", "cluster_enabled:0"));
  }
}
