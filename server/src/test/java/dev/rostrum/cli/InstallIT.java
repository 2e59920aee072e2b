package dev.rostrum.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.client.RostrumClient;
import dev.rostrum.server.Programs;
import dev.rostrum.server.TestNode;
import dev.rostrum.text.Json;
import dev.rostrum.text.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** The tarball, away from the checkout: the docs' examples, the client's jars, and the settings. */
@Timeout(300)
class InstallIT {
  private static final Pattern BLOCK = Pattern.compile("(?s)```(console|java)\n(.*?)```");

  @TempDir static Path place;
  @TempDir Path folder;

  @BeforeAll
  static void unpack() throws IOException {
    Path spaced = Files.createDirectory(place.resolve("with a space"));
    Programs.run(
        place,
        "",
        "tar",
        "-xzf",
        Launcher.ROOT.resolve("target/rostrum.tar.gz").toString(),
        "-C",
        spaced.toString());
    Files.createSymbolicLink(place.resolve("rostrum"), home().resolve("bin/rostrum"));
  }

  private static Path home() {
    return place.resolve("with a space/rostrum");
  }

  private ProcessBuilder shell(String script, Map<String, String> variables) throws IOException {
    ProcessBuilder shell =
        new ProcessBuilder(
                "bash",
                "-e",
                Files.writeString(Files.createTempFile(folder, "script", ""), script).toString())
            .directory(folder.toFile());
    shell.environment().merge("PATH", place.toString(), (usual, ours) -> ours + ":" + usual);
    shell.environment().putAll(variables);
    return shell;
  }

  private static Stream<String> blocks(Path page, String language) throws IOException {
    return BLOCK
        .matcher(Files.readString(page))
        .results()
        .filter(block -> block.group(1).equals(language))
        .map(block -> block.group(2));
  }

  static List<Path> pages() throws IOException {
    List<Path> pages = new ArrayList<>();
    try (Stream<Path> docs = Files.list(Launcher.ROOT.resolve("docs"))) {
      for (Path page :
          Stream.concat(
                  Stream.of(Launcher.ROOT.resolve("README.md")),
                  docs.filter(file -> file.toString().endsWith(".md")).sorted())
              .toList()) {
        if (blocks(page, "console").findAny().isPresent()) {
          pages.add(page);
        }
      }
    }
    return pages;
  }

  /** A page's commands run in order on one new node. In their output, … stands for any text. */
  @ParameterizedTest
  @MethodSource("pages")
  void theExamplesPrintWhatTheDocsSay(Path page) throws IOException {
    try (TestNode node = new TestNode(folder.resolve("node"))) {
      for (String example :
          blocks(page, "console")
              .flatMap(block -> Stream.of(block.split("(?m)^\\$ ", -1)).skip(1))
              .toList()) {
        String[] parts = example.split("(?<!\\\\)\n", 2);
        String command =
            parts[0].replace("./rostrum", "rostrum").replace(":7422", ":" + node.httpPort());
        String printed =
            Programs.run(folder, "", shell(command, Map.of("ROSTRUM_PORT", "" + node.port())));
        String expected =
            Stream.of(tidy(parts[1]).split(" ?… ?", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining(".*"));
        assertThat(tidy(printed.replaceAll("(?m)(\\r.*)+\\n", ""))).as(command).matches(expected);
      }
    }
  }

  private static String tidy(String text) {
    return text.strip().replaceAll("\\s+", " ");
  }

  @Test
  void theJavaExampleRunsOnTheClientsJarsAlone() throws IOException {
    List<Path> jars;
    try (Stream<Path> files = Files.walk(home())) {
      jars =
          files
              .filter(file -> file.toString().matches(".*/(maven/.*|lib/netty-[^/]*)\\.jar"))
              .toList();
    }
    assertThat(jars)
        .filteredOn(jar -> jar.toString().matches(".*-(sources|javadoc).jar"))
        .hasSize(4);
    try (TestNode node = new TestNode(folder.resolve("node"))) {
      String[] example =
          blocks(home().resolve("docs/java-client.md"), "java")
              .findFirst()
              .orElseThrow()
              .replace("7420", "" + node.port())
              .split("\n\n", 2);
      Path source =
          Files.writeString(
              folder.resolve("Game.java"),
              example[0]
                  + "class Game { public static void main(String[] a) {"
                  + example[1]
                  + "}}");
      String path =
          jars.stream()
              .map(Path::toString)
              .filter(jar -> !jar.endsWith("-sources.jar"))
              .collect(Collectors.joining(":"));
      assertThat(
              Programs.run(
                  folder,
                  "",
                  System.getProperty("java.home") + "/bin/java",
                  "-cp",
                  path,
                  source.toString()))
          .contains("50 points, rank 1");
    }
  }

  @Test
  void anOptionComesFromTheCommandLineThenTheEnvironmentThenTheFile() throws IOException {
    Files.writeString(
        folder.resolve("my.conf"),
        "\uFEFF"
            + Files.readString(home().resolve("deploy/rostrum.conf"))
            + "port = 0\r\nresp-port=0\r\nhttp_port: 0 \r\nsync = everysec\r\npartitions = 2\r\nlog-format = json\r\nslow-request = 0ms\r\n");
    try (Launcher.Server server =
        Launcher.serve(
            shell(
                "exec rostrum serve --data mine > >(tee ready)",
                Map.of(
                    "ROSTRUM_CONFIG",
                    "my.conf",
                    "ROSTRUM_PORT", // as Kubernetes sets it; the file's value applies instead
                    "tcp://127.0.0.1:1",
                    "ROSTRUM_DATA",
                    "theirs",
                    "ROSTRUM_PARTITIONS",
                    "3")))) {
      Programs.run(
          folder,
          "player;score\nann;7\n",
          shell(
              "rostrum board create b; rostrum import b -; rostrum top b | grep ann",
              Map.of("ROSTRUM_PORT", "" + server.port())));
      assertThat(folder.resolve("ready"))
          .content()
          .contains("data mine, partitions 3, sync everysec");
      assertThat(Files.readAllLines(folder.resolve("log")).stream().map(Json::readObject))
          .anyMatch(
              line ->
                  line.get("message").equals("slow request")
                      && line.get("protocol").equals("binary"));
    }
  }

  @Test
  void clientPortIgnoresKubernetesServiceLink() {
    ClientVerb verb = new SnapshotCommand();
    CommandLine command =
        new CommandLine(verb).registerConverter(Duration.class, Main.converter(Values::duration));
    command.parseArgs();
    assertThat(verb.resolvePort("tcp://127.0.0.1:1")).isEqualTo(RostrumClient.DEFAULT_PORT);
    assertThat(verb.resolvePort("2")).isEqualTo(2);
    command.parseArgs("--port=3");
    assertThat(verb.resolvePort("2")).isEqualTo(3);
  }

  @Test
  void aBadSettingIsNamedWithItsPlace() throws IOException {
    for (List<String> mistake :
        List.of(
            List.of("prot = 1", "'prot' is not an option"),
            List.of("max-memory = lots", "bad.conf: Invalid value for option '--max-memory'"),
            List.of("data = \"x\"", "without quotes"))) {
      Ran.offline(
              "serve",
              "--config",
              Files.writeString(folder.resolve("bad.conf"), mistake.get(0)).toString())
          .failedWith(mistake.get(1));
    }
  }

  @Test
  void bashCompletesVerbsAndOptions() throws IOException {
    assertThat(
            Programs.run(
                folder,
                "",
                shell(
                    """
        set +e; source <(rostrum completion)
        try() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE="$*"; _complete_rostrum 2> /dev/null; echo "${COMPREPLY[*]}"; }
        try rostrum expo; try rostrum board create --hist""",
                    Map.of())))
        .isEqualTo("export\n--history\n");
  }
}
