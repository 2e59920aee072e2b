package dev.rostrum.cli;

import dev.rostrum.text.Values;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import picocli.CommandLine;

/**
 * Gives a verb's options the values that the environment and a file have for them. The command line
 * counts most, and the file least.
 */
final class Settings {
  private static final String FILE_OPTION = "--config";

  private Settings() {}

  /** {@code ROSTRUM_TOKENS} holds the tokens themselves, and not the name of their file. */
  static String variable(String option) {
    return "ROSTRUM_"
        + (option.equals("--tokens") ? "tokens-file" : option.substring(2))
            .replace('-', '_')
            .toUpperCase(Locale.ROOT);
  }

  /**
   * Whether Kubernetes set the variable of {@code option}: a service named {@code rostrum} sets
   * {@code ROSTRUM_PORT} to a URL in every pod of its namespace.
   */
  static boolean isServiceLink(String option, String value) {
    return option.endsWith("-port") && value.startsWith("tcp://");
  }

  /** Parses the verb's arguments again, with these values added. */
  static void apply(CommandLine verb, Map<String, String> environment) throws IOException {
    CommandLine.ParseResult given = verb.getParseResult();
    Path file =
        given.matchedOptionValue(
            FILE_OPTION,
            Optional.ofNullable(environment.get(variable(FILE_OPTION))).map(Path::of).orElse(null));
    Map<String, String> inFile = file == null ? new HashMap<>() : read(file);
    List<String> arguments = new ArrayList<>();
    Map<String, String> sources = new LinkedHashMap<>();
    for (CommandLine.Model.OptionSpec option : verb.getCommandSpec().options()) {
      String name = option.longestName();
      if (option.usageHelp() || option.versionHelp() || name.equals(FILE_OPTION)) {
        continue;
      }
      String fromFile = inFile.remove(name.substring(2));
      String fromEnvironment = environment.getOrDefault(variable(name), "");
      if (given.hasMatchedOption(name)) {
        // A flag that is given without a value has no original string.
        arguments.add(
            name
                + "="
                + (option.typeInfo().isBoolean()
                    ? option.<Boolean>getValue().toString()
                    : option.originalStringValues().get(0)));
      } else if (!fromEnvironment.isEmpty() && !isServiceLink(name, fromEnvironment)) {
        sources.put(name + "=" + fromEnvironment, variable(name));
      } else if (fromFile != null) {
        sources.put(name + "=" + fromFile, String.valueOf(file));
      }
    }
    if (!inFile.isEmpty()) {
      throw new IllegalArgumentException(
          String.format(
              Locale.ROOT,
              "%s: '%.24s' is not an option of serve",
              file,
              inFile.keySet().iterator().next()));
    }
    sources.forEach(
        (argument, source) -> {
          arguments.add(argument);
          try {
            verb.parseArgs(arguments.toArray(String[]::new));
          } catch (CommandLine.ParameterException e) {
            throw new IllegalArgumentException(source + ": " + e.getMessage(), e);
          }
        });
  }

  private static Map<String, String> read(Path file) throws IOException {
    Properties lines = new Properties();
    lines.load(new StringReader(Values.secrets(file, FILE_OPTION).replace("\\", "\\\\")));
    Map<String, String> values = new TreeMap<>();
    for (String key : lines.stringPropertyNames()) {
      String value = lines.getProperty(key).strip();
      if (value.isEmpty() || value.matches("[\"'].*|.*\\s#.*")) {
        throw new IllegalArgumentException(
            String.format(
                Locale.ROOT,
                "%s: '%.24s' needs a value, without quotes and with no comment after it",
                file,
                key));
      }
      if (value.startsWith("~/")) {
        throw new IllegalArgumentException(
            String.format(
                Locale.ROOT,
                "%s: '%.24s' begins with ~, which only a shell expands; give the whole path",
                file,
                key));
      }
      values.put(key.toLowerCase(Locale.ROOT).replace('_', '-').replaceFirst("^--", ""), value);
    }
    return values;
  }
}
