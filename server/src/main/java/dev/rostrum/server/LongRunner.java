package dev.rostrum.server;

import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.redis.LongCommands;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one slow parcel at a time, a millisecond at a go, and keeps the parcels that must wait for
 * it. The work has a thread of its own only so that it can stop in the middle of a loop: that
 * thread and the engine's take turns. Owned by the engine's thread.
 */
final class LongRunner {
  private static final long TURN_NANOS = 1_000_000;

  private final LongCommands commands;
  private final EventLoop loop;
  private final Executor thread;
  private final IntSupplier freeReplyBytes;
  private final Consumer<Throwable> onFatal;
  private final Semaphore workersTurn = new Semaphore(0);
  private final Semaphore enginesTurn = new Semaphore(0);
  private final List<Parcel> waiting = new ArrayList<>();
  private @Nullable Run run;

  /** Told on the engine's thread when a run has ended. */
  interface Listener {
    /** The waiting parcels are in the order in which they came, and the list is only lent. */
    void ended(Parcel parcel, WireWriter replies, long nanos, List<Parcel> waiting);
  }

  private static final class Run {
    final Parcel parcel;
    final Listener listener;
    final WireWriter replies = new WireWriter();
    long turnStart;
    long nanos;
    boolean done;

    Run(Parcel parcel, Listener listener) {
      this.parcel = parcel;
      this.listener = listener;
    }
  }

  LongRunner(
      Engine engine, Threads threads, IntSupplier freeReplyBytes, Consumer<Throwable> onFatal) {
    this.freeReplyBytes = freeReplyBytes;
    this.commands = engine.longCommands();
    this.loop = threads.engineLoop;
    this.thread = threads.longCommands;
    this.onFatal = onFatal;
  }

  boolean isRunning() {
    return run != null;
  }

  /** Takes a parcel if it touches what the running one needs. */
  boolean holdsUp(Parcel parcel) {
    return commands.blocks(parcel.frames.array(), parcel.frames.size()) && waiting.add(parcel);
  }

  /** Whether a batch that is in the log already has to wait for the running parcel. */
  boolean isInTheWayOf(Batch batch, long time) {
    return isRunning()
        && (batch.endsLong
            || commands.floorOf(time) > time
            || batch.parcels.stream()
                .anyMatch(parcel -> commands.blocks(parcel.frames.array(), parcel.frames.size())));
  }

  /** Takes a long parcel if another is running. */
  boolean isAheadOf(Parcel parcel) {
    return isRunning() && waiting.add(parcel);
  }

  /**
   * Starts a parcel whose writes have been logged. Nothing else may be logged and not yet applied.
   */
  void start(Parcel parcel, long time, Listener listener) {
    Run started = new Run(parcel, listener);
    started.replies.setSoftLimit(freeReplyBytes.getAsInt());
    run = started;
    thread.execute(() -> work(started, time));
    giveTurn(started);
  }

  private void work(Run mine, long time) {
    workersTurn.acquireUninterruptibly();
    try {
      commands.execute(
          mine.parcel.frames.array(),
          mine.parcel.frames.size(),
          time,
          mine.replies,
          () -> {
            if (System.nanoTime() - mine.turnStart > TURN_NANOS) {
              enginesTurn.release();
              workersTurn.acquireUninterruptibly();
            }
          });
      mine.done = true;
      enginesTurn.release();
    } catch (RuntimeException | Error e) {
      onFatal.accept(e); // the engine's thread stays stopped, since the state may be wrong
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the worker reports its own failure
  private void giveTurn(Run current) {
    current.turnStart = System.nanoTime();
    workersTurn.release();
    enginesTurn.acquireUninterruptibly();
    current.nanos += System.nanoTime() - current.turnStart;
    if (current.done) {
      run = null;
      current.listener.ended(current.parcel, current.replies, current.nanos, waiting);
      waiting.clear();
    } else { // a scheduled task, unlike a plain one, comes after a look at the sockets
      loop.schedule(() -> giveTurn(current), 0, TimeUnit.NANOSECONDS);
    }
  }
}
