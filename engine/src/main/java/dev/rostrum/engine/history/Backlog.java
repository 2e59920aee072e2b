package dev.rostrum.engine.history;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.putInt;
import static dev.rostrum.api.wire.LittleEndian.putLong;

import dev.rostrum.api.Change;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Encoded {@link Change}s that nobody has stored yet. Their ids count from 1 in the order of the
 * log, so replay gives each the same id again, and whoever stores them can skip what it has. An
 * image holds them, so none depends on a log that has been pruned.
 *
 * <p>Owned by the engine's thread.
 */
public final class Backlog {
  private static final int CHUNK_BYTES = 64 << 10;

  /** How much {@link #spillIfLarge} lets accumulate in the heap. */
  private static final int SPILL_BYTES = 4 << 20;

  /** Consecutive changes, each after its length in four bytes. The bytes never change. */
  public static final class Chunk {
    private final long first;
    private final long last;
    private final int byteCount;
    private final Supplier<byte[]> content;
    private final boolean spilled;

    public Chunk(long first, long last, byte[] bytes) {
      this(first, last, bytes.length, () -> bytes, false);
    }

    private Chunk(long first, long last, int byteCount, Supplier<byte[]> content, boolean spilled) {
      this.first = first;
      this.last = last;
      this.byteCount = byteCount;
      this.content = content;
      this.spilled = spilled;
    }

    public long first() {
      return first;
    }

    public long last() {
      return last;
    }

    public boolean isSpilled() {
      return spilled;
    }

    public byte[] bytes() {
      return content.get();
    }
  }

  /** Moves changes out of the heap. The engine does no I/O, so its owner supplies this. */
  public interface Spiller {
    /**
     * Passes what it could write of {@code chunks} to {@link Backlog#storedThrough} or {@link
     * Backlog#replaceContent}. The rest stays in the heap, and is offered again later.
     */
    void spill(List<Chunk> chunks);

    /** Frees its resources. No chunk whose content it has replaced may be read afterwards. */
    default void close() {}
  }

  private Spiller spiller = unused -> {};
  private long bytesSinceSpill;

  private final NavigableMap<Long, Chunk> chunksByLastId = new TreeMap<>();
  private final WireWriter open = new WireWriter();
  private long chunkBytes;
  private long count;
  private long firstOpen = 1;

  /** Without anyone to store them, changes are only counted. */
  private long stored = Long.MAX_VALUE;

  /** The changes of other requests during a long command, which the log has before them. */
  private final WireWriter deferred = new WireWriter();

  private boolean deferring;
  private boolean tentative;

  public long count() {
    return count;
  }

  public long bytes() {
    return chunkBytes + open.size() + deferred.size();
  }

  /** Begins a change with its length and id, and returns where the rest goes. */
  public WireWriter begin() {
    WireWriter out = target();
    out.claim(Integer.BYTES + Long.BYTES);
    return out;
  }

  private WireWriter target() {
    return deferring ? deferred : open;
  }

  /** Returns where the next change will begin. */
  public int position() {
    return target().size();
  }

  public void end(int start) {
    putInt(target().array(), start, position() - start - Integer.BYTES);
    if (!deferring && !tentative) {
      number(start);
    }
  }

  private void number(int from) {
    for (int at = from; at < open.size(); at += Integer.BYTES + getInt(open.array(), at)) {
      putLong(open.array(), at + Integer.BYTES, ++count);
    }
    if (open.size() >= CHUNK_BYTES) {
      closeChunks();
    }
  }

  /** Begins the changes of an all-or-nothing request, and returns what {@link #settle} needs. */
  public int mark() {
    tentative = true;
    return position();
  }

  public void settle(int mark, boolean keep) {
    tentative = false;
    if (!keep) {
      target().truncate(mark);
    } else if (!deferring) {
      number(mark);
    }
  }

  /** Says whether the changes from now on are those of others, during a long command's pause. */
  public void defer(boolean others) {
    deferring = others;
  }

  /** Whether a long command has paused, so that its changes are only partly here. */
  public boolean isDeferring() {
    return deferring;
  }

  /** Returns how many changes will get their ids once the long command has ended. */
  public int countDeferred() {
    int changes = 0;
    for (int at = 0; at < deferred.size(); at += Integer.BYTES + getInt(deferred.array(), at)) {
      changes++;
    }
    return changes;
  }

  public void longCommandEnded() {
    int from = open.size();
    open.writeRaw(deferred.array(), 0, deferred.size());
    deferred.reset();
    number(from);
  }

  private void closeChunks() {
    for (int from = 0, to = 0; from < open.size(); from = to) {
      long first = firstOpen;
      for (; to < open.size() && to - from < CHUNK_BYTES; firstOpen++) {
        to += Integer.BYTES + getInt(open.array(), to);
      }
      add(new Chunk(first, firstOpen - 1, Arrays.copyOfRange(open.array(), from, to)));
    }
    open.reset();
  }

  private void add(Chunk chunk) {
    if (chunk.last() > stored) {
      put(chunk);
    }
  }

  private void put(Chunk chunk) {
    chunksByLastId.put(chunk.last(), chunk);
    chunkBytes += chunk.byteCount;
    bytesSinceSpill += chunk.byteCount;
  }

  /** Sets the spiller, and returns the previous one. */
  public Spiller replaceSpiller(Spiller newSpiller) {
    Spiller previous = spiller;
    spiller = newSpiller;
    return previous;
  }

  /**
   * Bounds the heap that one request's changes take. It can block on the disk, so only requests
   * that record a row for each entry of a board call it, between rows.
   */
  public void spillIfLarge() {
    if (bytesSinceSpill >= SPILL_BYTES) {
      bytesSinceSpill = 0;
      spiller.spill(List.copyOf(chunksByLastId.values()));
    }
  }

  /** Releases the bytes of {@code chunk}, which {@code content} returns from now on. */
  public void replaceContent(Chunk chunk, Supplier<byte[]> content) {
    chunksByLastId.replace(
        chunk.last, new Chunk(chunk.first, chunk.last, chunk.byteCount, content, true));
  }

  public boolean hasSpilledChunks() {
    return chunksByLastId.values().stream().anyMatch(Chunk::isSpilled);
  }

  /** Returns all that is waiting. The first chunk may begin with changes that are stored. */
  public List<Chunk> waiting() {
    closeChunks();
    return List.copyOf(chunksByLastId.values());
  }

  /** Forgets the changes up to an id, present and future, and keeps all later ones. */
  public void storedThrough(long id) {
    stored = id;
    while (!chunksByLastId.isEmpty() && chunksByLastId.firstKey() <= id) {
      chunkBytes -= chunksByLastId.pollFirstEntry().getValue().byteCount;
    }
    bytesSinceSpill = Math.min(bytesSinceSpill, chunkBytes);
  }

  /** Makes sure that no later change gets an id that one from a lost part of the log has had. */
  public void skipPastStored() {
    closeChunks();
    skipTo(Math.max(count, stored));
  }

  public void skipTo(long newCount) {
    count = newCount;
    firstOpen = count + 1;
  }

  public void load(WireReader record) {
    put(new Chunk(record.readLong(), record.readLong(), record.readBytes()));
    spillIfLarge();
  }
}
