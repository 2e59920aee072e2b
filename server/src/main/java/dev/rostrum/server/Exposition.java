package dev.rostrum.server;

import dev.rostrum.api.Clusters;
import dev.rostrum.api.RostrumException;
import dev.rostrum.cluster.Replica;
import dev.rostrum.cluster.Roster;
import dev.rostrum.history.HistoryService;
import dev.rostrum.http.Response;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node's metrics as Prometheus reads them. Any thread may use it. */
record Exposition(
    NodeStatus status, Clients clients, HistoryService history, @Nullable Replica replica) {
  Response render() {
    HistoryService.Status shipping = history.status();
    Runtime jvm = Runtime.getRuntime();
    List<MetricSnapshot> all = new ArrayList<>(clients.metrics.snapshots());
    Collections.addAll(
        all,
        gauge(
            "rostrum_start_time_seconds",
            "When the node became ready, since 1970.",
            status.started.getEpochSecond()),
        gauge("rostrum_connections", "Open connections on all ports.", clients.count()),
        gauge("rostrum_connections_limit", "--max-connections.", status.quotas.connections()),
        gauge("rostrum_memory_bytes", "What the data takes.", status.bytesInUse),
        gauge("rostrum_memory_limit_bytes", "--max-memory.", status.quotas.memoryBytes()),
        gauge(
            "rostrum_memory_reserved_bytes",
            "The part of --max-memory that is reserved for carry-overs.",
            status.reservedBytes),
        gauge(
            "rostrum_stalled_boards",
            "Boards that reject scores until their carry-over fits in memory.",
            status.stalledBoards),
        gauge("rostrum_idempotency_bytes", "What idempotency keys take.", status.idempotencyBytes),
        gauge(
            "rostrum_idempotency_limit_bytes",
            "--idempotency-memory.",
            status.quotas.idempotency().memoryBytes()),
        gauge(
            "rostrum_clock_step_seconds",
            "The wall clock minus the node's time, while a step is not trusted.",
            status.trustedClock.getSuspectStepNanos() / 1e9),
        counter(
            "rostrum_clock_steps",
            "Steps of the wall clock that were not trusted at once.",
            status.clockSteps.get()),
        gauge(
            "rostrum_logged_time_ahead_seconds",
            "How far the data's time is ahead of the node's.",
            status.loggedTimeAheadMillis / 1e3),
        gauge(
            "rostrum_heap_bytes",
            "The Java heap in use, garbage included.",
            jvm.totalMemory() - jvm.freeMemory()),
        gauge(
            "rostrum_disk_free_bytes",
            "What is free on the data directory's disk.",
            status.freeDiskBytes),
        gauge(
            "rostrum_snapshot_age_seconds",
            "The time since the last snapshot, or since the start.",
            Duration.between(status.lastSnapshot, status.clock.instant()).toSeconds()),
        gauge(
            "rostrum_snapshot_failed",
            "1 if the last snapshot failed.",
            status.snapshotFailed ? 1 : 0),
        gauge(
            "rostrum_backup_failed",
            "1 if the last scheduled backup failed.",
            status.backupFailed ? 1 : 0),
        gauge(
            "rostrum_log_since_snapshot_bytes",
            "What a restart would replay; slow writes count for more.",
            status.logBytesSinceSnapshot),
        gauge(
            "rostrum_history_behind_changes",
            "Changes that have yet to reach the database.",
            shipping.behind()),
        gauge("rostrum_history_outbox_bytes", "The size of the outbox.", shipping.outboxBytes()),
        gauge("rostrum_history_outbox_limit_bytes", "--history-outbox.", shipping.outboxLimit()),
        gauge(
            "rostrum_history_failing",
            "1 while the history cannot be written.",
            shipping.failing() ? 1 : 0),
        counter(
            "rostrum_history_failures",
            "Failed attempts to write to the database.",
            shipping.failures()));
    try {
      all.addAll(replica == null ? List.of() : ofCluster(replica.roster));
    } catch (RostrumException ratisIsStarting) {
      all.add(cutOff());
    }
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(text, new MetricSnapshots(all));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Response(200, PrometheusTextFormatWriter.CONTENT_TYPE, "", text.toByteArray());
  }

  private MetricSnapshot cutOff() {
    return gauge(
        "rostrum_cluster_cut_off",
        "1 while this node refuses requests for want of a majority.",
        status.cutOff ? 1 : 0);
  }

  private List<MetricSnapshot> ofCluster(Roster roster) {
    Clusters.Member self = roster.self();
    GaugeSnapshot.Builder followers =
        GaugeSnapshot.builder()
            .name("rostrum_cluster_follower_behind_entries")
            .help("On the leader: the committed entries that each other node lacks.");
    roster
        .followersBehind()
        .forEach(
            (node, entries) ->
                followers.dataPoint(
                    GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .labels(Labels.of("node", node))
                        .value(entries.doubleValue())
                        .build()));
    return List.of(
        gauge(
            "rostrum_cluster_leader",
            "1 if this node leads.",
            self.role() == Clusters.Role.LEADER ? 1 : 0),
        gauge("rostrum_cluster_term", "Rises with each election.", self.term()),
        cutOff(),
        gauge(
            "rostrum_cluster_behind_entries",
            "The committed entries that this node has yet to run.",
            self.behind()),
        gauge(
            "rostrum_cluster_staleness_seconds",
            "How old a write may be that this node lacks.",
            status.stalenessNanos() / 1e9),
        followers.build());
  }

  private static MetricSnapshot gauge(String name, String help, long value) {
    return gauge(name, help, (double) value);
  }

  private static MetricSnapshot gauge(String name, String help, double value) {
    return GaugeSnapshot.builder()
        .name(name)
        .help(help)
        .dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder().value(value).build())
        .build();
  }

  static MetricSnapshot counter(String name, String help, long value) {
    return CounterSnapshot.builder()
        .name(name)
        .help(help)
        .dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder().value((double) value).build())
        .build();
  }
}
