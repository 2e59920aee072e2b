package dev.rostrum.engine.archive;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.Ties;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.store.Partition;
import dev.rostrum.engine.store.Place;
import dev.rostrum.engine.store.Player;
import dev.rostrum.engine.store.Prefetcher;
import dev.rostrum.engine.store.Probe;
import dev.rostrum.engine.store.RankedSet;
import dev.rostrum.engine.store.Row;
import dev.rostrum.engine.store.RowOrder;
import dev.rostrum.engine.store.Tail;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A sealed period as a read-only {@link RankedSet}, so that every read works on it unchanged. A
 * place is a position plus one. The rows come a block at a time, from memory at first and then from
 * an archive. A read that the disk fails throws {@link RostrumException}.
 *
 * <p>An erased player's row keeps its place and scores, loses its metadata, and is named {@code
 * erased:ROW}. That shows at once, and the archive follows in a purge.
 *
 * <p>Owned by the engine's thread, for reads too.
 */
public final class SealedSet extends RankedSet {
  /** The period that it belongs to. */
  public interface Owner {
    String name();

    /** Deletes the period. */
    void forget();
  }

  /** What is known of the rows without reading them. */
  public record Totals(int size, boolean hasTails, BigInteger sumOfScoreWords) {}

  public static final String ANONYMOUS = "erased:";

  final BoardSettings settings;
  final Owner owner;
  public final Totals totals;

  @Nullable Archive archive;

  /** The erasures that are not in the rows, or came before the seal. */
  long cleanThrough;

  private final Archives archives;
  private final RowOrder rowOrder;
  private @Nullable SealedRows rows;
  private String checksum = "";

  /** The positions to anonymise as they are read, for the erasures up to a number. */
  private final NavigableSet<Integer> masked = new TreeSet<>();

  private long maskedThrough;

  /**
   * Takes over rows that are in memory. Without any, {@link #load(WireReader)} must name an
   * archive.
   */
  public SealedSet(
      Archives archives,
      Owner owner,
      Partition partition,
      BoardSettings settings,
      RowOrder order,
      Totals totals,
      @Nullable SealedRows rows) {
    super(partition, order);
    this.archives = archives;
    this.owner = owner;
    this.settings = settings;
    this.rowOrder = order;
    this.totals = totals;
    this.rows = rows;
    this.cleanThrough = archives.erased.total();
    this.maskedThrough = cleanThrough;
    archives.add(this);
  }

  String name() {
    return owner.name();
  }

  public boolean isArchived() {
    return archive != null;
  }

  /** Returns nothing until it is archived. */
  public String checksum() {
    return checksum;
  }

  /** Reads every row, unless it is archived. */
  public String computeChecksum() {
    try {
      return archive != null
          ? checksum
          : new ArchiveJob(archives, this, 0)
              .copy(Shelf.NOWHERE.create(0), Runnable::run)
              .checksum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean moveTo(Archive newArchive, String checksumOfRows, long erasures) {
    SealedRows reader = new ArchiveReader(archives, newArchive, size());
    if (rows == null) {
      reader.release();
      return false;
    }
    rows.release();
    rows = reader;
    checksum = archive == null ? checksumOfRows : checksum;
    if (archive != null && erasures == maskedThrough) {
      masked.clear();
    }
    archive = newArchive;
    cleanThrough = erasures;
    return true;
  }

  public void discard() {
    archives.remove(this);
    if (rows != null) {
      rows.release();
    }
    rows = null;
  }

  public void write(WireWriter out) {
    out.writeLong(cleanThrough);
    out.writeBoolean(archive != null);
    if (archive != null) {
      archive.write(out);
      out.writeText(checksum);
    }
  }

  public void load(WireReader in) {
    cleanThrough = in.readLong();
    maskedThrough = cleanThrough;
    if (in.readBoolean()) {
      archive = Archive.read(in);
      checksum = in.readText();
      rows = new ArchiveReader(archives, archive, size());
      archives.ended(this);
    }
  }

  private SealedRows rows() {
    if (rows == null) {
      throw ErrorCode.NO_SUCH_BOARD.exception("period '%s' has been deleted", name());
    }
    return rows;
  }

  /** Looks for those erased since the last look, and returns whether any row is masked. */
  boolean findErased() {
    for (; maskedThrough < archives.erased.total(); maskedThrough++) {
      byte[] id = archives.erased.get(maskedThrough);
      Player player = new Player();
      player.setText(id, 0, id.length);
      int position = positionOf(player);
      if (position >= 0) {
        masked.add(position);
        archives.cachedSet = null;
      }
    }
    return !masked.isEmpty();
  }

  private int positionOf(Player player) {
    Row row = new Row();
    Player sought = new Player(); // the search has a hash of its own
    sought.copyFrom(player);
    return rows()
        .find(
            sought,
            position -> {
              cachedBlock(position).load(position % Block.ROWS, row);
              return row.player.compareText(player) == 0;
            });
  }

  void read(int number, boolean anonymise, Block into) {
    into.reset(number, size());
    if (!anonymise || masked.subSet(number * Block.ROWS, (number + 1) * Block.ROWS).isEmpty()) {
      rows().read(number, into);
      return;
    }
    Block original = new Block();
    read(number, false, original);
    Row row = new Row();
    for (int i = 0; i < original.count(); i++) {
      original.load(i, row);
      if (masked.contains(number * Block.ROWS + i)) {
        row.player.setText(new byte[0], 0, 0);
        row.tail.keepColumns(rowOrder.extraColumns);
      }
      into.add(i, row, original.rank(i));
    }
  }

  @SuppressWarnings("ReferenceEquality") // each period is one object
  private Block cachedBlock(int position) {
    if (archives.cachedSet != this || archives.cachedNumber != position / Block.ROWS) {
      archives.cachedSet = null;
      read(position / Block.ROWS, true, archives.cached);
      archives.cachedSet = this;
      archives.cachedNumber = position / Block.ROWS;
    }
    return archives.cached;
  }

  private Block blockOf(long place) {
    findErased();
    return cachedBlock(position(place));
  }

  private int indexOf(long place) {
    return position(place) % Block.ROWS;
  }

  public long rankAt(int position) {
    return blockOf(position + 1L).rank(position % Block.ROWS);
  }

  @Override
  public int size() {
    return totals.size();
  }

  @Override
  public BigInteger sumOfScoreWords() {
    return totals.sumOfScoreWords();
  }

  @Override
  public long score(long place) {
    return blockOf(place).score(indexOf(place));
  }

  @Override
  public long time(long place) {
    return blockOf(place).time(indexOf(place));
  }

  @Override
  public void load(long place, Row into) {
    if (!loadNamed(place, into)) {
      byte[] name = (ANONYMOUS + place).getBytes(US_ASCII);
      into.player.setText(name, 0, name.length);
    }
  }

  /** Returns false for an anonymised row. */
  private boolean loadNamed(long place, Row into) {
    blockOf(place).load(indexOf(place), into);
    return into.player.textLength() > 0;
  }

  @Override
  public void loadTail(long place, Tail into) {
    Row row = new Row();
    load(place, row);
    into.copyFrom(row.tail);
  }

  @Override
  public int position(long place) {
    return (int) place - 1;
  }

  @Override
  public long select(int position) {
    return position >= size() ? Place.NOWHERE : position + 1L;
  }

  @Override
  public long next(long place) {
    return select((int) place);
  }

  @Override
  public long previous(long place) {
    return place == Place.NOWHERE ? size() : place - 1;
  }

  @Override
  public long seek(Row key) {
    return select(countBefore(key));
  }

  @Override
  public long find(Player player) {
    findErased();
    return positionOf(player) + 1L;
  }

  @Override
  public int countBefore(Row key, @Nullable Probe probe) {
    Row row = new Row();
    long place = key.player.textLength() == 0 ? Place.NOWHERE : placeByName(key.player, row);
    if (place != Place.NOWHERE && rowOrder.compareScores(row, key) == 0 && row.time == key.time) {
      return position(place); // a search could not tell it from anonymised rows that tie with it
    }
    int low = 0;
    for (int high = size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (isBefore(middle + 1L, key, row)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Finds and reads the row of a player, or an anonymised one, whose name says where it is. */
  private long placeByName(Player player, Row into) {
    byte[] id = player.toBytes();
    long place =
        player.startsWith(ANONYMOUS)
            ? PlayerId.parseNumber(id, ANONYMOUS.length(), id.length - ANONYMOUS.length())
            : 0;
    if (place <= 0 || place > size() || loadNamed(place, into)) {
      place = find(player);
      if (place != Place.NOWHERE) {
        load(place, into);
      }
    }
    return place;
  }

  /**
   * Where only its lost id could tell, an anonymised row goes with the next row that has a name.
   */
  private boolean isBefore(long place, Row key, Row row) {
    for (long at = place; at != Place.NOWHERE; at = next(at)) {
      if (loadNamed(at, row) || rowOrder.compareScores(row, key) != 0) {
        return rowOrder.compare(row, key) < 0;
      }
      if (row.time != key.time && settings.ties() != Ties.ID) {
        return row.time < key.time;
      }
    }
    return false;
  }

  @Override
  public void scan(long from, long to, LongConsumer places) {
    LongStream.range(from * size() / TAGS, to * size() / TAGS)
        .forEach(position -> places.accept(position + 1));
  }

  @Override
  public void prefetch(long place, int count, Prefetcher prefetcher) {}

  @Override
  public void prefetchIds(long place, int count, Prefetcher prefetcher) {}

  @Override
  public long estimateBytes() {
    return 0;
  }

  @Override
  public long estimateIdBytes() {
    return 0;
  }
}
