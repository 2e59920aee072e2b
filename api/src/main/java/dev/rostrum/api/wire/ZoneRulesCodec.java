package dev.rostrum.api.wire;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.Printable;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneOffsetTransitionRule;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;

/**
 * Encodes a time zone's wall-clock offsets. Standard offsets are left out, since no period boundary
 * depends on them.
 *
 * <pre>
 *  | first offset | count | (epoch second, offset after)... | count | yearly rule... |
 * </pre>
 */
public final class ZoneRulesCodec {
  private static final int MAX_TRANSITIONS = 4096;

  private ZoneRulesCodec() {}

  public static void write(ZoneRules rules, WireWriter out) {
    List<ZoneOffsetTransition> transitions = rules.getTransitions();
    out.writeInt(rules.getOffset(Instant.MIN).getTotalSeconds());
    out.writeInt(transitions.size());
    for (ZoneOffsetTransition transition : transitions) {
      out.writeLong(transition.toEpochSecond());
      out.writeInt(transition.getOffsetAfter().getTotalSeconds());
    }
    out.writeByte(rules.getTransitionRules().size());
    rules.getTransitionRules().forEach(rule -> writeYearlyRule(rule, out));
  }

  private static void writeYearlyRule(ZoneOffsetTransitionRule rule, WireWriter out) {
    out.writeByte(rule.getMonth().getValue());
    out.writeInt(rule.getDayOfMonthIndicator());
    out.writeByte(rule.getDayOfWeek() == null ? 0 : rule.getDayOfWeek().getValue());
    out.writeInt(rule.getLocalTime().toSecondOfDay());
    out.writeBoolean(rule.isMidnightEndOfDay());
    out.writeText(rule.getTimeDefinition().name());
    List.of(rule.getStandardOffset(), rule.getOffsetBefore(), rule.getOffsetAfter())
        .forEach(offset -> out.writeInt(offset.getTotalSeconds()));
  }

  public static ZoneRules read(WireReader in) {
    try {
      ZoneOffset first = readOffset(in);
      List<ZoneOffsetTransition> transitions = new ArrayList<>();
      ZoneOffset before = first;
      for (int left =
              Limits.checkCount(in.readInt(), MAX_TRANSITIONS, "the number of zone transitions");
          left > 0;
          left--) {
        LocalDateTime local = LocalDateTime.ofEpochSecond(in.readLong(), 0, before);
        ZoneOffset after = readOffset(in);
        transitions.add(ZoneOffsetTransition.of(local, before, after));
        before = after;
      }
      return ZoneRules.of(
          first,
          first,
          List.of(),
          transitions,
          in.readList(in.readByte(), () -> readYearlyRule(in)));
    } catch (DateTimeException | IllegalArgumentException e) {
      throw ErrorCode.BAD_REQUEST.exception(
          "invalid zone rules: %s", Printable.of(String.valueOf(e.getMessage())));
    }
  }

  private static ZoneOffsetTransitionRule readYearlyRule(WireReader in) {
    Month month = Month.of(in.readByte());
    int dayOfMonth = in.readInt();
    int dayOfWeek = in.readByte();
    return ZoneOffsetTransitionRule.of(
        month,
        dayOfMonth,
        dayOfWeek == 0 ? null : DayOfWeek.of(dayOfWeek),
        LocalTime.ofSecondOfDay(in.readInt()),
        in.readBoolean(),
        ZoneOffsetTransitionRule.TimeDefinition.valueOf(in.readText()),
        readOffset(in),
        readOffset(in),
        readOffset(in));
  }

  private static ZoneOffset readOffset(WireReader in) {
    return ZoneOffset.ofTotalSeconds(in.readInt());
  }
}
