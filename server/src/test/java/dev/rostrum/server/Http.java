package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.stream.Stream;

/** Raw HTTP to a node, so that a test chooses every byte. */
public record Http(int port, List<String> headers) {
  public record Reply(int status, String head, String body) {
    JsonNode json() throws IOException {
      return new ObjectMapper().readTree(body);
    }
  }

  public Http(TestNode node) {
    this(node.httpPort(), List.of("Host: 127.0.0.1:" + node.httpPort()));
  }

  Http with(String header) {
    String name = header.substring(0, header.indexOf(':'));
    return new Http(
        port,
        Stream.concat(headers.stream().filter(other -> !other.startsWith(name)), Stream.of(header))
            .toList());
  }

  /** Takes a method, a URL and perhaps a body, in which apostrophes stand for quotes. */
  public Reply ask(String line) throws IOException {
    String[] parts = line.split(" ", 3);
    String body = parts.length == 3 ? parts[2].replace('\'', '"') : "";
    String[] reply =
        exchange(
                parts[0]
                    + " "
                    + parts[1]
                    + " HTTP/1.1\r\n"
                    + String.join("\r\n", headers)
                    + "\r\nConnection: close\r\nContent-Length: "
                    + body.getBytes(UTF_8).length
                    + "\r\n\r\n"
                    + body)
            .split("\r\n\r\n", 2);
    return new Reply(Integer.parseInt(reply[0].substring(9, 12)), reply[0], reply[1]);
  }

  /** Returns all that the node sends until it closes. */
  String exchange(String text) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write(text.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  /** Returns the value of the metric whose line begins like this. */
  public double metric(String name) throws IOException {
    return ask("GET /metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(name + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
        .findAny()
        .orElseThrow();
  }
}
