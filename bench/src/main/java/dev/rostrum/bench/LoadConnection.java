package dev.rostrum.bench;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Arrays;

/** One socket of the load, and the requests that await their replies on it. */
final class LoadConnection implements Closeable {
  static final int MAX_PENDING = 1 << 13;

  private static final int MASK = MAX_PENDING - 1;
  private static final int INBOX_BYTES = 1 << 18;

  /** Told of each reply. */
  interface Listener {
    /** Returns whether to {@link #sampled sample} it. */
    boolean replied(long nanos);

    void sampled(Answer answer);
  }

  private final SocketChannel socket;
  private final Dialect dialect;
  private final WireWriter outbox = new WireWriter();
  private ByteBuffer inbox = ByteBuffer.allocate(INBOX_BYTES);
  private final Operation[] operations = new Operation[MAX_PENDING];
  private final int[] players = new int[MAX_PENDING];
  private final long[] values = new long[MAX_PENDING];
  private final long[] starts = new long[MAX_PENDING];
  private int requests;
  private int replies;
  private int bytesSent;
  private boolean awaitsReplicas;

  LoadConnection(int port, Dialect dialect, Selector selector) throws IOException {
    this.dialect = dialect;
    socket = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
    socket.socket().setSoTimeout((int) LoadRun.MAX_SILENCE.toMillis());
    byte[] greeting = dialect.greeting();
    socket.write(ByteBuffer.wrap(greeting));
    byte[] welcome = dialect.welcome();
    if (!Arrays.equals(socket.socket().getInputStream().readNBytes(welcome.length), welcome)) {
      socket.close();
      throw new IOException("port " + port + " does not speak this version of the protocol");
    }
    socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, this);
  }

  int pending() {
    return requests - replies;
  }

  /** Queues a request whose latency counts from {@code start}. */
  void add(Traffic request, long start) {
    int slot = requests++ & MASK;
    operations[slot] = request.operation;
    players[slot] = request.player;
    values[slot] = request.value;
    starts[slot] = start;
    dialect.write(request, outbox);
  }

  /** Ends a pipeline, none of whose replies then count until a majority has its writes. */
  void awaitReplicas() {
    awaitsReplicas = dialect.writeWaitForReplicas(outbox);
  }

  void flush() throws IOException {
    if (bytesSent < outbox.size()) {
      bytesSent +=
          socket.write(ByteBuffer.wrap(outbox.array(), bytesSent, outbox.size() - bytesSent));
    }
    if (bytesSent == outbox.size()) {
      outbox.truncate(0);
      bytesSent = 0;
    }
  }

  void receive(Listener listener) throws IOException {
    if (socket.read(inbox) < 0) {
      throw new IOException("the server closed the connection");
    }
    long now = System.nanoTime();
    byte[] bytes = inbox.array();
    if (awaitsReplicas) {
      int end = dialect.startOfReplicasReply(bytes, inbox.position());
      if (end == Dialect.INCOMPLETE) {
        return;
      }
      inbox.position(end);
      awaitsReplicas = false;
    }
    int from = 0;
    for (; pending() > 0; replies++) {
      int slot = replies & MASK;
      int end = dialect.endOfReply(operations[slot], bytes, from, inbox.position());
      if (end == Dialect.INCOMPLETE) {
        break;
      }
      if (listener.replied(now - starts[slot])) {
        WireReader reply = new WireReader(bytes, from, end);
        listener.sampled(dialect.read(operations[slot], players[slot], values[slot], reply));
      }
      from = end;
    }
    if (from > 0) {
      inbox.flip().position(from).compact();
    } else if (!inbox.hasRemaining()) {
      inbox = ByteBuffer.allocate(64 * inbox.capacity()).put(inbox.flip());
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
