package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.server.TestDatabase;
import dev.rostrum.server.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Imports from SQL on a host in Europe/Berlin, where 2026-03-29 has no 02:30. */
@Tag("peers")
@Timeout(180)
class SqlImportZoneTest {
  @TempDir Path directory;
  private TestNode node;

  @BeforeEach
  void startNode() throws IOException {
    node = new TestNode(directory.resolve("data"));
    node.client.createBoard("cup", BoardSettings.DEFAULT);
  }

  @AfterEach
  void stopNode() throws IOException {
    node.close();
  }

  private Ran runImport(String url, String zone, String query) throws IOException {
    node.client.clearBoard("cup");
    return ChildJvm.runCommand(
        directory,
        ChildJvm.buildCommand(
            List.of("-Duser.timezone=Europe/Berlin"),
            List.of(
                "import",
                "cup",
                "--port=" + node.port(),
                "--sql-url=" + url,
                "--zone=" + zone,
                "--query=" + query)));
  }

  private List<String> listTimes() {
    return node.client.top("cup", 9).stream()
        .map(entry -> entry.player() + " " + entry.reachedAt())
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "MARIADB, DATETIME(3), ''",
    "MARIADB, DATETIME(3), &connectionTimeZone=UTC&preserveInstants=true&useServerPrepStmts=true",
    "MYSQL, DATETIME(3), &allowPublicKeyRetrieval=true",
    "POSTGRESQL, TIMESTAMP, ''",
    "SQLITE, TIMESTAMP, ''"
  })
  void zonelessTimesIgnoreHostZone(String kind, String type, String urlOptions) throws Exception {
    try (TestDatabase database = new TestDatabase(kind, directory)) {
      database.run("CREATE TABLE scores (player VARCHAR(9), score INT, at " + type + ")");
      database.run(
          "INSERT INTO scores VALUES ('gap', 1, '2026-03-29 02:30:00.125'),"
              + " ('after', 1, '2026-03-29 03:10:00'), ('overlap', 1, '2025-10-26 02:30:00')");

      runImport(database.url + urlOptions, "UTC", "SELECT *, at AS metadata FROM scores")
          .succeeded();

      assertThat(listTimes())
          .containsExactly(
              "overlap 2025-10-26T02:30:00Z",
              "gap 2026-03-29T02:30:00.125Z",
              "after 2026-03-29T03:10:00Z");
      assertThat(Ran.inProcess(node, "export", "cup").succeeded())
          .contains(",2026-03-29 02:30:00.125");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "+05:30", "Asia/Shanghai"})
  void postgresqlCastUsesImportZone(String zone) throws Exception {
    try (TestDatabase database = new TestDatabase("POSTGRESQL", directory)) {
      runImport(
              database.url,
              zone,
              "SELECT 'ann' AS player, 1 AS score, timestamptz '2026-07-01 12:00Z'::timestamp AS at")
          .succeeded();
      assertThat(listTimes()).containsExactly("ann 2026-07-01T12:00:00Z");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"MARIADB", "MYSQL"})
  void timestampColumnIgnoresServerZone(String kind) throws Exception {
    try (TestDatabase database = new TestDatabase(kind, directory)) {
      database.run("CREATE TABLE scores (player VARCHAR(9), score INT, at TIMESTAMP NULL)");
      database.run("INSERT INTO scores VALUES ('ann', 1, FROM_UNIXTIME(1782907200))");
      String url =
          database.url + "&allowPublicKeyRetrieval=true&sessionVariables=time_zone='-03:00'";

      for (String zone : List.of("UTC", "+05:30")) {
        runImport(url, zone, "SELECT * FROM scores").succeeded();
        assertThat(listTimes()).containsExactly("ann 2026-07-01T12:00:00Z");
      }
      runImport(url, "Asia/Shanghai", "SELECT * FROM scores")
          .failedWith("does not know the zone Asia/Shanghai");
    }
  }

  @Test
  void zeroDateIsRejectedAndNullIsMissingTime() throws Exception {
    try (TestDatabase database = new TestDatabase("MARIADB", directory)) {
      database.run("CREATE TABLE scores (player VARCHAR(9), score INT, at DATETIME)");
      database.run("INSERT INTO scores VALUES ('ann', 1, NULL), ('bob', 2, '0000-00-00 00:00:00')");
      runImport(database.url, "UTC", "SELECT * FROM scores ORDER BY score")
          .failedWith("row 2: '0000-00-00 00:00:00' is not a time");
    }
  }
}
