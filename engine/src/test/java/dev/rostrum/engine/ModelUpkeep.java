package dev.rostrum.engine;

import dev.rostrum.api.Aggregate;
import dev.rostrum.api.Done;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Imports;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.Operator;
import dev.rostrum.api.Periods;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.Upkeep;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The {@link Model}'s writes to whole boards, and its bans. */
final class ModelUpkeep {
  private final Model model;

  ModelUpkeep(Model model) {
    this.model = model;
  }

  Object run(Request<?> request, long clock) {
    if (request instanceof Request.CreateBoard r) {
      ModelBoard board = new ModelBoard(r.settings());
      board.series = r.settings().schedule().hasPeriods() ? new ModelSeries(model, board) : null;
      ModelBoard old = model.boards.putIfAbsent(r.board(), board);
      Model.refuseIf(old != null && !old.settings.equals(r.settings()), ErrorCode.BOARD_CONFLICT);
      return old == null;
    } else if (request instanceof Request.DropBoard r) {
      Model.refuseIf(model.boards.remove(r.board()) == null, ErrorCode.NO_SUCH_BOARD);
    } else if (request instanceof Periods.Close r) {
      return model.series(r.board()).close(r.period());
    } else if (request instanceof Periods.Seal r) {
      return model.series(r.board()).seal(r.period());
    } else if (request instanceof Imports.Begin r) {
      return model.series(r.board()).beginImport(r);
    } else if (request instanceof Imports.End r) {
      model.series(r.board()).endImport(r.id());
    } else if (request instanceof Upkeep.Clear r
        && (r.board().contains(":") || model.target(r.board()).series != null)) {
      model
          .changeable(r.board())
          .forEach(rows -> rows.all().toList().forEach(row -> rows.set(row.player(), null, false)));
      if (!r.board().contains(":")) {
        model.series(r.board()).forgetImportedRows();
      }
    } else if (request instanceof Upkeep.Clear r) {
      model.boards.put(r.board(), emptied(model.board(r.board())));
    } else if (request instanceof Upkeep.Rename r) {
      add(r.newName(), model.board(r.board()));
      model.boards.remove(r.board());
    } else if (request instanceof Upkeep.Copy r) {
      return copy(model.board(r.board()), r.newName());
    } else if (request instanceof Upkeep.Expire r) {
      ModelBoard board = model.board(r.board());
      Model.refuseIf(
          r.at() != null && r.at().toEpochMilli() <= EpochNanos.toMillis(clock),
          ErrorCode.BAD_REQUEST);
      board.expiry = r.at() == null ? Long.MAX_VALUE : r.at().toEpochMilli();
    } else if (request instanceof Upkeep.Prune r) {
      ModelBoard board = model.board(r.board());
      Model.refuseIf(
          r.since().isAfter(EpochNanos.toInstant(clock).plusSeconds(3600)),
          ErrorCode.FUTURE_EVENT_TIME);
      Model.refuseIf(
          !r.evenIfActive() && board.settings.operator() != Operator.ADD, ErrorCode.BAD_REQUEST);
      List<ModelBoard.Held> idle =
          board.all().filter(row -> row.at() < EpochNanos.of(r.since())).toList();
      idle.forEach(row -> board.set(row.player(), null, false));
      return (long) idle.size();
    } else if (request instanceof Upkeep.MergeBoards r) {
      return merge(r);
    } else if (request instanceof PlayerRequests.SetBan r) {
      return setBan(r, clock);
    } else if (request instanceof PlayerRequests.Erase r) {
      return erase(r.player());
    } else if (!(request instanceof NodeRequests.MarkPurged
        || request instanceof Periods.Advance)) {
      throw new IllegalArgumentException("not modelled: " + request);
    }
    return Done.DONE;
  }

  private void add(String name, ModelBoard board) {
    Model.refuseIf(model.boards.putIfAbsent(name, board) != null, ErrorCode.BOARD_CONFLICT);
  }

  private static ModelBoard emptied(ModelBoard old) {
    ModelBoard board = new ModelBoard(old.settings);
    board.bans.putAll(old.bans);
    board.expiry = old.expiry;
    return board;
  }

  private long copy(ModelBoard source, String name) {
    ModelBoard copy = emptied(source);
    copy.expiry = Long.MAX_VALUE;
    add(name, copy);
    source.all().forEach(row -> copy.set(row.player(), row, model.isBanned(copy, row.player())));
    return copy.ranked.size();
  }

  private long merge(Upkeep.MergeBoards request) {
    List<ModelBoard> sources = request.sources().stream().map(model::board).toList();
    Model.refuseIf(
        sources.isEmpty() || Set.copyOf(sources).size() < sources.size(), ErrorCode.BAD_REQUEST);
    ModelBoard old =
        model.boards.getOrDefault(request.target(), new ModelBoard(sources.get(0).settings));
    Model.refuseIf(
        old.all().findAny().isPresent() && !sources.contains(old), ErrorCode.BOARD_CONFLICT);
    Model.refuseIf(
        sources.stream()
            .anyMatch(source -> !source.settings.directions().equals(old.settings.directions())),
        ErrorCode.BAD_REQUEST);
    ModelBoard merged = emptied(old);
    Map<PlayerId, ModelBoard.Held> rows = new HashMap<>();
    for (ModelBoard source : sources) {
      source
          .all()
          .filter(
              row ->
                  source.visible.containsKey(row.player()) || model.isBanned(merged, row.player()))
          .forEach(
              row ->
                  rows.merge(row.player(), row, (a, b) -> join(merged, request.aggregate(), a, b)));
    }
    rows.values().stream().sorted(merged.order).forEach(row -> place(merged, row));
    Model.refuseIf(
        merged.all().anyMatch(row -> !merged.settings.guards().allowsScore(row.score())),
        ErrorCode.OUT_OF_BOUNDS);
    model.boards.put(request.target(), merged);
    return merged.ranked.size();
  }

  private static ModelBoard.Held join(
      ModelBoard board, Aggregate aggregate, ModelBoard.Held a, ModelBoard.Held b) {
    String metadata = a.metadata().isEmpty() ? b.metadata() : a.metadata();
    if (aggregate == Aggregate.SUM) {
      return new ModelBoard.Held(
          a.player(), Model.sum(a.scores(), b.scores()), Math.max(a.at(), b.at()), metadata);
    }
    Comparator<ModelBoard.Held> rising = Comparator.comparingLong(ModelBoard.Held::score);
    ModelBoard.Held winner =
        Collections.min(
            List.of(a, b),
            (aggregate == Aggregate.MIN ? rising : rising.reversed())
                .thenComparing(ModelBoard.Held::scores, board.byScores)
                .thenComparingLong(ModelBoard.Held::at));
    return new ModelBoard.Held(a.player(), winner.scores(), winner.at(), metadata);
  }

  private void place(ModelBoard board, ModelBoard.Held row) {
    board.set(row.player(), row, model.isBanned(board, row.player()));
    board.surplus().ifPresent(last -> board.set(last.player(), null, false));
  }

  private boolean setBan(PlayerRequests.SetBan request, long clock) {
    PlayerId player = request.player();
    Map<PlayerId, Long> list =
        request.board() == null ? model.bans : model.target(request.board()).bans;
    Model.refuseIf(
        !request.banned() && model.bans.containsKey(player) && !list.containsKey(player),
        ErrorCode.BAD_REQUEST);
    boolean changed =
        request.banned() ? list.putIfAbsent(player, clock) == null : list.remove(player) != null;
    model.withPeriods().values().stream()
        .filter(board -> !board.sealed && board.held(player) != null)
        .forEach(board -> place(board, board.held(player)));
    return changed;
  }

  private long erase(PlayerId player) {
    long entries =
        model.withPeriods().values().stream()
            .filter(board -> !board.sealed && board.held(player) != null)
            .count();
    model.bans.remove(player);
    for (ModelBoard board : model.withPeriods().values()) {
      board.bans.remove(player);
      if (board.sealed) {
        board.visible.remove(player);
      } else {
        board.set(player, null, false);
      }
    }
    return entries;
  }
}
