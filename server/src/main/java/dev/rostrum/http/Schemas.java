package dev.rostrum.http;

import dev.rostrum.api.Change;
import dev.rostrum.api.Clusters;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Outcome;
import dev.rostrum.api.PeriodInfo;
import dev.rostrum.api.Statistics;
import dev.rostrum.api.TierChange;
import dev.rostrum.text.Field;
import dev.rostrum.text.Views;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The named {@link Shape}s of the API, and what their types are in JSON Schema. */
final class Schemas {
  static final String TIER_PLACE = "tier:text? tier_rank:int? tier_size:int?";

  private static final String FURTHER = " score2?:score score3?:score score4?:score score5?:score ";
  private static final String ENTRY =
      "rank:int player:text score:score" + FURTHER + "at:time? metadata?:text ";

  static final Map<String, String> NAMED =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("Submission", ScoreRoutes.SUBMISSION),
              Map.entry("BoardSubmission", ScoreRoutes.PART),
              Map.entry("Entry", ENTRY),
              Map.entry("PagedEntry", ENTRY + "cursor:text"),
              Map.entry("TierEntry", ENTRY + "tier_rank:int"),
              Map.entry("FriendEntry", ENTRY + "friend_rank:int"),
              Map.entry("RankChange", ENTRY + "previous_rank:int? change:int?"),
              Map.entry(
                  "Standing",
                  ENTRY
                      + "size:int percentile:number gap_above:score? gap_below:score? "
                      + TIER_PLACE),
              Map.entry(
                  "Submitted",
                  "rank:int? player:text score:score"
                      + FURTHER
                      + "outcome:"
                      + words(Outcome.BY_CODE)
                      + " previous_rank:int? previous_score:score? tier?:text? previous_tier?:text? move?:"
                      + words(TierChange.Move.BY_CODE)
                      + " missed?:text hidden?:bool"),
              Map.entry(
                  "Board",
                  "board:text order:text op:text ties:text size:int ranks:text tiers:text? guards:text? expires:time? periods:text? history:bool"),
              Map.entry(
                  "Statistics",
                  "count:int min?:score max?:score mean?:text histogram?:[Bucket]"
                      + Statistics.PERCENTS.stream()
                          .map(percent -> " p" + percent + "?:score")
                          .collect(Collectors.joining())),
              Map.entry("Bucket", "min:score max:score count:int"),
              Map.entry("TierSize", "tier:text size:int"),
              Map.entry(
                  "Period",
                  "period:text state:"
                      + words(PeriodInfo.State.BY_CODE)
                      + " start:time? end:time? size:int seal:int? checksum:text?"),
              Map.entry("Ban", "player:text since:time"),
              Map.entry(
                  "Held",
                  "board:text banned_here:bool rank:int? score:text? at:time? metadata:text?"),
              Map.entry(
                  "Change",
                  "id:int time:time board:text player:text kind:"
                      + words(Change.Kind.BY_CODE)
                      + " delta:score? score:score?"
                      + FURTHER
                      + "reason:text? at:time metadata?:text"),
              Map.entry(
                  "Node",
                  "node:text address:text role:"
                      + words(Clusters.Role.BY_CODE)
                      + " term:int? applied:int? behind:int? problem?:text"),
              Map.entry("Problem", "type:text title:text status:int detail:text code:text")));

  private Schemas() {}

  private static String words(List<? extends Enum<?>> constants) {
    return constants.stream().map(Views::word).collect(Collectors.joining("|"));
  }

  /** Takes a shape's name or its description. */
  static Map<String, Object> of(String shape) {
    return NAMED.containsKey(shape) ? ofType(shape) : of(Shape.of(shape));
  }

  static Map<String, Object> of(Shape shape) {
    Map<String, Object> properties = new LinkedHashMap<>();
    shape.members().forEach((name, member) -> properties.put(name, of(member)));
    Map<String, Object> schema =
        OpenApi.object(
            "type",
            "object",
            "properties",
            properties,
            "required",
            shape.members().entrySet().stream()
                .filter(each -> each.getValue().isAlwaysPresent())
                .map(Map.Entry::getKey)
                .toList());
    if (shape.members().values().stream().anyMatch(Shape.Member::hasHexAlternative)) {
      schema.put(
          "anyOf",
          List.of(
              OpenApi.object("required", List.of("player")),
              OpenApi.object("required", List.of(Field.PLAYER_HEX))));
    }
    return schema;
  }

  static Map<String, Object> of(Shape.Member member) {
    Map<String, Object> schema = ofType(member.type());
    String byDefault = member.byDefault();
    if (member.nullable()) {
      schema.put("type", List.of(schema.get("type"), "null"));
    } else if (byDefault != null) {
      schema.put(
          "default",
          switch (member.type()) {
            case "int" -> Long.valueOf(byDefault);
            case "bool" -> Boolean.valueOf(byDefault);
            default -> byDefault;
          });
    }
    return schema;
  }

  private static Map<String, Object> ofType(String type) {
    if (type.equals("[id]")) {
      return OpenApi.object(
          "type",
          "array",
          "items",
          OpenApi.object("oneOf", List.of(ofType("id"), of(Inputs.PLAYER_SHAPE))));
    } else if (type.startsWith("[")) {
      return OpenApi.object("type", "array", "items", ofType(type.substring(1, type.length() - 1)));
    } else if (type.contains("|")) {
      return OpenApi.object("type", "string", "enum", List.of(type.split("\\|", -1)));
    }
    List<String> textOrDigits = List.of("string", "integer");
    return switch (type) {
      case "text" -> OpenApi.object("type", "string");
      case "int" -> OpenApi.object("type", "integer", "format", "int64");
      case "number" -> OpenApi.object("type", "number");
      case "bool" -> OpenApi.object("type", "boolean");
      case "op" -> ofType(words(Operator.BY_CODE));
      case "time" -> OpenApi.object("type", "string", "format", "date-time");
      case "span" ->
          OpenApi.object("type", "string", "description", "A length of time, such as 5m or 30d.");
      case "score" ->
          OpenApi.object(
              "type",
              "string",
              "description",
              "A number as text, so that JavaScript cannot round it.");
      case "whole" ->
          OpenApi.object("type", textOrDigits, "description", "A signed 64-bit whole number.");
      case "id" ->
          OpenApi.object(
              "type",
              textOrDigits,
              "description",
              "A player's id: 1 to 256 bytes. A request needs player or player_hex.");
      case "hex" ->
          OpenApi.object(
              "type",
              "string",
              "pattern",
              "^([0-9a-fA-F]{2})+$",
              "description",
              "The bytes of a player's id, in hexadecimal. A result has it only if the id is not UTF-8. A request can have it instead of player.");
      default -> OpenApi.object("$ref", "#/components/schemas/" + type);
    };
  }
}
