package dev.rostrum.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Limits;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.store.Row;
import dev.rostrum.engine.store.Tail;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;

/** Writes entries in the binary protocol. An instance numbers a run of consecutive rows. */
final class Entries {
  private final Row previous = new Row();
  private long rank;
  private boolean isFirst;

  /** Begins a run whose first row has this rank. */
  void begin(long firstRank) {
    rank = firstRank;
    isFirst = true;
  }

  static int typeOfPage(Board board) {
    return board.scoreType()
        | (board.hasTails() ? Frames.DETAILED : 0)
        | (board.sharesRanks() ? Frames.OWN_RANKS : 0);
  }

  void writeNext(Board board, int type, Row row, long position, WireWriter out) {
    if (type > Frames.OWN_RANKS) {
      if (!isFirst && board.order.compareScores(previous, row) != 0) {
        rank = board.rankAfter(rank, position);
      }
      isFirst = false;
      previous.setFirstOf(row, board.order.extraColumns);
      out.writeLong(rank);
    }
    writeRow(board, type, row, out);
  }

  static void writeRow(Board board, int type, Row row, WireWriter out) {
    writeScoreAndTime(board, row, out);
    row.player.write(out);
    if ((type & Frames.DETAILED) != 0) {
      writeDetails(board, row, out);
    }
  }

  /** Writes the entry of a player whom the request has named. */
  static void writeAlone(Board board, Row row, WireWriter out) {
    out.writeByte(board.scoreType() | (row.tail.isEmpty() ? 0 : Frames.DETAILED));
    writeScoreAndTime(board, row, out);
    if (!row.tail.isEmpty()) {
      writeDetails(board, row, out);
    }
  }

  private static void writeScoreAndTime(Board board, Row row, WireWriter out) {
    out.writeLong(board.scoreBits(board.flipScore(row.score)));
    out.writeLong(board.flipTime(row.time));
  }

  private static void writeDetails(Board board, Row row, WireWriter out) {
    writeExtraScores(board, row.tail, out);
    int start = board.order.extraColumns * Long.BYTES;
    out.writeVarint(row.tail.length() - start);
    out.writeRaw(row.tail.array(), start, row.tail.length() - start);
  }

  static void writeExtraScores(Board board, Tail tail, WireWriter out) {
    out.writeByte(board.order.extraColumns);
    for (int column = 0; column < board.order.extraColumns; column++) {
      out.writeLong(board.flipExtra(column, tail.word(column)));
    }
  }

  static void checkExtraScores(Board board, int count) {
    if (count != board.order.extraColumns) {
      board.settings.checkExtraScores(board.name().toString(), count);
    }
  }

  static void readExtraScores(Board board, WireReader in, Tail into) {
    checkExtraScores(board, in.readByte());
    into.keepColumns(board.order.extraColumns);
    for (int column = 0; column < board.order.extraColumns; column++) {
      into.setWord(column, board.flipExtra(column, in.readLong()));
    }
  }

  static void readMetadata(Board board, WireReader in, Tail into) {
    int length =
        Limits.checkCount(
            in.readLength(), Limits.MAX_METADATA_BYTES, "the metadata's length in bytes");
    into.setAfter(
        board.order.extraColumns, in.array(), skipText(in, length, "the metadata"), length);
  }

  static byte[] readReason(WireReader in) {
    int length =
        Limits.checkCount(in.readLength(), Limits.MAX_REASON_BYTES, "the reason's length in bytes");
    int offset = skipText(in, length, "the reason");
    return Arrays.copyOfRange(in.array(), offset, offset + length);
  }

  private static int skipText(WireReader in, int length, String what) {
    int offset = in.skip(length);
    try {
      UTF_8.newDecoder().decode(ByteBuffer.wrap(in.array(), offset, length));
    } catch (CharacterCodingException e) {
      throw ErrorCode.BAD_REQUEST.exception("%s is not UTF-8", what);
    }
    return offset;
  }

  /** Refuses a reply, begun at an offset, that has outgrown a frame or the free buffer space. */
  static void checkSize(WireWriter out, int start) {
    if (out.size() - start > Limits.MAX_REPLY_FRAME_BYTES - 1024) { // leaves room for the headers
      throw ErrorCode.LIMIT_EXCEEDED.exception(
          "the reply would be over %d MiB", Limits.MAX_REPLY_FRAME_BYTES >> 20);
    }
    Limits.checkReplySpace(out);
  }
}
