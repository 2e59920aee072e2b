package dev.rostrum.engine.store;

import static dev.rostrum.api.wire.LittleEndian.getInt;
import static dev.rostrum.api.wire.LittleEndian.putInt;

/**
 * The pages that hold every row of every board, handed out in slabs of 64 KB.
 *
 * <p>An address is an {@code int} that counts 64-byte lines, which reaches 128 GB. The collector
 * sees only a few large arrays without references, so its work does not grow with the players.
 *
 * <pre>
 *  page  | notes: an int per slab and field | slab | slab | ... | 8 spare bytes |
 * </pre>
 *
 * Any thread may take or return a slab. A slab's bytes and notes belong to whoever took it.
 */
public final class Memory {
  static final int NONE = 0;
  static final int LINE_SHIFT = 6;
  static final int LINE_BYTES = 1 << LINE_SHIFT;
  static final int SLAB_LINES = 1 << 10;
  static final int SLAB_BYTES = SLAB_LINES * LINE_BYTES;

  private static final int PAGE_SHIFT = 17;
  private static final int PAGE_LINES = 1 << PAGE_SHIFT;
  private static final int MAX_PAGES = 1 << (Integer.SIZE - 1 - PAGE_SHIFT);

  /** One short of 8 MB, so that a page and its notes fill whole regions of the heap. */
  private static final int MAX_PAGE_SLABS = PAGE_LINES / SLAB_LINES - 1;

  private static final int NOTE_FIELD_BYTES = 512;

  /** With the array's 16-byte header, this puts a large page's lines on cache lines. */
  private static final int FIRST_LINE = 4096 - 16;

  private final byte[][] pages = new byte[MAX_PAGES][];
  private final IntStack freeSlabs = new IntStack();
  private int lastPage;
  private volatile long bytesInUse;

  byte[] page(int address) {
    return pages[(address >>> PAGE_SHIFT) & (MAX_PAGES - 1)];
  }

  /** Returns where an address lies in its {@link #page}. */
  static int offset(int address) {
    return ((address & (PAGE_LINES - 1)) << LINE_SHIFT) + FIRST_LINE;
  }

  static int slabOf(int address) {
    return address & -SLAB_LINES;
  }

  int readInt(int address, int field) {
    return getInt(page(address), offset(address) + field);
  }

  void writeInt(int address, int field, int value) {
    putInt(page(address), offset(address) + field, value);
  }

  /** Returns one of the seven notes on the slab that holds an address. */
  int note(int address, int field) {
    return getInt(page(address), noteOffset(address, field));
  }

  void setNote(int address, int field, int value) {
    putInt(page(address), noteOffset(address, field), value);
  }

  private static int noteOffset(int address, int field) {
    return field * NOTE_FIELD_BYTES + (address & (PAGE_LINES - 1)) / SLAB_LINES * Integer.BYTES;
  }

  /** Returns a slab with arbitrary content. */
  synchronized int takeSlab() {
    if (freeSlabs.isEmpty()) {
      addPage();
    }
    account(SLAB_BYTES);
    return freeSlabs.pop();
  }

  synchronized void returnSlab(int slab) {
    account(-SLAB_BYTES);
    freeSlabs.push(slab);
  }

  /** Counts bytes that are held outside the pages, or no longer are. */
  public synchronized void account(long bytes) {
    bytesInUse = bytesInUse + bytes;
  }

  /** Returns the bytes in slabs that hold something, and those accounted for. */
  public long bytesInUse() {
    return bytesInUse;
  }

  /** Returns the bytes in slabs that hold nothing. */
  public synchronized long bytesSpare() {
    return (long) freeSlabs.size() * SLAB_BYTES;
  }

  private void addPage() {
    if (lastPage == MAX_PAGES - 1) {
      throw new IllegalStateException("the engine's 128 GB of addresses are used up");
    }
    int page = ++lastPage; // page 0 stays empty, so that no address is NONE
    int slabs = page < 4 ? (8 << page) - 1 : MAX_PAGE_SLABS;
    pages[page] = new byte[FIRST_LINE + slabs * SLAB_BYTES + Long.BYTES];
    for (int slab = slabs - 1; slab >= 0; slab--) {
      freeSlabs.push((page << PAGE_SHIFT) + slab * SLAB_LINES);
    }
  }
}
