package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Submission;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.history.HistoryOptions;
import dev.rostrum.history.SqlAddress;
import dev.rostrum.server.TestDatabase;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ships the history with restricted database users and on restricted file systems. */
@Tag("peers")
@Timeout(180)
class HistoryEnvironmentTest {
  private static final PlayerId ANN = PlayerId.of("ann");
  private static final String PASSWORD = "test-password";

  @TempDir Path directory;
  private final String user = "user_" + Long.toHexString(System.nanoTime());

  private static void assertHistoryShips(RostrumClient client, String board) {
    client.createBoard(board, BoardSettings.DEFAULT.withHistory(true));
    client.submit(board, Submission.of(ANN, 5));
    Awaitility.await()
        .atMost(Duration.ofSeconds(20))
        .ignoreExceptions()
        .untilAsserted(
            () -> assertThat(client.history(ANN, 9)).anyMatch(row -> row.board().equals(board)));
  }

  private TestNode startNode(String url) throws IOException {
    return new TestNode(
        directory.resolve("data"), new HistoryOptions(new SqlAddress(url, ""), 1 << 20));
  }

  /** Creates {@link #user} with the server's default authentication, and returns its URL. */
  private String createUser(TestDatabase database, String kind) throws SQLException {
    database.run(
        "CREATE USER %s %s '%s'"
            .formatted(user, kind.equals("POSTGRESQL") ? "PASSWORD" : "IDENTIFIED BY", PASSWORD));
    return database.url.replaceFirst(
        "user=\\w+&password=\\w+", "user=" + user + "&password=" + PASSWORD);
  }

  @ParameterizedTest
  @ValueSource(strings = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void userWithOnlyDmlPrivilegesShipsAndErases(String kind) throws Exception {
    try (TestDatabase database = new TestDatabase(kind, directory)) {
      try (TestNode node = startNode(database.url)) {
        assertHistoryShips(node.client, "as-owner");
      }
      String url = createUser(database, kind);
      for (String table : List.of("rostrum_history", "rostrum_progress")) {
        database.run("GRANT SELECT, INSERT, UPDATE, DELETE ON " + table + " TO " + user);
      }
      try (TestNode node = startNode(url)) {
        assertHistoryShips(node.client, "as-user");
        Ran.terse(node, "player erase ann --now");
      }
      assertThat(database.run("SELECT id FROM rostrum_history WHERE player = 'ann'")).isEmpty();
    }
  }

  @Test
  void documentedPostgresqlSchemaWorksEvenWithoutIndex() throws Exception {
    String documentation = Files.readString(Path.of("../docs/history.md"));
    String script = documentation.split("```sql\n", 2)[1].split("```", 2)[0];
    try (TestDatabase database = new TestDatabase("POSTGRESQL", directory)) {
      String url = createUser(database, "POSTGRESQL");
      database.run(script.replace("TO rostrum;", "TO " + user + ";"));
      database.run("DROP INDEX rostrum_history_player");
      try (TestNode node = startNode(url)) {
        assertHistoryShips(node.client, "as-user");
      }
      try (TestNode node = startNode(database.url)) {
        assertHistoryShips(node.client, "as-owner");
      }
      assertThat(database.run("SELECT indexname FROM pg_indexes"))
          .contains("rostrum_history_player");
    }
  }

  @Test
  void stockMysqlUserShipsOverLoopback() throws Exception {
    try (TestDatabase database = new TestDatabase("MYSQL", directory)) {
      String url = createUser(database, "MYSQL");
      database.run("GRANT ALL ON * TO " + user);
      assertThatThrownBy(
              () ->
                  new SqlAddress(url + "&allowPublicKeyRetrieval=false", "")
                      .connect(Duration.ofSeconds(10), true))
          .hasMessageContaining("RSA public key");
      try (TestNode node = startNode(url)) {
        assertHistoryShips(node.client, "cup");
      }
    }
  }

  @Test
  void remoteMysqlRequiresExplicitTrust() throws Exception {
    try (TestDatabase database = new TestDatabase("MYSQL", directory);
        TestNode node = new TestNode(directory.resolve("data"))) {
      node.client.createBoard("cup", BoardSettings.DEFAULT);
      String url = createUser(database, "MYSQL").replace("127.0.0.1", "localhost.test");
      database.run("GRANT SELECT ON * TO " + user);
      Path serverDirectory = Path.of(database.run("SELECT @@datadir").get(0));

      importFromRemoteHost(node, url).failedWith("serverRsaPublicKeyFile=FILE");
      for (String option :
          List.of(
              "serverRsaPublicKeyFile=" + serverDirectory.resolve("public_key.pem"),
              "sslMode=verify-ca&serverSslCert=" + serverDirectory.resolve("ca.pem"),
              "sslMode=trust")) {
        // Evicts the user from the server's cache, which would skip the full authentication.
        database.run("ALTER USER " + user + " IDENTIFIED BY '" + PASSWORD + "'");
        importFromRemoteHost(node, url + "&" + option).succeeded();
      }
    }
  }

  private Ran importFromRemoteHost(TestNode node, String url) throws IOException {
    return ChildJvm.runCommand(
        directory,
        ChildJvm.buildCommand(
            List.of(ChildJvm.createHostsOption(directory, "localhost.test")),
            List.of(
                "import",
                "cup",
                "--port=" + node.port(),
                "--sql-url=" + url,
                "--query=SELECT 'ann' AS player, 1 AS score")));
  }

  /** Returns a command whose temporary directory is mounted noexec, in a private namespace. */
  private List<String> buildNoexecCommand(Path homeDirectory, String... arguments)
      throws IOException {
    Path mountPoint = Files.createDirectories(directory.resolve("noexec"));
    List<String> command =
        new ArrayList<>(List.of("unshare", "--map-root-user", "--mount", "sh", "-c"));
    command.add("mount -t tmpfs -o noexec tmpfs \"$0\" && exec \"$@\"");
    command.add(mountPoint.toString());
    command.addAll(
        ChildJvm.buildCommand(
            List.of("-Djava.io.tmpdir=" + mountPoint, "-Duser.home=" + homeDirectory),
            List.of(arguments)));
    return command;
  }

  private int readPort(Process server) throws IOException {
    String readyLine = String.valueOf(server.inputReader(UTF_8).readLine());
    Matcher address = Pattern.compile("127\\.0\\.0\\.1:(\\d+)").matcher(readyLine);
    assertThat(address.find()).as(Files.readString(directory.resolve("log"))).isTrue();
    return Integer.parseInt(address.group(1));
  }

  @Test
  void embeddedHistoryShipsWithNoexecTemporaryDirectory() throws IOException {
    List<String> command =
        buildNoexecCommand(
            directory.resolve("missing"),
            "serve",
            "--data=data",
            "--port=0",
            "--resp-port=0",
            "--http-port=0");
    Process server =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectError(directory.resolve("log").toFile())
            .start();
    try (RostrumClient client = RostrumClient.connect("127.0.0.1", readPort(server))) {
      assertHistoryShips(client, "cup");
      try (Stream<Path> files = Files.list(directory.resolve("data"))) {
        assertThat(files).noneMatch(file -> file.getFileName().toString().contains("sqlite"));
      }
    } finally {
      server.destroyForcibly().onExit().join();
    }
    assertThat(Files.readString(directory.resolve("log"))).doesNotContain("ERROR");
  }

  @Test
  void sqliteImportWorksWithNoexecTemporaryDirectory() throws Exception {
    try (TestDatabase database = new TestDatabase("SQLITE", directory);
        TestNode node = new TestNode(directory.resolve("data"))) {
      node.client.createBoard("cup", BoardSettings.DEFAULT);
      database.run("CREATE TABLE scores AS SELECT 'ann' AS player, 1 AS score");
      String[] arguments = {
        "import",
        "cup",
        "--port=" + node.port(),
        "--sql-url=" + database.url,
        "--query=SELECT * FROM scores"
      };
      Path homeDirectory = directory.resolve("home");

      assertThat(ChildJvm.runCommand(directory, buildNoexecCommand(homeDirectory, arguments)).err())
          .contains("-Dorg.sqlite.tmpdir=DIR");
      Files.createDirectory(homeDirectory);
      ChildJvm.runCommand(directory, buildNoexecCommand(homeDirectory, arguments)).succeeded();

      assertThat(node.client.size("cup")).isEqualTo(1);
      assertThat(homeDirectory).isEmptyDirectory();
    }
  }
}
