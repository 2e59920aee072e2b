package dev.rostrum.engine.redis;

import dev.rostrum.api.Limits;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Pacer;
import dev.rostrum.engine.store.RankedSet;
import dev.rostrum.engine.store.Row;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;

/**
 * The commands whose order is arbitrary: scans and random members. Owned by the engine's thread.
 */
final class BrowseCommands {
  private static final int DEFAULT_COUNT = 10;

  /** Redis returns a key this small in one step, whatever the count. */
  private static final int WHOLE_SCAN_ROWS = 128;

  private static final Glob EVERYTHING = new Glob(new byte[] {'*'});

  private record ScanOptions(Glob pattern, long count, boolean wantsSortedSets) {}

  private final Catalog catalog;
  private final Rows rows;
  private final RandomGenerator random;

  private final Pacer pacer;

  BrowseCommands(Catalog catalog, Rows rows, RandomGenerator random, Pacer pacer) {
    this.pacer = pacer;
    this.catalog = catalog;
    this.rows = rows;
    this.random = random;
  }

  void keys(Arguments args, RespWriter reply) {
    Glob pattern = new Glob(args.bytes(1));
    writeNames(
        catalog.all().stream()
            .filter(board -> board.size() > 0)
            .map(board -> board.name().toBytes())
            .filter(pattern::matches)
            .toList(),
        reply);
  }

  private static void writeNames(List<byte[]> names, RespWriter reply) {
    reply.array(names.size());
    for (byte[] name : names) {
      reply.bulk(name);
      reply.checkSize();
    }
  }

  void scanKeys(Arguments args, RespWriter reply) {
    Board board = catalog.scanFrom(cursor(args, 1));
    ScanOptions options = scanOptions(args, 2);
    List<byte[]> names = new ArrayList<>();
    long next = 0;
    // Names with one cursor go out together, and so does the cursor 0, which would mean the end.
    for (long seen = 0, last = 0;
        board != null && next == 0;
        seen++, board = catalog.scanAfter(board)) {
      byte[] name = board.name().toBytes();
      if (seen >= options.count() && board.cursor() != last) {
        next = board.cursor();
      } else if (options.wantsSortedSets()
          && (board.isKey || board.size() > 0)
          && board.deadline() >= catalog.loggedMillis()
          && (options.pattern() == EVERYTHING || options.pattern().matches(name))) {
        names.add(name);
      }
      last = board.cursor();
    }
    reply.array(2);
    reply.bulk(Long.toString(next));
    writeNames(names, reply);
  }

  /** The cursor is a position among the members' hashes, which no change of score or size moves. */
  void scanMembers(Arguments args, RespWriter reply) {
    long from = Math.min(cursor(args, 2), RankedSet.TAGS);
    Board board = catalog.find(args.key(1));
    ScanOptions options = scanOptions(args, board.size() == 0 ? args.count() : 3);
    RespWriter found = new RespWriter(new WireWriter());
    long[] seenAndFound = new long[2];
    Row row = new Row();
    while (from < RankedSet.TAGS && seenAndFound[0] < options.count()) {
      // The hashes are spread evenly, so this step holds about the members still wanted.
      double share = 1.25 * (options.count() - seenAndFound[0]) / Math.max(1, board.size());
      long to =
          board.size() <= WHOLE_SCAN_ROWS
              ? RankedSet.TAGS
              : (long) Math.min(RankedSet.TAGS, from + 1 + share * RankedSet.TAGS);
      for (RankedSet set : board.sets) {
        to = Math.min(to, set.endOfScanStep(from));
      }
      for (RankedSet set : board.sets) {
        set.scan(
            from,
            to,
            place -> {
              set.load(place, row);
              seenAndFound[0]++;
              pacer.did(1);
              if (options.pattern() == EVERYTHING
                  || options.pattern().matches(row.player.toBytes())) {
                Rows.writeRow(board, row, Rows.Shape.FLAT, found);
                found.checkSize();
                seenAndFound[1]++;
              }
            });
      }
      from = to;
    }
    reply.array(2);
    reply.bulk(Long.toString(from % RankedSet.TAGS));
    Rows.beginArray(seenAndFound[1], Rows.Shape.FLAT, reply);
    reply.out().writeRaw(found.out().array(), 0, found.out().size());
    reply.checkSize();
  }

  private static long cursor(Arguments args, int index) {
    try {
      long cursor = Long.parseUnsignedLong(args.text(index));
      return cursor < 0 ? Long.MAX_VALUE : cursor;
    } catch (NumberFormatException e) {
      throw RedisErrors.of("invalid cursor");
    }
  }

  private static ScanOptions scanOptions(Arguments args, int first) {
    Glob pattern = EVERYTHING;
    long count = DEFAULT_COUNT;
    boolean wantsSortedSets = true;
    for (int i = first; i < args.count(); i += 2) {
      RedisErrors.checkSyntax(i + 1 < args.count());
      if (args.is(i, "MATCH")) {
        pattern = new Glob(args.bytes(i + 1));
      } else if (args.is(i, "COUNT")) {
        count = args.integer(i + 1);
        RedisErrors.checkSyntax(count >= 1);
      } else {
        RedisErrors.checkSyntax(first == 2 && args.is(i, "TYPE"));
        wantsSortedSets = args.is(i + 1, "ZSET");
      }
    }
    return new ScanOptions(pattern, count, wantsSortedSets);
  }

  void randomMembers(Arguments args, RespWriter reply) {
    Board board = catalog.find(args.key(1));
    long size = board.size();
    if (args.count() == 2) {
      if (size == 0) {
        reply.nullValue();
      } else {
        reply.member(rows.at(board, random.nextLong(size)).player);
        reply.checkSize();
      }
      return;
    }
    long count = args.integer(2);
    boolean withScores = args.count() > 3;
    RedisErrors.checkSyntax(!withScores || (args.count() == 4 && args.is(3, "WITHSCORES")));
    Rows.Shape shape = Rows.Shape.of(withScores, reply);
    if (count >= size || size == 0) {
      rows.writeArray(Span.all(board), shape, reply);
      return;
    }
    RedisErrors.check(count >= -Limits.MAX_COMMAND_ARGUMENTS, "value is out of range");
    Rows.beginArray(Math.abs(count), shape, reply);
    Set<Long> taken = new HashSet<>();
    for (long left = Math.abs(count); left > 0; left--) {
      // Floyd's sampling: each draw takes a new position, so none is wasted.
      long position = random.nextLong(count < 0 ? size : size - left + 1);
      if (count > 0 && !taken.add(position)) {
        position = size - left;
        taken.add(position);
      }
      Rows.writeRow(board, rows.at(board, position), shape, reply);
      pacer.did(1);
      reply.checkSize();
    }
  }
}
