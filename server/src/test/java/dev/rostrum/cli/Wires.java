package dev.rostrum.cli;

import dev.rostrum.server.FreePorts;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The links between nodes, which a test can cut. Each node's JVM gets a hosts file in which the
 * others' names lead to relays on loopback addresses. A cut link holds its bytes, as a partition
 * does, and resets nothing.
 */
final class Wires implements Closeable {
  private final Path folder;
  private final int[] ports;
  private final Queue<Closeable> open = new ConcurrentLinkedQueue<>();
  private volatile int isolated = -1;

  Wires(Path folder, int nodes) throws IOException {
    this.folder = folder;
    this.ports = IntStream.generate(FreePorts::next).limit(nodes).toArray();
    for (int from = 0; from < nodes; from++) {
      StringBuilder hosts = new StringBuilder("127.0.0.1 localhost\n");
      for (int to = 0; to < nodes; to++) {
        String address = from == to ? "127.0.0.1" : "127.0.1." + (1 + from);
        hosts.append(address + " node" + to + "\n");
        if (from != to) {
          relay(new ServerSocket(ports[to], 50, InetAddress.getByName(address)), from, to);
        }
      }
      Files.writeString(hostsFile(from), hosts);
    }
  }

  Path hostsFile(int node) {
    return folder.resolve("hosts" + node);
  }

  String clusterOption() {
    return IntStream.range(0, ports.length)
        .mapToObj(node -> node + "=node" + node + ":" + ports[node])
        .collect(Collectors.joining(",", "--cluster=", ""));
  }

  /** Cuts one node off from the others or, for -1, none. */
  void isolate(int node) {
    isolated = node;
  }

  private static void inBackground(Callable<?> work) {
    Thread thread = new Thread(new FutureTask<>(work));
    thread.setDaemon(true);
    thread.start();
  }

  private void relay(ServerSocket listener, int from, int to) {
    open.add(listener);
    inBackground(
        () -> {
          while (true) {
            Socket caller = listener.accept();
            inBackground(
                () -> {
                  try (caller;
                      Socket callee = new Socket(InetAddress.getLoopbackAddress(), ports[to])) {
                    inBackground(() -> pass(callee, caller, from, to));
                    return pass(caller, callee, from, to);
                  }
                });
          }
        });
  }

  private Void pass(Socket source, Socket sink, int from, int to)
      throws IOException, InterruptedException {
    try (source;
        sink) {
      sink.setTcpNoDelay(true);
      byte[] bytes = new byte[1 << 16];
      for (int length; (length = source.getInputStream().read(bytes)) >= 0; ) {
        while (isolated == from || isolated == to) {
          Thread.sleep(10);
        }
        sink.getOutputStream().write(bytes, 0, length);
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    isolate(-1);
    for (Closeable each : open) {
      each.close();
    }
  }
}
