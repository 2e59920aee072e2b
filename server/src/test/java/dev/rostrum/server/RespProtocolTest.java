package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Entry;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.Ties;
import dev.rostrum.engine.Model;
import dev.rostrum.engine.Mutations;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RespProtocolTest extends RespFixture {
  @Test
  void inlineCommandsTakeQuotesAndEscapes() throws IOException {
    redis.send("\r\n  zadd k 1 \"a b\\x41\\n\" 2 'it\\'s'\r\n*0\r\nZRANGE k 0 -1\n");
    assertThat(redis.read(2)).hasToString("[:2, [$a bA\n, $it's]]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET / HTTP/1.1", "POST / HTTP/1.1", "PUT /x HTTP/1.0"})
  void httpIsClosedBeforeAnyCommandRuns(String requestLine) throws IOException {
    RespWire browser = connect();
    browser.send(requestLine + "\r\n\r\nZADD k 1 m\r\n");
    assertThat(browser.read(2))
        .containsExactly("-ERR Protocol error: this port does not speak HTTP", "closed");
    expect("EXISTS k -> :0");
  }

  @Test
  void aCommandMayArriveAByteAtATime() throws IOException {
    for (char next : ("PING\r\n" + RespWire.encode(List.of("ECHO", "a\r\nb"))).toCharArray()) {
      redis.send(String.valueOf(next));
    }
    redis.send("QUIT\nPING\n");
    assertThat(redis.read(4)).containsExactly("+PONG", "$a\r\nb", "+OK", "closed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "*x|invalid multibulk length",
        "*99999999999|the number of arguments is over the limit",
        "*1~:1|expected '$', got ':'",
        "*1~$-1|invalid bulk length",
        "*1~$1048577|over the limit of 1048576",
        "*1~$1~ab|longer than its stated length",
        "ECHO \"a|unbalanced quotes",
        "POST / HTTP/1.1~~FLUSHALL|does not speak HTTP"
      })
  void aProtocolErrorComesAfterTheEarlierRepliesAndClosesOnlyThatConnection(
      String input, String cause) throws IOException {
    RespWire bad = connect();
    bad.send("ZADD k 1 a\r\n" + input.replace("~", "\r\n") + "\r\n");
    assertThat(bad.read()).isEqualTo(":1");
    assertThat(bad.read().toString()).startsWith("-ERR Protocol error: ").contains(cause);
    assertThat(bad.read()).isEqualTo("closed");
    expect("ZCARD k -> :1");
  }

  @Test
  void connectionAndToolCommandsTellTheTruth() throws IOException {
    expect(
        """
        SET a b -> -unknown command 'SET': Rostrum offers sorted sets
        EVAL x 0 -> -ERR Rostrum does not offer Lua
        SELECT 0 -> +OK
        SELECT 1 -> -DB index is out of range
        HELLO 4 -> -NOPROTO
        AUTH default x -> +OK
        MULTI -> +OK
        CLIENT SETNAME -> -wrong number of arguments
        EXEC -> -EXECABORT
        MULTI -> +OK
        EXEC x -> -EXECABORT
        CLIENT SETNAME game -> +OK
        CLIENT GETNAME -> $game
        CONFIG GET append* -> [$appendfsync, $always, $appendonly, $yes]
        CONFIG SET appendonly no -> -cannot change 'appendonly'
        CONFIG SET zset-max-listpack-entries 0 -> +OK
        CONFIG GET zset-max-listpack-entries -> [$zset-max-listpack-entries, $0]
        FUNCTION FLUSH -> +OK
        MEMORY USAGE k -> $\0
        ZADD k 1 a -> :1
        BGSAVE -> +Background saving started
        """);
    assertThat(redis.ask("MEMORY USAGE k").toString()).matches(":\\d{3}");
    assertThat(redis.ask("INFO").toString()).contains("loading:0\r\n", "db0:keys=1,expires=0\r\n");
    assertThat(redis.ask(List.of("x\r\n+OK")).toString())
        .startsWith("-ERR unknown command 'x  +OK'");
    assertThat(redis.ask("HELLO 3").toString()).contains("$proto, :3");
    expect("ZSCORE k a -> ,1\nRESET -> +RESET\nZSCORE k a -> $1");
  }

  /** The fixture fails the test if any of this has broken one of the engine's invariants. */
  @Test
  void damagedStreamsGetWellFormedRepliesAndHarmNobody() throws IOException {
    node.client.createBoard("b", BoardSettings.DEFAULT);
    node.client.createBoard("lex", new BoardSettings(Order.ASC, Operator.SET, Ties.ID));
    RandomRedisCommands commands = new RandomRedisCommands(1, 40);
    SplittableRandom random = new SplittableRandom(1);
    int replies = 0;
    for (int i = 0; i < 1000; i++) {
      StringBuilder stream = new StringBuilder();
      for (int command = 0; command < 20; command++) {
        List<String> words = commands.next();
        if (random.nextInt(4) == 0) {
          words.set(random.nextInt(words.size()), damage(words.get(words.size() - 1), random));
        }
        stream.append(
            random.nextInt(30) == 0 ? String.join(" ", words) + "\n" : RespWire.encode(words));
      }
      try (RespWire wire = new RespWire(node.respPort())) {
        wire.send(i % 2 == 0 ? stream.toString() : damage(stream.toString(), random));
        wire.socket.shutdownOutput();
        for (Object reply = wire.read(); !reply.equals("closed"); reply = wire.read()) {
          replies++;
          assertThat(reply.toString()).containsPattern("^[-+:$*\\[]");
        }
      }
    }
    assertThat(replies).isGreaterThan(10_000);
    Map<String, List<Entry>> boards = Model.contentsOf(node.client);
    crash();
    assertThat(Model.contentsOf(node.client)).isEqualTo(boards);
  }

  private static String damage(String text, SplittableRandom random) {
    return new String(Mutations.mutate(text.getBytes(ISO_8859_1), random), ISO_8859_1);
  }
}
