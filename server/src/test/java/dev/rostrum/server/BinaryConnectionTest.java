package dev.rostrum.server;

import static dev.rostrum.api.wire.LittleEndian.putInt;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Outcome;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Request;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Handshake;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Mutations;
import dev.rostrum.engine.RandomRequests;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class BinaryConnectionTest {
  private static final Request<SubmitResult> ADD =
      new Request.Submit("b", Submission.of(PlayerId.of("ann"), 1), false);

  @TempDir Path data;
  private TestNode node;
  private Socket socket;

  @BeforeEach
  void start() throws IOException {
    node = new TestNode(data);
    node.client.createBoard("b", BoardSettings.DEFAULT);
    socket = new Socket(InetAddress.getLoopbackAddress(), node.port());
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(20_000);
  }

  @AfterEach
  void stop() throws IOException {
    socket.close();
    node.close();
  }

  private static WireWriter greetingAnd(int times, Request<?> request) {
    WireWriter out = new WireWriter();
    out.writeRaw(Handshake.greeting(), 0, Handshake.BYTES);
    for (int id = 0; id < times; id++) {
      Frames.writeRequest(out, id, request);
    }
    return out;
  }

  private WireReader repliesUntilClosed() throws IOException {
    byte[] bytes = socket.getInputStream().readAllBytes();
    assertThat(bytes).startsWith(Handshake.greeting());
    return new WireReader(bytes, Handshake.BYTES, bytes.length);
  }

  @Test
  void requestsSentAByteAtATimeAreAnsweredAfterAHalfClose() throws IOException {
    for (byte next : greetingAnd(3, ADD).toByteArray()) {
      socket.getOutputStream().write(next);
    }
    socket.shutdownOutput();
    WireReader replies = repliesUntilClosed();
    for (int score = 1; score <= 3; score++) {
      assertThat(Frames.readReply(replies, ADD).score()).isEqualTo(score);
    }
    assertThat(replies.remaining()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"3, length 3", "4194305, over the limit", "-1, over the limit"})
  void aBadLengthIsNamedAfterTheEarlierRepliesAndClosesOnlyThatConnection(int length, String cause)
      throws IOException {
    WireWriter out = greetingAnd(1, ADD);
    int frame = Frames.begin(out, 1, Opcode.PING.code());
    putInt(out.array(), frame, length);
    socket.getOutputStream().write(out.toByteArray());
    WireReader replies = repliesUntilClosed();
    assertThat(Frames.readReply(replies, ADD).score()).isEqualTo(1);
    assertThatThrownBy(() -> Frames.readReply(replies, ADD)).hasMessageContaining(cause);
    assertThat(node.client.size("b")).isEqualTo(1);
  }

  @Test
  void aWriteJustAheadOfASnapshotIsNotReplayedOnTopOfIt(@TempDir Path copy) throws IOException {
    WireWriter out = greetingAnd(1, ADD);
    Frames.writeRequest(out, 1, Request.Control.SNAPSHOT);
    socket.getOutputStream().write(out.toByteArray());
    socket.shutdownOutput();
    repliesUntilClosed();
    try (TestNode recovered = new TestNode(TestNode.crashCopy(data, copy))) {
      assertThat(recovered.client.score("b", PlayerId.of("ann"))).hasValue(1);
    }
  }

  @Test
  void anotherVersionIsToldOursAndDisconnected() throws IOException {
    socket.getOutputStream().write("RSTM\2\0\0\0".getBytes(US_ASCII));
    assertThat(repliesUntilClosed().remaining()).isZero();
  }

  @Test
  void anotherProtocolIsDisconnected() throws IOException {
    socket.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII));
    assertThat(socket.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void aClientThatDoesNotReadHoldsUpNobodyAndLosesNothing() throws IOException {
    node.client.submitBatch(
        "b", LongStream.range(0, 2000).mapToObj(i -> Submission.of(PlayerId.of(i), i)).toList());
    Request.Page page = new Request.Page("b", 1, 2000);
    WireWriter out = greetingAnd(2000, page);
    Frames.writeRequest(out, 0, ADD);
    socket.getOutputStream().write(out.toByteArray());
    socket.shutdownOutput();
    for (int i = 0; i < 2000; i++) { // the add waits behind 100 MB of replies
      assertThat(node.client.size("b")).isEqualTo(2000);
    }
    WireReader replies = repliesUntilClosed();
    for (int i = 0; i < 2000; i++) {
      assertThat(Frames.readReply(replies, page)).hasSize(2000);
    }
    assertThat(Frames.readReply(replies, ADD).outcome()).isEqualTo(Outcome.CREATED);
  }

  @Test
  void damagedStreamsEndInWholeRepliesAndHarmNobody() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    RandomRequests requests = new RandomRequests(1, 100);
    requests.createBoards().forEach(node.client::call);
    for (int i = 0; i < 500; i++) {
      WireWriter out = new WireWriter();
      for (int id = 0; id < 4; id++) {
        Frames.writeRequest(out, id, id % 2 == 0 ? requests.submit(true) : requests.rank());
      }
      socket.close();
      socket = new Socket(InetAddress.getLoopbackAddress(), node.port());
      byte[] damaged = Mutations.mutate(out.toByteArray(), random);
      out = greetingAnd(0, ADD);
      out.writeRaw(damaged, 0, damaged.length);
      socket.getOutputStream().write(out.toByteArray());
      socket.shutdownOutput();
      for (WireReader replies = repliesUntilClosed(); replies.remaining() > 0; ) {
        replies.skip(Frames.length(replies.array(), replies.position()));
      }
    }
    assertThat(node.client.size("b")).isZero();
  }
}
