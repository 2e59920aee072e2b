package dev.rostrum.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.api.wire.Handshake;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.Trailers;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(30)
class RostrumClientTest {
  private static final Submission ADD = Submission.of(PlayerId.of(1), 5);
  private static final Duration PATIENT = Duration.ofSeconds(20);
  private static final Duration HASTY = Duration.ofSeconds(1);

  private ScriptedServer server;

  @BeforeEach
  void listen() throws IOException {
    server = new ScriptedServer();
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  private static ErrorCode failureOf(CompletableFuture<?> call) {
    return call.handle((result, failure) -> ((RostrumException) failure).code()).join();
  }

  @Test
  void afterALostConnectionEachCallIsSentAgainAsItWas() throws IOException {
    try (RostrumClient client = server.connect(PATIENT, Handshake.greeting())) {
      CompletableFuture<Boolean> removal = client.async().remove("b", ADD.player());
      CompletableFuture<Long> count = client.async().count("b", 0, 9);
      server.openSession();
      server.expect(Opcode.REMOVE);
      byte[] first = server.lastFrame;
      server.expect(Opcode.COUNT); // both are in flight: that is the pipelining
      server.hangUp();
      server.accept(Handshake.greeting());
      server.replyWithCount(server.expect(Opcode.REMOVE), 1);
      assertThat(server.lastFrame).isEqualTo(first);
      server.replyWithCount(server.expect(Opcode.COUNT), 3);
      assertThat(removal.join()).isTrue();
      assertThat(count.join()).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BUSY", "MEMORY_FULL", "DISK_FULL", "NO_SUCH_SESSION"})
  void aRefusedRepeatSaysNothingOfTheFirstAttempt(ErrorCode refusal) throws IOException {
    try (RostrumClient client = server.connect(PATIENT, Handshake.greeting())) {
      CompletableFuture<SubmitResult> add = client.async().submit("b", ADD);
      server.openSession();
      server.expect(Opcode.SUBMIT);
      server.hangUp();
      server.accept(Handshake.greeting());
      server.refuse(server.expect(Opcode.SUBMIT), refusal);
      assertThat(failureOf(add)).isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
    }
  }

  @Test
  void aWriteThatFindsItsSessionGoneMovesToANewOne() throws IOException {
    try (RostrumClient client = server.connect(PATIENT, Handshake.greeting())) {
      CompletableFuture<Boolean> removal = client.async().remove("b", ADD.player());
      server.openSession();
      server.refuse(server.expect(Opcode.REMOVE), ErrorCode.NO_SUCH_SESSION);
      long lost = Trailers.session(server.lastFrame, 0);
      server.accept(Handshake.greeting());
      server.openSession();
      server.replyWithCount(server.expect(Opcode.REMOVE), 1);
      assertThat(Trailers.session(server.lastFrame, 0)).isNotEqualTo(lost);
      assertThat(removal.join()).isTrue();
    }
  }

  @Test
  void aCancelledWriteDoesNotConfirmThoseBeforeIt() throws IOException {
    try (RostrumClient client = server.connect(PATIENT, Handshake.greeting())) {
      CompletableFuture<Boolean> removal = client.async().remove("b", ADD.player());
      client.async().submit("b", ADD).cancel(false);
      server.openSession();
      server.expect(Opcode.REMOVE);
      server.expect(Opcode.SUBMIT);
      server.hangUp();
      server.accept(Handshake.greeting());
      server.replyWithCount(server.expect(Opcode.REMOVE), 1);
      assertThat(Trailers.confirmed(server.lastFrame, 0)).isZero();
      assertThat(removal.join()).isTrue();
    }
  }

  @Test
  void aSilentServerTimesOutAndOnlyAWriteIsInDoubt() throws IOException {
    try (RostrumClient client = server.connect(HASTY, Handshake.greeting())) {
      CompletableFuture<SubmitResult> add = client.async().submit("b", ADD);
      CompletableFuture<Long> count = client.async().count("b", 0, 9);
      server.openSession();
      assertThat(failureOf(add)).isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
      assertThat(failureOf(count)).isEqualTo(ErrorCode.UNAVAILABLE);
    }
  }

  @Test
  void aWriteThatWasNeverSentIsSafeToRepeat() throws IOException {
    try (RostrumClient client = server.connect(HASTY, Handshake.greeting())) {
      server.close();
      assertThat(failureOf(client.async().count("b", 0, 9))).isEqualTo(ErrorCode.UNAVAILABLE);
      assertThat(failureOf(client.async().submit("b", ADD))).isEqualTo(ErrorCode.UNAVAILABLE);
    }
  }

  @Test
  void aReplyOutOfTurnIsNeverTakenForTheAnswer() throws IOException {
    try (RostrumClient client = server.connect(PATIENT, Handshake.greeting())) {
      CompletableFuture<Long> count = client.async().count("b", 0, 9);
      server.replyWithCount(server.expect(Opcode.COUNT) + 1, 666);
      server.accept(Handshake.greeting());
      server.replyWithCount(server.expect(Opcode.COUNT), 3);
      assertThat(count.join()).isEqualTo(3);
    }
  }

  @Test
  void anotherProtocolOrVersionIsNamed() {
    assertThatThrownBy(() -> server.connect(PATIENT, "-ERR what\r\n".getBytes(UTF_8)))
        .hasMessageContaining("not a Rostrum server");
    assertThatThrownBy(() -> server.connect(PATIENT, "RSTM\2\0\0\0".getBytes(UTF_8)))
        .hasMessageContaining("protocol version 2");
  }

  @Test
  void aClosedClientRefusesCalls() throws IOException {
    RostrumClient client = server.connect(PATIENT, Handshake.greeting());
    client.close();
    assertThatThrownBy(() -> client.size("b")).hasMessage("the client is closed");
  }
}
