package dev.rostrum.api;

import dev.rostrum.api.wire.ResultFlags;
import dev.rostrum.api.wire.WireReader;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A player's state after a submission, and before it. The previous values are empty for a new
 * player, and both ranks are empty unless they were asked for and the player can be seen. On a
 * board with periods, it is the state in the longest one that the write counted in.
 *
 * @param tiers empty unless the board has tiers and the player can be seen on it
 * @param hidden whether a ban keeps the score out of sight
 * @param missedPeriods those of the write's periods that had closed
 */
public record SubmitResult(
    Outcome outcome,
    long score,
    OptionalLong previousScore,
    OptionalLong rank,
    OptionalLong previousRank,
    List<Long> extraScores,
    Optional<TierChange> tiers,
    boolean hidden,
    List<String> missedPeriods) {
  static SubmitResult read(WireReader in, boolean withRanks) {
    int flags = in.readByte();
    Outcome outcome = Outcome.BY_CODE.get(flags & ResultFlags.OUTCOME_MASK);
    long score = in.readLong();
    long previous = in.readLong();
    return new SubmitResult(
        outcome,
        score,
        outcome == Outcome.CREATED || outcome == Outcome.BELOW_CAP
            ? OptionalLong.empty()
            : OptionalLong.of(previous),
        withRanks ? readRank(in) : OptionalLong.empty(),
        withRanks ? readRank(in) : OptionalLong.empty(),
        (flags & ResultFlags.EXTRA_SCORES) == 0 ? List.of() : in.readLongs(),
        (flags & ResultFlags.TIERS) == 0 ? Optional.empty() : Optional.of(TierChange.read(in)),
        (flags & ResultFlags.HIDDEN) != 0,
        (flags & ResultFlags.MISSED_PERIODS) == 0
            ? List.of()
            : in.readList(in.readByte(), in::readText));
  }

  private static OptionalLong readRank(WireReader in) {
    long rank = in.readLong();
    return rank == 0 ? OptionalLong.empty() : OptionalLong.of(rank);
  }
}
