package dev.rostrum.server;

import dev.rostrum.cluster.Ledger;
import dev.rostrum.cluster.Replica;
import dev.rostrum.engine.Engine;
import dev.rostrum.history.HistoryService;
import dev.rostrum.history.Sharing;
import dev.rostrum.persistence.Disk;
import dev.rostrum.persistence.Storage;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One state of the data, served: its storage, its threads, its {@link Pipeline} and its ports. */
final class Service implements Closeable {
  /** What a node keeps from one service to the next. */
  record Setting(
      NodeOptions options,
      Disk disk,
      NodeStatus status,
      Clients clients,
      @Nullable Replica replica,
      Consumer<Throwable> onFatal) {}

  final Storage storage;
  final Pipeline pipeline;

  private final Setting setting;
  private final Threads threads;
  private final HistoryService history;
  private final Map<Protocol, Channel> listeners = new EnumMap<>(Protocol.class);

  /** Recovers the data, and only then takes requests. Meanwhile HTTP says that it is not ready. */
  Service(Setting setting, Map<Protocol, Integer> ports) throws IOException {
    NodeOptions options = setting.options();
    this.setting = setting;
    this.threads = new Threads(options.partitions(), options.cores());
    CompletableFuture<Function<Channel, ChannelHandler>> http = new CompletableFuture<>();
    Deque<Closeable> opened = new ArrayDeque<>();
    try {
      listen(
          Protocol.HTTP,
          ports,
          "--http-port",
          channel -> http.isDone() ? http.join().apply(channel) : new StartingResponder());
      storage = openStorage(setting, threads);
      opened.push(storage);
      Replica replica = setting.replica();
      Ledger ledger = replica == null ? null : new Ledger(storage);
      history =
          new HistoryService(
              storage,
              options.history(),
              replica == null || ledger == null
                  ? null
                  : new Sharing(replica::leads, ledger::clusterId),
              threads.engineLoop,
              Threads.named("history"),
              setting.onFatal());
      opened.push(history::close);
      pipeline = new Pipeline(setting, threads, storage, history, ledger);
      openPorts(ports, http, pipeline, history);
    } catch (IOException | RuntimeException e) {
      threads.close();
      for (Closeable each : opened) {
        each.close();
      }
      throw e;
    }
  }

  private static Storage openStorage(Setting setting, Threads threads) throws IOException {
    NodeOptions options = setting.options();
    Supplier<Engine> newEngine =
        () -> new Engine(options.partitions(), threads.helpers, new SecureRandom());
    Replica replica = setting.replica();
    if (replica != null) {
      return replica.openStorage(newEngine);
    }
    Storage storage = Storage.open(options.data(), setting.disk(), newEngine);
    storage.log().onSync(nanos -> setting.clients().metrics.syncs.add(nanos, 1));
    return storage;
  }

  private void openPorts(
      Map<Protocol, Integer> ports,
      CompletableFuture<Function<Channel, ChannelHandler>> http,
      Pipeline ready,
      HistoryService ofScores)
      throws IOException {
    Clients clients = setting.clients();
    listen(
        Protocol.BINARY, ports, "--port", channel -> new BinaryConnection(channel, ready, clients));
    listen(
        Protocol.RESP,
        ports,
        "--resp-port",
        channel ->
            new RespConnection(channel, ready, clients, setting.status(), ready::snapshotSoon));
    Exposition exposition = new Exposition(setting.status(), clients, ofScores, setting.replica());
    http.complete(
        channel -> new HttpConnection(channel, ready, clients, exposition, threads.pages));
  }

  private void listen(
      Protocol protocol,
      Map<Protocol, Integer> ports,
      String option,
      Function<Channel, ChannelHandler> newConnection)
      throws IOException {
    Integer port = ports.get(protocol);
    if (port != null) {
      listeners.put(
          protocol,
          new Listener(threads, setting.options().access(), setting.clients())
              .open(port, option, newConnection));
    }
  }

  Map<Protocol, Integer> ports() {
    Map<Protocol, Integer> ports = new EnumMap<>(Protocol.class);
    listeners.forEach(
        (protocol, listener) ->
            ports.put(protocol, ((InetSocketAddress) listener.localAddress()).getPort()));
    return ports;
  }

  /** Answers the requests that it has begun, writes a snapshot, and lets go of the directory. */
  @Override
  public void close() throws IOException {
    listeners.values().forEach(listener -> listener.close().awaitUninterruptibly());
    try (storage;
        threads;
        history) {
      pipeline.stop().join();
    } catch (CompletionException e) {
      throw new IOException(Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
    }
  }
}
