package dev.rostrum.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.text.Field;
import dev.rostrum.text.Json;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;

/**
 * A whole HTTP response.
 *
 * @param headers further ones, each ending in CRLF. No client's text may get into them.
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Response(int status, String type, String headers, byte[] body) {
  public static final String CLOSE = "connection: close\r\n";

  static final String JSON_TYPE = "application/json";

  private static final String ALWAYS =
      "cache-control: no-store\r\nx-content-type-options: nosniff\r\ncross-origin-resource-policy: same-origin\r\n";

  static Response json(List<Field> fields) {
    return new Response(200, JSON_TYPE, "", Json.toBytes(fields));
  }

  public static Response status(String word) {
    return json(List.of(new Field("status", word)));
  }

  public void write(String connectionHeader, boolean headOnly, WireWriter out) {
    byte[] head =
        ("HTTP/1.1 "
                + status
                + " "
                + HttpResponseStatus.valueOf(status).reasonPhrase()
                + "\r\ncontent-type: "
                + type
                + "\r\ncontent-length: "
                + body.length
                + "\r\n"
                + DateHeader.getLine()
                + ALWAYS
                + headers
                + connectionHeader
                + "\r\n")
            .getBytes(ISO_8859_1);
    out.writeRaw(head, 0, head.length);
    out.writeRaw(body, 0, headOnly ? 0 : body.length);
  }

  /** Returns it as the last of its connection. */
  public byte[] toLastBytes() {
    WireWriter out = new WireWriter();
    write(CLOSE, false, out);
    return out.toByteArray();
  }
}
