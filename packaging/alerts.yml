# Sample rules for Prometheus, for a scrape job named rostrum.
groups:
  - name: rostrum
    rules:
      - alert: RostrumDown
        expr: up{job="rostrum"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer, or is still loading"}
      - alert: RostrumRefusesWrites
        expr: increase(rostrum_refusals_total{reason=~"memory_full|disk_full|history_full"}[5m]) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} refuses writes: {{ $labels.reason }}"}
      - alert: RostrumNoMajority
        expr: rostrum_cluster_cut_off == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot reach most of its cluster, or is far behind"}
      - alert: RostrumFollowerBehind
        expr: rostrum_cluster_follower_behind_entries > 500
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Node {{ $labels.node }} is down, or does not keep up"}
      - alert: RostrumBusy
        expr: rate(rostrum_refusals_total{reason="busy"}[5m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is overloaded, or a token is over its rate"}
      - alert: RostrumMemoryNearlyFull
        expr: (rostrum_memory_bytes + rostrum_memory_reserved_bytes) / rostrum_memory_limit_bytes > 0.85
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is near its --max-memory"}
      - alert: RostrumIdempotencyMemoryNearlyFull
        expr: rostrum_idempotency_bytes / rostrum_idempotency_limit_bytes > 0.8
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is near its --idempotency-memory, and will then reject new keys"}
      - alert: RostrumBoardStalled
        expr: rostrum_stalled_boards > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "A board on {{ $labels.instance }} rejects scores until its carry-over fits in memory"}
      - alert: RostrumClockStep
        expr: rostrum_clock_step_seconds != 0 or increase(rostrum_clock_steps_total[10m]) > 0
        labels: {severity: critical}
        annotations: {summary: "The wall clock of {{ $labels.instance }} has stepped; see its log"}
      - alert: RostrumDataInTheFuture
        expr: rostrum_logged_time_ahead_seconds > 300
        labels: {severity: critical}
        annotations: {summary: "The data of {{ $labels.instance }} is ahead of its clock; see rostrum clock rewind"}
      - alert: RostrumDiskNearlyFull
        expr: rostrum_disk_free_bytes < 2 * rostrum_memory_bytes + 1e9
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} may have no room for its next snapshot"}
      - alert: RostrumSlow
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(rostrum_request_seconds_bucket[5m]))) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "One request in a hundred to {{ $labels.instance }} takes over 50 ms"}
      - alert: RostrumSlowDisk
        expr: histogram_quantile(0.99, rate(rostrum_log_sync_seconds_bucket[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The log's syncs on {{ $labels.instance }} take over 100 ms"}
      - alert: RostrumSnapshotOrBackupFailed
        expr: rostrum_snapshot_failed + rostrum_backup_failed > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The last snapshot or backup of {{ $labels.instance }} failed; see its log"}
      - alert: RostrumHistoryFailing
        expr: rostrum_history_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot write its history"}
      - alert: RostrumOutboxHalfFull
        expr: rostrum_history_outbox_bytes / rostrum_history_outbox_limit_bytes > 0.5
        labels: {severity: critical}
        annotations: {summary: "Boards with a history on {{ $labels.instance }} will soon refuse writes"}
