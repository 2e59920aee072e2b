package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Request;
import dev.rostrum.api.Submission;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class LargeReplyTest {
  private static final int MIB = 1 << 20;
  private static final int ENTRY_COUNT = 4000;

  @TempDir Path directory;
  private TestNode node;

  private void startNode(long bufferBytes) throws IOException {
    node =
        new TestNode(
            directory,
            new Quotas(512L * MIB, 100, MIB, bufferBytes, Quotas.DEFAULT.patience()),
            new Disk(0));
  }

  @AfterEach
  void stopNode() throws IOException {
    node.close();
  }

  private static List<String> createLargeAdd(int index, int memberBytes) {
    return List.of("ZADD", "key", Integer.toString(index), index + "x".repeat(memberBytes));
  }

  @Test
  void readsGetBusyOnEveryPortWhileUnreadRepliesFillTheBuffers() throws IOException {
    startNode(24 * MIB);
    node.client.createBoard("cup", BoardSettings.DEFAULT);
    for (int from = 0; from < ENTRY_COUNT; from += 1000) {
      node.client.submitBatch(
          "cup",
          IntStream.range(from, from + 1000)
              .mapToObj(id -> Submission.of(PlayerId.of(id), id).withMetadata("m".repeat(1000)))
              .toList());
    }
    String top = "GET /v1/boards/cup/top?limit=" + ENTRY_COUNT;
    List<Socket> slowReaders = new ArrayList<>();
    try (RespWire redis = new RespWire(node.respPort())) {
      for (int i = 0; i < 8; i++) {
        redis.ask(createLargeAdd(i, MIB - 10));
      }
      int status = 200;
      while (status == 200 && slowReaders.size() < 60) {
        Socket socket = new Socket();
        slowReaders.add(socket);
        socket.setReceiveBufferSize(4096);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), node.httpPort()));
        socket
            .getOutputStream()
            .write((top + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(UTF_8));
        status =
            Integer.parseInt(
                new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9));
      }
      assertThat(status).isEqualTo(429);
      RespFixture.expect(
          redis, "ZRANGE key 0 -1 -> -BUSY\nZPOPMIN key 8 -> -BUSY\nZCARD key -> :8");
      assertThat(TestNode.failureOf(() -> node.client.top("key", 8))).isEqualTo(ErrorCode.BUSY);
      assertThat(node.client.top("cup", 10)).hasSize(10);
    } finally {
      for (Socket socket : slowReaders) {
        socket.close();
      }
    }
    Awaitility.await().until(() -> new Http(node).ask(top).status() == 200);
  }

  @Test
  void oversizedPopOrTransactionChangesNothing() throws IOException {
    startNode(Quotas.DEFAULT.bufferBytes());
    long memberCount =
        Math.min(Limits.MAX_REPLY_BYTES, Runtime.getRuntime().maxMemory() / 32) / MIB + 2;
    try (RespWire redis = new RespWire(node.respPort())) {
      for (int i = 0; i < memberCount; i++) {
        redis.ask(createLargeAdd(i, MIB - 10));
      }
      RespFixture.expect(
          redis,
          """
          ZPOPMIN key 9999 -> -nothing has changed
          ZMPOP 2 absent key MAX COUNT 9999 -> -nothing has changed
          MULTI -> +OK
          ZRANGE key 0 -1 -> +QUEUED
          DEL key -> +QUEUED
          EXEC -> -nothing has changed
          MULTI -> +OK
          RENAME key moved -> +QUEUED
          ZPOPMAX moved 9999 -> +QUEUED
          EXEC -> -nothing has changed
          ZCARD key -> :%d"""
              .formatted(memberCount));
      assertThat((List<?>) redis.ask("ZPOPMIN key 2")).hasSize(4);
    }
  }

  @Test
  void longMembersOfAnotherKeyRejectNoPop() throws IOException {
    startNode(16 * MIB);
    try (RespWire redis = new RespWire(node.respPort())) {
      for (int i = 0; i < 20; i++) {
        redis.ask(createLargeAdd(i, MIB - 10));
      }
      List<List<String>> commands = new ArrayList<>();
      for (int i = 0; i < 200; i++) {
        Collections.addAll(
            commands, List.of("ZADD", "queue", "1", "job"), List.of("ZPOPMIN", "queue", "20"));
      }
      assertThat(redis.pipeline(commands)).containsOnly(":1", List.of("$job", "$1"));
    }
  }

  @Test
  void exportPageEndsAtTheFreeBufferSpace() throws IOException {
    startNode(MIB);
    node.client.createBoard("cup", BoardSettings.DEFAULT);
    for (int from = 0; from < 1500; from += 50) {
      node.client.submitBatch(
          "cup",
          IntStream.range(from, from + 50)
              .mapToObj(id -> Submission.of(PlayerId.of(id), id).withMetadata("m".repeat(1000)))
              .toList());
    }
    assertThat(node.client.call(new Request.Export("cup", 0, 1500)).entries())
        .hasSizeBetween(1, 1000);
  }
}
