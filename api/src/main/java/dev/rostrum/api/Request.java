package dev.rostrum.api;

import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * An operation with a result of type {@code R}, and its encoding. {@link Leaderboards} has a method
 * for each, and describes it.
 */
public interface Request<R> {
  Opcode opcode();

  /** Returns the flags of its frame. */
  default int flags() {
    return 0;
  }

  void writeBody(WireWriter out);

  R readResult(WireReader in);

  /** A request that has nothing to report. */
  interface Silent extends Request<Done> {
    @Override
    default Done readResult(WireReader in) {
      return Done.DONE;
    }
  }

  /** A request that is only its opcode. */
  enum Control implements Silent {
    PING(Opcode.PING),
    /** Rids the node's files of every erased player, and answers once that is done. */
    PURGE(Opcode.PURGE),
    /** Writes a snapshot, and answers once it is on disk. */
    SNAPSHOT(Opcode.SNAPSHOT);

    private final Opcode opcode;

    Control(Opcode opcode) {
      this.opcode = opcode;
    }

    @Override
    public Opcode opcode() {
      return opcode;
    }

    @Override
    public void writeBody(WireWriter out) {}
  }

  record CreateBoard(String board, BoardSettings settings) implements Request<Boolean> {
    @Override
    public Opcode opcode() {
      return Opcode.CREATE_BOARD;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      settings.write(out);
    }

    @Override
    public Boolean readResult(WireReader in) {
      return in.readBoolean();
    }
  }

  record DropBoard(String board) implements Silent {
    @Override
    public Opcode opcode() {
      return Opcode.DROP_BOARD;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
    }
  }

  record DescribeBoard(String board) implements Request<BoardInfo> {
    @Override
    public Opcode opcode() {
      return Opcode.DESCRIBE_BOARD;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
    }

    @Override
    public BoardInfo readResult(WireReader in) {
      return BoardInfo.read(in);
    }
  }

  /** Lists the boards whose names sort after {@code after}, which is empty for the first page. */
  record ListBoards(String after, int limit) implements Request<List<BoardInfo>> {
    @Override
    public Opcode opcode() {
      return Opcode.LIST_BOARDS;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(after);
      out.writeInt(limit);
    }

    @Override
    public List<BoardInfo> readResult(WireReader in) {
      return in.readList(in.readInt(), () -> BoardInfo.read(in));
    }
  }

  record Submit(String board, Submission submission, boolean withRanks)
      implements Request<SubmitResult> {
    @Override
    public Opcode opcode() {
      return Opcode.SUBMIT;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      submission.write(out, withRanks);
    }

    @Override
    public SubmitResult readResult(WireReader in) {
      return SubmitResult.read(in, withRanks);
    }
  }

  record SubmitBatch(String board, List<Submission> submissions)
      implements Request<List<SubmitResult>> {
    public SubmitBatch {
      Limits.checkCount(submissions.size(), Limits.MAX_BATCH_ITEMS, "the number of items");
      submissions = List.copyOf(submissions);
    }

    @Override
    public Opcode opcode() {
      return Opcode.SUBMIT_BATCH;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeInt(submissions.size());
      for (Submission submission : submissions) {
        submission.write(out, false);
      }
    }

    @Override
    public List<SubmitResult> readResult(WireReader in) {
      return in.readList(submissions.size(), () -> SubmitResult.read(in, false));
    }
  }

  record Remove(String board, PlayerId player) implements Request<Boolean> {
    @Override
    public Opcode opcode() {
      return Opcode.REMOVE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      player.write(out);
    }

    @Override
    public Boolean readResult(WireReader in) {
      return in.readBoolean();
    }
  }

  record Score(String board, PlayerId player) implements Request<OptionalLong> {
    @Override
    public Opcode opcode() {
      return Opcode.SCORE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      player.write(out);
    }

    @Override
    public OptionalLong readResult(WireReader in) {
      int type = in.readByte();
      return type == 0
          ? OptionalLong.empty()
          : OptionalLong.of(Entry.exact(Entry.readScore(in, type)));
    }
  }

  record Rank(String board, PlayerId player) implements Request<Optional<Entry>> {
    @Override
    public Opcode opcode() {
      return Opcode.RANK;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      player.write(out);
    }

    @Override
    public Optional<Entry> readResult(WireReader in) {
      return Entry.readRanked(in, player);
    }
  }

  record Ranks(String board, List<PlayerId> players) implements Request<List<Optional<Entry>>> {
    public Ranks {
      Limits.checkCount(players.size(), Limits.MAX_BATCH_ITEMS, "the number of items");
      players = List.copyOf(players);
    }

    @Override
    public Opcode opcode() {
      return Opcode.RANKS;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeInt(players.size());
      for (PlayerId player : players) {
        player.write(out);
      }
    }

    @Override
    public List<Optional<Entry>> readResult(WireReader in) {
      return players.stream().map(player -> Entry.readRanked(in, player)).toList();
    }
  }

  /** A request whose result is a run of consecutive rows. */
  interface Paged extends Request<List<Entry>> {
    @Override
    default List<Entry> readResult(WireReader in) {
      return Entry.readPage(in);
    }
  }

  record Page(String board, long fromRank, int limit) implements Paged {
    @Override
    public Opcode opcode() {
      return Opcode.PAGE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(fromRank);
      out.writeInt(limit);
    }
  }

  record Around(String board, PlayerId player, int before, int after) implements Paged {
    @Override
    public Opcode opcode() {
      return Opcode.AROUND;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      player.write(out);
      out.writeInt(before);
      out.writeInt(after);
    }
  }

  record ScoreRange(String board, long min, long max, long offset, int limit) implements Paged {
    @Override
    public Opcode opcode() {
      return Opcode.SCORE_RANGE;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(min);
      out.writeLong(max);
      out.writeLong(offset);
      out.writeInt(limit);
    }
  }

  record Count(String board, long min, long max) implements Request<Long> {
    @Override
    public Opcode opcode() {
      return Opcode.COUNT;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(min);
      out.writeLong(max);
    }

    @Override
    public Long readResult(WireReader in) {
      return in.readLong();
    }
  }

  /**
   * Begins an export when {@code cursor} is 0, and otherwise continues one. A cursor works once.
   */
  record Export(String board, long cursor, int limit) implements Request<ExportPage> {
    @Override
    public Opcode opcode() {
      return Opcode.EXPORT;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeText(board);
      out.writeLong(cursor);
      out.writeInt(limit);
    }

    @Override
    public ExportPage readResult(WireReader in) {
      return new ExportPage(in.readLong(), in.readLong(), Entry.readPage(in));
    }
  }
}
