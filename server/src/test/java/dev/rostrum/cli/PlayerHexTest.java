package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.server.Http;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three players whose ids all decode to U+FFFD: the byte ff, the byte fe, and U+FFFD itself. */
class PlayerHexTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Each line is a request, and the {@code player_hex} values expected in its response. */
  private static final String EXCHANGES =
      """
      GET /v1/boards/b/top -> [ff, fe]
      GET /v1/boards/b/page -> [ff, fe]
      GET /v1/boards/b/rank?player_hex=FE -> [fe]
      GET /v1/boards/b/rank?player_hex=efbfbd -> []
      GET /v1/boards/b/standing?player_hex=ff -> [ff]
      GET /v1/boards/b/around?player_hex=fe&before=0 -> [fe]
      POST /v1/boards/b/ranks {'players':[{'player_hex':'fe'},7,{'player_hex':'ff'}]} -> [fe, ff]
      POST /v1/boards/b/friends {'players':[{'player_hex':'fe'}]} -> [fe]
      POST /v1/boards/b/export {} -> [ff, fe]
      POST /v1/boards/b/submit {'player':'\uFFFD','player_hex':'fe','value':9} -> [fe]
      POST /v1/boards/b/batch {'submissions':[{'player_hex':'c0','value':0}]} -> [c0]
      POST /v1/submit {'submissions':[{'board':'b','player_hex':'c1','value':0}]} -> [c1]
      GET /v1/player/history?player_hex=fe -> [fe, fe]
      PUT /v1/bans {'player_hex':'ff'} -> []
      GET /v1/bans -> [ff]
      GET /v1/player?player_hex=ff -> [ff]
      DELETE /v1/player?player_hex=c0 -> []
      GET /v1/boards/b/top -> [fe, c1]""";

  @TempDir Path dataDirectory;
  private TestNode node;
  private Http http;

  @BeforeEach
  void startNode() throws IOException {
    node = new TestNode(dataDirectory);
    http = new Http(node);
    node.client.createBoard("b", BoardSettings.DEFAULT.withHistory(true));
    node.client.submit("b", Submission.of(PlayerId.of(new byte[] {(byte) 0xff}), 3));
    node.client.submit("b", Submission.of(PlayerId.of(new byte[] {(byte) 0xfe}), 2));
    node.client.submit("b", Submission.of(PlayerId.of("\uFFFD"), 1));
  }

  @AfterEach
  void stopNode() throws IOException {
    node.close();
  }

  @Test
  void httpAcceptsAndReturnsPlayerHexAsOpenApiDescribes() throws IOException {
    JsonNode api = JSON.readTree(http.ask("GET /openapi.json").body());
    api.findParents("properties")
        .forEach(schema -> ((ObjectNode) schema).put("additionalProperties", false));
    for (String line : EXCHANGES.lines().toList()) {
      String[] sides = line.split(" -> ", -1);
      String[] request = sides[0].split(" ", 3);
      Http.Reply reply = http.ask(sides[0]);
      assertThat(reply.status()).as("%s: %s", line, reply.body()).isEqualTo(200);
      JsonNode result = JSON.readTree(reply.body());
      assertThat(result.findValuesAsText("player_hex")).as(line).hasToString(sides[1]);

      String path = request[1].replaceFirst("\\?.*", "").replace("/b/", "/{board}/");
      JsonNode operation = api.get("paths").get(path).get(request[0].toLowerCase(Locale.ROOT));
      assertMatchesSchema(api, operation.at("/responses/200"), result);
      if (request.length == 3) {
        assertMatchesSchema(
            api, operation.get("requestBody"), JSON.readTree(request[2].replace('\'', '"')));
      } else if (request[1].contains("player_hex")) {
        assertThat(operation.get("parameters"))
            .filteredOn(parameter -> parameter.get("name").asText().startsWith("player"))
            .extracting(parameter -> parameter.get("required").asBoolean())
            .containsExactly(false, false);
      }
    }
  }

  private static void assertMatchesSchema(JsonNode api, JsonNode message, JsonNode value) {
    ObjectNode schema = message.findValue("schema").deepCopy();
    schema.set("components", api.get("components"));
    assertThat(
            JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
                .getSchema(schema)
                .validate(value))
        .as("%s", value)
        .isEmpty();
  }

  @Test
  void invalidPlayerHexIsRejected() throws IOException {
    for (Map.Entry<String, String> invalid :
        List.of(
            Map.entry("'player_hex':'f'", "two hexadecimal digits"),
            Map.entry("'player_hex':'zz'", "two hexadecimal digits"),
            Map.entry("'player_hex':''", "empty"),
            Map.entry("'player_hex':'" + "ff".repeat(257) + "'", "256"),
            Map.entry("'player_hex':12", "a string"),
            Map.entry("'player_hex':'ff','player':'ann'", "different ids"))) {
      Http.Reply reply = http.ask("POST /v1/boards/b/submit {'value':1," + invalid.getKey() + "}");
      assertThat(reply.status()).as(invalid.getKey()).isEqualTo(400);
      assertThat(reply.body()).contains(invalid.getValue());
    }
    assertThat(node.client.size("b")).isEqualTo(3);
  }

  @Test
  void commandLinePrintsPlayerHexOncePerId() throws IOException {
    String json = Ran.inProcess(node, "top", "b", "--json").succeeded();
    assertThat(JSON.readTree(json).findValuesAsText("player_hex")).containsExactly("ff", "fe");
    assertThat(Ran.inProcess(node, "top", "b").succeeded().lines())
        .extracting(line -> line.substring(line.lastIndexOf(' ') + 1))
        .containsExactly("player_hex", "ff", "fe", "-");
    assertThat(Ran.inProcess(node, "export", "b", "--format=jsonl").succeeded())
        .containsOnlyOnce("\"player_hex\":\"ff\"");
  }
}
