package dev.rostrum.cli;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.EpochNanos;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.Submission;
import dev.rostrum.engine.redis.ScoreText;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import redis.clients.jedis.resps.Tuple;

/** The options that say what a Redis member and its score stand for on a board. */
final class MemberDecoding {
  private static final int MAX_TIME_BITS = 52;

  /** Kryo, Redisson's default codec, marks a Long with this byte. */
  private static final int KRYO_LONG = 9;

  private static final int KRYO_FULL_BYTE_SHIFT = 56;

  /** What the low bits count. */
  enum Unit {
    SECONDS,
    MILLIS
  }

  @Option(names = "--redisson-long", description = "Members are Longs in Redisson's default codec.")
  private boolean redissonLong;

  @Option(names = "--time-bits", paramLabel = "N", description = "A score's low N bits are a time.")
  private int timeBits;

  @Option(names = "--time-unit", paramLabel = "seconds|millis", description = "What they count.")
  private @Nullable Unit unit;

  @Option(
      names = "--time-since",
      paramLabel = "INSTANT",
      description = "They count from this; default 1970.")
  private @Nullable Instant since;

  @Option(names = "--time-inverted", description = "They hold 2^N - 1 less the count.")
  private boolean inverted;

  @Option(names = "--time-until", paramLabel = "INSTANT", description = "They count down to this.")
  private @Nullable Instant until;

  /** A member without a time of its own gets this one. */
  private final Instant started = Instant.now();

  void check(boolean intoBoard) {
    boolean describesTime = unit != null || since != null || until != null || inverted;
    require(
        intoBoard || (timeBits == 0 && !redissonLong),
        "--time-bits and --redisson-long need --into");
    require(
        timeBits >= 0 && timeBits <= MAX_TIME_BITS,
        "--time-bits must be from 1 to " + MAX_TIME_BITS);
    require(timeBits > 0 || !describesTime, "the --time options need --time-bits");
    require(timeBits == 0 || unit != null, "--time-bits needs --time-unit seconds or millis");
    require(
        until == null || (since == null && !inverted),
        "--time-until excludes --time-since and --time-inverted");
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw ErrorCode.BAD_REQUEST.exception("%s", message);
    }
  }

  Submission decode(byte[] key, Tuple member) {
    try {
      Submission submission = decode(member);
      Limits.checkEventTime(
          EpochNanos.of(requireNonNull(submission.eventTime())), EpochNanos.of(started));
      return submission;
    } catch (RostrumException e) {
      throw e.code()
          .exception(
              "member '%.100s' of '%s': %s",
              member.getElement(), RedisSource.name(key), e.getMessage());
    }
  }

  private Submission decode(Tuple member) {
    double real = member.getScore();
    if (real != Math.rint(real) || Math.abs(real) >= 0x1p63) {
      throw ErrorCode.BAD_REQUEST.exception(
          "the score %s is not a 64-bit whole number", ScoreText.format(real));
    }
    long packed = (long) real;
    byte[] id = member.getBinaryElement();
    return Submission.of(
            redissonLong ? PlayerId.of(kryoLong(id)) : PlayerId.of(id), packed >> timeBits)
        .at(timeBits == 0 ? started : time(packed));
  }

  private Instant time(long packed) {
    long count = (inverted ? ~packed : packed) & ((1L << timeBits) - 1);
    Duration span = unit == Unit.SECONDS ? Duration.ofSeconds(count) : Duration.ofMillis(count);
    return until != null
        ? until.minus(span)
        : Objects.requireNonNullElse(since, Instant.EPOCH).plus(span);
  }

  /** A zigzag varint, whose ninth byte has eight bits. */
  private static long kryoLong(byte[] bytes) {
    long zigzag = 0;
    int at = 1;
    boolean more = true;
    for (int shift = 0; more && at < bytes.length; shift += 7, at++) {
      more = bytes[at] < 0 && shift < KRYO_FULL_BYTE_SHIFT;
      zigzag |= (bytes[at] & (more ? 0x7FL : 0xFFL)) << shift;
    }
    require(
        !more && at == bytes.length && bytes[0] == KRYO_LONG,
        "it is not a Long in Redisson's default codec");
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }
}
