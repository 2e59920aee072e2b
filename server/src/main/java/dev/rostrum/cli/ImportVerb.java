package dev.rostrum.cli;

import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.RostrumException;
import dev.rostrum.client.RostrumClient;
import dev.rostrum.files.ImportSession;
import dev.rostrum.files.RowSource;
import dev.rostrum.files.StagedRows;
import dev.rostrum.text.Field;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import me.tongfei.progressbar.ProgressBar;
import org.jline.utils.Signals;
import picocli.CommandLine.Option;

/** A verb that stages rows, and then applies them so that a repeat takes up where it stopped. */
abstract class ImportVerb extends ClientVerb.OnBoard {
  @Option(
      names = "--force",
      order = 60,
      description = "Begin afresh: count the same rows again, or give up an unfinished import.")
  private boolean force;

  private long reached;
  private volatile boolean interrupted;

  abstract RowSource source(Leaderboards client, BoardInfo target) throws IOException;

  abstract boolean hasTotals();

  /** May refuse a board that has none of the rows yet. */
  void checkStart(BoardInfo target) {}

  /** Runs after every check has passed, and before rows are sent. */
  void prepareTarget(Leaderboards client) {}

  @Override
  Duration timeout() {
    return Duration.ofMinutes(1);
  }

  @Override
  final void run(RostrumClient connection, PrintWriter out) throws IOException {
    Leaderboards client = new PatientClient(connection);
    BoardInfo target = client.describeBoard(board);
    boolean hasPeriods = target.settings().schedule().hasPeriods();
    if (hasPeriods && hasTotals()) {
      throw new IllegalArgumentException(
          "whole scores cannot go into a board with periods, where each row counts in several");
    }
    try (StagedRows rows =
        new StagedRows(
            target, hasPeriods ? PeriodCommand.all(client, board) : List.of(), hasTotals())) {
      rows.read(source(client, target));
      ImportSession session = new ImportSession(client, board, rows, force);
      long skipped = session.findAppliedRowCount();
      if (skipped == 0) {
        checkStart(target);
      }
      rows.checkSums(client, skipped);
      session.begin();
      if (skipped < rows.count()) {
        prepareTarget(client);
      }
      send(connection, session, rows, skipped);
      session.end();
      report(out, rows, skipped, client.size(board));
    }
  }

  private void send(RostrumClient client, ImportSession session, StagedRows rows, long skipped)
      throws IOException {
    reached = skipped;
    Object usualHandler = Signals.register("INT", () -> interrupted = true);
    try (ProgressLine line = new ProgressLine(spec.commandLine().getErr());
        ProgressBar bar = line.bar("Importing", rows.count())) {
      session.send(
          client.async(),
          done -> {
            reached = done;
            bar.stepTo(done);
            if (interrupted) {
              throw ErrorCode.UNAVAILABLE.exception("interrupted");
            }
          });
    } catch (RostrumException e) {
      throw e.code()
          .exception(
              "%s; at least %d of the %d rows are in, and the same command goes on from there",
              e.getMessage(), reached, rows.count());
    } finally {
      Signals.unregister("INT", usualHandler);
    }
  }

  private void report(PrintWriter out, StagedRows rows, long skipped, long size)
      throws IOException {
    List<Field> fields =
        new ArrayList<>(
            List.of(
                new Field("board", board),
                new Field("imported", rows.count() - skipped),
                new Field("size", size)));
    if (skipped > 0) {
      fields.add(new Field("imported_before", skipped));
    }
    if (rows.rowsThatMissed() > 0) {
      fields.add(new Field("missed_a_sealed_period", rows.rowsThatMissed()));
    }
    if (skipped > 0 && skipped == rows.count()) {
      spec.commandLine()
          .getErr()
          .println("The board has these rows already; --force counts them again.");
      spec.commandLine().getErr().flush();
    }
    format.printOne(out, fields);
  }
}
