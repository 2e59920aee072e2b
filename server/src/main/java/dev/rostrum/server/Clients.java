package dev.rostrum.server;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RostrumException;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All connections of a node, and the memory that they hold together. Any thread may use it. */
final class Clients {
  private static final Logger LOG = LoggerFactory.getLogger(Clients.class);
  private static final int MAX_UNREAD_BYTES = 64 << 20;
  private static final int MIN_REPLY_SPACE_BYTES = Connection.SMALL_REPLY_BYTES;

  /** The replies that are built together share one array. */
  private static final int MAX_REPLY_SPACE_BYTES = 1 << 30;

  /**
   * The HTTP connections beyond {@code --max-connections} that may each send one probe. An event
   * loop accepts up to 16 connections between reads, so this is several times that.
   */
  private static final int MAX_PROBE_CONNECTIONS = 64;

  final Quotas quotas;
  final Tokens tokens;
  final Metrics metrics;
  private final Map<Connection, Long> bytesHeld = new HashMap<>();
  private volatile long total;

  /** The probe reserve, oldest first. A value is true once the connection has sent its probe. */
  private final Map<Connection, Boolean> probeConnections = new LinkedHashMap<>();

  /**
   * Bytes that belong to no connection just now: replies on their way, and those of the dropped.
   */
  private final AtomicLong loose = new AtomicLong();

  Clients(Quotas quotas, Tokens tokens, Metrics metrics) {
    this.metrics = metrics;
    this.quotas = quotas;
    this.tokens = tokens;
    tokens.addReplacementListener(this::notifyTokensReplaced);
  }

  private synchronized void notifyTokensReplaced() {
    for (Connection connection : bytesHeld.keySet()) {
      connection.channel.eventLoop().execute(connection::onTokensReplaced);
    }
  }

  /**
   * Returns how much of its replies a client may leave unread before its requests wait. It is a
   * lot, since many Redis clients send a whole pipeline before they read.
   */
  int unreadBytes() {
    return (int) Math.min(MAX_UNREAD_BYTES, quotas.bufferBytes() / 8);
  }

  synchronized int count() {
    return bytesHeld.size();
  }

  /** Returns whether there was room. */
  synchronized boolean add(Connection connection) {
    return bytesHeld.size() < quotas.connections() && bytesHeld.put(connection, 0L) == null;
  }

  /**
   * Admits a connection to the probe reserve. A full reserve evicts its oldest connection that has
   * sent no probe, or else its oldest, so idle or slow clients cannot keep a probe out.
   */
  synchronized void addToProbeReserve(Connection connection) {
    if (probeConnections.size() >= MAX_PROBE_CONNECTIONS) {
      Connection evicted =
          probeConnections.entrySet().stream()
              .filter(entry -> !entry.getValue())
              .map(Map.Entry::getKey)
              .findFirst()
              .orElse(probeConnections.keySet().iterator().next());
      probeConnections.remove(evicted);
      evicted.channel.eventLoop().execute(() -> evicted.drop(rejectConnection()));
    }
    probeConnections.put(connection, false);
  }

  synchronized void markProbeReceived(Connection connection) {
    probeConnections.replace(connection, true);
  }

  /** Counts a rejection at {@code --max-connections}, and returns the error for the client. */
  RostrumException rejectConnection() {
    metrics.refused(ErrorCode.BUSY);
    return ErrorCode.BUSY.exception("max number of clients reached");
  }

  synchronized void remove(Connection connection) {
    probeConnections.remove(connection);
    total = total - Objects.requireNonNullElse(bytesHeld.remove(connection), 0L);
  }

  /** Whether connections should keep no more than they need. */
  boolean isTight() {
    return total > quotas.bufferBytes() / 2;
  }

  /**
   * Returns how much the next replies may take. It stops short of the limit at which connections
   * are dropped, and always allows small replies.
   */
  int getFreeReplyBytes() {
    long free = quotas.bufferBytes() / 8 * 7 - total - loose.get();
    return (int) Math.max(MIN_REPLY_SPACE_BYTES, Math.min(MAX_REPLY_SPACE_BYTES, free));
  }

  /** Counts bytes that already exist. They must be {@link #release released}. */
  void addBufferedBytes(long bytes) {
    loose.addAndGet(bytes);
  }

  /** Returns whether there is room for a reply. If so, it must be {@link #release released}. */
  boolean reserve(int bytes) {
    if (total + loose.addAndGet(bytes) <= 2 * quotas.bufferBytes()) {
      return true;
    }
    release(bytes);
    return false;
  }

  void release(long bytes) {
    loose.addAndGet(-bytes);
  }

  /** Notes what a connection holds now. Past the limit, those that hold most are dropped. */
  synchronized void report(Connection connection, long bytes) {
    total = total + bytes - Objects.requireNonNullElse(bytesHeld.replace(connection, bytes), bytes);
    while (total > quotas.bufferBytes()) {
      Connection largest =
          Collections.max(bytesHeld.entrySet(), Map.Entry.comparingByValue()).getKey();
      LOG.warn(
          "dropping {}: clients' buffers are full, and it holds most",
          largest.channel.remoteAddress());
      long held = requireNonNull(bytesHeld.get(largest));
      loose.addAndGet(held);
      remove(largest);
      Runnable drop =
          () -> {
            largest.drop(
                ErrorCode.BUSY.exception(
                    "the server's buffers are full, and this connection holds the most"));
            release(held);
          };
      if (largest.channel.eventLoop().inEventLoop()) {
        drop.run();
      } else {
        largest.channel.eventLoop().execute(drop);
      }
    }
  }
}
