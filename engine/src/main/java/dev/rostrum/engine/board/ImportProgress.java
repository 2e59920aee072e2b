package dev.rostrum.engine.board;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far an import has come, linked to the board's earlier imports. Instances are immutable, so a
 * board's copy and a snapshot can share the list.
 */
public final class ImportProgress {
  private final long id;
  private final long rows;
  private final boolean ended;
  private final @Nullable ImportProgress previous;

  private ImportProgress(long id, long rows, boolean ended, @Nullable ImportProgress previous) {
    this.id = id;
    this.rows = rows;
    this.ended = ended;
    this.previous = previous;
  }

  public long rows() {
    return rows;
  }

  public boolean hasEnded() {
    return ended;
  }

  /**
   * Returns the progress that an import starts from. Unless it has ended, it becomes the board's
   * latest.
   *
   * @param force whether to apply every row again, and to abandon an unfinished import
   */
  public static ImportProgress begin(Board board, long id, boolean force, FormatVersion format) {
    ImportProgress latest = board.imported;
    ImportProgress known = force ? null : find(board, id);
    if (known != null && (known.ended || known == latest)) {
      return known;
    }
    ImportProgress unfinished = force || latest == null ? null : latest.findUnfinished(id);
    if (unfinished != null) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "an import of other rows is under way, or has stopped, after %d of them; finish that one, or give it up with --force",
          unfinished.rows);
    }
    // Format 1 remembered only the latest import.
    ImportProgress earlier =
        latest == null || format.isVersion1() ? null : latest.rows > 0 ? latest : latest.previous;
    return new ImportProgress(id, known == null ? 0 : known.rows, false, earlier);
  }

  /**
   * Returns the unfinished import that keeps {@code newId} from beginning. A successor replaces it
   * only once it has applied rows.
   */
  private @Nullable ImportProgress findUnfinished(long newId) {
    ImportProgress current = rows > 0 || ended || id == newId ? this : previous;
    return current != null && current.rows > 0 && !current.ended && current.id != newId
        ? current
        : null;
  }

  /** Returns the board's most recent import of these rows that applied any. */
  private static @Nullable ImportProgress find(Board board, long id) {
    ImportProgress each = board.imported;
    while (each != null && (each.id != id || each.rows == 0)) {
      each = each.previous;
    }
    return each;
  }

  /** Returns the board's latest import if it has this id, or else an earlier one that has ended. */
  public static ImportProgress require(Board board, long id) {
    ImportProgress latest = board.imported;
    ImportProgress found = latest != null && latest.id == id ? latest : find(board, id);
    if (found == null || (found != latest && !found.ended)) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "another import into the board has begun, or the board has been emptied");
    }
    return found;
  }

  public void requireAt(long offset) {
    if (ended || offset != rows) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "the import %s after %d rows, so it cannot go on after %d",
          ended ? "has ended" : "stands", rows, offset);
    }
  }

  public ImportProgress addRows(int rowCount) {
    // Repeating one import with force must not grow the list.
    return new ImportProgress(
        id,
        rows + rowCount,
        false,
        rowCount > 0 && previous != null && previous.id == id ? previous.previous : previous);
  }

  public ImportProgress end() {
    return new ImportProgress(id, rows, true, previous);
  }

  /** Returns the progress of an emptied board in format 1, which kept the id. */
  ImportProgress forgetRows() {
    return new ImportProgress(id, 0, false, null);
  }

  public List<ImportProgress> listOldestFirst() {
    List<ImportProgress> all = new ArrayList<>();
    for (ImportProgress each = this; each != null; each = each.previous) {
      all.add(each);
    }
    Collections.reverse(all);
    return all;
  }

  public void write(WireWriter out) {
    out.writeLong(id);
    out.writeLong(rows);
    out.writeBoolean(ended);
  }

  public static ImportProgress read(WireReader in, @Nullable ImportProgress previous) {
    return new ImportProgress(in.readLong(), in.readLong(), in.readBoolean(), previous);
  }
}
