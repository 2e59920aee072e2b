package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.KeyedWrite;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Handshake;
import dev.rostrum.api.wire.Trailers;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.EmbeddedLeaderboards;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.RandomRequests;
import dev.rostrum.engine.clock.TrustedClock;
import dev.rostrum.engine.redis.Forecast;
import io.netty.channel.embedded.EmbeddedChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Jazzer's targets for the three protocols. Whatever a client sends, each request gets one reply,
 * and an engine that sees only the writes, as in replay, ends in the same state.
 */
class ProtocolFuzzTest {
  private static final Clients CLIENTS =
      new Clients(Quotas.DEFAULT, Tokens.NONE, new Metrics(Duration.ofDays(1)));
  private static final int MAX_ROWS = 10_000;

  static Stream<byte[]> binarySeeds() {
    return LongStream.range(0, 20)
        .mapToObj(
            seed -> {
              RandomRequests requests = new RandomRequests(seed, 5);
              WireWriter out = new WireWriter();
              Frames.writeRequest(out, 0, new NodeRequests.OpenSession(7));
              Frames.writeRequest(out, 0, requests.createBoards().get(0));
              for (int id = 1; id < 4; id++) {
                int frame = out.size();
                Frames.writeRequest(
                    out, id / 2 + 1, new KeyedWrite<>("k" + id, requests.submit(true)));
                out.claim(Trailers.SESSION_BYTES);
                Frames.end(out, frame);
                Trailers.setSession(out.array(), frame, 7, 0);
                Frames.writeRequest(out, 0, requests.any());
              }
              return out.toByteArray();
            });
  }

  static Stream<byte[]> respSeeds() {
    Stream<String> each =
        CommandName.ALL.stream()
            .flatMap(
                name ->
                    Stream.of(" k 0 -1", " 2 k main", " main 1 k", " k")
                        .map(rest -> name.name() + rest + "\r\n"));
    String transaction =
        "WATCH k\r\nMULTI\r\n"
            + RespWire.encode(List.of("ZADD", "k", "GT", "1.5", "a"))
            + "ZRANGE k (1 +inf BYSCORE LIMIT 0 9\r\nEXEC\r\n";
    return Stream.concat(each, Stream.of(transaction))
        .map(text -> ("ZADD k 1 a 2 \"b\\x00\"\r\n" + text).getBytes(ISO_8859_1));
  }

  @MethodSource("binarySeeds")
  @FuzzTest(maxDuration = "1m")
  void binary(byte[] input) {
    Connection connection = new BinaryConnection(new EmbeddedChannel(), null, CLIENTS);
    connection.fill(Handshake.greeting(), 0, Handshake.BYTES);
    run(connection, input);
  }

  @MethodSource("respSeeds")
  @FuzzTest(maxDuration = "1m")
  void resp(byte[] input) {
    NodeStatus status =
        new NodeStatus(
            new TrustedClock(System::nanoTime, System::nanoTime),
            SyncPolicy.ALWAYS,
            Quotas.DEFAULT);
    run(new RespConnection(new EmbeddedChannel(), null, CLIENTS, status, () -> {}), input);
  }

  static Stream<byte[]> httpSeeds() {
    return Stream.of(
            "GET /v1/boards/main/top?limit=3&from=%31 HTTP/1.1\r\nHost: localhost\r\n\r\n",
            "POST /v1/boards/main/submit HTTP/1.1\r\nHost: localhost\r\nIdempotency-Key: \"k\"\r\nContent-Length: 24\r\n\r\n{\"player\":\"a\",\"value\":5}",
            "PUT /v1/boards/b HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n11\r\n{\"periods\":\"day\"}\r\n0\r\n\r\n")
        .map(text -> text.getBytes(ISO_8859_1));
  }

  @MethodSource("httpSeeds")
  @FuzzTest(maxDuration = "1m")
  void http(byte[] input) {
    run(
        new HttpConnection(
            new EmbeddedChannel(),
            null,
            CLIENTS,
            new Exposition(null, CLIENTS, null, null),
            page -> {}),
        input);
  }

  private static Engine newEngine(int partitions) {
    Engine engine = new Engine(partitions, Runnable::run, new SplittableRandom(partitions));
    new EmbeddedLeaderboards(engine, () -> Instant.EPOCH)
        .createBoard("main", BoardSettings.DEFAULT);
    return engine;
  }

  private static void run(Connection connection, byte[] input) {
    Engine live = newEngine(1);
    Engine replay = newEngine(1);
    Forecast forecast = live.newForecast();
    Parcel parcel = connection.parcel;
    for (int at = 0; at < input.length && connection.channel.isOpen(); parcel.clear()) {
      at = connection.fill(input, at, input.length);
      if (parcel.count == 0) {
        break;
      }
      parcel.refuse(
          (frames, frame) -> {
            forecast.assess(frames, frame);
            return forecast.rows() > MAX_ROWS ? ErrorCode.BUSY.exception("too slow to fuzz") : null;
          });
      WireWriter log = new WireWriter();
      if (parcel.watcher != 0) {
        live.restateWatch(parcel.watcher, log);
      }
      byte[] frames = parcel.frames.toByteArray();
      WireWriter replies = new WireWriter();
      live.execute(frames, 0, frames.length, RandomRequests.START, replies);
      int reply = 0;
      for (int frame = 0; frame < frames.length; frame += Frames.length(frames, frame)) {
        log.writeRaw(
            frames, frame, Frames.isWrite(frames, frame) ? Frames.length(frames, frame) : 0);
        reply += Frames.length(replies.array(), reply);
      }
      assertThat(reply).isEqualTo(replies.size());
      replay.execute(log.array(), 0, log.size(), RandomRequests.START, new WireWriter());
    }
    assertThat(replay.summary()).isEqualTo(live.summary());
  }
}
