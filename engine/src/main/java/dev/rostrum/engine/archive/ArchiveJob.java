package dev.rostrum.engine.archive;

import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/**
 * Moves one sealed period to the shelf, or writes its archive again without erased players. The
 * rows are taken in slices on the engine's thread, and the rest of the work is the caller's.
 */
public final class ArchiveJob {
  private static final int BLOCKS_PER_SLICE = 32;

  private final Archives archives;
  private final SealedSet set;
  private final long seed;
  private final WireWriter slice = new WireWriter();
  private final Block block = new Block();

  /** The erasures that the new archive has taken in. */
  private long cleanThrough;

  ArchiveJob(Archives archives, SealedSet set, long seed) {
    this.archives = archives;
    this.set = set;
    this.seed = seed;
  }

  /** After a failure the job will be offered again. */
  public void run(Executor engineThread) throws IOException {
    try {
      if (on(engineThread, this::begin)) {
        try (Shelf.Draft draft = archives.shelf.create(0)) {
          ArchiveWriter writer = copy(draft, engineThread);
          Archive archive = writer.finish(() -> on(engineThread, () -> true));
          String checksum = writer.checksum();
          on(engineThread, () -> set.moveTo(archive, checksum, cleanThrough));
        }
      }
      on(engineThread, () -> archives.ended(set));
    } catch (IOException | RostrumException e) {
      if (on(
          engineThread, () -> archives.ended(set))) { // else the period has been deleted meanwhile
        throw new IOException("cannot archive " + set.name() + ": " + e.getMessage(), e);
      }
    }
  }

  private static boolean on(Executor engineThread, BooleanSupplier step) {
    try {
      return CompletableFuture.supplyAsync(step::getAsBoolean, engineThread).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RostrumException cause ? cause : e;
    }
  }

  /**
   * Returns whether there is anything to write. The first archive is of the rows as sealed, as the
   * checksum is.
   */
  private boolean begin() {
    boolean isStale = set.archive == null || set.findErased();
    cleanThrough = set.archive == null ? set.cleanThrough : archives.erased.total();
    set.cleanThrough = isStale ? set.cleanThrough : cleanThrough;
    return isStale;
  }

  ArchiveWriter copy(Shelf.Draft draft, Executor engineThread) throws IOException {
    ArchiveWriter writer = new ArchiveWriter(draft, set.settings, set.size(), seed);
    for (int done = 0; done < Block.blocksFor(set.size()); done += BLOCKS_PER_SLICE) {
      int first = done;
      on(engineThread, () -> takeSlice(first));
      for (WireReader in = slice.reader(); in.remaining() > 0; ) {
        int length = in.readInt();
        writer.addBlock(in.array(), in.skip(length), length);
      }
    }
    return writer;
  }

  private boolean takeSlice(int first) {
    slice.truncate(0);
    for (int number = first;
        number < Math.min(first + BLOCKS_PER_SLICE, Block.blocksFor(set.size()));
        number++) {
      set.read(number, set.archive != null, block);
      slice.writeInt(block.bytes.size());
      slice.writeRaw(block.bytes.array(), 0, block.bytes.size());
    }
    return true;
  }
}
