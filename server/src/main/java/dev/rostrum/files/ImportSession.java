package dev.rostrum.files;

import dev.rostrum.api.AsyncLeaderboards;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Imports;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.RostrumException;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongConsumer;

/**
 * Applies staged rows to a board, so that a repeat applies none twice. Call {@link
 * #findAppliedRowCount}, {@link #begin}, {@link #send} and {@link #end} in that order.
 *
 * <p>Resuming skips rows by offset, so it needs an id that depends on their order. Recognizing a
 * finished SQL import needs an id that does not. So the last batch of an SQL import goes in as a
 * second import, under the unordered id, and the rest under the ordered id, which earlier releases
 * used for all rows. If the unordered id has any rows, every row has been applied. The first import
 * is never ended, because that would seal the periods that the last batch may still need.
 */
public final class ImportSession {
  private final Leaderboards client;
  private final String board;
  private final StagedRows rows;
  private final boolean force;
  private final OptionalLong unorderedId;
  private long currentId;
  private long appliedRowCount;

  public ImportSession(Leaderboards client, String board, StagedRows rows, boolean force) {
    this.client = client;
    this.board = board;
    this.rows = rows;
    this.force = force;
    this.unorderedId = rows.getUnorderedId();
    this.currentId = rows.id();
  }

  /** Returns how many of the rows the board already has. It changes nothing. */
  public long findAppliedRowCount() {
    appliedRowCount =
        force || unorderedId.isEmpty()
            ? client.call(new Imports.Progress(board, rows.id(), force))
            : findAppliedRowCountInAnyOrder(unorderedId.getAsLong());
    return appliedRowCount;
  }

  private long findAppliedRowCountInAnyOrder(long id) {
    OptionalLong orderedProgress = findProgress(rows.id());
    boolean hasUnfinishedImport = findProgress(~id).isEmpty(); // no import has this id
    if (hasUnfinishedImport && orderedProgress.isPresent()) {
      return orderedProgress.getAsLong();
    }
    if (rows.getLastBatchOffset() > 0 && isBegunWithoutRows(id)) {
      if (orderedProgress.orElse(0) != rows.getLastBatchOffset()) {
        throw ErrorCode.BOARD_CONFLICT.exception(
            "an import of these rows in another order stopped before its last batch; repeat it in that order, or apply every row again with --force");
      }
      return rows.getLastBatchOffset();
    }
    if (findProgress(id).orElse(0) > 0) {
      currentId = id;
      return rows.count();
    }
    return client.call(new Imports.Progress(board, rows.id(), false));
  }

  /** Returns the rows applied under {@code id}, or empty if another import is unfinished. */
  private OptionalLong findProgress(long id) {
    try {
      return OptionalLong.of(client.call(new Imports.Progress(board, id, false)));
    } catch (RostrumException e) {
      requireConflict(e);
      return OptionalLong.empty();
    }
  }

  /** A board accepts an empty batch at offset 0 only for an import in that state. */
  private boolean isBegunWithoutRows(long id) {
    try {
      client.call(Imports.Rows.of(board, id, 0, false, List.of()));
      return true;
    } catch (RostrumException e) {
      requireConflict(e);
      return false;
    }
  }

  private static void requireConflict(RostrumException error) {
    if (error.code() != ErrorCode.BOARD_CONFLICT) {
      throw error;
    }
  }

  public void begin() {
    long progress = client.call(new Imports.Begin(board, currentId, force));
    if (currentId == rows.id() && progress != appliedRowCount) {
      throw new IllegalStateException("another process is importing the same rows");
    }
  }

  /**
   * Sends the remaining rows, and passes the number applied to {@code progress} after each batch.
   */
  public void send(AsyncLeaderboards server, LongConsumer progress) throws IOException {
    if (unorderedId.isEmpty()) {
      rows.send(server, appliedRowCount, progress);
    } else if (appliedRowCount < rows.count()) {
      long lastOffset = rows.getLastBatchOffset();
      rows.sendRange(server, rows.id(), 0, appliedRowCount, lastOffset, progress);
      currentId = unorderedId.getAsLong();
      // The first import is unfinished if it has rows, so it must be abandoned.
      if (client.call(new Imports.Begin(board, currentId, force || lastOffset > 0)) != 0) {
        throw new IllegalStateException("another process is importing the same rows");
      }
      rows.sendRange(
          server,
          currentId,
          lastOffset,
          lastOffset,
          rows.count(),
          rowCount -> progress.accept(lastOffset + rowCount));
    }
  }

  public void end() {
    client.call(new Imports.End(board, currentId));
  }
}
