package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import dev.rostrum.api.Printable;
import dev.rostrum.text.Field;
import dev.rostrum.text.Json;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the log to standard error, as text or as a JSON object a line. Logback finds this class.
 */
public final class Logs extends ContextAwareBase implements Configurator {
  /** How a line is written. */
  enum Style {
    TEXT,
    JSON
  }

  @Override
  public ExecutionStatus configure(LoggerContext context) {
    context.getLogger("net.openhft").setLevel(Level.ERROR);
    // It logs each step of an election, and a stack trace for each attempt to reach a stopped node.
    context
        .getLogger("org.apache.ratis")
        .setLevel(Level.toLevel(System.getProperty("rostrum.ratis.log"), Level.ERROR));
    context.getLogger("org.mariadb").setLevel(Level.OFF); // it quotes rows
    use(context, Style.TEXT);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  static void use(Style style) {
    use((LoggerContext) LoggerFactory.getILoggerFactory(), style);
  }

  private static void use(LoggerContext context, Style style) {
    LayoutBase<ILoggingEvent> layout =
        new LayoutBase<>() {
          @Override
          public String doLayout(ILoggingEvent event) {
            return style == Style.JSON ? asJson(event) : asText(event);
          }
        };
    ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
    LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
    encoder.setLayout(layout);
    encoder.setCharset(UTF_8);
    appender.setContext(context);
    appender.setTarget("System.err");
    appender.setEncoder(encoder);
    appender.start();
    ch.qos.logback.classic.Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.setLevel(Level.INFO);
    root.detachAndStopAllAppenders();
    root.addAppender(appender);
  }

  private static List<Field> details(ILoggingEvent event) {
    return Stream.ofNullable(event.getKeyValuePairs())
        .flatMap(List::stream)
        .map(pair -> new Field(pair.key, pair.value))
        .toList();
  }

  private static String asText(ILoggingEvent event) {
    String line =
        event.getFormattedMessage()
            + details(event).stream()
                .map(field -> " " + field.name() + "=" + field.value())
                .collect(Collectors.joining());
    return event.getInstant().truncatedTo(ChronoUnit.MILLIS)
        + " "
        + event.getLevel()
        + " "
        + Printable.of(line)
        + "\n"
        + ThrowableProxyUtil.asString(event.getThrowableProxy());
  }

  private static String asJson(ILoggingEvent event) {
    List<Field> fields =
        new ArrayList<>(
            List.of(
                new Field("time", event.getInstant().truncatedTo(ChronoUnit.MILLIS)),
                new Field("level", event.getLevel()),
                new Field("logger", event.getLoggerName()),
                new Field("message", event.getFormattedMessage())));
    fields.addAll(details(event));
    if (event.getThrowableProxy() != null) {
      fields.add(new Field("exception", ThrowableProxyUtil.asString(event.getThrowableProxy())));
    }
    return new String(Json.toBytes(fields), UTF_8);
  }
}
