package dev.rostrum.http;

import dev.rostrum.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The web console's files and the OpenAPI file. They hold no data, and so need no token. */
public final class Pages {
  private static final Pattern FILE = Pattern.compile("/[a-z]+\\.(html|css|js|svg)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");
  private static final String POLICY =
      "content-security-policy: default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\nreferrer-policy: no-referrer\r\n";

  private Pages() {}

  public static Response get(String path) {
    Matcher file = FILE.matcher(path.equals("/") ? "/index.html" : path);
    try (InputStream content =
        file.matches() ? Pages.class.getResourceAsStream("/console" + file.group()) : null) {
      if (content != null) {
        return new Response(
            200, TYPES.get(file.group(1)) + "; charset=utf-8", POLICY, content.readAllBytes());
      }
      return path.equals("/openapi.json")
          ? new Response(200, Response.JSON_TYPE, "", Json.pretty(OpenApi.document()))
          : Problem.noSuchPath().response();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
