package dev.rostrum.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.wire.WireWriter;
import java.time.Duration;

/** The bounds on one request. Anything larger is refused and changes nothing. */
public final class Limits {
  public static final int MAX_FRAME_BYTES = 4 << 20;

  /** A reply's frame. Only a Redis-style key's long members can take a page past it. */
  public static final int MAX_REPLY_FRAME_BYTES = 16 << 20;

  public static final int MAX_COLUMNS = 5;
  public static final int MAX_METADATA_BYTES = 1024;
  public static final int MAX_REASON_BYTES = 128;
  public static final int MAX_HISTORY_ROWS = 5_000;
  public static final int MAX_TIERS = 32;
  public static final int MAX_TIER_NAME_BYTES = 24;
  public static final int MAX_CYCLES = 6;
  public static final int MAX_SEASONS = 100;

  /** Submissions in a batch to a board with periods, whose results are longer. */
  public static final int MAX_PERIODIC_BATCH_ITEMS = 4_000;

  public static final int MAX_FRIENDS = 5_000;
  public static final int MAX_HISTOGRAM_BUCKETS = 1_000;

  /** The parts of one write to several boards, or the sources of a merge. */
  public static final int MAX_BOARDS_AT_ONCE = 1_000;

  /** How long after an erasure a running node begins to rid its files of the player. */
  public static final Duration PURGE_DELAY = Duration.ofHours(1);

  public static final int MAX_BOARD_NAME_BYTES = 128;
  public static final int MAX_PLAYER_BYTES = 256;

  /** The name of a Redis-style key. */
  public static final int MAX_KEY_BYTES = 64 << 10;

  /** A member of a Redis-style key, or any other argument of a Redis command. */
  public static final int MAX_MEMBER_BYTES = 1 << 20;

  /** A Redis command, or all the commands of a transaction. */
  public static final int MAX_COMMAND_BYTES = 64 << 20;

  /** The same for one that writes, in a cluster: it is one entry of the shared log. */
  public static final int MAX_CLUSTER_COMMAND_BYTES = 8 << 20;

  public static final int MAX_CLUSTER_NODES = 15;

  public static final int MAX_COMMAND_ARGUMENTS = 4 << 20;

  /** The replies to the Redis commands that run together. */
  public static final int MAX_REPLY_BYTES = 512 << 20;

  /** Submissions in a batch, or players in a request for many ranks. */
  public static final int MAX_BATCH_ITEMS = 10_000;

  /** Entries or boards in one reply. */
  public static final int MAX_PAGE_ROWS = 10_000;

  /** How far an event time may lie ahead of the server's clock. */
  public static final Duration MAX_EVENT_TIME_LEAD = Duration.ofHours(1);

  public static final int MAX_OPEN_EXPORTS = 16;

  /** How long an export stays open without a request for its next page. */
  public static final Duration MAX_EXPORT_IDLE = Duration.ofSeconds(30);

  public static final int MAX_OPEN_BACKUPS = 2;

  public static final int MAX_IDEMPOTENCY_KEY_BYTES = 128;

  /** How long an idle client's session is kept, and by default an idempotency key. */
  public static final Duration IDEMPOTENCY_WINDOW = Duration.ofHours(24);

  public static final Duration MAX_IDEMPOTENCY_WINDOW = Duration.ofDays(365);

  /** A server does not adopt a larger step of its wall clock at once. */
  public static final Duration MAX_CLOCK_STEP = Duration.ofMinutes(5);

  /** The writes of a session whose replies its client has yet to confirm. */
  public static final int MAX_UNCONFIRMED_WRITES = 1 << 17;

  private Limits() {}

  public static void checkIdempotencyKey(int bytes) {
    if (bytes == 0) {
      throw ErrorCode.BAD_REQUEST.exception("the idempotency key is empty");
    }
    checkCount(bytes, MAX_IDEMPOTENCY_KEY_BYTES, "the idempotency key's length in bytes");
  }

  /** Refuses a count outside {@code 0..max}; the wire's counts are unsigned. */
  public static int checkCount(long count, int max, String what) {
    if (count < 0) {
      throw ErrorCode.BAD_REQUEST.exception("%s must not be negative, but is %d", what, count);
    }
    if (count > max) {
      throw ErrorCode.LIMIT_EXCEEDED.exception("%s is %d, over the limit of %d", what, count, max);
    }
    return (int) count;
  }

  /**
   * Rejects a read whose reply has outgrown the buffer space that the server set aside for {@code
   * replies}.
   */
  public static void checkReplySpace(WireWriter replies) {
    if (replies.exceedsSoftLimit()) {
      throw createReplySpaceError();
    }
  }

  public static RostrumException createReplySpaceError() {
    return ErrorCode.BUSY.exception(
        "the server has no buffer space for a reply this large; try again later, or request fewer rows");
  }

  public static void checkMetadata(String text) {
    checkText(text, MAX_METADATA_BYTES, "the metadata");
  }

  static void checkText(String text, int maxBytes, String what) {
    byte[] bytes = text.getBytes(UTF_8);
    if (bytes.length > maxBytes) {
      checkCount(bytes.length, maxBytes, what + "'s length in bytes");
    }
    if (!new String(bytes, UTF_8).equals(text)) {
      throw ErrorCode.BAD_REQUEST.exception("%s is not valid Unicode", what);
    }
  }

  public static void checkPlayerLength(int bytes) {
    if (bytes == 0) {
      throw ErrorCode.BAD_REQUEST.exception("the player id is empty");
    }
    checkCount(bytes, MAX_PLAYER_BYTES, "the player id's length in bytes");
  }

  /** Refuses an event time too far ahead of the clock. Both are nanoseconds since 1970. */
  public static void checkEventTime(long eventNanos, long clockNanos) {
    if (eventNanos > clockNanos + MAX_EVENT_TIME_LEAD.toNanos()) {
      throw ErrorCode.FUTURE_EVENT_TIME.exception(
          "event time %s is more than %d minutes in the future",
          EpochNanos.toInstant(eventNanos), MAX_EVENT_TIME_LEAD.toMinutes());
    }
  }
}
