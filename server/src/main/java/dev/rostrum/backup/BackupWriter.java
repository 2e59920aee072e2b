package dev.rostrum.backup;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.NodeRequests.BackupHistory;
import dev.rostrum.api.NodeRequests.BackupPage;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.persistence.BackupFile;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletionException;

/**
 * Copies a running node into a {@link BackupFile}.
 *
 * <p>The embedded history is copied before the image is frozen, so it holds no change that is later
 * than the image. The changes that reached the outbox in between follow the image's first chunk,
 * and the image itself holds those that had not. A restore joins the three by change id.
 */
public final class BackupWriter {
  /** What a backup holds, and its size. */
  public record Result(long bytes, boolean hasHistory) {}

  /** A failure to copy the history. A backup without the history may still succeed. */
  public static final class HistoryException extends IOException {
    private static final long serialVersionUID = 1;

    HistoryException(Throwable cause) {
      super("cannot back up the embedded history: " + cause.getMessage(), cause);
    }
  }

  private enum Phase {
    HISTORY,
    FIRST_IMAGE_CHUNK,
    LAST_CHANGES,
    IMAGE
  }

  private final Leaderboards node;
  private Phase phase;
  private boolean hasHistory;
  private long historyCursor;
  private long imageCursor;

  private BackupWriter(Leaderboards node, boolean includeHistory) {
    this.node = node;
    this.phase = includeHistory ? Phase.HISTORY : Phase.FIRST_IMAGE_CHUNK;
  }

  /** Writes one moment of a node to a new file. */
  public static Result write(Leaderboards node, boolean includeHistory, Path file, Disk disk)
      throws IOException {
    BackupWriter writer = new BackupWriter(node, includeHistory);
    try {
      long bytes = BackupFile.write(file, disk, writer::writeChunk);
      return new Result(bytes, writer.hasHistory);
    } catch (IOException | RuntimeException e) {
      writer.cancelHistoryCopy();
      throw e;
    }
  }

  private boolean writeChunk(WireWriter out) throws IOException {
    while (phase == Phase.HISTORY || phase == Phase.LAST_CHANGES) {
      BackupPage page = fetchHistoryPage();
      historyCursor = page.cursor();
      boolean hasChunk = page.chunk().hasRemaining();
      if (historyCursor == 0 || !hasChunk) {
        phase = phase == Phase.HISTORY ? Phase.FIRST_IMAGE_CHUNK : Phase.IMAGE;
      }
      if (hasChunk) {
        hasHistory = true;
        out.writeByte(BackupFile.HISTORY_CHUNK);
        copyChunk(page, out);
        return true;
      }
    }
    if (phase == Phase.IMAGE && imageCursor == 0) {
      return false; // the image had only one chunk, so the file ends with an empty one
    }
    BackupPage page = node.call(new NodeRequests.Backup(imageCursor));
    copyChunk(page, out);
    imageCursor = page.cursor();
    phase = historyCursor != 0 ? Phase.LAST_CHANGES : Phase.IMAGE;
    return imageCursor != 0 || historyCursor != 0;
  }

  private BackupPage fetchHistoryPage() throws HistoryException {
    long cursor = historyCursor;
    historyCursor = 0; // a cursor works once, even if the request fails
    try {
      return node.call(
          new BackupHistory(
              cursor,
              phase == Phase.HISTORY ? BackupHistory.Step.CONTINUE : BackupHistory.Step.FINISH));
    } catch (RostrumException e) {
      if (cursor == 0 && String.valueOf(e.getMessage()).startsWith("unknown opcode")) {
        return BackupPage.END; // the node runs the first release
      } else if (e.code() != ErrorCode.SERVER_FAILURE) {
        throw e;
      }
      throw new HistoryException(e);
    } catch (CompletionException e) { // from the client inside the node's process
      if (e.getCause() instanceof RostrumException cause
          && cause.code() == ErrorCode.SERVER_FAILURE) {
        throw new HistoryException(cause);
      }
      throw e;
    }
  }

  private static void copyChunk(BackupPage page, WireWriter out) {
    int length = page.chunk().remaining();
    int offset = out.claim(length);
    page.chunk().get(out.array(), offset, length);
  }

  private void cancelHistoryCopy() {
    try {
      if (historyCursor != 0) {
        node.call(new BackupHistory(historyCursor, BackupHistory.Step.CANCEL));
      }
    } catch (RostrumException | CompletionException unreachable) {
      historyCursor = 0; // the node ends the copy after its idle timeout
    }
  }
}
