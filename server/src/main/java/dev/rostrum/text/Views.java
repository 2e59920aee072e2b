package dev.rostrum.text;

import dev.rostrum.api.Ban;
import dev.rostrum.api.BoardInfo;
import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Change;
import dev.rostrum.api.Clusters;
import dev.rostrum.api.Entry;
import dev.rostrum.api.GroupEntry;
import dev.rostrum.api.PeriodInfo;
import dev.rostrum.api.Periods;
import dev.rostrum.api.PlayerData;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RankChange;
import dev.rostrum.api.Standing;
import dev.rostrum.api.Statistics;
import dev.rostrum.api.SubmitResult;
import dev.rostrum.api.TierPlace;
import dev.rostrum.api.TierSize;
import dev.rostrum.engine.redis.ScoreText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of each kind of result. The lists can be added to. */
public final class Views {
  private Views() {}

  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  public static @Nullable Long orNull(OptionalLong number) {
    return number.isPresent() ? number.getAsLong() : null;
  }

  private static @Nullable String orNull(String text) {
    return text.isEmpty() ? null : text;
  }

  private static List<Field> listOf(Field... fields) {
    return new ArrayList<>(Arrays.asList(fields));
  }

  public static String scoreName(int column) {
    return column == 0 ? "score" : "score" + (column + 1);
  }

  public static List<String> scores(Entry entry) {
    String first =
        entry.value() instanceof Double real ? ScoreText.format(real) : entry.value().toString();
    return entry.extraScores().isEmpty()
        ? List.of(first)
        : Stream.concat(Stream.of(first), entry.extraScores().stream().map(String::valueOf))
            .toList();
  }

  private static void addExtraScores(List<Long> scores, List<Field> fields) {
    for (int i = 0; i < scores.size(); i++) {
      fields.add(Field.score(scoreName(1 + i), scores.get(i)));
    }
  }

  /** A Redis-style key keeps no times. */
  public static @Nullable Instant reachedAt(Entry entry) {
    return entry.value() instanceof Double ? null : entry.reachedAt();
  }

  public static List<Field> entry(Entry entry) {
    List<Field> fields =
        listOf(
            new Field("rank", entry.rank()),
            new Field("player", entry.player()),
            new Field("score", scores(entry).get(0)));
    addExtraScores(entry.extraScores(), fields);
    fields.add(new Field("at", reachedAt(entry)));
    if (!entry.metadata().isEmpty()) {
      fields.add(new Field("metadata", entry.metadata()));
    }
    return fields;
  }

  public static List<Field> entryWithCursor(Entry entry) {
    List<Field> fields = entry(entry);
    fields.add(new Field("cursor", entry.cursor()));
    return fields;
  }

  public static List<Field> groupEntry(String rankName, GroupEntry each) {
    List<Field> fields = entry(each.entry());
    fields.add(0, new Field(rankName, each.rank()));
    return fields;
  }

  public static List<Field> rankChange(RankChange change) {
    List<Field> fields = entry(change.entry());
    fields.add(new Field("previous_rank", orNull(change.previousRank())));
    fields.add(new Field("change", orNull(change.change())));
    return fields;
  }

  public static List<Field> submitted(PlayerId player, SubmitResult result) {
    List<Field> fields =
        listOf(
            new Field("rank", orNull(result.rank())),
            new Field("player", player),
            Field.score("score", result.score()));
    addExtraScores(result.extraScores(), fields);
    fields.add(new Field("outcome", word(result.outcome())));
    fields.add(new Field("previous_rank", orNull(result.previousRank())));
    fields.add(Field.score("previous_score", result.previousScore()));
    result
        .tiers()
        .ifPresent(
            change -> {
              fields.add(new Field("tier", change.tier().orElse(null)));
              fields.add(new Field("previous_tier", change.previousTier().orElse(null)));
              fields.add(new Field("move", word(change.move())));
            });
    if (!result.missedPeriods().isEmpty()) {
      fields.add(new Field("missed", String.join(",", result.missedPeriods())));
    }
    if (result.hidden()) {
      fields.add(new Field("hidden", true));
    }
    return fields;
  }

  public static List<Field> standing(Standing standing) {
    List<Field> fields = entry(standing.entry());
    fields.add(new Field("size", standing.boardSize()));
    fields.add(
        new Field(
            "percentile",
            BigDecimal.valueOf(standing.percentile())
                .setScale(4, RoundingMode.DOWN)
                .stripTrailingZeros()));
    fields.add(gap("gap_above", standing, standing.scoreAbove()));
    fields.add(gap("gap_below", standing, standing.scoreBelow()));
    fields.addAll(tierPlace(standing.tier()));
    return fields;
  }

  /** A gap may not fit 64 bits. */
  private static Field gap(String name, Standing standing, OptionalLong other) {
    return new Field(
        name,
        other.isEmpty()
            ? null
            : BigInteger.valueOf(standing.entry().score())
                .subtract(BigInteger.valueOf(other.getAsLong()))
                .abs()
                .toString());
  }

  public static List<Field> tierPlace(Optional<TierPlace> place) {
    return listOf(
        new Field("tier", place.map(TierPlace::tier).orElse(null)),
        new Field("tier_rank", place.map(TierPlace::rank).orElse(null)),
        new Field("tier_size", place.map(TierPlace::size).orElse(null)));
  }

  public static List<Field> tierSize(TierSize tier) {
    return listOf(new Field("tier", tier.tier()), new Field("size", tier.size()));
  }

  public static List<Field> board(BoardInfo board) {
    BoardSettings settings = board.settings();
    return listOf(
        new Field("board", board.name()),
        new Field("order", settings.directions()),
        new Field("op", board.isKey() ? "redis" : word(settings.operator())),
        new Field("ties", word(settings.ties())),
        new Field("size", board.size()),
        new Field("ranks", word(settings.ranks())),
        new Field("tiers", orNull(settings.tiers().toString())),
        new Field("guards", orNull(settings.guards().toString())),
        new Field("expires", board.expiresAt().orElse(null)),
        new Field("periods", settings.schedule().hasPeriods() ? settings.schedule() : null),
        new Field("history", settings.history()));
  }

  public static List<Field> statistics(Optional<Statistics> found) {
    List<Field> fields = listOf(new Field("count", found.map(Statistics::count).orElse(0L)));
    found.ifPresent(
        scores -> {
          fields.add(Field.score("min", scores.min()));
          fields.add(Field.score("max", scores.max()));
          fields.add(
              new Field(
                  "mean",
                  scores
                      .mean()
                      .setScale(4, RoundingMode.HALF_EVEN)
                      .stripTrailingZeros()
                      .toPlainString()));
          scores
              .quantiles()
              .forEach((percent, score) -> fields.add(Field.score("p" + percent, score)));
          fields.add(
              Field.table(
                  "histogram",
                  scores.histogram(),
                  bucket ->
                      listOf(
                          Field.score("min", bucket.min()),
                          Field.score("max", bucket.max()),
                          new Field("count", bucket.count()))));
        });
    return fields;
  }

  public static List<Field> period(PeriodInfo period) {
    return listOf(
        new Field("period", period.name()),
        new Field("state", word(period.state())),
        new Field("start", period.start().orElse(null)),
        new Field("end", period.end().orElse(null)),
        new Field("size", period.size()),
        new Field("seal", period.sealNumber() == 0 ? null : period.sealNumber()),
        new Field("checksum", orNull(period.checksum())));
  }

  public static List<Field> member(Clusters.Member node) {
    boolean known = node.problem().isEmpty();
    List<Field> fields =
        listOf(
            new Field("node", node.id()),
            new Field("address", node.address()),
            new Field("role", word(node.role())),
            new Field("term", known ? node.term() : null),
            new Field("applied", known ? node.applied() : null),
            new Field("behind", known ? node.behind() : null));
    if (!known) {
      fields.add(new Field("problem", node.problem()));
    }
    return fields;
  }

  public static List<Field> ban(Ban ban) {
    return listOf(new Field("player", ban.player()), new Field("since", ban.since()));
  }

  public static List<Field> playerData(PlayerId player, PlayerData data) {
    return listOf(
        new Field("player", player),
        new Field("banned_everywhere", data.bannedEverywhere()),
        Field.table("boards", data.boards(), Views::held));
  }

  private static List<Field> held(PlayerData.OnBoard held) {
    Optional<Entry> entry = held.entry();
    return listOf(
        new Field("board", held.board()),
        new Field("banned_here", held.banned()),
        new Field("rank", entry.map(Entry::rank).filter(rank -> rank > 0).orElse(null)),
        new Field("score", entry.map(each -> String.join(" ", scores(each))).orElse(null)),
        new Field("at", entry.map(Views::reachedAt).orElse(null)),
        new Field("metadata", entry.map(each -> orNull(each.metadata())).orElse(null)));
  }

  public static List<Field> change(Change change) {
    List<Field> fields =
        listOf(
            new Field("id", change.id()),
            new Field("time", change.time()),
            new Field(
                "board",
                change.period().isEmpty()
                    ? change.board()
                    : Periods.of(change.board(), change.period())),
            new Field("player", change.player()),
            new Field("kind", word(change.kind())),
            Field.score("delta", change.delta()),
            Field.score("score", change.score()));
    addExtraScores(change.extraScores(), fields);
    fields.add(new Field("reason", orNull(change.reason())));
    fields.add(new Field("at", change.reachedAt()));
    if (!change.metadata().isEmpty()) {
      fields.add(new Field("metadata", change.metadata()));
    }
    return fields;
  }
}
