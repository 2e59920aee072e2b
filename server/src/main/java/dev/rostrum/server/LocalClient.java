package dev.rostrum.server;

import dev.rostrum.api.AsyncLeaderboards;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Request;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Sends requests down the pipeline from inside the process, with every permission. Thread-safe. */
final class LocalClient implements AsyncLeaderboards {
  private final Consumer<Parcel> pipeline;

  LocalClient(Consumer<Parcel> pipeline) {
    this.pipeline = pipeline;
  }

  @Override
  public <R> CompletableFuture<R> call(Request<R> request) {
    CompletableFuture<byte[]> reply = new CompletableFuture<>();
    Parcel parcel =
        new Parcel((replies, from, to) -> reply.complete(Arrays.copyOfRange(replies, from, to)));
    parcel.add(request);
    if (request.opcode().isChore()) {
      parcel.kind = Parcel.Kind.CHORE;
    }
    pipeline.accept(parcel);
    return reply.thenApply(
        frame -> Frames.readReply(new WireReader(frame, 0, frame.length), request));
  }

  Leaderboards blocking() {
    return new Leaderboards() {
      @Override
      public <R> R call(Request<R> request) {
        return LocalClient.this.call(request).join();
      }
    };
  }
}
