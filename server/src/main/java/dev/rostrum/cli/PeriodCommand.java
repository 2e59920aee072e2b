package dev.rostrum.cli;

import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Limits;
import dev.rostrum.api.PeriodInfo;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.text.Field;
import dev.rostrum.text.Views;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The verbs that settle a board's periods. */
@Command(
    name = "period",
    description = "List, close or seal a board's periods.",
    subcommands = {
      PeriodCommand.ListAll.class,
      PeriodCommand.Close.class,
      PeriodCommand.Seal.class
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class PeriodCommand {
  static List<PeriodInfo> all(Leaderboards client, String board) {
    List<PeriodInfo> all = new ArrayList<>();
    for (int pages = 0; all.size() == pages * Limits.MAX_PAGE_ROWS; pages++) {
      all.addAll(client.periods(board, all.size() + 1L, Limits.MAX_PAGE_ROWS));
    }
    return all;
  }

  @Command(name = "list", description = "List the periods that have players or are current.")
  static final class ListAll extends ClientVerb.OnBoard {
    @Option(
        names = "--sealed-since",
        paramLabel = "SEAL",
        description = "Only those sealed after the one with this number; 0 for all.")
    private @Nullable Long sealedSince;

    @Override
    void run(RostrumClient client, PrintWriter out) throws IOException {
      List<PeriodInfo> periods =
          sealedSince == null
              ? all(client, board)
              : client.sealedSince(board, sealedSince, Limits.MAX_PAGE_ROWS);
      format.printAll(out, periods.stream().map(Views::period).toList());
    }
  }

  abstract static class Settle extends ClientVerb.OnBoard {
    @Parameters(
        index = "1",
        paramLabel = "PERIOD",
        description = "Such as 2027-01-02, previous-day or season.")
    String period;

    /** Returns the period's name. */
    abstract String settle(RostrumClient client);

    @Override
    Duration timeout() {
      return SLOW;
    }

    /** It waits for the archive, so that it can show the checksum. */
    @Override
    final void run(RostrumClient client, PrintWriter out) throws IOException {
      String name = settle(client);
      Optional<PeriodInfo> info = Optional.empty();
      for (int polls = 0;
          polls == 0
              || (polls < 600
                  && info.filter(found -> found.state() == PeriodInfo.State.SEALING).isPresent());
          polls++) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(polls == 0 ? 0 : 200));
        info =
            all(new PatientClient(client), board).stream()
                .filter(each -> each.name().equals(name))
                .findAny();
      }
      format.printOne(
          out,
          info.map(Views::period)
              .orElse(List.of(new Field("period", name), new Field("state", "closed"))));
    }
  }

  @Command(
      name = "close",
      description =
          "Stop a period from taking scores. Without --review on the board, that seals it.")
  static final class Close extends Settle {
    @Override
    String settle(RostrumClient client) {
      return client.closePeriod(board, period);
    }
  }

  @Command(name = "seal", description = "Make a closed period's standings final.")
  static final class Seal extends Settle {
    @Override
    String settle(RostrumClient client) {
      return client.sealPeriod(board, period);
    }
  }
}
