package dev.rostrum.http;

import dev.rostrum.api.Limits;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Describes the {@link Routes} in OpenAPI 3.1. */
final class OpenApi {
  private OpenApi() {}

  /** Takes names and values in turn, and keeps their order. */
  static Map<String, Object> object(Object... members) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int i = 0; i < members.length; i += 2) {
      object.put((String) members[i], members[i + 1]);
    }
    return object;
  }

  static Map<String, Object> document() {
    Map<String, Map<String, Object>> paths = new LinkedHashMap<>();
    for (Route<?> route : Routes.ALL) {
      paths
          .computeIfAbsent(route.path(), path -> new LinkedHashMap<>())
          .put(route.method().toLowerCase(Locale.ROOT), operation(route));
    }
    paths.put(
        "/healthz",
        page(
            "health",
            "Whether the process is alive",
            Response.JSON_TYPE,
            Schemas.of("status:text")));
    paths.put(
        "/readyz",
        page(
            "readiness",
            "Whether the node takes requests",
            Response.JSON_TYPE,
            Schemas.of("status:text")));
    paths.put(
        "/metrics",
        page("metrics", "The metrics, for Prometheus", "text/plain", object("type", "string")));
    Map<String, Object> schemas = new LinkedHashMap<>();
    Schemas.NAMED.forEach((name, shape) -> schemas.put(name, Schemas.of(Shape.of(shape))));
    return object(
        "openapi",
        "3.1.0",
        "info",
        object(
            "title",
            "Rostrum",
            "version",
            "1",
            "description",
            "Exact, real-time ranks. Ranks start at 1. Where a read takes a board, BOARD:PERIOD names one of its periods."),
        "security",
        List.of(object("token", List.of()), object()),
        "paths",
        paths,
        "components",
        object(
            "schemas",
            schemas,
            "responses",
            object(
                "Problem",
                object(
                    "description",
                    "A failure, which has changed nothing unless its code is outcome_unknown.",
                    "content",
                    content(Problem.TYPE, Schemas.of("Problem")))),
            "securitySchemes",
            object("token", object("type", "http", "scheme", "bearer"))));
  }

  private static Map<String, Object> page(
      String id, String summary, String type, Map<String, Object> schema) {
    return object(
        "get", object("operationId", id, "summary", summary, "responses", responses(type, schema)));
  }

  private static Map<String, Object> operation(Route<?> route) {
    List<Object> parameters = new ArrayList<>();
    if (route.path().startsWith(Target.BOARD)) {
      parameters.add(parameter("board", "path", true, object("type", "string")));
    }
    if (route.method().equals("GET") || route.method().equals("POST")) {
      parameters.add(
          parameter(
              Route.MAX_STALENESS,
              "header",
              false,
              Schemas.of(new Shape.Member("span", false, false, null))));
    }
    if (!route.method().equals("GET")) {
      parameters.add(
          parameter(
              "Idempotency-Key",
              "header",
              false,
              object("type", "string", "maxLength", Limits.MAX_IDEMPOTENCY_KEY_BYTES)));
    }
    String id =
        route.method().toLowerCase(Locale.ROOT)
            + route
                .path()
                .replace(Target.BOARD, "/board")
                .replace("/v1", "")
                .replaceAll("\\W", "_");
    Map<String, Object> operation =
        object("operationId", id, "summary", route.summary(), "parameters", parameters);
    Map<String, Shape.Member> members = route.takes().members();
    if (!route.takesBody()) {
      members.forEach(
          (name, member) ->
              parameters.add(
                  parameter(name, "query", member.isAlwaysPresent(), Schemas.of(member))));
    } else if (!members.isEmpty()) {
      operation.put(
          "requestBody",
          object(
              "required",
              members.values().stream().anyMatch(Shape.Member::required),
              "content",
              content(Response.JSON_TYPE, Schemas.of(route.takes()))));
    }
    operation.put("responses", responses(Response.JSON_TYPE, Schemas.of(route.gives())));
    return operation;
  }

  private static Map<String, Object> parameter(
      String name, String place, boolean required, Map<String, Object> schema) {
    return object("name", name, "in", place, "required", required, "schema", schema);
  }

  private static Map<String, Object> responses(String type, Map<String, Object> schema) {
    return object(
        "200",
        object("description", "Done.", "content", content(type, schema)),
        "default",
        object("$ref", "#/components/responses/Problem"));
  }

  private static Map<String, Object> content(String type, Map<String, Object> schema) {
    return object(type, object("schema", schema));
  }
}
