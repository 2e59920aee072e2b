package dev.rostrum.cli;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.Ban;
import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Entry;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Order;
import dev.rostrum.api.Submission;
import dev.rostrum.api.Ties;
import dev.rostrum.engine.EmbeddedLeaderboards;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import me.tongfei.progressbar.ProgressBar;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.resps.Tuple;

/**
 * Merges sorted sets into one board. The merge is rehearsed in an engine of this process's own, so
 * a member that cannot be carried over is found before the board has changed.
 */
final class BoardMigration {
  private static final String MERGED = "merged";

  private final RedisSource source;
  private final MemberDecoding decoding;
  private final Leaderboards server;
  private final BoardInfo board;
  private final Leaderboards rehearsal = new EmbeddedLeaderboards(InstantSource.system());

  BoardMigration(
      RedisSource source, MemberDecoding decoding, Leaderboards server, BoardInfo board) {
    this.source = source;
    this.decoding = decoding;
    this.server = server;
    this.board = board;
  }

  /** Reads every key. The board's operator joins a player who is in several. */
  void rehearse(ProgressBar bar) {
    rehearsal.listBoards().forEach(earlier -> rehearsal.dropBoard(earlier.name()));
    rehearsal.createBoard(MERGED, board.settings());
    for (List<byte[]> group : source.groups()) {
      // Each key first gets a board of its own, since a scan may repeat a member.
      Map<byte[], String> boards = new TreeMap<>(Arrays::compareUnsigned);
      for (byte[] key : group) {
        boards.put(key, "key" + boards.size());
        rehearsal.createBoard(
            requireNonNull(boards.get(key)),
            new BoardSettings(Order.DESC, Operator.SET, Ties.FIRST));
      }
      source.read(
          group,
          bar,
          (keys, members) -> {
            for (int i = 0; i < keys.size(); i++) {
              stage(keys.get(i), members.get(i), requireNonNull(boards.get(keys.get(i))));
            }
          });
      for (String name : boards.values()) {
        forEachPage(name, page -> rehearsal.submitBatch(MERGED, submissions(page)));
        rehearsal.dropBoard(name);
      }
    }
  }

  long players() {
    return rehearsal.size(MERGED);
  }

  private void stage(byte[] key, List<Tuple> members, String name) {
    for (Tuple member : members) {
      rehearsal.submit(name, decoding.decode(key, member));
    }
  }

  private void forEachPage(String name, Consumer<List<Entry>> action) {
    for (long rank = 1; rank <= rehearsal.size(name); rank += Limits.MAX_PAGE_ROWS) {
      action.accept(rehearsal.page(name, rank, Limits.MAX_PAGE_ROWS));
    }
  }

  private static List<Submission> submissions(List<Entry> page) {
    return page.stream()
        .map(entry -> Submission.of(entry.player(), entry.score()).at(entry.reachedAt()))
        .toList();
  }

  /** Removes all of the board's scores, and keeps its bans. */
  void emptyBoard() {
    if (!board.settings().schedule().hasPeriods()) {
      server.clearBoard(board.name());
    } else if (board.size() > 0) { // clearing would keep sealed periods, which reject writes
      List<Ban> bans = listBans(board.name());
      server.dropBoard(board.name());
      server.createBoard(board.name(), board.settings());
      bans.forEach(ban -> server.ban(board.name(), ban.player()));
    }
  }

  /** Fills the board, which must be empty. */
  void write(ProgressBar bar) {
    forEachPage(
        MERGED, page -> bar.stepBy(server.submitBatch(board.name(), submissions(page)).size()));
  }

  /** Reads Redis again, and compares every rank. */
  void verify(ProgressBar bar) {
    rehearse(bar);
    listBans(null).forEach(ban -> rehearsal.ban(MERGED, ban.player()));
    listBans(board.name()).forEach(ban -> rehearsal.ban(MERGED, ban.player()));
    require(players() == server.size(board.name()));
    forEachPage(
        MERGED,
        page -> require(page.equals(server.page(board.name(), page.get(0).rank(), page.size()))));
  }

  /** Returns the server's bans from {@code boardName}, or those from all boards if it is null. */
  private List<Ban> listBans(@Nullable String boardName) {
    List<Ban> bans = new ArrayList<>();
    List<Ban> page;
    do {
      page = server.bans(boardName, bans.size() + 1L, Limits.MAX_PAGE_ROWS);
      bans.addAll(page);
    } while (!page.isEmpty());
    return bans;
  }

  private void require(boolean same) {
    if (!same) {
      throw new IllegalStateException(
          "board '"
              + board.name()
              + "' differs from Redis's keys; stop what writes to either, and repeat with --replace");
    }
  }
}
