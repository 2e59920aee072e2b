package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Printable;
import dev.rostrum.api.RostrumException;
import dev.rostrum.text.Values;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code rostrum} command. A failure is one line on standard error and a non-zero exit. */
@Command(
    name = "rostrum",
    description = "An in-memory ranking server with exact, durable, fairly tie-broken ranks.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    sortOptions = false,
    versionProvider = Main.Version.class,
    subcommands = {
      DemoCommand.class,
      ServeCommand.class,
      BoardCommand.class,
      PlayerVerbs.Submit.class,
      PlayerVerbs.Rank.class,
      ScreenVerbs.MyStanding.class,
      PlayerVerbs.SetMetadata.class,
      PlayerVerbs.Remove.class,
      PlayerCommand.class,
      PeriodCommand.class,
      PageVerbs.Top.class,
      PageVerbs.Around.class,
      PageVerbs.Range.class,
      PageVerbs.Count.class,
      ScreenVerbs.Page.class,
      ScreenVerbs.Friends.class,
      ScreenVerbs.HeadCounts.class,
      ScreenVerbs.RankOf.class,
      ScreenVerbs.AtPercentile.class,
      ImportCommand.class,
      ExportCommand.class,
      MigrateCommand.class,
      ClusterCommand.class,
      ClockCommand.class,
      SnapshotCommand.class,
      DataVerbs.Backup.class,
      ExportErasuresCommand.class,
      DataVerbs.Restore.class,
      DataVerbs.Verify.class,
      DataVerbs.Repair.class,
      DeleteRecoveryFilesCommand.class,
      CompletionCommand.class,
      CommandLine.HelpCommand.class
    })
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    System.exit(run(arguments, utf8(FileDescriptor.out), utf8(FileDescriptor.err)));
  }

  private static PrintWriter utf8(FileDescriptor stream) {
    return new PrintWriter(new FileOutputStream(stream), false, UTF_8);
  }

  static int run(String[] arguments, PrintWriter out, PrintWriter err) {
    CommandLine commands = new CommandLine(new Main());
    commands
        .getCommandSpec()
        .usageMessage()
        .footer(
            "%nTo begin:",
            "  rostrum demo",
            "  rostrum serve &",
            "  rostrum board create cup",
            "  rostrum submit cup ann 50",
            "  rostrum top cup",
            "%nEvery verb has --help of its own.");

    int status =
        commands
            .setOut(out)
            .setErr(err)
            .setExpandAtFiles(false) // @name is a player, not a file of arguments
            .setCaseInsensitiveEnumValuesAllowed(true)
            .registerConverter(Instant.class, converter(Values::instant))
            .registerConverter(Duration.class, converter(Values::duration))
            .registerConverter(PlayerId.class, converter(Values::player))
            .registerConverter(Long.TYPE, converter(Values::wholeNumber))
            .registerConverter(Long.class, converter(Values::wholeNumber))
            .setParameterExceptionHandler((e, all) -> reportUsage(err, e))
            .setExecutionExceptionHandler((e, command, parsed) -> report(err, e, 1))
            .execute(arguments);
    if (out.checkError() && status == 0) {
      return report(err, new IOException("cannot write to standard output"), 1);
    }
    return status;
  }

  static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parser) {
    return text -> {
      try {
        return parser.apply(text);
      } catch (RostrumException e) {
        throw new CommandLine.TypeConversionException(e.getMessage());
      }
    };
  }

  private static int reportUsage(PrintWriter err, CommandLine.ParameterException mistake) {
    String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
    String message = mistake.getMessage() + " (see " + command + " --help)";
    return report(err, new IllegalArgumentException(message), CommandLine.ExitCode.USAGE);
  }

  static int report(PrintWriter err, Throwable failure, int status) {
    String causes =
        Stream.concat(Stream.of(failure), Stream.of(failure.getSuppressed()))
            .map(Main::describe)
            .collect(Collectors.joining("; "));
    err.println("rostrum: " + Printable.of(causes));
    err.flush();
    return status;
  }

  private static String describe(Throwable failure) {
    if (failure instanceof NoSuchFileException) {
      return failure.getMessage() + ": no such file";
    } else if (failure instanceof AccessDeniedException) {
      return failure.getMessage() + ": permission denied";
    } else if (failure instanceof FileAlreadyExistsException) {
      return failure.getMessage() + ": not a directory";
    }
    return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"rostrum " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
