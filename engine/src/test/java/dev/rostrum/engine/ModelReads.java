package dev.rostrum.engine;

import dev.rostrum.api.Ban;
import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.Cursor;
import dev.rostrum.api.Entry;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Periods;
import dev.rostrum.api.PlayerData;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.RankChange;
import dev.rostrum.api.Request;
import dev.rostrum.api.Screens;
import dev.rostrum.api.TierSize;
import dev.rostrum.api.Tiers;
import dev.rostrum.api.wire.WireReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The {@link Model}'s answers to requests that change nothing. */
final class ModelReads {
  private final Model model;

  ModelReads(Model model) {
    this.model = model;
  }

  Object answer(Request<?> request) {
    if (request instanceof Request.DescribeBoard r) {
      return describe(r.board());
    } else if (request instanceof Request.ListBoards r) {
      return model.boards.tailMap(r.after(), false).keySet().stream()
          .limit(r.limit())
          .map(this::describe)
          .toList();
    } else if (request instanceof Request.Score r) {
      return model.board(r.board()).entry(r.player()).stream().mapToLong(Entry::score).findAny();
    } else if (request instanceof Request.Rank r) {
      return model.board(r.board()).entry(r.player());
    } else if (request instanceof Request.Ranks r) {
      return r.players().stream().map(model.board(r.board())::entry).toList();
    } else if (request instanceof Request.Page r) {
      return model.board(r.board()).page(indexOfRow(r.fromRank()), r.limit());
    } else if (request instanceof Request.Around r) {
      ModelBoard board = model.board(r.board());
      return board
          .index(r.player())
          .map(
              at ->
                  board.page(
                      Math.max(0, at - r.before()), Math.min(at, r.before()) + 1L + r.after()))
          .orElse(List.of());
    } else if (request instanceof Request.ScoreRange r) {
      ModelBoard board = model.board(r.board());
      return board
          .between(r.min(), r.max())
          .skip(r.offset())
          .limit(r.limit())
          .mapToObj(board::entryAt)
          .toList();
    } else if (request instanceof Request.Count r) {
      return model.board(r.board()).between(r.min(), r.max()).count();
    } else if (request instanceof Periods.RankChanges r) {
      ModelBoard board = model.board(r.board());
      ModelBoard before =
          model
              .series(r.board().split(":", -1)[0])
              .rowsBefore(r.board().replaceFirst("[^:]*:?", ""));
      return r.players().stream()
          .map(
              player ->
                  board
                      .entry(player)
                      .map(
                          entry ->
                              new RankChange(
                                  entry,
                                  before.entry(player).stream().mapToLong(Entry::rank).findAny())))
          .toList();
    } else if (request instanceof PlayerRequests.Show r) {
      return show(r.player());
    } else if (request instanceof PlayerRequests.ListBans r) {
      return bans(r.board()).stream().skip(indexOfRow(r.from())).limit(r.limit()).toList();
    }
    return screen(request);
  }

  private Object screen(Request<?> request) {
    if (request instanceof Screens.MyStanding r) {
      ModelBoard board = model.board(r.board());
      return board.index(r.player()).map(board::standing);
    } else if (request instanceof Screens.TierRank r) {
      ModelBoard board = tiered(r.board());
      return board.index(r.player()).flatMap(board::tierPlace);
    } else if (request instanceof Screens.TierSizes r) {
      ModelBoard board = tiered(r.board());
      return IntStream.range(0, board.settings.tiers().list().size())
          .mapToObj(
              tier ->
                  new TierSize(
                      board.tierName(tier).orElseThrow(),
                      IntStream.range(0, board.ranked.size())
                          .filter(i -> board.tierAt(i) == tier)
                          .count()))
          .toList();
    } else if (request instanceof Screens.TierPage r) {
      ModelBoard board = tiered(r.board());
      int tier =
          board.settings.tiers().list().stream().map(Tiers.Tier::name).toList().indexOf(r.tier());
      Model.refuseIf(tier < 0, ErrorCode.BAD_REQUEST);
      return IntStream.range(board.startOfTier(tier), board.startOfTier(tier + 1))
          .skip(indexOfRow(r.from()))
          .limit(r.limit())
          .mapToObj(board::inTier)
          .toList();
    } else if (request instanceof Screens.Friends r) {
      return model.board(r.board()).friends(r.players());
    } else if (request instanceof Screens.PageFrom r) {
      return pageFrom(model.board(r.board()), r);
    } else if (request instanceof Screens.RankOfScore r) {
      ModelBoard board = model.board(r.board());
      return board.rankOfScores(Model.row(board, r.score(), r.extraScores()));
    } else if (request instanceof Screens.AtPercentile r) {
      ModelBoard board = model.board(r.board());
      long size = board.ranked.size();
      return IntStream.range(0, (int) size)
          .filter(i -> (size - i) * 1_000_000 >= r.millionths() * size)
          .boxed()
          .reduce((first, last) -> last)
          .map(board::entryAt);
    } else if (request instanceof Screens.Summarise r) {
      return Optional.of(model.board(r.board()))
          .filter(board -> !board.ranked.isEmpty())
          .map(board -> board.statistics(r.buckets()));
    }
    throw new IllegalArgumentException("not modelled: " + request);
  }

  private static List<Entry> pageFrom(ModelBoard board, Screens.PageFrom request) {
    int before = board.ranked.size();
    int after = 0;
    if (!request.cursor().equals(Cursor.EDGE)) {
      byte[] bytes = Base64.getUrlDecoder().decode(request.cursor().token());
      WireReader in = new WireReader(bytes, 1, bytes.length);
      List<Long> scores = Model.row(board, in.readLong(), in.readLongs());
      long at = in.readLong();
      int tag = in.readLength();
      int found =
          board.indexOf(
              new ModelBoard.Held(
                  tag == 0 ? PlayerId.of(in.readLong()) : PlayerId.of(in.readRaw(tag - 1)),
                  scores,
                  at,
                  ""));
      before = found < 0 ? ~found : found;
      after = found < 0 ? ~found : found + 1;
    }
    int rows = Math.min(before, request.limit());
    return request.backward()
        ? board.page(before - rows, rows)
        : board.page(after, request.limit());
  }

  private static long indexOfRow(long row) {
    Model.refuseIf(row < 1, ErrorCode.BAD_REQUEST);
    return row - 1;
  }

  private ModelBoard tiered(String name) {
    Model.refuseIf(model.board(name).settings.tiers().list().isEmpty(), ErrorCode.BAD_REQUEST);
    return model.board(name);
  }

  private BoardInfo describe(String name) {
    ModelBoard board = model.target(name);
    int size =
        board.series == null
            ? board.ranked.size()
            : board.series.at(board.series.getNow()).stream()
                .filter(period -> period.cycle() == board.settings.schedule().cycles().size() - 1)
                .mapToInt(period -> board.series.held(period).rows.ranked.size())
                .sum();
    return new BoardInfo(
        name,
        board.settings,
        size,
        false,
        Optional.of(board.expiry).filter(at -> at != Long.MAX_VALUE).map(Instant::ofEpochMilli));
  }

  List<Ban> bans(String board) {
    return (board == null ? model.bans : model.target(board).bans)
        .entrySet().stream()
            .map(ban -> new Ban(ban.getKey(), EpochNanos.toInstant(ban.getValue())))
            .sorted(
                Comparator.comparing(Ban::since)
                    .thenComparing(ban -> ban.player().toBytes(), Arrays::compareUnsigned))
            .toList();
  }

  PlayerData show(PlayerId player) {
    List<PlayerData.OnBoard> held = new ArrayList<>();
    model
        .withPeriods()
        .forEach(
            (name, board) -> {
              boolean banned = model.boards.containsKey(name) && board.bans.containsKey(player);
              if (board.held(player) != null || banned) {
                held.add(
                    new PlayerData.OnBoard(
                        name,
                        banned,
                        board
                            .entry(player)
                            .or(
                                () ->
                                    Optional.ofNullable(board.held(player))
                                        .map(row -> row.entry(0)))));
              }
            });
    return new PlayerData(model.bans.containsKey(player), held);
  }
}
