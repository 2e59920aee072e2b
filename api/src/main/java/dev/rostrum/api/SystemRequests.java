package dev.rostrum.api;

import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.api.wire.ZoneRulesCodec;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.time.zone.ZoneRulesProvider;

/**
 * The writes that a node logs for itself, so that replay and the other nodes of a cluster depend on
 * the log and not on their own options, JDK or free memory. Applications do not send them.
 */
public final class SystemRequests {
  /** The format version that this release writes. */
  public static final int FORMAT_VERSION = 2;

  private SystemRequests() {}

  /**
   * Switches the engine to the rules of {@link #FORMAT_VERSION}, and sets the options that affect
   * results.
   *
   * @param erasureKey random bytes for hashing erased ids; only the first logged key is used
   */
  public record Configure(Duration idempotencyWindow, ByteBuffer erasureKey)
      implements Request.Silent {
    public static final int ERASURE_KEY_BYTES = 32;

    public static Configure withRandomKey(Duration idempotencyWindow) {
      byte[] key = new byte[ERASURE_KEY_BYTES];
      new SecureRandom().nextBytes(key);
      return new Configure(idempotencyWindow, ByteBuffer.wrap(key));
    }

    @Override
    public Opcode opcode() {
      return Opcode.CONFIGURE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeLong(idempotencyWindow.toMillis());
      int offset = out.claim(ERASURE_KEY_BYTES);
      erasureKey.get(0, out.array(), offset, ERASURE_KEY_BYTES);
    }
  }

  /**
   * Stores a time zone's rules, unless the engine has the same or a later version.
   *
   * @param version the time-zone database's version, such as {@code 2026b}
   */
  public record SetZoneRules(String zoneId, String version, ZoneRules rules)
      implements Request.Silent {
    /** Returns the running JDK's rules for a region-based zone. */
    public static SetZoneRules fromJdk(ZoneId zone) {
      return new SetZoneRules(
          zone.getId(), ZoneRulesProvider.getVersions(zone.getId()).lastKey(), zone.getRules());
    }

    public static SetZoneRules read(WireReader in) {
      return new SetZoneRules(in.readText(), in.readText(), ZoneRulesCodec.read(in));
    }

    @Override
    public Opcode opcode() {
      return Opcode.SET_ZONE_RULES;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(zoneId);
      out.writeText(version);
      ZoneRulesCodec.write(rules, out);
    }
  }

  /**
   * Stops a board's time before a carry-over that does not fit in memory, or releases it.
   *
   * @param maxMillis the latest time that the board may reach, or {@link #UNLIMITED}
   */
  public record LimitBoardTime(String board, long maxMillis) implements Request.Silent {
    public static final long UNLIMITED = Long.MAX_VALUE;

    @Override
    public Opcode opcode() {
      return Opcode.LIMIT_BOARD_TIME;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(maxMillis);
    }
  }

  /** Makes every node search its boards for a player in the background. It changes no state. */
  public record LocatePlayer(PlayerId player) implements Request.Silent {
    @Override
    public Opcode opcode() {
      return Opcode.LOCATE_PLAYER;
    }

    @Override
    public void writeBody(WireWriter out) {
      player.write(out);
    }
  }
}
