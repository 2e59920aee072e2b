package dev.rostrum.cluster;

import dev.rostrum.api.Limits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.client.RaftClientConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Where a cluster departs from Ratis's defaults. */
final class RatisSettings {
  static final int SEGMENT_BYTES = 8 << 20;

  /** A batch ends with the parcel that takes it past one largest frame. */
  static final int MAX_ENTRY_BYTES = Limits.MAX_CLUSTER_COMMAND_BYTES + 2 * Limits.MAX_FRAME_BYTES;

  /**
   * A leader that is silent for between these is replaced. Two elections still fit in two seconds.
   */
  private static final int LEAST_SILENCE_MILLIS = 400;

  private static final int MOST_SILENCE_MILLIS = 650;

  /** gRPC would print a stack trace for each broken connection, past the node's log. */
  private static final java.util.logging.Logger GRPC_LOG =
      java.util.logging.Logger.getLogger("org.apache.ratis.thirdparty");

  static {
    GRPC_LOG.setLevel(java.util.logging.Level.OFF);
  }

  private RatisSettings() {}

  private static TimeDuration millis(long count) {
    return TimeDuration.valueOf(count, TimeUnit.MILLISECONDS);
  }

  static Parameters parameters(ClusterOptions options) {
    Parameters parameters = new Parameters();
    ClusterKey key = options.key();
    if (key != null) {
      GrpcConfigKeys.TLS.setConf(parameters, key.tls);
    }
    return parameters;
  }

  static RaftProperties ofClient(Duration patience) {
    RaftProperties properties = new RaftProperties();
    RaftClientConfigKeys.Rpc.setRequestTimeout(properties, millis(patience.toMillis()));
    return properties;
  }

  static RaftProperties ofServer(ClusterOptions options, Path folder) {
    RaftProperties properties = new RaftProperties();
    RaftServerConfigKeys.setStorageDir(properties, List.of(folder.toFile()));
    GrpcConfigKeys.Server.setHost(properties, options.ownAddress().getHostString());
    GrpcConfigKeys.Server.setPort(properties, options.ownAddress().getPort());
    setTimes(properties);
    setLog(properties);
    // The node takes its own snapshots, and fetches one from the leader when it is told to.
    RaftServerConfigKeys.Snapshot.setTriggerWhenStopEnabled(properties, false);
    RaftServerConfigKeys.Snapshot.setTriggerWhenRemoveEnabled(properties, false);
    RaftServerConfigKeys.Log.Appender.setInstallSnapshotEnabled(properties, false);
    return properties;
  }

  private static void setTimes(RaftProperties properties) {
    RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(LEAST_SILENCE_MILLIS));
    RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(MOST_SILENCE_MILLIS));
    RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(
        properties, millis(MOST_SILENCE_MILLIS));
    RaftServerConfigKeys.Log.Appender.setRetryPolicy(
        properties, "10ms,10, 200ms," + Integer.MAX_VALUE / 2);
    RaftServerConfigKeys.Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
    RaftServerConfigKeys.setStagingTimeout(properties, millis(60_000));
    // The ledger, and not this cache, makes a repeat harmless.
    RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(1000));
    // A process that was suspended need only catch up.
    RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(36_500, TimeUnit.DAYS));
  }

  private static void setLog(RaftProperties properties) {
    RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(SEGMENT_BYTES));
    RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 2);
    RaftServerConfigKeys.Log.Appender.setBufferByteLimit(
        properties, SizeInBytes.valueOf(MAX_ENTRY_BYTES));
    RaftServerConfigKeys.Log.setWriteBufferSize(
        properties, SizeInBytes.valueOf(MAX_ENTRY_BYTES + 1024));
    RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
    // Noting each commit in the log would double the syncs.
    RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
  }
}
