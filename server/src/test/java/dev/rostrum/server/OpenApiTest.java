package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.jr.ob.JSON;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.text.Views;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs every operation that the OpenAPI file lists, and holds each request and response against it.
 */
class OpenApiTest {
  /** Each line is a request, and a part of its response. */
  private static final String TOUR =
      """
      GET /healthz -> 'alive'
      GET /readyz -> 'ready'
      PUT /v1/boards/cup {'tiers':'gold:100,tin:0','history':true,'max_score':'1000','ranks':'dense'} -> 'created':true
      PUT /v1/boards/laps {'order':'asc,desc','op':'best','ties':'id','cap':9} -> 'created':true
      PUT /v1/boards/s {'periods':'day,season','zone':'Asia/Shanghai','review':true,'grace':'1m','carry_over':'50%'} -> true
      GET /v1/boards?after=cup&limit=1 -> 'board':'laps','order':'asc,desc','op':'best','ties':'id'
      GET /v1/boards/cup -> 'guards':'max-score 1000'
      POST /v1/boards/cup/submit {'player':'李','value':150,'metadata':'Li','reason':'quest'} -> 'rank':1,'player':'李','score':'150'
      POST /v1/boards/cup/submit {'player':'李','value':'999'} -> 'code':'out_of_bounds'
      POST /v1/boards/cup/batch {'submissions':[{'player':7,'value':5},{'player':'b','value':9,'at':'2020-01-01T00:00:00Z'}]} -> 'player':'b','score':'9'
      POST /v1/submit {'submissions':[{'board':'laps','player':'b','value':61,'value2':3},{'board':'s','player':'b','value':8}]} -> 'score2':'3'
      PUT /v1/boards/cup/metadata {'player':'b','metadata':'Bo'} -> 'found':true
      GET /v1/boards/cup/score?player=7 -> {'score':'5'}
      GET /v1/boards/cup/rank?player=b -> 'rank':2,'player':'b','score':'9','at':'2020-01-01T00:00:00Z','metadata':'Bo'
      GET /v1/boards/cup/rank?player=nobody -> 'status':404
      GET /v1/boards/cup/standing?player=b -> 'gap_above':'141','gap_below':'4','tier':'tin'
      GET /v1/boards/cup/top?from=3 -> 'entries':[{'rank':3,'player':'7'
      GET /v1/boards/cup/around?player=7&before=1 -> 'entries':[{'rank':2
      GET /v1/boards/cup/page?backward=true&limit=1 -> 'entries':[{'rank':3
      GET /v1/boards/cup/range?min=6&max=10 -> 'entries':[{'rank':2
      GET /v1/boards/cup/count?min=-1&max=10 -> 'count':2
      GET /v1/boards/laps/rank-of?score=61&score2=2 -> 'rank':2
      GET /v1/boards/cup/percentile?p=100 -> 'player':'李'
      GET /v1/boards/cup/stats?buckets=2 -> 'count':3,'min':'5','max':'150'
      GET /v1/boards/cup/tiers -> {'tier':'tin','size':2}
      GET /v1/boards/cup/tiers/top?tier=tin -> 'tier_rank':1,'rank':2
      GET /v1/boards/cup/tiers/rank?player=7 -> 'tier_rank':2,'tier_size':2
      POST /v1/boards/cup/ranks {'players':['x',7]} -> 'entries':[{'rank':3
      POST /v1/boards/cup/friends {'players':[7,'b']} -> 'friend_rank':2,'rank':3
      POST /v1/boards/cup/export {} -> 'cursor':'0','size':3
      POST /v1/boards/s/periods/close {'period':'season'} -> 'season-1'
      POST /v1/boards/s/periods/seal {'period':'season-1'} -> 'season-1'
      POST /v1/boards/s/rank-changes {'players':['b']} -> 'previous_rank':1,'change':0
      GET /v1/boards/s/periods -> 'period':'season-2','state':'open'
      GET /v1/boards/s/periods/sealed?since=1 -> 'periods':[]
      GET /v1/boards/s:season-1/top -> 'score':'8'
      GET /v1/player/history?player=%E6%9D%8E -> 'kind':'add','delta':'150','score':'150','reason':'quest'
      GET /v1/boards/cup/past-standings?as_of=2200-01-01T00:00:00Z -> 'kind':'metadata'
      PUT /v1/bans {'player':'b','board':'cup'} -> 'changed':true
      GET /v1/bans?board=cup -> 'player':'b'
      GET /v1/player?player=b -> 'board':'cup','banned_here':true
      DELETE /v1/bans?player=b&board=cup -> 'changed':true
      POST /v1/boards/cup/import/begin {'id':5} -> 'rows':0
      POST /v1/boards/cup/import/rows {'id':5,'offset':0,'submissions':[{'player':'i','value':1}]} -> 'missed':0
      GET /v1/boards/cup/import?id=5 -> 'rows':1
      POST /v1/boards/cup/import/end {'id':5} -> {}
      POST /v1/boards/cup/copy {'to':'a/b+c'} -> 'size':4
      POST /v1/boards/a%2Fb+c/rename {'to':'two'} -> {}
      POST /v1/boards/all/merge {'sources':['cup','two'],'by':'sum'} -> 'size':4
      POST /v1/boards/two/prune {'since':'2021-01-01T00:00:00Z'} -> 'removed':1
      PUT /v1/boards/two/expiry {'at':'2200-01-01T00:00:00Z'} -> {}
      DELETE /v1/boards/two/expiry -> {}
      DELETE /v1/boards/two/entry?player=7 -> 'removed':true
      POST /v1/boards/two/clear -> {}
      DELETE /v1/boards/two -> {}
      DELETE /v1/player?player=7 -> 'entries':2
      GET /v1/erasures?limit=5 -> 'key':'','unlisted_through':null,'oldest_index':0,'first_index':0,'cursor':0
      POST /v1/snapshot -> {}
      POST /v1/purge -> {}
      POST /v1/clock/accept {'now':'NOW'} -> {}
      DELETE /v1/recovery-files -> 'deleted':0
      GET /v1/cluster -> 'nodes':[]
      PUT /v1/cluster/nodes {'node':'b','address':'b:1'} -> not part of a cluster
      DELETE /v1/cluster/nodes?node=b -> not part of a cluster
      PUT /v1/cluster/leader {} -> not part of a cluster""";

  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;

  @Test
  void everyOperationDoesWhatTheFileSays() throws IOException {
    try (TestNode node = new TestNode(folder)) {
      Http http = new Http(node);
      JsonNode api = http.ask("GET /openapi.json").json();
      api.findParents("properties")
          .forEach(object -> ((ObjectNode) object).put("additionalProperties", false));
      Set<JsonNode> untried = new HashSet<>(api.findParents("operationId"));
      assertThat(api.findValuesAsText("operationId")).doesNotHaveDuplicates();
      untried.remove(api.at("/paths/~1metrics/get"));
      for (String line : TOUR.replace("NOW", Instant.now().toString()).lines().toList()) {
        String[] sides = line.split(" -> ", -1);
        String[] request = sides[0].split(" ", 3);
        QueryStringDecoder url = new QueryStringDecoder(request[1]);
        JsonNode operation =
            api.get("paths")
                .get(url.rawPath().replaceFirst("/boards/[^/]+", "/boards/{board}"))
                .get(request[0].toLowerCase(Locale.ROOT));
        untried.remove(operation);
        assertThat(operation.findValuesAsText("name"))
            .as(line)
            .containsAll(url.parameters().keySet());
        if (request.length == 3) {
          check(
              api,
              operation.at("/requestBody/content/application~1json/schema"),
              JSON.readTree(request[2].replace('\'', '"')));
        }
        Http.Reply reply = http.ask(sides[0]);
        assertThat(reply.body()).as(line).contains(sides[1].replace('\'', '"'));
        JsonNode content =
            (reply.status() == 200
                    ? operation.at("/responses/200")
                    : api.at("/components/responses/Problem"))
                .get("content");
        assertThat(reply.head()).contains("content-type: " + content.fieldNames().next() + "\r\n");
        check(api, content.findValue("schema"), reply.json());
      }
      assertThat(untried).isEmpty();

      // What is missing here concerns a connection, or only the node, or a file that the command
      // line writes.
      String metrics = http.ask("GET /metrics").body();
      assertThat(
              Stream.of(Opcode.values())
                  .filter(
                      opcode ->
                          !metrics.contains(
                              "operation=\"" + Views.word(opcode) + "\",protocol=\"http\"")))
          .containsExactlyInAnyOrder(
              Opcode.AUTHENTICATE,
              Opcode.READ_LOCALLY,
              Opcode.OPEN_SESSION,
              Opcode.CLOSE_SESSION,
              Opcode.MARK_PURGED,
              Opcode.ADVANCE,
              Opcode.CONFIGURE,
              Opcode.SET_ZONE_RULES,
              Opcode.LIMIT_BOARD_TIME,
              Opcode.LOCATE_PLAYER,
              Opcode.BACKUP_HISTORY,
              Opcode.BACKUP);
    }
  }

  private static void check(JsonNode api, JsonNode schema, JsonNode value) {
    ObjectNode whole = schema.deepCopy();
    whole.set("components", api.get("components"));
    assertThat(
            JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
                .getSchema(whole)
                .validate(value))
        .as("%s", value)
        .isEmpty();
  }
}
