package dev.rostrum.engine;

import dev.rostrum.api.PlayerId;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.redis.RedisCommand;
import dev.rostrum.engine.store.Prefetcher;
import dev.rostrum.engine.store.Probe;
import dev.rostrum.engine.store.RankedSet;
import java.util.stream.Stream;

/**
 * Looks ahead for requests for deep pages, and fetches their rows together so that the cache misses
 * overlap. It only guesses: the requests run later, as usual. Owned by the engine's thread.
 */
final class PageStager {
  private static final int WINDOW = 32;
  private static final int USUAL_ROWS = 21;

  /** A smaller board is likely to be in the processor's cache. */
  private static final int MIN_PLAYERS = 100_000;

  private final Catalog catalog;
  private final Prefetcher prefetcher;
  private final Probe[] probes = Stream.generate(Probe::new).limit(WINDOW).toArray(Probe[]::new);
  private final int[] positions = new int[WINDOW];
  private final WireReader body = new WireReader(new byte[0], 0, 0);
  private final BoardName name = new BoardName(new byte[0]);

  PageStager(Catalog catalog) {
    this.catalog = catalog;
    this.prefetcher = new Prefetcher(catalog.arena.memory);
  }

  static boolean asksForPage(byte[] frames, int frame) {
    int code = Frames.code(frames, frame);
    return !Frames.isRedis(frames, frame)
        ? code == Opcode.PAGE.code()
        : code == RedisCommand.ZREVRANGE.code || code == RedisCommand.ZRANGE.code;
  }

  /** Stages the pages of the first frame's board, and returns how far it has looked. */
  int stage(byte[] frames, int from, int to) {
    int end = from;
    for (int seen = 0; seen < WINDOW && end < to; seen++) {
      end += Frames.length(frames, end);
    }
    try {
      Board board = catalog.peek(readName(frames, from));
      if (board != null && board.sets.length == 1 && board.size() >= MIN_PLAYERS) {
        fetch(board.sets[0], gather(board, frames, from, end));
      }
    } catch (RostrumException malformed) {
      return end; // the request itself will say what is wrong
    }
    return end;
  }

  private BoardName readName(byte[] frames, int frame) {
    body.wrap(frames, frame + Frames.HEADER_BYTES, frame + Frames.length(frames, frame));
    int length = body.readLength();
    return name.pointAt(frames, body.skip(length), length);
  }

  private int gather(Board board, byte[] frames, int from, int to) {
    int count = 0;
    for (int frame = from; frame < to; frame += Frames.length(frames, frame)) {
      if (asksForPage(frames, frame) && readName(frames, frame).equals(board.name())) {
        long position = readPosition(board, frames, frame);
        if (position > 0 && position < board.size()) {
          positions[count++] = (int) position;
        } else if (count == 0) { // top pages come in runs, and need no staging
          break;
        }
      }
    }
    return count;
  }

  private long readPosition(Board board, byte[] frames, int frame) {
    if (!Frames.isRedis(frames, frame)) {
      return body.readLong() - 1;
    }
    int length = body.readLength();
    long start = PlayerId.parseNumber(frames, body.skip(length), length);
    boolean descending = Frames.code(frames, frame) == RedisCommand.ZREVRANGE.code;
    return descending == board.isHighFirst() ? start : board.size() - USUAL_ROWS - start;
  }

  private void fetch(RankedSet set, int count) {
    for (int step = 0; step < Probe.PAGE_STEPS && count > 1; step++) {
      for (int i = 0; i < count; i++) {
        probes[i].stepTowardsPage(step, set, positions[i], USUAL_ROWS, prefetcher);
      }
      prefetcher.fetch();
    }
  }
}
