package dev.rostrum.engine;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.Entry;
import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.GroupEntry;
import dev.rostrum.api.Order;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RankStyle;
import dev.rostrum.api.Standing;
import dev.rostrum.api.Statistics;
import dev.rostrum.api.TierPlace;
import dev.rostrum.api.Tiers;
import dev.rostrum.api.Ties;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One board of the {@link Model}: a sorted list, and what can be read from it. */
final class ModelBoard {
  record Held(PlayerId player, List<Long> scores, long at, String metadata) {
    long score() {
      return scores.get(0);
    }

    Entry entry(long rank) {
      return new Entry(
          rank,
          player,
          score(),
          EpochNanos.toInstant(at),
          scores.subList(1, scores.size()),
          metadata);
    }
  }

  final BoardSettings settings;
  final Map<PlayerId, Held> visible = new HashMap<>();
  final Map<PlayerId, Held> hidden = new HashMap<>();
  Map<PlayerId, Long> bans = new HashMap<>();
  final List<Held> ranked = new ArrayList<>();
  final Comparator<List<Long>> byScores;
  final Comparator<Held> order;
  long expiry = Long.MAX_VALUE;
  ModelSeries series;
  boolean sealed;

  private final List<List<Long>> distinct = new ArrayList<>();

  ModelBoard(BoardSettings settings) {
    this.settings = settings;
    Comparator<List<Long>> scores = Comparator.comparingInt(List::size);
    for (int i = 0; i <= settings.extraColumns().size(); i++) {
      int column = i;
      Comparator<List<Long>> rising = Comparator.comparingLong(row -> row.get(column));
      Order direction = i == 0 ? settings.order() : settings.extraColumns().get(i - 1);
      scores = scores.thenComparing(direction == Order.ASC ? rising : rising.reversed());
    }
    byScores = scores;
    Comparator<Held> byTime = Comparator.comparingLong(Held::at);
    Comparator<Held> byId =
        Comparator.comparing(held -> held.player().toBytes(), Arrays::compareUnsigned);
    order =
        Comparator.comparing(Held::scores, byScores)
            .thenComparing(
                switch (settings.ties()) {
                  case FIRST -> byTime;
                  case LAST -> byTime.reversed();
                  case ID -> byId;
                })
            .thenComparing(byId)
            .thenComparing(byTime);
  }

  Held held(PlayerId player) {
    return visible.getOrDefault(player, hidden.get(player));
  }

  Stream<Held> all() {
    return Stream.concat(ranked.stream(), hidden.values().stream());
  }

  /** Null removes the player. */
  void set(PlayerId player, Held next, boolean hide) {
    hidden.remove(player);
    Held old = visible.remove(player);
    if (old != null) {
      ranked.remove(indexOf(old));
      if (countWhile(old.scores(), 0) == countWhile(old.scores(), -1)) {
        distinct.remove(Collections.binarySearch(distinct, old.scores(), byScores));
      }
    }
    if (next != null && hide) {
      hidden.put(player, next);
    } else if (next != null) {
      visible.put(player, next);
      ranked.add(~indexOf(next), next);
      int at = Collections.binarySearch(distinct, next.scores(), byScores);
      if (at < 0) {
        distinct.add(~at, next.scores());
      }
    }
  }

  /** Returns whom the cap pushes off, if anyone. */
  Optional<Held> surplus() {
    int cap = settings.guards().cap();
    return cap > 0 && ranked.size() > cap
        ? Optional.of(ranked.get(ranked.size() - 1))
        : Optional.empty();
  }

  int indexOf(Held held) {
    return Collections.binarySearch(ranked, held, order);
  }

  /** Counts the rows with better scores (-1), or with scores that are at least as good (0). */
  private int countWhile(List<Long> scores, int sign) {
    return firstFailing(
        i -> Integer.signum(byScores.compare(ranked.get(i).scores(), scores)) <= sign);
  }

  private int firstFailing(IntPredicate test) {
    int low = 0;
    for (int step = Integer.highestOneBit(ranked.size()); step > 0; step /= 2) {
      low += low + step <= ranked.size() && test.test(low + step - 1) ? step : 0;
    }
    return low;
  }

  private long rank(List<Long> scores, long ordinal) {
    int at = Collections.binarySearch(distinct, scores, byScores);
    return switch (settings.ranks()) {
      case ORDINAL -> ordinal;
      case COMPETITION -> countWhile(scores, -1) + 1;
      case DENSE -> (at < 0 ? ~at : at) + 1;
    };
  }

  long rankOfScores(List<Long> scores) {
    return rank(scores, countWhile(scores, settings.ties() == Ties.LAST ? -1 : 0) + 1);
  }

  Entry entryAt(int index) {
    Held row = ranked.get(index);
    boolean erased = sealed && !visible.containsKey(row.player());
    return (erased
            ? new Held(PlayerId.of("erased:" + (index + 1)), row.scores(), row.at(), "")
            : row)
        .entry(rank(row.scores(), index + 1));
  }

  Optional<Integer> index(PlayerId player) {
    return Optional.ofNullable(visible.get(player)).map(this::indexOf);
  }

  Optional<Entry> entry(PlayerId player) {
    return index(player).map(this::entryAt);
  }

  List<Entry> page(long index, long limit) {
    return IntStream.range((int) Math.min(index, ranked.size()), ranked.size())
        .limit(limit)
        .mapToObj(this::entryAt)
        .toList();
  }

  IntStream between(long min, long max) {
    Model.refuseIf(min > max, ErrorCode.BAD_REQUEST);
    return IntStream.range(0, ranked.size())
        .filter(i -> ranked.get(i).score() >= min && ranked.get(i).score() <= max);
  }

  private int ahead(int index) {
    return settings.ranks() == RankStyle.ORDINAL
        ? index
        : countWhile(ranked.get(index).scores(), -1);
  }

  /** The number after the last tier's stands for none. */
  int tierAt(int index) {
    List<Tiers.Tier> tiers = settings.tiers().list();
    long score = ranked.get(index).score();
    long ahead = settings.tiers().byPercent() ? ahead(index) : 0;
    return IntStream.range(0, tiers.size())
        .filter(
            i ->
                settings.tiers().byPercent()
                    ? ahead * 1_000_000 < tiers.get(i).threshold() * ranked.size()
                    : settings.order() == Order.DESC
                        ? score >= tiers.get(i).threshold()
                        : score <= tiers.get(i).threshold())
        .findFirst()
        .orElse(tiers.size());
  }

  Optional<String> tierName(int tier) {
    return settings.tiers().list().stream().skip(tier).findFirst().map(Tiers.Tier::name);
  }

  int startOfTier(int tier) {
    return firstFailing(i -> tierAt(i) < tier);
  }

  GroupEntry inTier(int index) {
    return new GroupEntry(
        entryAt(index).rank() - entryAt(startOfTier(tierAt(index))).rank() + 1, entryAt(index));
  }

  Optional<TierPlace> tierPlace(int index) {
    int tier = tierAt(index);
    return tierName(tier)
        .map(
            name ->
                new TierPlace(
                    name, inTier(index).rank(), startOfTier(tier + 1) - startOfTier(tier)));
  }

  Standing standing(int index) {
    return new Standing(
        entryAt(index),
        ranked.size(),
        ahead(index),
        scoreAt(index - 1),
        scoreAt(index + 1),
        tierPlace(index));
  }

  private OptionalLong scoreAt(int index) {
    return index < 0 || index == ranked.size()
        ? OptionalLong.empty()
        : OptionalLong.of(ranked.get(index).score());
  }

  /** Ranks them on a board of their own. */
  List<GroupEntry> friends(List<PlayerId> players) {
    ModelBoard among = new ModelBoard(settings);
    players.forEach(player -> among.set(player, visible.get(player), false));
    return among.page(0, players.size()).stream()
        .map(own -> new GroupEntry(own.rank(), entry(own.player()).orElseThrow()))
        .toList();
  }

  Statistics statistics(int buckets) {
    long[] scores = ranked.stream().mapToLong(Held::score).sorted().toArray();
    BigInteger max = BigInteger.valueOf(scores[scores.length - 1]);
    Map<Integer, Long> quantiles = new TreeMap<>();
    Statistics.PERCENTS.forEach(
        percent ->
            quantiles.put(percent, scores[(int) Math.ceil(scores.length * percent / 100.0) - 1]));
    List<Statistics.Bucket> histogram = new ArrayList<>();
    for (BigInteger low = BigInteger.valueOf(scores[0]); buckets > 0 && low.compareTo(max) <= 0; ) {
      BigInteger high =
          low.add(max.subtract(BigInteger.valueOf(scores[0])).divide(BigInteger.valueOf(buckets)))
              .min(max);
      histogram.add(
          new Statistics.Bucket(
              low.longValue(),
              high.longValue(),
              between(low.longValue(), high.longValue()).count()));
      low = high.add(BigInteger.ONE);
    }
    return new Statistics(
        scores.length,
        scores[0],
        max.longValue(),
        LongStream.of(scores)
            .mapToObj(BigInteger::valueOf)
            .reduce(BigInteger.ZERO, BigInteger::add),
        quantiles,
        histogram);
  }
}
