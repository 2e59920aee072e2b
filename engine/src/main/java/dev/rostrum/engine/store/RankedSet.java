package dev.rostrum.engine.store;

import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One row per player: a {@link SkipList} joined to a {@link PlayerIndex}. A set that fits one leaf
 * has no index. Players must have been hashed by the partition's {@link PlayerHasher}.
 *
 * <p>Any thread may read while nobody writes.
 */
public class RankedSet extends SkipList {
  /** A scan goes through the players by the tags of their hashes, from 0 up to this. */
  public static final long TAGS = 1L << Integer.SIZE;

  private static final int SAMPLED_LEAVES = 32;
  private static final int SAMPLED_ROWS = 256;

  private @Nullable PlayerIndex index;

  public RankedSet(Partition partition, RowOrder order) {
    super(partition, order);
  }

  @Nullable PlayerIndex index() {
    return index;
  }

  public PlayerHasher hasher() {
    return partition.hasher;
  }

  /** Returns how far one step of a scan may go from a tag. */
  public long endOfScanStep(long tag) {
    return index == null ? TAGS : index.endOfGroup(tag);
  }

  /** Passes on the place of each player whose tag is in the range of one step. */
  public void scan(long from, long to, LongConsumer places) {
    if (index != null) {
      index.scan(from, to, places);
      return;
    }
    for (int row = 0; row < size(); row++) {
      long tag =
          to - from == TAGS
              ? 0
              : Integer.toUnsignedLong(PlayerHasher.tag(partition.ids.hash(leaves.id(root, row))));
      if (tag >= from && tag < to) {
        places.accept(Place.of(root, row));
      }
    }
  }

  /** Estimates the set's memory from a sample of its leaves. */
  public long estimateBytes() {
    double perRow = 0;
    for (long sample = 0; sample < SAMPLED_LEAVES && size() > 0; sample++) {
      int leaf = Place.leaf(select((int) (sample * size() / SAMPLED_LEAVES)));
      perRow += (double) leaves.bytesOf(leaf) / leaves.count(leaf) / SAMPLED_LEAVES;
    }
    return Math.round(perRow * size()) + (index == null ? 0 : index.bytes());
  }

  /** Estimates the bytes of the ids that are not numbers, from a sample of the rows. */
  public long estimateIdBytes() {
    long samples = Math.min((size() + 15) / 16, SAMPLED_ROWS);
    long bytes = 0;
    for (long sample = 0; sample < samples; sample++) {
      long place = select((int) (sample * size() / samples));
      bytes += partition.ids.bytesOf(leaves.id(Place.leaf(place), Place.index(place)));
    }
    return bytes * size() / Math.max(1, samples);
  }

  /** Returns the player's {@link Place}. */
  public long find(Player player) {
    if (index != null) {
      return index.find(player);
    }
    int row = root == Memory.NONE ? -1 : leaves.find(root, player, 0);
    return row < 0 ? Place.NOWHERE : Place.of(root, row);
  }

  /**
   * Gives a player this row.
   *
   * @param place the player's present place, or nowhere
   * @param probe what has looked ahead at this write, if anything has
   */
  public void put(long place, Row row, @Nullable Probe probe) {
    boolean isNew = place == Place.NOWHERE;
    long id = isNew ? partition.ids.store(row) : partition.ids.withTail(removeRow(place), row.tail);
    int leaf = insertRow(row, id, probe);
    if (index != null && isNew) {
      index.add(row.player.hash(), leaf);
    } else if (index != null && leaf != Place.leaf(place)) {
      index.repoint(row.player.hash(), Place.leaf(place), leaf);
    }
    fitIndex();
  }

  public void remove(long place, Player player) {
    if (index != null) {
      index.remove(player.hash(), Place.leaf(place));
    }
    removeAt(place);
    fitIndex();
  }

  private void fitIndex() {
    if (index == null && height > 0) {
      index = new PlayerIndex(partition, size());
      RowBuffer rows = partition.rows;
      for (int leaf = Place.leaf(select(0)); leaf != Memory.NONE; leaf = leaves.next(leaf)) {
        rows.count = 0;
        leaves.unpack(leaf, rows);
        rowsMoved(rows, 0, rows.count, Memory.NONE, leaf);
      }
    }
    while (index != null && height == 0) {
      releaseIndexSegment(index);
    }
  }

  private void releaseIndexSegment(PlayerIndex doomed) {
    if (!doomed.releaseSegment()) {
      index = null;
    }
  }

  /** Rows that come from no leaf are new to the index. */
  @Override
  void rowsMoved(RowBuffer rows, int from, int to, int fromLeaf, int toLeaf) {
    if (index == null) {
      return;
    }
    Prefetcher prefetcher = partition.prefetcher;
    for (int i = from; i < to; i++) {
      partition.ids.prefetch(rows.ids[i], prefetcher);
    }
    prefetcher.fetch();
    for (int i = from; i < to; i++) {
      rows.hashes[i] = partition.ids.hash(rows.ids[i]);
      index.prefetch(rows.hashes[i], prefetcher);
    }
    prefetcher.fetch();
    for (int i = from; i < to; i++) {
      if (fromLeaf == Memory.NONE) {
        index.add(rows.hashes[i], toLeaf);
      } else {
        index.repoint(rows.hashes[i], fromLeaf, toLeaf);
      }
    }
  }

  /** Prepares an empty set for about this many calls of {@link #loadNext}. */
  public void beginLoad(int expectedSize) {
    partition.rows.count = 0;
    if (expectedSize > Leaves.MAX_ROWS) {
      index = new PlayerIndex(partition, expectedSize);
    }
  }

  /** Adds a row that follows all the others. Nothing else may use the partition until the end. */
  public void loadNext(Row row) {
    RowBuffer rows = partition.rows;
    byte fingerprint = PlayerHasher.fingerprint(row.player.hash());
    rows.insert(rows.count, row.score, row.time, partition.ids.store(row), fingerprint);
    if (isReadyToAppend(rows)) {
      flushLoad(rows);
    }
  }

  public void endLoad() {
    if (partition.rows.count > 0) {
      flushLoad(partition.rows);
    }
    fitIndex();
  }

  /** Fills an empty set from one of a single leaf, if they share a partition. */
  public boolean tryCloning(RankedSet source) {
    if (source.height > 0 || source.partition != partition) {
      return false;
    }
    RowBuffer rows = partition.rows;
    rows.count = 0;
    leaves.unpack(source.root, rows);
    for (int i = 0; i < rows.count; i++) {
      rows.ids[i] = partition.ids.copy(rows.ids[i]);
    }
    flushLoad(rows);
    return true;
  }

  private void flushLoad(RowBuffer rows) {
    rowsMoved(rows, 0, rows.count, Memory.NONE, append(rows));
    rows.count = 0;
  }

  @Override
  public boolean releaseSome() {
    if (index == null) {
      return super.releaseSome();
    }
    releaseIndexSegment(index);
    return true;
  }
}
