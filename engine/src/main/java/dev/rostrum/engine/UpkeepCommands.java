package dev.rostrum.engine;

import dev.rostrum.api.Aggregate;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Change;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Operator;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Loader;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.board.Series;
import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.RankedSet;
import dev.rostrum.engine.store.Row;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The writes to whole boards. Those that go through every row pause now and then, and so read all
 * of their arguments first. Owned by the engine's thread.
 */
final class UpkeepCommands {
  private final Catalog catalog;
  private final Pacer pacer;
  private final Loader loader;

  UpkeepCommands(Catalog catalog, Pacer pacer) {
    this.catalog = catalog;
    this.pacer = pacer;
    this.loader = new Loader(catalog.arena, pacer);
  }

  /** Reads the name of a board, or of a period that is not sealed. */
  private Board readBoard(WireReader in) {
    return BoardCommands.requireWritable(catalog.read(in), false);
  }

  private Board readWholeBoard(WireReader in) {
    return BoardCommands.requireWritable(catalog.readTarget(in), true);
  }

  private BoardName readUnusedName(WireReader in) {
    BoardName name = BoardName.readValid(in);
    in.requireEnd();
    if (catalog.find(name).isListed()) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "there is already a board or a key named '%s'", name);
    }
    return name;
  }

  void clear(WireReader in) {
    Board board = BoardCommands.requireWritable(catalog.readTarget(in), false);
    in.requireEnd();
    Series series = board.series();
    if (series == null) {
      catalog.clear(board);
    } else {
      series.clear(board);
    }
  }

  void rename(WireReader in) {
    Board board = readWholeBoard(in);
    BoardName name = readUnusedName(in);
    catalog.requireRoomForPeriods(name, board.settings);
    BoardName earlier = board.name();
    catalog.touch(earlier);
    catalog.detach(board);
    install(name, board, board.deadline());
    catalog.history.renamed(board, earlier);
  }

  private void install(BoardName name, Board board, long deadline) {
    catalog.install(name, board, deadline);
    catalog.touch(name);
  }

  void expire(WireReader in) {
    Board board = readWholeBoard(in);
    long millis = in.readLong();
    in.requireEnd();
    if (millis <= catalog.loggedMillis()) {
      throw ErrorCode.BAD_REQUEST.exception(
          "%s has passed; to delete the board now, drop it", Instant.ofEpochMilli(millis));
    }
    catalog.scheduleDrop(board, millis);
  }

  void copy(WireReader in, WireWriter out) {
    Board source = readBoard(in);
    BoardName name = readUnusedName(in);
    Board copy = catalog.arena.newBoard(source.settings, false, source.size());
    copyRows(source, () -> copy);
    copyRows(source.hidden(), () -> catalog.bans.hiddenRows(copy));
    copyRows(source.root().bans(), () -> catalog.bans.list(copy));
    install(name, copy, Board.NEVER);
    copy.imported = catalog.format.isVersion1() || copy.isEmpty() ? null : source.imported;
    catalog.history.filled(Change.Kind.CREATE, copy, pacer);
    out.writeLong(copy.size());
  }

  private void copyRows(@Nullable Board source, Supplier<Board> target) {
    if (source != null) {
      loader.copy(source, 0, source.size(), target.get());
    }
  }

  void prune(WireReader in, long clock, WireWriter out) {
    Board board = readBoard(in);
    long since = in.readLong();
    boolean evenIfActive = in.readBoolean();
    in.requireEnd();
    Limits.checkEventTime(since, clock); // a mistyped year would remove everyone
    if (!evenIfActive && board.settings.operator() != Operator.ADD) {
      throw ErrorCode.BAD_REQUEST.exception(
          "on board '%s' a player can play without changing their score, so it cannot tell who is inactive; --unchanged-since (removeUnchanged) goes by the score alone",
          board.name());
    }
    Board hidden = board.hidden();
    long removed = 0;
    for (Board rows : hidden == null ? List.of(board) : List.of(board, hidden)) {
      catalog.history.leaving(
          board, rows, 0, rows.size(), row -> rows.flipTime(row.time) < since, pacer);
      removed += removeOlder(rows, since);
    }
    if (removed > 0) {
      catalog.changed(board);
    }
    out.writeLong(removed);
  }

  private long removeOlder(Board board, long since) {
    long before = board.size();
    Row row = new Row();
    for (RankedSet set : board.sets) {
      int position = set.size() - 1; // from the end, so that the fewest rows move
      for (long place = set.previous(Place.NOWHERE); position >= 0; position--) {
        if (board.flipTime(set.time(place)) < since) {
          set.load(place, row);
          catalog.arena.hasher.hash(row.player);
          board.remove(place, row.player);
          place = position == 0 ? Place.NOWHERE : set.select(position - 1);
        } else {
          place = set.previous(place);
        }
        pacer.did(1);
      }
    }
    return before - board.size();
  }

  void merge(WireReader in, WireWriter out) {
    BoardName name = BoardName.readValid(in);
    List<Board> sources =
        in.readList(
            Limits.checkCount(in.readInt(), Limits.MAX_BOARDS_AT_ONCE, "the number of sources"),
            () -> readBoard(in));
    Aggregate aggregate = in.readChoice(Aggregate.BY_CODE, "aggregate");
    in.requireEnd();
    // Empty periods may share one board.
    List<Board> distinct =
        sources.stream().filter(source -> source.series() == null || !source.isEmpty()).toList();
    if (sources.isEmpty() || Set.copyOf(distinct).size() < distinct.size()) {
      throw ErrorCode.BAD_REQUEST.exception("a merge needs one or more sources, each named once");
    }
    Board old = Catalog.requireNoPeriods(catalog.find(name));
    if (old.isListed() && !BoardCommands.requireCreated(old).isEmpty() && !sources.contains(old)) {
      throw ErrorCode.BOARD_CONFLICT.exception(
          "board '%s' has players; name it as a source too, or clear it first", name);
    }
    BoardSettings settings = old.isListed() ? old.settings : sources.get(0).settings;
    for (Board source : sources) {
      if (!source.settings.directions().equals(settings.directions())) {
        throw ErrorCode.BAD_REQUEST.exception(
            "board '%s' has the order %s, and the target %s",
            source.name(), source.settings.directions(), settings.directions());
      }
    }
    Board merged =
        catalog.arena.newBoard(settings, false, sources.stream().mapToLong(Board::size).sum());
    try {
      new Merger(catalog.bans, old.isListed() ? old : merged, merged, aggregate, pacer)
          .merge(sources);
      Change.Kind start = old.isListed() ? Change.Kind.CLEAR : Change.Kind.CREATE;
      install(name, merged, merged.isEmpty() || !old.isListed() ? Board.NEVER : old.deadline());
      catalog.history.filled(start, merged, pacer);
      out.writeLong(merged.size());

    } finally {
      catalog.arena.discardIfUnused(merged);
    }
  }
}
