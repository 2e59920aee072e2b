package dev.rostrum.engine.period;

import dev.rostrum.api.SystemRequests;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The time-zone rules that the log has stored. Period boundaries come from these, so replay and the
 * other nodes of a cluster do not depend on their own JDK. A zone without stored rules, as in
 * format 1, uses the JDK's until the node logs them. Owned by the engine's thread.
 */
public final class ZoneRulesTable {
  /**
   * New rules apply this long after the logged time, so that the current hour keeps its name and
   * end.
   */
  private static final Duration UPDATE_DELAY = Duration.ofHours(2);

  /**
   * Yearly rules apply only after the last explicit transition, so explicit ones must pass the
   * cutoff.
   */
  private static final Duration EXPLICIT_TRANSITIONS_AFTER_CUTOFF = Duration.ofDays(2 * 366);

  private final Map<String, SystemRequests.SetZoneRules> stored = new TreeMap<>();
  private final Set<ZoneId> used = new HashSet<>();
  private final Set<ZoneId> outdated = new HashSet<>();

  public ZoneRules getRules(ZoneId zone) {
    SystemRequests.SetZoneRules entry = stored.get(zone.getId());
    return entry == null ? zone.getRules() : entry.rules();
  }

  /** Records that a board uses the zone, and returns its rules. */
  public ZoneRules use(ZoneId zone) {
    if (used.add(zone) && isOutdated(zone)) {
      outdated.add(zone);
    }
    return getRules(zone);
  }

  public boolean isUsed(String zoneId) {
    return used.stream().anyMatch(zone -> zone.getId().equals(zoneId));
  }

  /** Whether the JDK has rules for the zone that should be logged. */
  public boolean isOutdated(ZoneId zone) {
    return !zone.getRules().isFixedOffset() && isNewer(SystemRequests.SetZoneRules.fromJdk(zone));
  }

  /** Returns the zones in use that are {@link #isOutdated outdated}. */
  public Set<ZoneId> getOutdatedZones() {
    return Collections.unmodifiableSet(outdated);
  }

  private boolean isNewer(SystemRequests.SetZoneRules update) {
    SystemRequests.SetZoneRules present = stored.get(update.zoneId());
    return present == null || present.version().compareTo(update.version()) < 0;
  }

  /** Stores newer rules without moving any past boundary, and returns whether they were newer. */
  public boolean update(SystemRequests.SetZoneRules update, long nowMillis) {
    if (!isNewer(update)) {
      return false;
    }
    SystemRequests.SetZoneRules present = stored.get(update.zoneId());
    Instant cutoff =
        Instant.ofEpochMilli(nowMillis).plus(UPDATE_DELAY).truncatedTo(ChronoUnit.SECONDS);
    stored.put(
        update.zoneId(),
        present == null
            ? update
            : new SystemRequests.SetZoneRules(
                update.zoneId(),
                update.version(),
                splice(present.rules(), update.rules(), cutoff)));
    outdated.removeIf(zone -> !isOutdated(zone));
    return true;
  }

  /**
   * Returns rules with the offsets of {@code past} before {@code cutoff}, and of {@code future}
   * from then on.
   */
  private static ZoneRules splice(ZoneRules past, ZoneRules future, Instant cutoff) {
    List<ZoneOffsetTransition> transitions =
        new ArrayList<>(listTransitions(past, Instant.MIN, cutoff));
    ZoneOffset before = past.getOffset(cutoff.minusSeconds(1));
    if (!before.equals(future.getOffset(cutoff))) {
      transitions.add(
          ZoneOffsetTransition.of(
              LocalDateTime.ofInstant(cutoff, before), before, future.getOffset(cutoff)));
    }
    Instant end =
        future.getTransitions().stream()
            .map(ZoneOffsetTransition::getInstant)
            .reduce(cutoff, (a, b) -> a.isAfter(b) ? a : b)
            .plus(EXPLICIT_TRANSITIONS_AFTER_CUTOFF);
    transitions.addAll(listTransitions(future, cutoff, end));
    ZoneOffset first = past.getOffset(Instant.MIN);
    return ZoneRules.of(first, first, List.of(), transitions, future.getTransitionRules());
  }

  private static List<ZoneOffsetTransition> listTransitions(
      ZoneRules rules, Instant after, Instant before) {
    return Stream.iterate(
            rules.nextTransition(after),
            next -> next != null && next.getInstant().isBefore(before),
            next -> rules.nextTransition(next.getInstant()))
        .toList();
  }

  /** Returns the stored rules, for a snapshot. Passing each to {@link #update} restores them. */
  public List<SystemRequests.SetZoneRules> listStored() {
    return List.copyOf(stored.values());
  }
}
