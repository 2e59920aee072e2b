package dev.rostrum.engine;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErasureList;
import dev.rostrum.api.ErasureList.Erasure;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.FrozenView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies lists of erasures to an engine that was loaded from a backup and is not serving yet.
 *
 * <p>A backup holds its own list, and an erasure is applied only if that list lacks it. So a player
 * who was erased and then returned before the backup is kept, and no clocks are compared. A backup
 * that is older than the key has no list, and every listed erasure is later than it.
 *
 * <p>A hash cannot be inverted, so every id in the state is hashed. The matches go through the
 * engine's ordinary erase request.
 */
public final class ErasureReplay {
  private final Engine engine;
  private final State state;
  private final Erasures erasures;
  private final Set<Erasure> known = new HashSet<>();
  private final Set<Erasure> missing = new LinkedHashSet<>();
  private final Set<ErasureKey.Hash> missingHashes = new HashSet<>();
  private final long latestErasureInBackup;
  private long unlistedThrough = ErasureLog.NONE;

  public ErasureReplay(Engine engine) {
    this.engine = engine;
    this.state = engine.state;
    this.erasures = state.erasures;
    this.latestErasureInBackup = erasures.getLatestTime();
    ErasureLog log = erasures.getLog();
    if (log != null) {
      known.addAll(log.getAll());
    }
  }

  /** Returns the id of the state's key, unless the backup is older than the key. */
  public Optional<String> getKeyId() {
    return Optional.ofNullable(erasures.getLog()).map(log -> log.key.computeId());
  }

  /** Collects a page's erasures. A state without a key adopts the page's. */
  public void addPage(ErasureList.Page page) {
    if (erasures.getLog() == null) {
      if (page.key().isEmpty()) {
        throw ErrorCode.BAD_REQUEST.exception(
            "the backup is older than the list's key; export the list again with --include-key");
      }
      // Only an image of the current format version holds a list.
      execute(
          new SystemRequests.Configure(
              Limits.IDEMPOTENCY_WINDOW, ByteBuffer.wrap(HexFormat.of().parseHex(page.key()))));
    }
    ErasureLog log = getLog();
    if (!log.key.computeId().equals(page.keyId())) {
      throw ErrorCode.BAD_REQUEST.exception(
          "the list has key id '%s' and the backup has '%s', so they come from different nodes or clusters",
          page.keyId(), log.key.computeId());
    }
    page.unlistedThrough()
        .ifPresent(time -> unlistedThrough = Math.max(unlistedThrough, EpochNanos.of(time)));
    for (Erasure erasure : page.erasures()) {
      if (!known.contains(erasure) && !log.mayHaveEvicted(erasure.time())) {
        missing.add(erasure);
        missingHashes.add(ErasureKey.Hash.of(erasure));
      }
    }
  }

  private ErasureLog getLog() {
    return requireNonNull(erasures.getLog());
  }

  /** Returns the number of collected erasures that are later than the backup. */
  public int getErasureCount() {
    return missing.size();
  }

  /** Returns the time of the latest erasure that is in neither the backup nor the lists, if any. */
  public Optional<Instant> getUnlistedThrough() {
    return unlistedThrough > latestErasureInBackup
        ? Optional.of(EpochNanos.toInstant(unlistedThrough))
        : Optional.empty();
  }

  /** Whether a collected erasure that is later than the backup names this player. */
  public boolean isErased(byte[] playerId) {
    return !missingHashes.isEmpty()
        && playerId.length > 0
        && playerId.length <= Limits.MAX_PLAYER_BYTES
        && missingHashes.contains(getLog().key.computeHash(playerId));
  }

  /**
   * Erases the matching players, rewrites the archives that hold them, and appends the erasures to
   * the state's own list with their original times.
   */
  public void apply() throws IOException {
    if (erasures.getLog() == null) {
      return;
    }
    if (!missing.isEmpty()) {
      Set<PlayerId> players = findErasedPlayers();
      erasures.runUnlisted(
          () -> players.stream().map(PlayerRequests.Erase::new).forEach(this::execute));
      engine.archives().scrub();
      engine.archives().runJobs();
    }
    ErasureLog log = getLog();
    missing.stream().sorted(Comparator.comparing(Erasure::time)).forEach(log::append);
    log.unlistedThrough = Math.max(log.unlistedThrough, unlistedThrough);
  }

  private Set<PlayerId> findErasedPlayers() {
    List<Board> boards =
        Stream.concat(
                Stream.of(state.catalog.bans.everywhere),
                state.catalog.all().stream()
                    .flatMap(state::withPeriods)
                    .flatMap(
                        board -> Stream.<@Nullable Board>of(board, board.hidden(), board.bans()))
                    .filter(Objects::nonNull))
            .toList();
    Set<PlayerId> players = new LinkedHashSet<>();
    for (Board board : boards) {
      FrozenView view = new FrozenView(state.catalog.arena, board);
      for (boolean more = true; more; ) {
        more =
            view.read(
                state.merge,
                Limits.MAX_PAGE_ROWS,
                row -> {
                  byte[] id = row.player.toBytes();
                  if (isErased(id)) {
                    players.add(PlayerId.of(id));
                  }
                  return true;
                });
      }
    }
    return players;
  }

  /** Runs at the backup's logged time, so that nothing expires and no period ends. */
  private void execute(Request<?> request) {
    WireWriter frame = new WireWriter();
    WireWriter reply = new WireWriter();
    Frames.writeRequest(frame, 0, request);
    long clock = TimeUnit.MILLISECONDS.toNanos(Math.max(0, state.catalog.latestMillis()));
    engine.execute(frame.array(), 0, frame.size(), clock, reply);
    Frames.readReply(reply.reader(), request); // throws if the request failed
  }
}
