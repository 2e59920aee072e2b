package dev.rostrum.engine.board;

import dev.rostrum.api.Limits;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.archive.SealedSet;
import dev.rostrum.engine.period.Stretch;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One period of a {@link Series}, and the board that answers for it. Owned by the engine's thread.
 */
public final class Period implements SealedSet.Owner {
  final Series series;
  Stretch stretch;

  /** Once it is sealed, this reads from a {@link SealedSet}. */
  Board board;

  boolean closedByHand;

  /** Whether an import has written to it and has not ended. */
  boolean held;

  /** Whether a season's time to hand on its scores has passed. */
  boolean carried;

  long sealNumber;

  /**
   * When it was sealed, which may be long after its end. Retention counts from the later of the
   * two.
   */
  long releasedAt = Long.MIN_VALUE;

  /** A sealed period's rows, until they are archived. */
  private @Nullable Board unarchived;

  Period(Series series, Stretch stretch) {
    this.series = series;
    this.stretch = stretch;
    this.board = series.newBoard(stretch.name());
  }

  public Board board() {
    return board;
  }

  public Stretch stretch() {
    return stretch;
  }

  @Override
  public String name() {
    return board.name().toString();
  }

  @Override
  public void forget() {
    series.forget(this);
  }

  /** A write that fails may leave an empty period behind, which must make no difference. */
  boolean exists() {
    return sealNumber > 0 || closedByHand || held || !board.isEmpty();
  }

  /** Returns the rows that a snapshot has to hold, if any. */
  public @Nullable Board rowsInMemory() {
    return board.sealed == null ? board : board.sealed.isArchived() ? null : unarchived;
  }

  void seal(long number) {
    series.arena().discardAnnex(board.hidden);
    board.hidden = null;
    seal(
        number,
        new SealedSet.Totals((int) board.size(), board.anyRowHasATail(), board.sumOfScoreWords()),
        true);
  }

  private SealedSet seal(long number, SealedSet.Totals totals, boolean inMemory) {
    Arena arena = series.arena();
    Board rows = board;
    SealedSet set =
        new SealedSet(
            series.archives(),
            this,
            arena.aside,
            rows.settings,
            rows.order,
            totals,
            inMemory ? new RowsInMemory(rows, arena, series.ranker(), this::onArchived) : null);
    sealNumber = number;
    unarchived = inMemory ? rows : null;
    board = arena.newSealed(rows.settings, set);
    board.series = series;
    board.name = rows.name;
    if (!inMemory) {
      arena.discardAnnex(rows);
    }
    return set;
  }

  private void onArchived() {
    series.catalog.timetable.archivedBytes +=
        unarchived == null ? 0 : unarchived.estimateCopyBytes();
    series.catalog.timetable.carryOvers.markStale(series);
    unarchived = null;
  }

  void discard() {
    if (board.sealed != null) {
      board.sealed.discard();
    }
    series.arena().discardAnnex(board);
  }

  /** For a digest, the checksum stands for a sealed period's rows and where they are. */
  public void write(boolean forDigest, WireWriter out) {
    out.writeByte(stretch.cycle());
    out.writeText(stretch.name());
    LongStream.of(stretch.start(), stretch.end(), sealNumber, releasedAt).forEach(out::writeLong);
    List.of(closedByHand, held, carried).forEach(out::writeBoolean);
    SealedSet sealed = board.sealed;
    if (sealed != null && forDigest) {
      out.writeText(sealed.computeChecksum());
    } else if (sealed != null) {
      out.writeInt(sealed.size());
      out.writeBoolean(sealed.totals.hasTails());
      out.writeBytes(sealed.sumOfScoreWords().toByteArray());
      out.writeBoolean(!sealed.isArchived());
      sealed.write(out);
    }
  }

  static Period read(Series series, WireReader in) {
    int cycle = in.readByte();
    Limits.checkCount(cycle, series.schedule.cycles().size() - 1, "a period's kind");
    Period period =
        new Period(series, new Stretch(cycle, in.readText(), in.readLong(), in.readLong()));
    long number = in.readLong();
    period.releasedAt = in.readLong();
    period.closedByHand = in.readBoolean();
    period.held = in.readBoolean();
    period.carried = in.readBoolean();
    if (number > 0) {
      period
          .seal(
              number,
              new SealedSet.Totals(in.readInt(), in.readBoolean(), new BigInteger(in.readBytes())),
              in.readBoolean())
          .load(in);
    }
    return period;
  }
}
