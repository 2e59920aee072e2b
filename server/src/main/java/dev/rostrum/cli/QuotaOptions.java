package dev.rostrum.cli;

import dev.rostrum.persistence.Disk;
import dev.rostrum.server.IdempotencyOptions;
import dev.rostrum.server.Quotas;
import dev.rostrum.text.Values;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options that bound what a node takes. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class QuotaOptions {
  @Option(
      names = "--max-memory",
      paramLabel = "SIZE",
      converter = Size.class,
      description =
          "Refuse growth past this, such as 8g. Default: about 45%% of the machine or container.")
  private @Nullable Long memory;

  @Option(names = "--max-connections", paramLabel = "N", description = "On all ports together.")
  private int connections = Quotas.DEFAULT.connections();

  @Option(
      names = "--max-in-flight",
      paramLabel = "N",
      description = "Waiting requests; reads get BUSY from half of it on.")
  private int inFlight = Quotas.DEFAULT.requestsInFlight();

  @Option(
      names = "--client-timeout",
      paramLabel = "TIME",
      defaultValue = "30s",
      description = "Drop a client that stalls in a request or a reply for this long.")
  private Duration patience;

  @Option(
      names = "--min-free-disk",
      paramLabel = "SIZE",
      defaultValue = "128m",
      converter = Size.class,
      description = "Refuse writes while less is free.")
  private long minFreeDisk;

  @Option(
      names = "--idempotency-window",
      paramLabel = "TIME",
      defaultValue = "24h",
      description = "How long to keep each idempotency key.")
  private Duration idempotencyWindow;

  @Option(
      names = "--idempotency-memory",
      paramLabel = "SIZE",
      converter = Size.class,
      description = "Reject new idempotency keys past this. Default: a 16th of the heap.")
  private @Nullable Long idempotencyMemory;

  static final class Size implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) throws Exception {
      return Main.converter(Values::size).convert(text);
    }
  }

  Quotas read() {
    IdempotencyOptions idempotency =
        new IdempotencyOptions(
            idempotencyWindow,
            idempotencyMemory == null
                ? IdempotencyOptions.DEFAULT.memoryBytes()
                : idempotencyMemory);
    return new Quotas(
        memory == null ? Quotas.getMaxMemoryBytes(idempotency) : memory,
        connections,
        inFlight,
        Quotas.DEFAULT.bufferBytes(),
        patience,
        idempotency);
  }

  Disk disk() {
    return new Disk(minFreeDisk);
  }
}
