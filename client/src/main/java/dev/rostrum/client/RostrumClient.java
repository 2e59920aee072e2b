package dev.rostrum.client;

import dev.rostrum.api.Addresses;
import dev.rostrum.api.AsyncLeaderboards;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * A connection to a Rostrum server, to be shared by all of a program's threads. Calls that overlap
 * are pipelined, and one thread's calls take effect in the order made.
 *
 * <p>If the connection breaks, the client reconnects and sends the unanswered calls again. A write
 * takes effect once however often it is sent; if no answer comes in time, it fails with {@link
 * ErrorCode#OUTCOME_UNKNOWN}.
 */
public final class RostrumClient implements Leaderboards, AutoCloseable {
  public static final int DEFAULT_PORT = 7420;

  /** Beyond this many unanswered calls, a further one waits for room until its timeout. */
  public static final int MAX_PENDING_CALLS = 65_536;

  private final Session session;

  private RostrumClient(Session session) {
    this.session = session;
  }

  public static RostrumClient connect(String host, int port) {
    return connect(host, port, ClientOptions.DEFAULT);
  }

  /**
   * Connects to a server.
   *
   * @throws RostrumException if no Rostrum server answers there, or it refuses the token
   */
  public static RostrumClient connect(String host, int port, ClientOptions options) {
    return open(List.of(InetSocketAddress.createUnresolved(host, port)), options);
  }

  /**
   * Connects to a cluster, given its nodes' {@code HOST:PORT}s for clients. The client follows the
   * leader, and moves on from a node that fails or has no majority.
   *
   * @throws RostrumException if none of them answers, or one refuses the token
   */
  public static RostrumClient connect(List<String> addresses, ClientOptions options) {
    return open(
        addresses.stream().map(address -> Addresses.parse(address, DEFAULT_PORT)).toList(),
        options);
  }

  private static RostrumClient open(List<InetSocketAddress> nodes, ClientOptions options) {
    Session session = new Session(new Dialer(nodes, options), options);
    try {
      await(session.start());
    } catch (RostrumException e) {
      session.close();
      throw e;
    }
    return new RostrumClient(session);
  }

  /**
   * Returns the same operations as futures. They complete on the client's network thread, so a
   * callback must not block.
   */
  public AsyncLeaderboards async() {
    return session;
  }

  @Override
  public <R> R call(Request<R> request) {
    if (session.isNetworkThread()) {
      throw new IllegalStateException("a blocking call in a future's callback would never return");
    }
    return await(session.call(request));
  }

  /** Has the server write a snapshot, and waits until it is on disk. */
  public void snapshot() {
    call(Request.Control.SNAPSHOT);
  }

  /**
   * Has the server rid its files of every erased player now, and waits for that. It takes as long
   * as two snapshots.
   *
   * @throws RostrumException naming any file that may still hold one
   */
  public void purge() {
    call(Request.Control.PURGE);
  }

  private static <R> R await(CompletableFuture<R> future) {
    try {
      return future.join(); // every future completes within the timeout
    } catch (CompletionException e) {
      if (e.getCause() instanceof RostrumException cause) {
        throw (RostrumException) cause.fillInStackTrace();
      }
      throw e;
    }
  }

  /** Waits for the calls already made, each up to its timeout, and disconnects. */
  @Override
  public void close() {
    session.close();
  }
}
