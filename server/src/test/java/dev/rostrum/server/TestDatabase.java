package dev.rostrum.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;

/** An empty database of each kind, behind a link that a test can cut. */
public final class TestDatabase implements Closeable {
  public final String url;

  private final String directUrl;
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private volatile boolean down;
  private volatile boolean losesCommitReply;

  /**
   * The kind is SQLITE, or else names the variable, such as {@code MARIADB_URL}, that leads to a
   * server.
   */
  public TestDatabase(String kind, Path folder) throws IOException, SQLException {
    if (kind.equals("SQLITE")) {
      directUrl = "jdbc:sqlite:" + folder.resolve("test.db");
      url = directUrl;
      return;
    }
    String server =
        requireNonNull(System.getenv(kind + "_URL"), kind + "_URL is not set; see .ci/databases");
    String name = "test_" + Long.toHexString(System.nanoTime());
    try (java.sql.Connection sql = DriverManager.getConnection(server);
        Statement statement = sql.createStatement()) {
      statement.execute("CREATE DATABASE " + name);
    }
    directUrl = server.replaceFirst("/\\w+\\?", "/" + name + "?");
    int port = URI.create(server.substring("jdbc:".length())).getPort();
    url =
        directUrl
                .replace(":" + port, ":" + listener.getLocalPort())
                // The code under test gets MySQL's URL as a user would write it.
                .replace("&allowPublicKeyRetrieval=true", "")
                .replace("jdbc:mariadb:", kind.equals("MYSQL") ? "jdbc:mysql:" : "jdbc:mariadb:")
            + (kind.equals("POSTGRESQL") ? "&prepareThreshold=0" : "");
    background(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket database = new Socket(InetAddress.getLoopbackAddress(), port);
            sockets.addAll(List.of(client, database));
            background(() -> relay(client, database));
            background(() -> relay(database, client));
          }
        });
  }

  private static void background(Callable<?> task) {
    Thread thread = new Thread(new FutureTask<>(task));
    thread.setDaemon(true);
    thread.start();
  }

  private Void relay(Socket from, Socket to) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] bytes = new byte[1 << 16];
      for (int length; !down && (length = from.getInputStream().read(bytes)) >= 0; ) {
        if (losesCommitReply && new String(bytes, 0, length, ISO_8859_1).contains("COMMIT")) {
          losesCommitReply = false;
          from.shutdownOutput();
        }
        to.getOutputStream().write(bytes, 0, length);
      }
    }
    return null;
  }

  public void setDown(boolean cut) throws IOException {
    down = cut;
    for (Socket socket : sockets) {
      if (cut) {
        socket.close();
      }
    }
  }

  /** Cuts the link as the next commit passes, so that the node cannot know its outcome. */
  public void loseNextCommitReply() {
    losesCommitReply = true;
  }

  /** Returns the first column of a query's rows, or nothing for another statement. */
  public List<String> run(String text) throws SQLException {
    List<String> values = new ArrayList<>();
    try (java.sql.Connection sql = DriverManager.getConnection(directUrl);
        Statement statement = sql.createStatement()) {
      for (ResultSet rows = statement.execute(text) ? statement.getResultSet() : null;
          rows != null && rows.next(); ) {
        values.add(rows.getString(1));
      }
    }
    return values;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    setDown(true);
  }
}
