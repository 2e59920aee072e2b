package dev.rostrum.http;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import java.util.regex.Pattern;

/** Keeps the pages of other sites from using a browser to reach the node. */
public final class Origins {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[(::1|(0:){7}1)])(:\\d+)?");

  private Origins() {}

  /**
   * Without tokens the host must be loopback, since a site can point a name of its own here. With
   * them any name will do: no browser sends a token by itself.
   */
  public static void check(HttpRequest request, boolean hasTokens) {
    HttpHeaders headers = request.headers();
    String host = headers.get(HttpHeaderNames.HOST);
    if (!hasTokens && host != null && !LOOPBACK.matcher(host).matches()) {
      throw refusal(
          "a node without tokens answers only to localhost, 127.0.0.1 or [::1] as its Host");
    }
    String origin = headers.get(HttpHeaderNames.ORIGIN);
    String site = headers.get("sec-fetch-site"); // an image or a script comes with no Origin
    boolean isLinkToConsole =
        request.uri().equals("/") && "document".equals(headers.get("sec-fetch-dest"));
    if ((origin != null
            && !origin.equalsIgnoreCase("http://" + host)
            && !origin.equalsIgnoreCase("https://" + host))
        || (site != null
            && !site.equals("same-origin")
            && !site.equals("none")
            && !isLinkToConsole)) {
      throw refusal("a page from another origin cannot use this node");
    }
  }

  private static Problem refusal(String detail) {
    return new Problem(403, "foreign_origin", detail);
  }
}
