package dev.rostrum.engine;

import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.archive.Archive;
import dev.rostrum.engine.archive.Archives;
import dev.rostrum.engine.archive.Shelf;
import dev.rostrum.engine.board.Arena;
import dev.rostrum.engine.board.Board;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.Merge;
import dev.rostrum.engine.board.Period;
import dev.rostrum.engine.board.Stamps;
import dev.rostrum.engine.redis.Watches;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that the log determines, and so everything that an image holds. */
final class State {
  final Catalog catalog;
  final Merge merge;
  final Watches watches;
  final Stamps stamps = new Stamps();
  final Erasures erasures = new Erasures();
  final Sessions sessions = new Sessions();
  final IdempotencyKeys keys;

  /**
   * What a node of a cluster keeps in each image, and what it had kept in the one that was loaded.
   */
  @Nullable Supplier<byte[]> note;

  byte @Nullable [] loadedNote;

  LongConsumer clockAcceptedListener = nanos -> {};

  State(int partitions, long hashSeed) {
    catalog = new Catalog(new Arena(partitions, hashSeed));
    watches = new Watches(catalog);
    keys = new IdempotencyKeys(catalog.format, catalog.arena.hasher);
    merge = new Merge(2 * partitions);
  }

  long bytesInUse() {
    return catalog.arena.memory.bytesInUse() + sessions.bytes();
  }

  /** Returns a board and, if it has periods, theirs. */
  Stream<Board> withPeriods(Board board) {
    return board.isRoot()
        ? Stream.concat(
            Stream.of(board), catalog.seriesOf(board).periods().stream().map(Period::board))
        : Stream.of(board);
  }

  /** A snapshot only lists the archives; a backup holds them too. */
  Image image(boolean withArchives) {
    WireWriter stamp = new WireWriter();
    stamp.writeByte(Image.STAMP);
    stamp.writeLong(stamps.last);
    stamp.writeLong(catalog.latestMillis());
    erasures.write(stamp);
    stamp.writeLong(catalog.history.backlog.count());
    Archives archives = catalog.timetable.archives;
    List<Iterator<byte[]>> records =
        new ArrayList<>(
            List.of(
                List.of(stamp.toByteArray()).iterator(),
                sessions.freeze().iterator(),
                keys.freeze(),
                catalog.history.backlog.waiting().stream().map(Image::recordOf).iterator(),
                archives.erased.freeze(Image.ERASED_ID)));
    if (!catalog.format.isVersion1()) { // during a rolling upgrade, version 1 nodes load this image
      records.add(encodeSettings().iterator());
      records.add(erasures.freezeList());
    }
    if (note != null) {
      WireWriter record = new WireWriter();
      record.writeByte(Image.NOTE);
      record.writeBytes(note.get());
      records.add(List.of(record.toByteArray()).iterator());
      records.add(watches.freeze(Image.WATCH));
    }
    for (Archive archive : withArchives ? archives.stored() : List.<Archive>of()) {
      records.add(recordsOf(archive, archives.shelf()));
    }
    return new Image(this, catalog.all(), records, false);
  }

  private List<byte[]> encodeSettings() {
    List<byte[]> records = new ArrayList<>();
    records.add(
        Image.encodeRecord(
            Image.SETTINGS,
            out -> {
              out.writeLong(catalog.format.getUpgradedAtMillis());
              keys.writeWindow(out);
            }));
    for (SystemRequests.SetZoneRules zone : catalog.timetable.zones.listStored()) {
      records.add(Image.encodeRecord(Image.ZONE_RULES, zone::writeBody));
    }
    catalog
        .timetable
        .gaps
        .copy()
        .forEach(
            (end, start) ->
                records.add(
                    Image.encodeRecord(
                        Image.TIME_GAP,
                        out -> {
                          out.writeLong(start);
                          out.writeLong(end);
                        })));
    return records;
  }

  private static Iterator<byte[]> recordsOf(Archive archive, Shelf shelf) {
    Iterator<byte[]> pieces = archive.pieces(shelf);
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return pieces.hasNext();
      }

      @Override
      public byte[] next() {
        WireWriter out = new WireWriter();
        out.writeByte(Image.ARCHIVE_BYTES);
        out.writeLong(archive.id());
        out.writeBytes(pieces.next());
        out.writeBoolean(pieces.hasNext());
        return out.toByteArray();
      }
    };
  }

  /** Hashes an image that has only the boards, in the order of their names. */
  String digest() {
    MessageDigest digest = Sha256.newDigest();
    List<Board> sorted = catalog.all().stream().sorted(Comparator.comparing(Board::name)).toList();
    sorted.stream().filter(Board::isRoot).forEach(catalog::seriesOf);
    WireWriter chunk = new WireWriter();
    try (Image image = new Image(this, sorted, List.of(), true)) {
      for (boolean more = true; more; chunk.truncate(0)) {
        more = image.writeChunk(chunk);
        digest.update(chunk.array(), 0, chunk.size());
      }
    }
    return HexFormat.of().formatHex(digest.digest());
  }
}
