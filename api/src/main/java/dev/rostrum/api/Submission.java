package dev.rostrum.api;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.wire.SubmitFlags;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One value for one player.
 *
 * @param operator null for the board's own
 * @param eventTime null for the moment that the server takes the write
 * @param extraValues one for each of the board's further score columns
 * @param metadata null to keep the entry's own
 * @param reason why, for the board's history if it keeps one; empty for none
 */
public record Submission(
    PlayerId player,
    long value,
    @Nullable Operator operator,
    @Nullable Instant eventTime,
    List<Long> extraValues,
    @Nullable String metadata,
    String reason) {
  public Submission {
    requireNonNull(player);
    extraValues = List.copyOf(extraValues);
    Limits.checkCount(1L + extraValues.size(), Limits.MAX_COLUMNS, "the number of score columns");
    if (eventTime != null) {
      long unused = EpochNanos.of(eventTime); // refuses a time that cannot be stored
    }
    if (metadata != null) {
      Limits.checkMetadata(metadata);
    }
    if (!reason.isEmpty()) {
      Limits.checkText(reason, Limits.MAX_REASON_BYTES, "the reason");
    }
  }

  public static Submission of(PlayerId player, long value) {
    return new Submission(player, value, null, null, List.of(), null, "");
  }

  public Submission using(Operator newOperator) {
    return new Submission(player, value, newOperator, eventTime, extraValues, metadata, reason);
  }

  public Submission at(Instant newEventTime) {
    return new Submission(player, value, operator, newEventTime, extraValues, metadata, reason);
  }

  public Submission withExtraValues(List<Long> values) {
    return new Submission(player, value, operator, eventTime, values, metadata, reason);
  }

  public Submission withMetadata(String text) {
    return new Submission(player, value, operator, eventTime, extraValues, text, reason);
  }

  public Submission because(String text) {
    return new Submission(player, value, operator, eventTime, extraValues, metadata, text);
  }

  public void write(WireWriter out, boolean withRanks) {
    out.writeByte(
        (operator == null ? SubmitFlags.BOARD_OPERATOR : Operator.BY_CODE.indexOf(operator))
            | (eventTime == null ? 0 : SubmitFlags.DATED)
            | (withRanks ? SubmitFlags.RANKS : 0)
            | (extraValues.isEmpty() ? 0 : SubmitFlags.EXTRA_VALUES)
            | (metadata == null ? 0 : SubmitFlags.METADATA)
            | (reason.isEmpty() ? 0 : SubmitFlags.REASON));
    player.write(out);
    out.writeLong(value);
    if (eventTime != null) {
      out.writeLong(EpochNanos.of(eventTime));
    }
    if (!extraValues.isEmpty()) {
      out.writeLongs(extraValues);
    }
    if (metadata != null) {
      out.writeText(metadata);
    }
    if (!reason.isEmpty()) {
      out.writeText(reason);
    }
  }

  public static Submission read(WireReader in) {
    int flags = in.readByte();
    int operator = flags & SubmitFlags.OPERATOR_MASK;
    return new Submission(
        PlayerId.read(in),
        in.readLong(),
        operator == SubmitFlags.BOARD_OPERATOR ? null : Operator.BY_CODE.get(operator),
        (flags & SubmitFlags.DATED) == 0 ? null : EpochNanos.toInstant(in.readLong()),
        (flags & SubmitFlags.EXTRA_VALUES) == 0 ? List.of() : in.readLongs(),
        (flags & SubmitFlags.METADATA) == 0 ? null : in.readText(),
        (flags & SubmitFlags.REASON) == 0 ? "" : in.readText());
  }
}
