package dev.rostrum.engine.board;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Periods;
import dev.rostrum.api.Printable;
import dev.rostrum.api.Schedule;
import dev.rostrum.api.Season;
import dev.rostrum.engine.period.Calendar;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names of the form {@code NAME:PERIOD}. A board with periods cannot be created while one of its
 * periods' names is in use. Words and dated seasons are few and are looked up one by one. Dates and
 * numbered seasons are unbounded, so names that may end in one are indexed by what precedes it.
 * Owned by the engine's thread.
 */
final class PeriodNames {
  /** The length of {@code 2026-11-01T01-0500}. */
  private static final int MAX_GENERATED_NAME_BYTES = 18;

  private final Map<BoardName, Set<BoardName>> namesByPrefix = new HashMap<>();

  /** Returns the root whose period a name may be, going by what precedes its last colon. */
  static @Nullable Board rootOf(BoardName name, Function<BoardName, @Nullable Board> lookup) {
    BoardName prefix = name.beforeLastColon();
    Board root = prefix == null ? null : lookup.apply(prefix);
    return root == null || root.series == null ? null : root;
  }

  /** Every date and numbered season has a hyphen. A longer prefix cannot name a created board. */
  private static boolean isIndexed(BoardName name) {
    return name.length() <= Limits.MAX_BOARD_NAME_BYTES + 1 + MAX_GENERATED_NAME_BYTES
        && name.hasHyphenatedSuffix(MAX_GENERATED_NAME_BYTES);
  }

  /** Returns the bytes that the index uses for a name. */
  static int getIndexBytes(BoardName name) {
    return isIndexed(name) ? 64 : 0;
  }

  /** The name must not be reused for another lookup. */
  void add(BoardName name) {
    if (isIndexed(name)) {
      namesByPrefix.compute(
          requireNonNull(name.beforeLastColon()),
          (prefix, names) -> {
            if (names == null) {
              return Set.of(name); // most prefixes have one name
            }
            Set<BoardName> grown = names instanceof TreeSet ? names : new TreeSet<>(names);
            grown.add(name);
            return grown;
          });
    }
  }

  void remove(BoardName name) {
    if (isIndexed(name)) {
      namesByPrefix.computeIfPresent(
          requireNonNull(name.beforeLastColon()),
          (prefix, names) -> names.size() > 1 && names.remove(name) ? names : null);
    }
  }

  /**
   * Rejects {@code name} for a board with periods if {@code exists} holds for the name of one of
   * them.
   */
  void requireFree(
      BoardName name, Schedule schedule, Calendar calendar, Predicate<BoardName> exists) {
    Stream<String> fixedNames =
        Stream.concat(
            schedule.cycles().stream()
                .flatMap(cycle -> Stream.of(cycle.word(), Series.PREVIOUS + cycle.word())),
            schedule.seasons().stream().map(Season::name));
    Stream.concat(
            fixedNames.map(
                period -> new BoardName(Periods.of(name.toString(), period).getBytes(UTF_8))),
            namesByPrefix.getOrDefault(name, Set.of()).stream()
                .filter(other -> exists.test(other) && calendar.reserves(other.afterLastColon()))
                .limit(1))
        .filter(exists)
        .min(Comparator.naturalOrder())
        .ifPresent(
            other -> {
              throw ErrorCode.BOARD_CONFLICT.exception(
                  "'%s' exists, and would be the name of a period of '%s'",
                  Printable.of(other.toString()), name);
            });
  }
}
