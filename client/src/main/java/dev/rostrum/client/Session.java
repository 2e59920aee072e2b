package dev.rostrum.client;

import dev.rostrum.api.AsyncLeaderboards;
import dev.rostrum.api.Done;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Calls, matched to their replies, across as many connections as it takes.
 *
 * <p>Any thread adds to {@link #submitted}; the rest belongs to the network thread, which sends all
 * that has gathered in one write. That is the pipelining: it needs no timer.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty's futures: the listeners handle each outcome
final class Session implements AsyncLeaderboards, Link.Listener, Compass.Traveller {
  private static final long CHECK_MILLIS = 50;
  private static final long MAX_RETRY_MILLIS = 1000;

  private final Dialer dialer;
  private final Compass compass;
  private final WriteSequence writes = new WriteSequence();
  private final Duration timeout;
  private final boolean retriesWrites;
  private final EventLoopGroup group =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("rostrum-client", true), NioIoHandler.newFactory());
  private final EventLoop loop = group.next();
  private final Semaphore room = new Semaphore(RostrumClient.MAX_PENDING_CALLS);
  private final Queue<Call<?>> submitted = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean sendScheduled = new AtomicBoolean();
  private final CompletableFuture<Done> started = new CompletableFuture<>();
  private volatile boolean closed;

  private final Deque<Call<?>> unsent = new ArrayDeque<>();
  private final Deque<Call<?>> sent = new ArrayDeque<>();

  /** The connection, from the attempt to open it until it has closed. */
  private @Nullable Channel channel;

  private boolean ready;
  private boolean opening;
  private int nextId;
  private long lastHeard;
  private long lastCall = System.nanoTime();
  private long lastCursor = lastCall - Limits.MAX_EXPORT_IDLE.toNanos();
  private long nextAttempt = System.nanoTime();
  private long retryMillis;
  private String lastProblem = "no answer";

  Session(Dialer dialer, ClientOptions options) {
    this.dialer = dialer;
    this.compass = new Compass(dialer, loop, options.maxStaleness().isZero(), this);
    this.timeout = options.timeout();
    this.retriesWrites = options.retriesWrites();
  }

  /** Returns the outcome of the first attempt to connect. */
  CompletableFuture<Done> start() {
    loop.execute(this::connect);
    loop.scheduleWithFixedDelay(this::check, CHECK_MILLIS, CHECK_MILLIS, TimeUnit.MILLISECONDS);
    return started;
  }

  boolean isNetworkThread() {
    return loop.inEventLoop();
  }

  @Override
  public <R> CompletableFuture<R> call(Request<R> request) {
    Call<R> call;
    try {
      call = newCall(request);
      takeRoom();
    } catch (RostrumException e) {
      return CompletableFuture.failedFuture(e);
    }
    // Holding room keeps close() waiting, so the network thread is alive to take this call.
    submitted.add(call);
    if (!sendScheduled.getAndSet(true)) {
      loop.execute(this::send);
    }
    return call.future;
  }

  private <R> Call<R> newCall(Request<R> request) {
    return new Call<>(request, retriesWrites, System.nanoTime() + timeout.toNanos());
  }

  private void takeRoom() {
    boolean taken = room.tryAcquire();
    try {
      if (!taken && !closed && !isNetworkThread()) {
        taken = room.tryAcquire(timeout.toNanos(), TimeUnit.NANOSECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (closed) {
      room.release(taken ? 1 : 0);
      throw ErrorCode.UNAVAILABLE.exception("the client is closed");
    }
    if (!taken) {
      throw ErrorCode.UNAVAILABLE.exception(
          "%d calls are already waiting for an answer", RostrumClient.MAX_PENDING_CALLS);
    }
  }

  private void send() {
    sendScheduled.set(false);
    for (Call<?> call; (call = submitted.poll()) != null; ) {
      unsent.add(call);
    }
    if (unsent.isEmpty()) {
      return;
    }
    lastCall = System.nanoTime();
    if (channel == null && lastCall - nextAttempt >= 0) {
      connect();
    } else if (channel != null && ready) {
      lastHeard = sent.isEmpty() ? lastCall : lastHeard;
      ByteBuf out = channel.alloc().ioBuffer();
      while (!unsent.isEmpty() && !opening) {
        Call<?> call =
            unsent.getFirst().isSequenced() && !writes.isOpen() ? open() : unsent.remove();
        if (call.isSequenced()) {
          writes.stamp(call);
        } else {
          Frames.setId(call.frame, 0, nextId++);
        }
        call.timesSent++;
        lastCursor = call.usesCursor() ? lastCall : lastCursor;
        out.writeBytes(call.frame);
        sent.add(call);
      }
      channel.writeAndFlush(out, channel.voidPromise());
    }
  }

  /**
   * Nothing is sent until this is answered, so a session that the server lacks is one it has lost.
   */
  private Call<Done> open() {
    long id = WriteSequence.newId();
    Call<Done> call = newCall(new NodeRequests.OpenSession(id));
    opening = true;
    call.future.whenComplete(
        (done, failure) -> {
          opening = false;
          if (failure == null) {
            writes.open(id);
          } else if (failure instanceof RostrumException refusal
              && refusal.code() != ErrorCode.UNAVAILABLE
              && !unsent.isEmpty()) {
            retire(unsent.remove()).future.completeExceptionally(refusal);
          }
          loop.execute(this::send);
        });
    return call;
  }

  /** Notes that a call will not be sent again. */
  private Call<?> retire(Call<?> call) {
    room.release(call.isInternal() ? 0 : 1);
    return call;
  }

  private void connect() {
    lastHeard = System.nanoTime();
    ChannelFuture attempt = dialer.dial(compass.choose(), loop, this);
    channel = attempt.channel();
    attempt.addListener(
        done -> {
          if (!done.isSuccess()) {
            disconnected(
                ErrorCode.UNAVAILABLE,
                Objects.requireNonNullElse(done.cause().getMessage(), "no answer"));
          }
        });
  }

  @Override
  public void connected() {
    ready = true;
    retryMillis = 0;
    started.complete(Done.DONE);
    send();
  }

  @Override
  public void replied(byte[] frame) throws IOException {
    if (sent.isEmpty() || sent.getFirst().id() != Frames.id(frame, 0)) {
      throw new IOException("the server sent a reply out of turn");
    }
    lastHeard = System.nanoTime();
    int status = Frames.code(frame, 0);
    if (status == ErrorCode.NO_MAJORITY.status() || status == ErrorCode.OUTCOME_UNKNOWN.status()) {
      tryAnotherNode(sent.getFirst(), status == ErrorCode.NO_MAJORITY.status());
    } else {
      compass.noteUsefulReply();
    }
    if (status == ErrorCode.NO_SUCH_SESSION.status()) {
      writes.lose(sent);
      throw new IOException("the server has forgotten the session");
    }
    writes.confirm(sent.getFirst());
    retire(sent.removeFirst()).complete(frame);
  }

  /** Once every node has failed, the refusal is the answer. */
  private void tryAnotherNode(Call<?> refused, boolean notRun) throws IOException {
    compass.noteRefusal();
    if (compass.hasUntried() && (refused.isRepeatable() || refused.isInternal())) {
      refused.timesNotRun += notRun ? 1 : 0;
      throw new IOException("it has no majority");
    }
  }

  @Override
  public boolean canLeave(boolean lost) {
    return lost
        ? !ready || silentNanos() > 0
        : sent.stream().allMatch(Call::isRepeatable)
            && System.nanoTime() - lastCursor >= Limits.MAX_EXPORT_IDLE.toNanos();
  }

  @Override
  public void leave() {
    retryMillis = 0;
    nextAttempt = System.nanoTime();
    if (channel != null) {
      channel.close();
    }
  }

  /**
   * Returns how long it has been waiting to hear something, if that is for longer than between two
   * checks.
   */
  private long silentNanos() {
    long nanos = System.nanoTime() - lastHeard;
    return channel != null
            && (!ready || !sent.isEmpty())
            && nanos > TimeUnit.MILLISECONDS.toNanos(CHECK_MILLIS)
        ? nanos
        : 0;
  }

  @Override
  public void disconnected(ErrorCode code, String cause) {
    lastProblem = ready || !timedOut() ? cause : "no answer";
    channel = null;
    ready = false;
    writes.disconnected();
    nextAttempt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(retryMillis);
    compass.noteDisconnection();
    if (compass.hasTriedAll() || code != ErrorCode.UNAVAILABLE) {
      retryMillis = Math.min(MAX_RETRY_MILLIS, 2 * retryMillis + CHECK_MILLIS);
      started.completeExceptionally(code.exception("%s", unreachable()));
    } else if (!started.isDone()) {
      loop.execute(this::connect);
    }
    for (Call<?> call; (call = sent.pollLast()) != null; ) {
      if (call.isRepeatable() && writes.canRepeat(call) && !call.future.isDone()) {
        unsent.addFirst(call);
      } else {
        retire(call).fail("lost the connection to " + server());
      }
    }
  }

  /** Fails the calls that are overdue, gives up on a silent connection, and reconnects. */
  private void check() {
    long now = System.nanoTime();
    for (Call<?> call : sent) {
      if (now - call.deadline < 0) {
        break;
      }
      if (!call.future.isDone()) { // it keeps its turn, since the reply may yet come
        call.fail("no answer from " + server() + " in " + timeout.toMillis() + " ms");
      }
    }
    while (!unsent.isEmpty() && now - unsent.getFirst().deadline >= 0) {
      retire(unsent.removeFirst()).fail(unreachable());
    }
    if (now - lastCall < timeout.toNanos()) {
      compass.check(silentNanos());
    }
    if (channel != null && (!ready || !sent.isEmpty()) && timedOut()) {
      channel.close();
    } else {
      send();
    }
  }

  private boolean timedOut() {
    return System.nanoTime() - lastHeard > timeout.toNanos();
  }

  private String server() {
    return dialer.nameOf(compass.current());
  }

  private String unreachable() {
    return "cannot reach " + dialer + ": " + lastProblem;
  }

  /** If this does not get through, the server forgets the session a day later. */
  private void sayGoodbye() {
    CompletableFuture<Done> over = new CompletableFuture<>();
    loop.execute(
        () -> {
          if (ready && writes.isOpen()) {
            Call<Done> call = newCall(writes.closing());
            call.future.whenComplete((done, failure) -> over.complete(Done.DONE));
            unsent.add(call);
            send();
          } else {
            over.complete(Done.DONE);
          }
        });
    over.completeOnTimeout(Done.DONE, MAX_RETRY_MILLIS, TimeUnit.MILLISECONDS).join();
  }

  synchronized void close() {
    if (isNetworkThread()) {
      throw new IllegalStateException("closing in a future's callback would never return");
    }
    if (!closed) {
      closed = true;
      room.acquireUninterruptibly(RostrumClient.MAX_PENDING_CALLS);
      sayGoodbye();
      group.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }
  }
}
