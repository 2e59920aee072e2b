package dev.rostrum.history;

import dev.rostrum.api.Change;
import dev.rostrum.api.PlayerId;
import dev.rostrum.persistence.Outbox;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds where a single node's changes diverge from those in its database. An older copy of a data
 * directory reuses the change ids that the original has shipped since the copy was made, so the
 * database's position alone would skip the copy's new changes.
 *
 * <p>Divergence is certain if the position exceeds the number of changes at startup, or if the
 * fingerprint stored with the position is not that of the local change with the same id. Only then
 * are rows compared, by binary search over the outbox. A deleted row can make the result too low,
 * which inserts rows again, but never too high, which would lose them.
 */
final class DivergenceSearch {
  /** Each step samples several players, because the rows of any one may have been erased. */
  private static final int PLAYERS_PER_STEP = 32;

  private static final int CHANGES_PER_STEP = 20_000;

  private final Outbox outbox;
  private final HistoryWriter database;

  DivergenceSearch(Outbox outbox, HistoryWriter database) {
    this.outbox = outbox;
    this.database = database;
  }

  /** Returns the id after which shipping must resume: the database's position, or a lower one. */
  long findResumePosition(long changeCountAtStartup) throws IOException, SQLException {
    long position = database.position();
    if (position <= changeCountAtStartup && !hasConflictAt(position)) {
      return position;
    }
    long high = Math.min(position, changeCountAtStartup);
    long low = Math.min(high, outbox.released());
    while (low < high) {
      long middle = low + (high - low) / 2;
      long storedId = findStoredChange(middle, high);
      if (storedId > 0) {
        low = storedId;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private boolean hasConflictAt(long position) throws IOException, SQLException {
    if (position <= outbox.released()) {
      return false;
    }
    List<Change> changes = outbox.readAfter(position - 1, 1);
    return !changes.isEmpty()
        && changes.get(0).id() == position
        && database.hasDifferentFingerprint(changes.get(0));
  }

  /**
   * Returns the id of a change in {@code (afterId, maxId]} that has a row, or 0 if none is found.
   */
  private long findStoredChange(long afterId, long maxId) throws IOException, SQLException {
    Set<PlayerId> sampledPlayers = new HashSet<>();
    for (Change change : outbox.readAfter(afterId, CHANGES_PER_STEP)) {
      if (change.id() > maxId || sampledPlayers.size() == PLAYERS_PER_STEP) {
        break;
      } else if (change.kind() != Change.Kind.ERASE
          && sampledPlayers.add(change.player())
          && database.hasRow(change)) {
        return change.id();
      }
    }
    return 0;
  }
}
