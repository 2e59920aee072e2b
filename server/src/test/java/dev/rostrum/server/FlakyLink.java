package dev.rostrum.server;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

/** A relay on loopback that cuts each connection after a random number of bytes, either way. */
final class FlakyLink implements Closeable {
  final AtomicInteger cuts = new AtomicInteger();
  private final ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());

  private volatile Socket latest = new Socket();

  FlakyLink(int targetPort, long seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    inBackground(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            Socket server = new Socket(InetAddress.getLoopbackAddress(), targetPort);
            relay(client, server, random.nextInt(200, 80_000));
            relay(server, client, random.nextInt(200, 40_000));
            latest = client;
            cuts.incrementAndGet();
          }
          return null;
        });
  }

  private static void inBackground(Callable<?> work) {
    new Thread(new FutureTask<>(work)).start();
  }

  private static void relay(Socket from, Socket to, int bytes) {
    inBackground(
        () -> {
          try (from;
              to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[4096];
            for (int left = bytes, count;
                left > 0 && (count = from.getInputStream().read(buffer)) > 0;
                left -= count) {
              to.getOutputStream().write(buffer, 0, Math.min(count, left));
            }
          }
          return null;
        });
  }

  void cutNow() throws IOException {
    latest.close();
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
