package dev.rostrum.engine.redis;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.BoardName;
import dev.rostrum.engine.board.Catalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * The keys that clients watch, and whether they have changed since. A single node does not store
 * this: see {@link #restate} for how replay agrees all the same. In a cluster every node follows
 * every watch, and images hold them. Owned by the engine's thread.
 */
public final class Watches {
  private static final class Watch {
    final Set<BoardName> keys = new HashSet<>();

    /** The transaction fails after this time: a key's deadline, or the least once one changes. */
    long goodUntil = Board.NEVER;
  }

  private final Catalog catalog;
  private final Map<Long, Watch> byClient = new HashMap<>();
  private final Map<BoardName, Set<Watch>> byKey = new HashMap<>();

  public Watches(Catalog catalog) {
    this.catalog = catalog;
    catalog.onChange(this::changed);
  }

  private void changed(BoardName key) {
    Set<Watch> spoiled = byKey.isEmpty() ? null : byKey.remove(key);
    if (spoiled != null) {
      spoiled.forEach(watch -> watch.goodUntil = Long.MIN_VALUE);
    }
  }

  void watch(WireReader body) {
    Watch watch = byClient.computeIfAbsent(body.readLong(), client -> new Watch());
    while (body.remaining() > 0) {
      BoardName key = new BoardName(body.readBytes());
      Board board = catalog.find(key);
      watch.goodUntil = Math.min(watch.goodUntil, board.root().deadline());
      add(watch, board.series() == null ? key : board.root().name());
    }
  }

  private void add(Watch watch, BoardName key) {
    watch.keys.add(key);
    byKey.computeIfAbsent(key, name -> new HashSet<>()).add(watch);
  }

  /** Ends a client's watch, and returns whether nothing that it watched has changed. */
  boolean end(long client) {
    Watch watch = byClient.remove(client);
    if (watch == null) {
      return true;
    }
    for (BoardName key : watch.keys) {
      byKey.computeIfPresent(key, (name, all) -> all.remove(watch) && all.isEmpty() ? null : all);
    }
    return watch.goodUntil >= catalog.loggedMillis();
  }

  /**
   * Writes a client's watch as a command to log ahead of the batch that holds its EXEC. It changes
   * nothing now, and gives replay the same watch for the writes of that batch to spoil.
   */
  void restate(long client, WireWriter out) {
    Watch watch = requireNonNull(byClient.get(client));
    int frame = RedisCommand.RESTATE_WATCH.begin(out, Frames.RESP2);
    out.writeLong(client);
    out.writeLong(watch.goodUntil);
    watch.keys.forEach(key -> out.writeBytes(key.toBytes()));
    Frames.end(out, frame);
  }

  /** Returns records of an image, each a type and then what {@link #restore} reads. */
  public Iterator<byte[]> freeze(int type) {
    List<byte[]> records = new ArrayList<>();
    WireWriter body = new WireWriter();
    WireWriter record = new WireWriter();
    byClient.forEach(
        (client, watch) -> {
          for (BoardName key : watch.keys) {
            body.truncate(0);
            body.writeLong(client);
            body.writeLong(watch.goodUntil);
            body.writeBytes(key.toBytes());
            record.truncate(0);
            record.writeByte(type);
            record.writeBytes(body.toByteArray());
            records.add(record.toByteArray());
          }
        });
    return records.iterator();
  }

  public void forget(LongPredicate clients) {
    byClient.keySet().stream().filter(clients::test).toList().forEach(this::end);
  }

  public void restore(WireReader body) {
    Watch watch = byClient.computeIfAbsent(body.readLong(), client -> new Watch());
    watch.goodUntil = body.readLong();
    while (body.remaining() > 0) {
      add(watch, new BoardName(body.readBytes()));
    }
  }
}
