package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A bare Redis client. A reply is a list, or text that starts with its RESP type, such as ":1".
 * Text has one character for each byte.
 */
public final class RespWire implements Closeable {
  final Socket socket;
  private final InputStream in;

  public RespWire(int port) throws IOException {
    this(new Socket(InetAddress.getLoopbackAddress(), port));
  }

  RespWire(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(20_000);
    socket.setTcpNoDelay(true);
    in = new BufferedInputStream(socket.getInputStream());
  }

  static String encode(List<String> command) {
    return command.stream()
        .map(word -> "$" + word.length() + "\r\n" + word + "\r\n")
        .collect(Collectors.joining("", "*" + command.size() + "\r\n", ""));
  }

  public void send(String raw) throws IOException {
    socket.getOutputStream().write(raw.getBytes(ISO_8859_1));
  }

  /** Runs a command whose words have spaces between them. */
  public Object ask(String command) throws IOException {
    return ask(List.of(command.split(" ", -1)));
  }

  public Object ask(List<String> command) throws IOException {
    return pipeline(List.of(command)).get(0);
  }

  public List<Object> pipeline(List<List<String>> commands) throws IOException {
    send(commands.stream().map(RespWire::encode).collect(Collectors.joining()));
    return read(commands.size());
  }

  List<Object> read(int count) throws IOException {
    List<Object> replies = new ArrayList<>();
    while (replies.size() < count) {
      replies.add(read());
    }
    return replies;
  }

  /** A null is "_", "*-1" or "$" and a NUL. The end of the stream is "closed". */
  public Object read() throws IOException {
    StringBuilder text = new StringBuilder();
    for (int next; (next = in.read()) != '\n'; text.append((char) next)) {
      if (next < 0) {
        return "closed";
      }
    }
    String line = text.substring(0, text.length() - 1);
    char type = line.charAt(0);
    if (line.equals("$-1")) {
      return "$\0";
    } else if (type == '$' || type == '=') {
      int length = Integer.parseInt(line.substring(1));
      return type + new String(in.readNBytes(length + 2), 0, length, ISO_8859_1);
    } else if ((type == '*' || type == '%') && !line.equals("*-1")) {
      return read(Integer.parseInt(line.substring(1)) * (type == '%' ? 2 : 1));
    }
    return line;
  }

  /** Adds members m0, m1 and so on, each with its number as the score. */
  public void fill(String key, int members) throws IOException {
    for (int from = 0; from < members; from += 5000) {
      List<String> add = new ArrayList<>(List.of("ZADD", key));
      IntStream.range(from, Math.min(members, from + 5000))
          .forEach(i -> Collections.addAll(add, Integer.toString(i), "m" + i));
      assertThat(ask(add).toString()).startsWith(":");
    }
  }

  /** Reads on until the server closes the connection, and returns the bytes that came. */
  public long drain() throws IOException {
    long bytes = 0;
    try {
      for (int count; (count = in.read(new byte[1 << 16])) >= 0; ) {
        bytes += count;
      }
      return bytes;
    } catch (SocketException reset) {
      return bytes;
    }
  }

  /** Follows a cursor, which stands where the command has CURSOR, and returns every item. */
  List<Object> scan(String command) throws IOException {
    List<Object> items = new ArrayList<>();
    String cursor = "0";
    do {
      List<?> reply = (List<?>) ask(command.replace("CURSOR", cursor));
      cursor = ((String) reply.get(0)).substring(1);
      items.addAll((List<?>) reply.get(1));
    } while (!cursor.equals("0"));
    return items;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
