package dev.rostrum.engine;

import static dev.rostrum.api.wire.LittleEndian.putInt;
import static dev.rostrum.api.wire.LittleEndian.putLong;

import dev.rostrum.api.Limits;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.board.Catalog;
import dev.rostrum.engine.board.FrozenView;
import dev.rostrum.engine.board.Merge;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** Hands out frozen boards and frozen images, a page at a time. Owned by the engine's thread. */
final class Exports {
  private final Catalog catalog;
  private final Merge merge;
  private final Cursors<Export> boards;
  private final Cursors<Image> images;
  private final WireWriter chunk = new WireWriter();

  private static final class Export {
    final FrozenView view;
    final Entries entries = new Entries();
    long rowsSent;

    Export(FrozenView view) {
      this.view = view;
      entries.begin(1);
    }
  }

  Exports(Catalog catalog, Merge merge, RandomGenerator random) {
    this.catalog = catalog;
    this.merge = merge;
    this.boards =
        new Cursors<>("export", Limits.MAX_OPEN_EXPORTS, random, export -> export.view.close());
    this.images = new Cursors<>("backup", Limits.MAX_OPEN_BACKUPS, random, Image::close);
  }

  void nextRows(WireReader in, long clock, WireWriter out) {
    WireReader name = new WireReader(in.array(), in.position(), in.position() + in.remaining());
    in.skip(in.readLength());
    long cursor = in.readLong();
    int limit = RangeCommands.readLimit(in);
    Export export =
        boards.take(cursor, () -> new Export(new FrozenView(catalog.arena, catalog.read(name))));

    try {
      writeRows(export, limit, clock, out);
    } catch (RostrumException unreadableArchive) {
      export.view.close();
      throw unreadableArchive;
    }
  }

  private void writeRows(Export export, int limit, long clock, WireWriter out) {
    int cursorField = out.claim(Long.BYTES);
    out.writeLong(export.view.size);
    long rowsBefore = export.rowsSent;
    out.writeLong(rowsBefore + 1);
    int countField = out.claim(Integer.BYTES);
    int type = Entries.typeOfPage(export.view.board);
    out.writeByte(type);
    boolean more =
        export.view.read(
            merge,
            limit,
            row -> {
              export.entries.writeNext(export.view.board, type, row, export.rowsSent++, out);
              return out.size() - cursorField < Limits.MAX_FRAME_BYTES - 2 * Limits.MAX_MEMBER_BYTES
                  && !out.exceedsSoftLimit();
            });
    putLong(out.array(), cursorField, more ? boards.keep(export, clock) : 0);
    putInt(out.array(), countField, (int) (export.rowsSent - rowsBefore));
  }

  void nextChunk(WireReader in, Supplier<Image> freeze, long clock, WireWriter out) {
    long cursor = in.readLong();
    in.requireEnd();
    Image image = images.take(cursor, freeze);
    try {
      out.writeLong(image.writeChunk(chunk) ? images.keep(image, clock) : 0);
      out.writeRaw(chunk.array(), 0, chunk.size());
    } catch (RostrumException unreadableArchive) {
      image.close();
      throw unreadableArchive;
    } finally {
      chunk.reset();
    }
  }

  boolean areOpen() {
    return !boards.isEmpty() || !images.isEmpty();
  }

  void closeAll() {
    boards.closeAll();
    images.closeAll();
  }

  void closeIdle(long clock) {
    boards.closeIdle(clock);
    images.closeIdle(clock);
  }
}
