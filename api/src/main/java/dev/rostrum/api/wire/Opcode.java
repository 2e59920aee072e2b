package dev.rostrum.api.wire;

import org.jspecify.annotations.Nullable;

/**
 * The kinds of request. Writes are logged as sent, bad ones included, so a released write must
 * never come to accept a body that it once refused: a new capability takes a new opcode.
 */
public enum Opcode {
  PING(1),
  SNAPSHOT(2),
  LIST_BOARDS(3),
  DESCRIBE_BOARD(4),
  SCORE(5),
  RANK(6),
  RANKS(7),
  PAGE(8),
  AROUND(9),
  SCORE_RANGE(10),
  COUNT(11),
  EXPORT(12),
  AUTHENTICATE(13),
  BACKUP(14),
  STANDING(15),
  TIER_RANK(16),
  TIER_SIZES(17),
  TIER_PAGE(18),
  FRIENDS(19),
  PAGE_FROM(20),
  RANK_OF_SCORE(21),
  AT_PERCENTILE(22),
  STATISTICS(23),
  LIST_BANS(24),
  SHOW_PLAYER(25),
  PURGE(26),
  LIST_PERIODS(27),
  SEALED_SINCE(28),
  RANK_CHANGES(29),
  PLAYER_HISTORY(30),
  PAST_STANDINGS(31),
  IMPORT_PROGRESS(32),
  CLUSTER_STATUS(33),
  REFORM_CLUSTER(34),
  READ_LOCALLY(35),
  DELETE_RECOVERY_FILES(36),
  LIST_ERASURES(37),
  BACKUP_HISTORY(38),
  CREATE_BOARD(128),
  DROP_BOARD(129),
  SUBMIT(130),
  SUBMIT_BATCH(131),
  REMOVE(132),
  OPEN_SESSION(133),
  CLOSE_SESSION(134),
  SUBMIT_ALL(135),
  SET_METADATA(136),
  SET_BAN(137),
  ERASE(138),
  MARK_PURGED(139),
  CLEAR(140),
  RENAME(141),
  COPY(142),
  EXPIRE(143),
  PRUNE(144),
  MERGE(145),
  CLOSE_PERIOD(146),
  SEAL_PERIOD(147),
  BEGIN_IMPORT(148),
  IMPORT_ROWS(149),
  END_IMPORT(150),
  ADVANCE(151),
  CONFIGURE(152),
  SET_ZONE_RULES(153),
  LIMIT_BOARD_TIME(154),
  LOCATE_PLAYER(155),
  ACCEPT_CLOCK(156);

  public static final int FIRST_WRITE = 128;
  private static final @Nullable Opcode[] BY_CODE = new Opcode[256];

  static {
    for (Opcode opcode : values()) {
      BY_CODE[opcode.code] = opcode;
    }
  }

  private final int code;

  Opcode(int code) {
    this.code = code;
  }

  public static @Nullable Opcode of(int code) {
    return BY_CODE[code];
  }

  public int code() {
    return code;
  }

  /** Whether the request may go through every row of a board. */
  public boolean isSlow() {
    return this == COPY
        || this == PRUNE
        || this == MERGE
        || this == CLOSE_PERIOD
        || this == ADVANCE;
  }

  /** Whether a server answers it by itself, and not its engine. */
  public boolean isChore() {
    return this == SNAPSHOT
        || this == PURGE
        || this == PLAYER_HISTORY
        || this == PAST_STANDINGS
        || this == CLUSTER_STATUS
        || this == REFORM_CLUSTER
        || this == DELETE_RECOVERY_FILES
        || this == LIST_ERASURES
        || this == BACKUP_HISTORY;
  }

  /** Whether it is a write that prepares for its batch's time, and so runs before that applies. */
  public boolean precedesClockAdvance() {
    return this == CONFIGURE || this == SET_ZONE_RULES || this == LIMIT_BOARD_TIME;
  }

  /** Whether it may look for a player on every board. */
  public boolean searchesBoards() {
    return this == SHOW_PLAYER || this == ERASE || this == SET_BAN;
  }

  /**
   * Whether it is a write that changes no board, and that clients and maintenance cannot do
   * without.
   */
  public boolean isControlWrite() {
    return this == OPEN_SESSION
        || this == CLOSE_SESSION
        || this == MARK_PURGED
        || this == ACCEPT_CLOCK;
  }

  /** Whether it is a write that only removes data. */
  public boolean onlyRemoves() {
    return this == REMOVE || this == CLEAR || this == DROP_BOARD || this == PRUNE || this == ERASE;
  }

  /** Whether it only concerns the connection that it comes on. */
  public boolean isSetting() {
    return this == AUTHENTICATE || this == READ_LOCALLY;
  }

  /** Whether the request can change the stored state, and so goes through the log. */
  public boolean isWrite() {
    return code >= FIRST_WRITE;
  }
}
