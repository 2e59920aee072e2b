package dev.rostrum.engine;

import dev.rostrum.api.TierChange;
import dev.rostrum.api.wire.ResultFlags;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Placing;
import dev.rostrum.engine.board.PlayerOp;

/** Writes the results of operations on players, in the binary protocol. */
final class Results {
  private static final int STAYED = codeOf(TierChange.Move.STAYED);
  private static final int PROMOTED = codeOf(TierChange.Move.PROMOTED);
  private static final int DEMOTED = codeOf(TierChange.Move.DEMOTED);
  private static final int ENTERED = codeOf(TierChange.Move.ENTERED);

  private Results() {}

  private static int codeOf(TierChange.Move move) {
    return TierChange.Move.BY_CODE.indexOf(move);
  }

  static void write(PlayerOp op, WireWriter out) {
    switch (op.kind) {
      case PlayerOp.SUBMIT -> writeSubmission(op, out);
      case PlayerOp.RANK -> writeRanked(op, out);
      case PlayerOp.STANDING -> writeStanding(op, out);
      case PlayerOp.TIER_RANK -> writeTierPlace(op, out);
      case PlayerOp.SCORE -> {
        out.writeByte(op.found ? op.board.scoreType() : 0);
        if (op.found) {
          out.writeLong(op.board.scoreBits(op.score()));
        }
      }
      default -> out.writeBoolean(op.found);
    }
  }

  private static void writeSubmission(PlayerOp op, WireWriter out) {
    boolean hasExtras = op.board.order.extraColumns > 0;
    boolean hasTiers = op.board.tierCount() > 0 && op.isSeen();
    out.writeByte(
        op.outcome()
            | (hasExtras ? ResultFlags.EXTRA_SCORES : 0)
            | (hasTiers ? ResultFlags.TIERS : 0)
            | (op.isHidden() ? ResultFlags.HIDDEN : 0)
            | (op.missed.isEmpty() ? 0 : ResultFlags.MISSED_PERIODS));
    out.writeLong(op.score());
    out.writeLong(op.previousScore());
    if (op.wantsRanks()) {
      out.writeLong(op.rank);
      out.writeLong(op.previousRank);
    }
    if (hasExtras) {
      Entries.writeExtraScores(op.board, op.row.tail, out);
    }
    if (hasTiers) {
      int fall = op.placing.tier - op.placing.previousTier;
      out.writeByte(!op.found ? ENTERED : fall == 0 ? STAYED : fall < 0 ? PROMOTED : DEMOTED);
      writeTier(op.board, op.placing.previousTier, out);
      writeTier(op.board, op.placing.tier, out);
    }
    if (!op.missed.isEmpty()) {
      out.writeByte(op.missed.size());
      op.missed.forEach(out::writeText);
    }
  }

  private static void writeRanked(PlayerOp op, WireWriter out) {
    out.writeLong(op.found ? op.rank : 0);
    if (op.found) {
      Entries.writeAlone(op.board, op.row, out);
    }
  }

  private static void writeStanding(PlayerOp op, WireWriter out) {
    writeRanked(op, out);
    if (op.found) {
      Placing placing = op.placing;
      out.writeLong(placing.boardSize);
      out.writeLong(placing.playersAhead);
      writeNeighbour(op.position > 0, op.board.flipScore(placing.above), out);
      writeNeighbour(op.position + 1 < placing.boardSize, op.board.flipScore(placing.below), out);
      writeTierPlace(op, out);
    }
  }

  private static void writeNeighbour(boolean exists, long score, WireWriter out) {
    out.writeBoolean(exists);
    if (exists) {
      out.writeLong(score);
    }
  }

  private static void writeTierPlace(PlayerOp op, WireWriter out) {
    int tier = op.found ? op.placing.tier : op.board.tierCount();
    writeTier(op.board, tier, out);
    if (tier < op.board.tierCount()) {
      out.writeLong(op.placing.rankInTier);
      out.writeLong(op.placing.tierSize);
    }
  }

  private static void writeTier(Board board, int tier, WireWriter out) {
    out.writeBoolean(tier < board.tierCount());
    if (tier < board.tierCount()) {
      out.writeText(board.settings.tiers().list().get(tier).name());
    }
  }
}
