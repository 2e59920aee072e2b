package dev.rostrum.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A board's tiers. A player is in the best one that they qualify for, or in none.
 *
 * @param byPercent whether the thresholds are shares of the players, and not scores
 */
public record Tiers(boolean byPercent, List<Tier> list) {
  public static final Tiers NONE = new Tiers(false, List.of());

  /**
   * One tier.
   *
   * @param threshold the worst score that is in it, or the top share in millionths
   */
  public record Tier(String name, long threshold) {
    public Tier {
      Limits.checkCount(
          name.getBytes(UTF_8).length, Limits.MAX_TIER_NAME_BYTES, "a tier name's length in bytes");
      if (!name.matches("[\\p{L}\\p{N}]([\\p{L}\\p{M}\\p{N} _.+-]*[\\p{L}\\p{M}\\p{N}+-])?")) {
        throw ErrorCode.BAD_REQUEST.exception(
            "a tier's name is letters and digits, with spaces or any of _.+- between, and not '%s'",
            Printable.of(name));
      }
    }
  }

  public Tiers {
    list = List.copyOf(list);
    byPercent &= !list.isEmpty();
    Limits.checkCount(list.size(), Limits.MAX_TIERS, "the number of tiers");
    Set<String> names = new HashSet<>();
    Set<Long> thresholds = new HashSet<>();
    for (Tier tier : list) {
      boolean isNewName = names.add(tier.name());
      if (!isNewName || !thresholds.add(tier.threshold())) {
        throw ErrorCode.BAD_REQUEST.exception(
            "tier '%s' has the same %s as another", tier.name(), isNewName ? "threshold" : "name");
      } else if (byPercent && Percent.check(tier.threshold()) == 0) {
        throw ErrorCode.BAD_REQUEST.exception(
            "nobody can be in tier '%s', the top 0%%", tier.name());
      }
    }
  }

  /** Reads {@code bronze:0,silver:1000} or {@code gold:0.5%,silver:10%}, in any order. */
  public static Tiers parse(String text) {
    boolean byPercent = text.contains("%");
    List<Tier> tiers = new ArrayList<>();
    for (String item : text.split(",", -1)) {
      String[] parts = item.split(":", -1);
      String threshold = parts[parts.length - 1].strip();
      if (parts.length != 2 || !threshold.matches(byPercent ? ".*%" : "-?\\d{1,18}")) {
        throw ErrorCode.BAD_REQUEST.exception(
            "'%s' is not a tier; write them all as gold:2000, or all as gold:10%%",
            Printable.of(item));
      }
      tiers.add(
          new Tier(
              parts[0].strip(), byPercent ? Percent.parse(threshold) : Long.parseLong(threshold)));
    }
    return new Tiers(byPercent, tiers);
  }

  Tiers bestFirst(Order order) {
    Comparator<Tier> rising = Comparator.comparingLong(Tier::threshold);
    return list.isEmpty()
        ? this
        : new Tiers(
            byPercent,
            list.stream()
                .sorted(byPercent || order == Order.ASC ? rising : rising.reversed())
                .toList());
  }

  static Tiers read(WireReader in) {
    return new Tiers(
        in.readBoolean(), in.readList(in.readByte(), () -> new Tier(in.readText(), in.readLong())));
  }

  void write(WireWriter out) {
    out.writeBoolean(byPercent);
    out.writeByte(list.size());
    for (Tier tier : list) {
      out.writeText(tier.name());
      out.writeLong(tier.threshold());
    }
  }

  /** Returns what {@link #parse} reads. */
  @Override
  public String toString() {
    return list.stream()
        .map(
            tier ->
                tier.name()
                    + ":"
                    + (byPercent
                        ? Percent.format(tier.threshold()) + "%"
                        : Long.toString(tier.threshold())))
        .collect(Collectors.joining(","));
  }
}
