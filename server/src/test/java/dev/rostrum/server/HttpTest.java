package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Outcome;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.history.HistoryOptions;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class HttpTest {
  private static final String SUBMIT = "POST /v1/boards/b/submit {'player':'ann','value':5}";
  private static final String READER = "reader-0123456789";
  private static final String WRITER = "writer-0123456789";
  private static final String ADMIN = "admin-01234567890";

  @TempDir Path folder;
  private TestNode node;
  private Http http;

  private void start(Tokens tokens, Quotas quotas) throws IOException {
    node =
        new TestNode(
            TestNode.options(
                folder, new Access(InetAddress.getLoopbackAddress(), tokens, null), quotas),
            new Disk(0),
            TestNode.PATIENT.withToken(ADMIN));
    node.client.createBoard("b", BoardSettings.DEFAULT);
    http = new Http(node);
  }

  private void start() throws IOException {
    start(Tokens.NONE, Quotas.DEFAULT);
  }

  @AfterEach
  void stop() throws IOException {
    node.close();
  }

  @Test
  void anotherOriginCanNeitherReadNorWrite() throws IOException {
    start();
    for (String header :
        List.of(
            "Origin: https://games.example",
            "Origin: null",
            "Origin: http://127.0.0.1:1",
            "Host: games.example",
            "Host: 127.0.0.1.games.example",
            "Host: localhost.games.example:7422",
            "Sec-Fetch-Site: cross-site",
            "Sec-Fetch-Site: same-site")) {
      for (String request :
          List.of(SUBMIT, "GET /v1/boards", "GET /metrics", "OPTIONS /v1/boards")) {
        assertThat(http.with(header).ask(request).body()).as(header).contains("foreign_origin");
      }
    }
    assertThat(node.client.size("b")).isZero();
    assertThat(http.with("Origin: http://127.0.0.1:" + node.httpPort()).ask(SUBMIT).status())
        .isEqualTo(200);
    assertThat(
            http.with("Sec-Fetch-Site: cross-site")
                .with("Sec-Fetch-Dest: document")
                .ask("GET /")
                .head())
        .contains("200 OK", "frame-ancestors 'none'")
        .doesNotContain("access-control");
  }

  @Test
  void eachRequestShowsItsOwnTokenAndKeepsToItsRate() throws IOException {
    start(
        Tokens.parse(List.of("read " + READER + " 2", "write " + WRITER, "admin " + ADMIN), "test"),
        Quotas.DEFAULT);
    Http writer = http.with("Authorization: Bearer " + WRITER).with("Host: ranks.example");
    Http reader = http.with("Authorization: bearer " + READER);
    for (String open : List.of("/healthz", "/readyz", "/", "/console.js", "/openapi.json")) {
      assertThat(http.ask("GET " + open).status()).isEqualTo(200);
    }
    for (String closed : List.of(SUBMIT, "GET /metrics", "GET /v1/boards", "POST /v1/snapshot")) {
      assertThat(http.with("Authorization: Bearer wrong").ask(closed).head())
          .contains("401", "www-authenticate: Bearer");
    }
    assertThat(reader.ask(SUBMIT).status()).isEqualTo(403);
    assertThat(writer.ask("GET /v1/player/history?player=ann").status()).isEqualTo(403);
    assertThat(writer.ask(SUBMIT).status()).isEqualTo(200);
    String list = "GET /v1/boards HTTP/1.1\r\nHost: localhost\r\n";
    assertThat(
            http.exchange(
                list
                    + "Authorization: Bearer "
                    + WRITER
                    + "\r\n\r\n"
                    + list
                    + "Connection: close\r\n\r\n"))
        .containsSubsequence("200 OK", "401");
    assertThat(
            http.exchange(
                (list + "Authorization: Bearer " + READER + "\r\n\r\n").repeat(50)
                    + "GET /healthz HTTP/1.0\r\n\r\n"))
        .containsSubsequence("200 OK", "429", "retry-after");
    assertThat(writer.metric("rostrum_refusals_total{reason=\"unauthorized\"}")).isEqualTo(5);
    assertThat(writer.metric("rostrum_refusals_total{reason=\"busy\"}")).isPositive();
  }

  @Test
  void anIdempotencyKeyIsSharedWithTheOtherProtocols() throws IOException {
    start();
    String first = http.with("Idempotency-Key: k").ask(SUBMIT).body();
    assertThat(http.with("Idempotency-Key: \"k\"").ask(SUBMIT).body()).isEqualTo(first);
    assertThat(
            node.client
                .withKey("k")
                .submitAndRank("b", Submission.of(PlayerId.of("ann"), 5))
                .outcome())
        .isEqualTo(Outcome.CREATED);
    assertThat(http.with("Idempotency-Key: k").ask(SUBMIT.replace('5', '6')).status())
        .isEqualTo(422);
    assertThat(node.client.score("b", PlayerId.of("ann"))).hasValue(5);
  }

  @Test
  void badInputIsNamedAndChangesNothing() throws IOException {
    start();
    String submit = "POST /v1/boards/b/submit ";
    Map<String, String> mistakes =
        Map.ofEntries(
            Map.entry(submit + "{'player':'a','value':1.5}", "'value' must be a whole number"),
            Map.entry(submit + "{'player':'a','value':9223372036854775808}", "fits 64 bits"),
            Map.entry(submit + "{'player':'a','score':1}", "'score' is unknown"),
            Map.entry(submit + "{'player':'a'}", "'value' is missing"),
            Map.entry(submit + "{'player':'a','value':1,'value':2}", "Duplicate"),
            Map.entry(submit + "{'player':'a','value':1}{}", "one JSON object"),
            Map.entry(submit + "{'player':'\\ud800','value':1}", "Unicode"),
            Map.entry(submit + "{'player':" + "[".repeat(999), "depth"),
            Map.entry(submit + "player=a", "not valid JSON"),
            Map.entry(
                "POST /v1/boards/b/batch {'submissions':[{'player':'a','value':1},{'value':1}]}",
                "item 2: 'player' is missing"),
            Map.entry("GET /v1/boards/b/rank?player=%FF", "UTF-8"),
            Map.entry("GET /v1/boards/b/rank?player=100%", "percent sign"),
            Map.entry("GET /v1/boards/b/top?limit=10001", "over the limit"),
            Map.entry("GET /v1/boards/b/submit", "takes POST"),
            Map.entry("DELETE /v1/boards/b/", "nothing at this path"),
            Map.entry("DELETE /v1/boards/b?player=a", "'player' is unknown"),
            Map.entry("GET /../pom.xml", "nothing at this path"));
    for (Map.Entry<String, String> mistake : mistakes.entrySet()) {
      Http.Reply reply = http.ask(mistake.getKey());
      assertThat(reply.status()).as(mistake.getKey()).isBetween(400, 405);
      assertThat(reply.json().get("detail").asText()).contains(mistake.getValue());
    }
    assertThat(http.exchange("POST /v1/submit HTTP/1.1\r\nContent-Length: 5000000\r\n\r\n"))
        .contains("413");
    assertThat(http.exchange("GET /" + "a".repeat(17_000) + " HTTP/1.1\r\n\r\n")).contains("431");
    assertThat(http.exchange("PING\r\n\r\n")).contains("400");
    assertThat(node.client.size("b")).isZero();
  }

  @Test
  void pipelinedChunkedAndStalledRequests() throws IOException {
    start(Tokens.NONE, new Quotas(Quotas.MOST_MEMORY, 100, 1000, 64 << 20, Duration.ofMillis(500)));
    String chunked =
        String.join(
            "\r\n",
            "POST /v1/boards/b/submit HTTP/1.1",
            "Host: localhost",
            "Transfer-Encoding: chunked",
            "",
            "d",
            "{\"player\":\"a\"",
            "b",
            ",\"value\":1}",
            "0",
            "",
            "");
    assertThat(
            http.exchange(
                chunked
                    + "HEAD /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
                    + chunked
                    + "GET /v1/boards/b/score?player=a HTTP/1.0\r\n\r\n"))
        .containsSubsequence("\"score\":\"1\"", "\"score\":\"2\"", "{\"score\":\"2\"}")
        .doesNotContain("alive");
    assertThat(
            http.exchange(
                "POST /v1/submit HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n{"))
        .containsSubsequence("100 Continue", "left unfinished");
  }

  @Test
  void absoluteFormTargetIsRoutedAndOverridesHostHeader() throws IOException {
    start();
    assertThat(http.ask(SUBMIT.replace(" /v1", " http://localhost:1/v1")).status()).isEqualTo(200);
    assertThat(
            http.with("Host: games.example")
                .ask("GET HTTPS://[::1]/v1/boards/b/score?player=ann")
                .body())
        .contains("\"score\":\"5\"");
    assertThat(http.ask("GET http://localhost").body()).contains("<title>Rostrum");
    assertThat(http.ask("GET http://games.example/v1/boards").body()).contains("foreign_origin");
    assertThat(http.ask("GET http://user@localhost/v1/boards").status()).isEqualTo(400);
    assertThat(http.ask("GET http:///v1/boards").status()).isEqualTo(400);
  }

  @Test
  void missingDuplicateOrMalformedHostIsRejected() throws IOException {
    start();
    for (String head :
        List.of(
            "/v1/boards/b HTTP/1.1",
            "http://localhost/v1/boards/b HTTP/1.1",
            "/v1/boards/b HTTP/1.1\r\nHost: localhost\r\nhost: localhost",
            "/v1/boards/b HTTP/1.0\r\nHost: localhost\r\nHost: games.example",
            "/v1/boards/b HTTP/1.1\r\nHost: localhost, games.example")) {
      assertThat(http.exchange("DELETE " + head + "\r\nConnection: close\r\n\r\n"))
          .as(head)
          .startsWith("HTTP/1.1 400")
          .contains("Host header");
    }
    assertThat(http.exchange("GET /v1/boards/b HTTP/1.0\r\n\r\n")).startsWith("HTTP/1.1 200");
  }

  @Test
  void everyResponseHasCurrentDate() throws IOException {
    start();
    for (String request :
        List.of(SUBMIT, "HEAD /healthz", "GET /", "GET /metrics", "GET /absent", "GET http:///")) {
      Instant before = Instant.now().truncatedTo(ChronoUnit.SECONDS);
      Matcher header = Pattern.compile("(?m)^date: (.*)").matcher(http.ask(request).head());
      assertThat(header.find()).as(request).isTrue();
      assertThat(DateTimeFormatter.RFC_1123_DATE_TIME.parse(header.group(1), Instant::from))
          .isBetween(before, Instant.now());
    }
  }

  /** The test node's own client takes the only connection. */
  private void startAtConnectionLimit(Tokens tokens) throws IOException {
    start(tokens, new Quotas(Quotas.MOST_MEMORY, 1, 1000, 64 << 20, Duration.ofMinutes(5)));
  }

  @Test
  void onlyProbesAreAnsweredAtConnectionLimit() throws IOException {
    startAtConnectionLimit(Tokens.parse(List.of("admin " + ADMIN), "test"));
    Http admin = http.with("Authorization: Bearer " + ADMIN);
    for (String probe : List.of("GET /healthz", "HEAD /healthz?from=proxy", "GET /readyz")) {
      assertThat(http.ask(probe).status()).as(probe).isEqualTo(200);
    }
    assertThat(http.ask("GET /metrics").status()).isEqualTo(401);
    for (String other : List.of(SUBMIT, "GET /v1/boards", "GET /", "GET /healthz {}")) {
      assertThat(admin.ask(other).body()).as(other).contains("429", "max number of clients");
    }
    assertThat(admin.metric("rostrum_refusals_total{reason=\"busy\"}")).isEqualTo(4);
    assertThat(http.exchange("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(2)))
        .containsOnlyOnce("HTTP/1.1")
        .contains("200 OK", "connection: close");
    assertThat(node.client.size("b")).isZero();
  }

  @Test
  void idleConnectionsCannotExhaustProbeReserve() throws IOException {
    startAtConnectionLimit(Tokens.NONE);
    int reserveSize = 64;
    List<RespWire> idleConnections = new ArrayList<>();
    try {
      for (int i = 0; i < 2 * reserveSize; i++) {
        idleConnections.add(new RespWire(node.httpPort()));
      }
      assertThat(http.ask("GET /healthz").status()).isEqualTo(200);
      for (RespWire evicted : idleConnections.subList(0, reserveSize)) {
        assertThat(evicted.read()).isEqualTo("HTTP/1.1 429 Too Many Requests");
        evicted.drain();
      }
    } finally {
      for (RespWire connection : idleConnections) {
        connection.close();
      }
    }
  }

  @Test
  void theMetricsCountEveryPortWithBoundedLabels() throws IOException {
    start();
    http.ask(SUBMIT);
    http.ask("GET /v1/boards/secret/top");
    node.client.rank("b", PlayerId.of("ann"));
    try (RespWire redis = new RespWire(node.respPort())) {
      RespFixture.expect(redis, "ZSCORE b ann -> $5");
    }
    for (String labels :
        List.of(
            "submit\",protocol=\"http", "rank\",protocol=\"binary", "zscore\",protocol=\"resp")) {
      assertThat(http.metric("rostrum_request_seconds_count{operation=\"" + labels + "\"}"))
          .isEqualTo(1);
    }
    assertThat(http.metric("rostrum_errors_total{code=\"no_such_board\"}")).isEqualTo(1);
    assertThat(http.metric("rostrum_log_sync_seconds_count")).isEqualTo(3);
    String metrics = http.ask("GET /metrics").body();
    assertThat(metrics).doesNotContain("secret", "\"ann");
    Pattern.compile("rostrum_\\w+")
        .matcher(Files.readString(Path.of("../packaging/alerts.yml")))
        .results()
        .filter(name -> !name.group().startsWith("rostrum_cluster_"))
        .forEach(name -> assertThat(metrics).containsPattern("(?m)^" + name.group() + "[ {]"));
  }

  @Test
  @Tag("peers")
  void prometheusAcceptsTheMetricsAndTheRules() throws IOException {
    start();
    String promtool = "promtool";
    Programs.run(folder, http.ask("GET /metrics").body(), promtool, "check", "metrics");
    assertThat(Programs.run(folder, "", promtool, "check", "rules", "../packaging/alerts.yml"))
        .contains("SUCCESS");
  }

  @Test
  void aLoadingNodeIsAliveAndNotReady() throws Exception {
    start();
    int port;
    try (ServerSocket free = new ServerSocket(0)) {
      port = free.getLocalPort();
    }
    Http early = new Http(port, List.of("Host: localhost"));
    List<Integer> statuses = new ArrayList<>();
    List<String> responsesWithoutHost = new ArrayList<>();
    Disk watched =
        new Disk(0) {
          @Override
          protected void rename(Path from, Path to) throws IOException {
            for (String path :
                statuses.isEmpty()
                    ? List.of(
                        "/healthz", "http://localhost/healthz?from=proxy", "/readyz", "/v1/boards")
                    : List.<String>of()) {
              statuses.add(early.ask("GET " + path).status());
            }
            if (responsesWithoutHost.isEmpty()) {
              responsesWithoutHost.add(early.exchange("GET /healthz HTTP/1.1\r\n\r\n"));
            }
            super.rename(from, to);
          }
        };
    new TestNode(
            new NodeOptions(
                folder.resolve("other"),
                0,
                OptionalInt.empty(),
                OptionalInt.of(port),
                1,
                SyncPolicy.ALWAYS,
                1,
                Access.LOOPBACK,
                Quotas.DEFAULT,
                HistoryOptions.DEFAULT,
                Duration.ofDays(1),
                null),
            watched,
            TestNode.PATIENT)
        .close();
    assertThat(statuses).containsExactly(200, 200, 503, 503);
    assertThat(responsesWithoutHost.get(0)).startsWith("HTTP/1.1 400").contains("\r\ndate: ");
  }
}
