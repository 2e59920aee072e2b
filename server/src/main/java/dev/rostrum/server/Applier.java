package dev.rostrum.server;

import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/** Runs parcels through the engine and hands out the replies. Owned by the engine's thread. */
final class Applier {
  /** Enough to stage. Replying in slices lets the first clients work while the rest are served. */
  private static final int SLICE_FRAMES = 64;

  /** Enough for partitions to run in parallel. */
  private static final int PARALLEL_SLICE_FRAMES = 1024;

  private final Engine engine;
  private final int sliceFrames;
  private final BlockedPops blockedPops;
  private final Metrics metrics;
  private final EventLoop loop;
  private final LongSupplier clock;
  private final IntSupplier freeReplyBytes;
  private final Consumer<Throwable> onFatal;
  private final WireWriter frames = new WireWriter();
  private final WireWriter replies = new WireWriter();
  private final List<Parcel> parcels = new ArrayList<>();
  private boolean failed;

  Applier(
      Engine engine,
      int partitions,
      BlockedPops blockedPops,
      Metrics metrics,
      EventLoop loop,
      LongSupplier clock,
      IntSupplier freeReplyBytes,
      Consumer<Throwable> onFatal) {
    this.freeReplyBytes = freeReplyBytes;
    this.engine = engine;
    this.sliceFrames = partitions == 1 ? SLICE_FRAMES : PARALLEL_SLICE_FRAMES;
    this.blockedPops = blockedPops;
    this.metrics = metrics;
    this.loop = loop;
    this.clock = clock;
    this.onFatal = onFatal;
    loop.execute(this::tidy);
  }

  /** Answers the parcels in order. Their list is emptied first, as a reply may bring a new one. */
  void apply(List<Parcel> queue, long time) {
    parcels.addAll(queue);
    queue.clear();
    try {
      for (int from = 0; from < parcels.size() && !failed; ) {
        from = applySlice(from, time);
      }
    } catch (RuntimeException | Error e) {
      fail(e);
    }
    parcels.clear();
  }

  private int applySlice(int from, long time) {
    int to = from;
    for (int weight = 0; weight < sliceFrames && to < parcels.size(); to++) {
      Parcel parcel = parcels.get(to);
      frames.writeRaw(parcel.frames.array(), 0, parcel.frames.size());
      weight += parcel.weight();
    }
    replies.setSoftLimit(freeReplyBytes.getAsInt());
    engine.execute(frames.array(), 0, frames.size(), time, replies);
    long now = System.nanoTime();
    int end = 0;
    for (int i = from; i < to; i++) {
      Parcel parcel = parcels.get(i);
      int start = end;
      for (int reply = 0; reply < parcel.count; reply++) {
        end += Frames.length(replies.array(), end);
      }
      metrics.observe(parcel, replies.array(), start, end, now);
      if (parcel.kind == Parcel.Kind.BLOCKING_POP) {
        blockedPops.answered(parcel, replies.array(), start, end);
      } else {
        parcel.recipient.deliver(replies.array(), start, end);
      }
    }
    frames.reset();
    replies.reset();
    return to;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the task handles its own failure
  private void tidy() {
    try {
      boolean more = engine.tidy(clock.getAsLong());
      loop.schedule(this::tidy, more ? 200 : 250_000, TimeUnit.MICROSECONDS);
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  /** The engine refuses bad requests with a reply, so this is a broken invariant. */
  private void fail(Throwable cause) {
    failed = true;
    onFatal.accept(cause);
  }
}
