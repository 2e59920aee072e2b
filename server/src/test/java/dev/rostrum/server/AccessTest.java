package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Request;
import dev.rostrum.api.Submission;
import dev.rostrum.api.wire.Handshake;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.client.ClientOptions;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.persistence.Disk;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class AccessTest {
  private static final String READ = "reader-0123456789";
  private static final String WRITE = "writer-0123456789";
  private static final String ADMIN = "admin-01234567890";
  private static final String SLOW = "slow-012345678901";
  private final Tokens tokens =
      Tokens.parse(
          List.of(
              "# ours",
              "read " + READ,
              "",
              "write:" + WRITE,
              "admin " + ADMIN,
              "write " + SLOW + " 5"),
          "tokens");
  private static final Submission ADD = Submission.of(PlayerId.of("ann"), 1);

  @TempDir Path folder;
  private TestNode node;

  private void start(SslContext tls, ClientOptions client, Duration patience) throws IOException {
    Quotas quotas = new Quotas(1 << 26, 100, 1 << 16, 1 << 26, patience);
    node =
        new TestNode(
            TestNode.options(
                folder.resolve("data"),
                new Access(InetAddress.getLoopbackAddress(), tokens, tls),
                quotas),
            new Disk(0),
            client.withToken(ADMIN));
    node.client.createBoard("b", BoardSettings.DEFAULT);
  }

  private void start() throws IOException {
    start(null, TestNode.PATIENT, Quotas.DEFAULT.patience());
  }

  @AfterEach
  void stop() throws IOException {
    if (node != null) {
      node.close();
    }
  }

  private RostrumClient connect(String token) {
    return RostrumClient.connect("127.0.0.1", node.port(), TestNode.PATIENT.withToken(token));
  }

  @Test
  void eachScopeAllowsWhatItNamesOnTheBinaryPort() throws IOException {
    start();
    for (String wrong : List.of("", ADMIN + "x", ADMIN.substring(1))) {
      assertThat(TestNode.failureOf(() -> connect(wrong))).isEqualTo(ErrorCode.UNAUTHORIZED);
    }
    try (RostrumClient reader = connect(READ);
        RostrumClient writer = connect(WRITE)) {
      assertThat(TestNode.failureOf(() -> reader.submit("b", ADD))).isEqualTo(ErrorCode.FORBIDDEN);
      assertThat(writer.submit("b", ADD).score()).isEqualTo(1);
      for (Request<?> request :
          List.of(
              new Request.DropBoard("b"),
              new Request.CreateBoard("c", BoardSettings.DEFAULT),
              Request.Control.SNAPSHOT,
              new NodeRequests.Backup(0))) {
        assertThat(TestNode.failureOf(() -> writer.call(request))).isEqualTo(ErrorCode.FORBIDDEN);
      }
      assertThat(reader.score("b", ADD.player())).hasValue(1);
    }
  }

  @Test
  void emptyingOrReplacingACreatedBoardOverRespNeedsAdmin() throws IOException {
    start();
    try (RespWire redis = new RespWire(node.respPort())) {
      RespFixture.expect(
          redis,
          "AUTH "
              + WRITE
              + " -> +OK\n"
              + """
    ZADD b 1 ann 2 bob 3 cy 4 di -> :4
    ZADD key 1 x -> :1
    DEL key b -> -NOPERM this would empty or replace board 'b'
    UNLINK b -> -NOPERM
    PEXPIRE b 1 -> -NOPERM
    RENAME b other -> -NOPERM
    RENAME key b -> -NOPERM
    COPY key b REPLACE -> -NOPERM
    ZUNIONSTORE b 1 key -> -NOPERM
    ZRANGESTORE b key 0 0 -> -NOPERM
    ZREMRANGEBYSCORE b -inf +inf -> -NOPERM
    ZMPOP 1 b MIN COUNT 9 -> -NOPERM
    MULTI -> +OK
    DEL b -> +QUEUED
    EXEC -> -NOPERM
    ZREMRANGEBYRANK b 0 -4 -> :1
    ZPOPMIN b -> [$bob, $2]
    COPY b copy -> :1
    DEL key copy -> :2
    """
              + "AUTH "
              + ADMIN
              + " -> +OK\nDEL b -> :1");
    }
  }

  @Test
  void eachScopeAllowsWhatItNamesOverResp() throws IOException {
    start();
    try (RespWire redis = new RespWire(node.respPort())) {
      RespFixture.expect(
          redis,
          """
          ZCARD b -> -NOAUTH
          INFO -> -NOAUTH
          HELLO 3 -> -NOAUTH
          AUTH nonsense -> -WRONGPASS
          HELLO 2 AUTH default nonsense -> -WRONGPASS
          AUTH %s -> +OK
          ZCARD b -> :0
          ZADD b 1 x -> -NOPERM
          MULTI -> +OK
          DEL b -> -NOPERM
          EXEC -> -EXECABORT
          AUTH anyone %s -> +OK
          ZADD b 1 x -> :1
          FLUSHALL -> -NOPERM
          SAVE -> -NOPERM
          BGSAVE -> -NOPERM
          RESET -> +RESET
          ZCARD b -> -NOAUTH"""
              .formatted(READ, WRITE));
      assertThat(redis.ask("HELLO 2 AUTH default " + ADMIN).toString()).contains("standalone");
      assertThat(redis.ask("FLUSHALL")).isEqualTo("+OK");
    }
  }

  @Test
  void beforeAuthenticationThereAreTinyLimitsAndADeadline() throws IOException {
    start();
    for (String anonymous :
        List.of(
            "*2\r\n$4\r\nAUTH\r\n$900000\r\n" + "x".repeat(5000), "AUTH guess\r\n".repeat(100))) {
      try (RespWire redis = new RespWire(node.respPort())) {
        redis.socket.setSoTimeout(5000);
        redis.send(anonymous);
        assertThat(redis.drain()).isLessThan(2000);
      }
    }
    try (RespWire binary = new RespWire(node.port())) {
      binary.socket.setSoTimeout(5000);
      binary.send(
          "RSTM\1\0\0\0" + "\0\0\1\0" + "\0\0\0\0" + (char) Opcode.AUTHENTICATE.code() + "\0");
      assertThat(binary.drain()).isPositive();
    }
    node.close();
    start(null, TestNode.PATIENT, Duration.ofSeconds(3));
    try (RespWire silent = new RespWire(node.respPort());
        RespWire greeter = new RespWire(node.port())) {
      greeter.send("RSTM\1\0\0\0");
      assertThat(silent.drain() + greeter.drain()).isEqualTo(Handshake.BYTES);
    }
    assertThat(node.client.size("b")).isZero();
  }

  @Test
  void aTokensRateIsSharedByItsConnectionsAndComesBack() throws IOException {
    start();
    try (RespWire redis = new RespWire(node.respPort());
        RostrumClient slow = connect(SLOW)) {
      redis.ask("AUTH " + SLOW);
      List<Object> replies =
          redis.pipeline(Collections.nCopies(1000, List.of("ZINCRBY", "b", "1", "ann")));
      long refused = replies.stream().filter(reply -> reply.toString().startsWith("-BUSY")).count();
      assertThat(refused).isBetween(900L, 999L);
      assertThat(node.client.score("b", ADD.player())).hasValue(1000 - refused);
      assertThat(Stream.generate(() -> TestNode.failureOf(() -> slow.size("b"))).limit(50))
          .contains(ErrorCode.BUSY);
      Awaitility.await().until(() -> TestNode.failureOf(() -> slow.size("b")) == null);
    }
  }

  @Test
  void aResetNeitherHidesFromTheRateNorWearsOutTheConnection() throws IOException {
    start();
    try (RespWire redis = new RespWire(node.respPort())) {
      for (int checkout = 0; checkout < 30; checkout++) {
        redis.send("AUTH " + SLOW + "\r\n" + "ZINCRBY b 1 ann\r\n".repeat(50) + "RESET\r\n");
        assertThat(redis.read(52)).startsWith("+OK").endsWith("+RESET");
      }
      assertThat(node.client.score("b", ADD.player()).orElseThrow()).isLessThan(200);
    }
  }

  private void replaceTokens(String... entries) {
    tokens.replaceWith(
        Tokens.parse(
            Stream.concat(Stream.of("admin " + ADMIN), Stream.of(entries)).toList(), "tokens"));
  }

  @Test
  void revokedTokenStopsWorkingOnOpenConnections() throws IOException {
    start();
    // The client reconnects until its timeout, and then reports the cause.
    ClientOptions options = TestNode.PATIENT.withToken(WRITE).withTimeout(Duration.ofSeconds(2));
    try (RostrumClient binary = RostrumClient.connect("127.0.0.1", node.port(), options);
        RespWire idle = new RespWire(node.respPort());
        RespWire blocked = new RespWire(node.respPort());
        RespWire http = new RespWire(node.httpPort());
        RespWire admin = new RespWire(node.respPort())) {
      binary.submit("b", ADD);
      idle.ask("AUTH " + WRITE);
      admin.ask("AUTH " + ADMIN);
      blocked.ask("AUTH " + WRITE);
      blocked.send("BZPOPMIN k 0\r\nZINCRBY b 1 ann\r\n");
      Awaitility.await().until(() -> admin.ask("INFO").toString().contains("blocked_clients:1"));
      http.send(
          "POST /v1/boards/b/clear HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 2\r\nAuthorization: Bearer "
              + WRITE
              + "\r\n\r\n");
      assertThat(http.read()).isEqualTo("HTTP/1.1 100 Continue");

      replaceTokens();

      assertThat(idle.read()).isEqualTo("closed");
      assertThat(blocked.read(2)).containsExactly("*-1", "closed");
      http.drain();
      assertThatThrownBy(() -> binary.submit("b", ADD)).hasMessageContaining("the token is wrong");
      RespFixture.expect(admin, "ZADD k 1 m -> :1\nZCARD k -> :1\nZSCORE b ann -> $1");
    }
  }

  @Test
  void downgradedTokenLosesScopeAndQueuedTransaction() throws IOException {
    start();
    try (RostrumClient binary = connect(WRITE);
        RespWire redis = new RespWire(node.respPort())) {
      binary.submit("b", ADD);
      RespFixture.expect(
          redis, "AUTH " + WRITE + " -> +OK\nMULTI -> +OK\nZINCRBY b 1 ann -> +QUEUED");

      replaceTokens("read " + WRITE);

      redis.send("EXEC\r\n");
      assertThat(redis.drain()).isZero();
      assertThat(binary.score("b", ADD.player())).hasValue(1);
      assertThat(TestNode.failureOf(() -> binary.submit("b", ADD))).isEqualTo(ErrorCode.FORBIDDEN);
    }
  }

  @Test
  void upgradedScopeAndNewRateApplyWithoutReconnecting() throws IOException {
    start();
    try (RespWire redis = new RespWire(node.respPort())) {
      RespFixture.expect(redis, "AUTH " + READ + " -> +OK\nZADD b 1 x -> -NOPERM");
      replaceTokens("write " + READ + " 1");
      assertThat(redis.ask("ZADD b 1 x")).isEqualTo(":1");
      assertThat(redis.pipeline(Collections.nCopies(50, List.of("ZCARD", "b"))).toString())
          .contains("-BUSY");
    }
  }

  @Test
  void beyondLoopbackATokenIsRequired() {
    assertThatThrownBy(() -> new Access(InetAddress.getByAddress(new byte[4]), Tokens.NONE, null))
        .hasMessageContaining("needs tokens");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "secret-0123456789",
        "root secret-0123456789",
        "read secret",
        "read \"secret-0123456789\"",
        "read secret-0123456789 0"
      })
  void aBadEntryIsNamedByItsLineAndNeverQuoted(String entry) {
    assertThatThrownBy(() -> Tokens.parse(List.of("", entry), "file"))
        .hasMessageStartingWith("file, line 2")
        .hasMessageNotContaining("secret");
  }

  @Test
  void aBoardsNameNeverBecomesAPath() throws IOException {
    start();
    node.client.createBoard("../escaped", BoardSettings.DEFAULT);
    node.client.snapshot();
    try (Stream<Path> files = Files.walk(folder)) {
      assertThat(files.filter(Files::isRegularFile).map(file -> folder.relativize(file).toString()))
          .allMatch(name -> name.matches("data/(lock|manifest|synced|\\d+\\.(log|snapshot))"));
    }
  }

  @Test
  void bothPortsSpeakTlsAndTheClientChecksTheCertificate() throws Exception {
    TestCertificate own = TestCertificate.create(folder.resolve("own"));
    start(
        SslContextBuilder.forServer(own.certificate().toFile(), own.key().toFile()).build(),
        TestNode.PATIENT.withTls(own.certificate()),
        Quotas.DEFAULT.patience());
    assertThat(node.client.submit("b", ADD).score()).isEqualTo(1);
    try (RespWire redis =
        new RespWire(
            own.trustingContext().getSocketFactory().createSocket("127.0.0.1", node.respPort()))) {
      RespFixture.expect(redis, "AUTH " + READ + " -> +OK\nZSCORE b ann -> $1");
    }
    ClientOptions plain = TestNode.PATIENT.withToken(ADMIN);
    Path other = TestCertificate.create(folder.resolve("other")).certificate();
    for (ClientOptions wrong : List.of(plain, plain.withTls(), plain.withTls(other))) {
      assertThat(TestNode.failureOf(() -> RostrumClient.connect("127.0.0.1", node.port(), wrong)))
          .isEqualTo(ErrorCode.UNAVAILABLE);
    }
    assertThatThrownBy(
            () -> RostrumClient.connect("localhost", node.port(), plain.withTls(own.certificate())))
        .hasMessageContaining("localhost");
  }
}
