package dev.rostrum.client;

import dev.rostrum.api.Clusters;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Request;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Asks each of a cluster's nodes for its role, on a connection that lasts no longer. Owned by the
 * network thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty's futures: the listeners handle each outcome
final class Scout implements Link.Listener {
  private static final long PATIENCE_MILLIS = 400;
  private static final Request<List<Clusters.Member>> QUESTION = new Clusters.Status(false);

  /**
   * Who has answered, and who of them leads in the highest term. Nodes go by their places in the
   * list.
   */
  record Survey(List<Integer> answering, OptionalInt leader) {}

  private final CompletableFuture<List<Clusters.Member>> answer = new CompletableFuture<>();
  private final Channel channel;

  private Scout(Dialer dialer, int node, EventLoop loop) {
    channel = dialer.dial(node, loop, this).channel();
    channel.closeFuture().addListener(closed -> answer.complete(List.of()));
    loop.schedule(() -> channel.close(), PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
  }

  static CompletableFuture<Survey> survey(Dialer dialer, EventLoop loop) {
    List<CompletableFuture<List<Clusters.Member>>> answers =
        IntStream.range(0, dialer.size())
            .mapToObj(node -> new Scout(dialer, node, loop).answer)
            .toList();
    return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            done -> {
              List<Integer> answering =
                  IntStream.range(0, answers.size())
                      .filter(node -> !answers.get(node).join().isEmpty())
                      .boxed()
                      .toList();
              IntFunction<Clusters.Member> member = node -> answers.get(node).join().get(0);
              return new Survey(
                  answering,
                  answering.stream()
                      .filter(node -> member.apply(node).role() == Clusters.Role.LEADER)
                      .max(Comparator.comparingLong(node -> member.apply(node).term()))
                      .map(OptionalInt::of)
                      .orElse(OptionalInt.empty()));
            });
  }

  @Override
  public void connected() {
    WireWriter frame = new WireWriter();
    Frames.writeRequest(frame, 0, QUESTION);
    channel.writeAndFlush(Unpooled.wrappedBuffer(frame.toByteArray()), channel.voidPromise());
  }

  @Override
  public void replied(byte[] frame) {
    answer.complete(
        Frames.code(frame, 0) == Frames.STATUS_OK
            ? Frames.readReply(new WireReader(frame, 0, frame.length), QUESTION)
            : List.of());
    channel.close();
  }

  @Override
  public void disconnected(ErrorCode code, String cause) {}
}
