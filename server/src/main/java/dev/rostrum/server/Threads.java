package dev.rostrum.server;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Every thread of a node. None of them spins when idle. */
final class Threads implements AutoCloseable {
  /** Below this many cores, handing requests between threads costs more than it saves. */
  private static final int CORES_PER_SOCKET_LOOP = 4;

  /** Runs the engine and, on a small machine, the sockets too. */
  final EventLoop engineLoop;

  final EventLoopGroup socketLoops;
  final ExecutorService helpers;
  final ExecutorService log = Executors.newSingleThreadExecutor(named("log"));
  final ScheduledExecutorService syncs = Executors.newSingleThreadScheduledExecutor(named("sync"));
  final ExecutorService snapshots = Executors.newSingleThreadExecutor(named("snapshot"));

  final ExecutorService archives = Executors.newSingleThreadExecutor(named("archive"));
  final ExecutorService pages = Executors.newSingleThreadExecutor(named("pages"));
  final ExecutorService longCommands = Executors.newCachedThreadPool(named("long"));
  private final EventLoopGroup engineGroup;

  Threads(int partitions, int cores) {
    // Netty's own epoll transport is no faster, and drops the replies to a half-closed connection.
    IoHandlerFactory io = NioIoHandler.newFactory();
    engineGroup = new MultiThreadIoEventLoopGroup(1, named("engine"), io);
    engineLoop = engineGroup.next();
    int loops = cores / CORES_PER_SOCKET_LOOP;
    socketLoops =
        loops == 0 ? engineGroup : new MultiThreadIoEventLoopGroup(loops, named("io"), io);
    int spareCores = Math.max(1, Math.min(partitions, cores) - 1);
    helpers = Executors.newFixedThreadPool(spareCores, named("partition"));
  }

  static ThreadFactory named(String name) {
    return new DefaultThreadFactory("rostrum-" + name, true);
  }

  /** Interrupts nothing: that would close the log's file. */
  @Override
  public void close() {
    longCommands.shutdown();
    archives.shutdown();
    try {
      archives.awaitTermination(1, TimeUnit.MINUTES); // it must not outlive the directory's lock
      longCommands.awaitTermination(5, TimeUnit.SECONDS); // a reply may be on its way
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    Stream.of(socketLoops, engineGroup)
        .forEach(group -> group.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly());
    Stream.of(helpers, log, syncs, snapshots, pages).forEach(ExecutorService::shutdown);
  }
}
