package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Ports for nodes that stop and start again. They lie below those that the system hands out, so
 * none is taken meanwhile.
 */
public final class FreePorts {
  private static final AtomicInteger NEXT =
      new AtomicInteger(20_000 + 1000 * Integer.getInteger("fork", 0));

  private FreePorts() {}

  public static int next() {
    while (true) {
      try (ServerSocket socket =
          new ServerSocket(NEXT.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        assertThat(NEXT.get()).isLessThan(32_000);
      }
    }
  }
}
