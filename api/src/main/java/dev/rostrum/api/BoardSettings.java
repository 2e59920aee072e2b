package dev.rostrum.api;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A board's rules, fixed when it is created.
 *
 * @param extraColumns the directions of the score columns after the first
 * @param tiers the best comes first, however they were given
 * @param history whether a server records every change in SQL
 */
public record BoardSettings(
    Order order,
    Operator operator,
    Ties ties,
    RankStyle ranks,
    List<Order> extraColumns,
    Tiers tiers,
    Guards guards,
    Schedule schedule,
    boolean history) {
  /** High scores first, values add up, and the first to reach a score wins the tie. */
  public static final BoardSettings DEFAULT =
      new BoardSettings(Order.DESC, Operator.ADD, Ties.FIRST);

  public BoardSettings {
    extraColumns = List.copyOf(extraColumns);
    Limits.checkCount(1L + extraColumns.size(), Limits.MAX_COLUMNS, "the number of score columns");
    tiers = tiers.bestFirst(order);
  }

  /**
   * Creates the settings of a board with one column, ordinal ranks, and no tiers, guards or
   * periods.
   */
  public BoardSettings(Order order, Operator operator, Ties ties) {
    this(
        order,
        operator,
        ties,
        RankStyle.ORDINAL,
        List.of(),
        Tiers.NONE,
        Guards.NONE,
        Schedule.NONE,
        false);
  }

  public BoardSettings withRanks(RankStyle style) {
    return new BoardSettings(
        order, operator, ties, style, extraColumns, tiers, guards, schedule, history);
  }

  public BoardSettings withExtraColumns(List<Order> directions) {
    return new BoardSettings(
        order, operator, ties, ranks, directions, tiers, guards, schedule, history);
  }

  public BoardSettings withTiers(Tiers newTiers) {
    return new BoardSettings(
        order, operator, ties, ranks, extraColumns, newTiers, guards, schedule, history);
  }

  public BoardSettings withGuards(Guards newGuards) {
    return new BoardSettings(
        order, operator, ties, ranks, extraColumns, tiers, newGuards, schedule, history);
  }

  public BoardSettings withSchedule(Schedule periods) {
    return new BoardSettings(
        order, operator, ties, ranks, extraColumns, tiers, guards, periods, history);
  }

  public BoardSettings withHistory(boolean kept) {
    return new BoardSettings(
        order, operator, ties, ranks, extraColumns, tiers, guards, schedule, kept);
  }

  /** Refuses a row of scores that is longer or shorter than the board's. */
  public void checkExtraScores(String board, int count) {
    if (count != extraColumns.size()) {
      throw ErrorCode.BAD_REQUEST.exception(
          "the number of score columns is %d on board '%s', not %d",
          1 + extraColumns.size(), board, 1 + count);
    }
  }

  public static BoardSettings read(WireReader in) {
    return new BoardSettings(
        in.readChoice(Order.BY_CODE, "order"),
        in.readChoice(Operator.BY_CODE, "operator"),
        in.readChoice(Ties.BY_CODE, "ties"),
        in.readChoice(RankStyle.BY_CODE, "rank style"),
        in.readList(in.readByte(), () -> in.readChoice(Order.BY_CODE, "order")),
        Tiers.read(in),
        Guards.read(in),
        Schedule.read(in),
        in.readBoolean());
  }

  public void write(WireWriter out) {
    out.writeByte(Order.BY_CODE.indexOf(order));
    out.writeByte(Operator.BY_CODE.indexOf(operator));
    out.writeByte(Ties.BY_CODE.indexOf(ties));
    out.writeByte(RankStyle.BY_CODE.indexOf(ranks));
    out.writeByte(extraColumns.size());
    for (int i = 0; i < extraColumns.size(); i++) {
      out.writeByte(Order.BY_CODE.indexOf(extraColumns.get(i)));
    }
    tiers.write(out);
    guards.write(out);
    schedule.write(out);
    out.writeBoolean(history);
  }

  /** Returns every column's direction, such as {@code desc,asc}. */
  public String directions() {
    return Stream.concat(Stream.of(order), extraColumns.stream())
        .map(Order::name)
        .collect(Collectors.joining(","))
        .toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return ("order "
                + directions()
                + ", op "
                + operator
                + ", ties "
                + ties
                + (ranks == RankStyle.ORDINAL ? "" : ", ranks " + ranks))
            .toLowerCase(Locale.ROOT)
        + (tiers.equals(Tiers.NONE) ? "" : ", tiers " + tiers)
        + (guards.equals(Guards.NONE) ? "" : ", " + guards)
        + (schedule.hasPeriods() ? ", periods " + schedule : "")
        + (history ? ", history" : "");
  }
}
