package dev.rostrum.persistence;

import java.io.IOException;
import java.io.SyncFailedException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A disk that knows what a power cut would leave. The real files stand for the page cache, since
 * Chronicle Map has to map them; beside them it keeps what each sync has made durable.
 */
final class FakeDisk extends Disk {
  private static final int SECTOR = 512;

  /** Ends the simulated process: no later step of it reaches the disk. */
  static final class Crash extends Error {
    private static final long serialVersionUID = 1L;
  }

  private static final class Inode {
    byte[] cached = {};
    byte[] durable = {};

    /** Bytes that a failed sync gave up on. They stay cached, and no later sync writes them. */
    final BitSet dropped = new BitSet();
  }

  /** Each place in the code that has asked for a sync. */
  final Set<String> syncSites = new TreeSet<>();

  boolean full;
  boolean syncHasFailed;

  private final Path data;
  private final SplittableRandom random;
  private final String removedSync;

  /** What each name has stood for since the directory was synced; null is no file. */
  private final Map<String, List<Inode>> names = new TreeMap<>();

  private boolean directoryIsDurable;
  private boolean dead;
  private int stepsToCrash = -1;
  private int syncsToFailure = -1;

  FakeDisk(Path data, SplittableRandom random, String removedSync) {
    super(0);
    this.data = data;
    this.random = random;
    this.removedSync = removedSync;
  }

  void crashWithin(int steps) {
    stepsToCrash = random.nextInt(steps);
  }

  void failASyncWithin(int syncs) {
    syncsToFailure = random.nextInt(syncs);
  }

  void step() {
    dead |= stepsToCrash-- == 0;
    if (dead) {
      throw new Crash();
    }
  }

  void kill() {
    dead = true;
  }

  /** Lets a new process use the disk. */
  void revive() {
    dead = false;
    full = false;
    syncHasFailed = false;
    stepsToCrash = -1;
    syncsToFailure = -1;
  }

  @Override
  protected long getFreeBytes(Path directory) {
    return full
        ? -1
        : random.nextInt(5) == 0 ? 0 : Long.MAX_VALUE; // at 0 a snapshot deletes the spare first
  }

  @Override
  protected void write(Path file, FileChannel channel, ByteBuffer bytes, long position)
      throws IOException {
    if (dead) {
      throw new Crash();
    }
    boolean fails = full && bytes.hasRemaining();
    if ((fails || stepsToCrash == 0) && random.nextInt(3) > 0) {
      bytes.limit(bytes.position() + random.nextInt(bytes.remaining() + 1));
    }
    inode(file).dropped.clear((int) position, (int) position + bytes.remaining());
    super.write(file, channel, bytes, position);
    if (fails && random.nextBoolean()) { // the system writes pages whenever it likes
      persist(file);
    }
    step();
    if (fails) {
      throw new IOException("No space left on device");
    }
  }

  @Override
  protected void sync(Path file, FileChannel channel) throws SyncFailedException {
    step();
    String site = callSite();
    syncSites.add(site);
    if (site.equals(removedSync)) {
      return;
    }
    if (syncsToFailure-- == 0) {
      syncHasFailed = true;
      if (Files.isRegularFile(file)) {
        drop(refresh(file));
      }
      throw new SyncFailedException("Input/output error");
    }
    if (file.equals(data)) {
      names.values().forEach(history -> history.subList(0, history.size() - 1).clear());
    } else if (file.equals(data.getParent())) {
      directoryIsDurable = true;
    } else if (Files.isRegularFile(file)) {
      persist(file);
    }
  }

  private static String callSite() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .filter(frame -> !frame.getMethodName().matches("sync|callSite"))
                    .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                    .findFirst()
                    .orElseThrow());
  }

  private static void drop(Inode inode) {
    for (int at = 0; at < inode.cached.length; at++) {
      if (at >= inode.durable.length || inode.cached[at] != inode.durable[at]) {
        inode.dropped.set(at);
      }
    }
  }

  private void persist(Path file) {
    Inode inode = refresh(file);
    byte[] before = inode.durable;
    byte[] after = inode.cached.clone();
    inode.dropped.stream()
        .filter(at -> at < after.length)
        .forEach(at -> after[at] = at < before.length ? before[at] : 0);
    inode.durable = after;
  }

  @Override
  protected void rename(Path from, Path to) throws IOException {
    step();
    Inode moved = refresh(from);
    if (Files.exists(to)) {
      refresh(to);
    }
    super.rename(from, to);
    history(to).add(moved);
    history(from).add(null);
  }

  @Override
  protected void delete(Path file) throws IOException {
    step();
    if (Files.exists(file)) {
      refresh(file);
      super.delete(file);
      history(file).add(null);
    }
  }

  private List<Inode> history(Path file) {
    return names.computeIfAbsent(
        file.getFileName().toString(), name -> new ArrayList<>(Collections.singletonList(null)));
  }

  private Inode inode(Path file) {
    List<Inode> history = history(file);
    if (history.get(history.size() - 1) == null) {
      history.add(new Inode());
    }
    return history.get(history.size() - 1);
  }

  private Inode refresh(Path file) {
    Inode inode = inode(file);
    try {
      inode.cached = Files.readAllBytes(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return inode;
  }

  /** Replaces the files with one of the things that a power cut may leave. */
  void cutPower() throws IOException {
    try (Stream<Path> files = Files.list(data)) {
      for (Path file : files.toList()) {
        refresh(file);
        Files.delete(file);
      }
    }
    if (!directoryIsDurable && random.nextBoolean()) {
      names.clear();
    }
    for (Map.Entry<String, List<Inode>> name : names.entrySet()) {
      List<Inode> history = name.getValue();
      Inode survivor = history.get(random.nextInt(history.size()));
      history.clear();
      history.add(null);
      if (survivor != null) {
        Path file = Files.write(data.resolve(name.getKey()), remains(survivor));
        history.set(0, new Inode());
        persist(file);
      }
    }
  }

  /** Each sector that was not synced is old, new or garbled, in no relation to its neighbours. */
  private byte[] remains(Inode inode) {
    int shorter = Math.min(inode.cached.length, inode.durable.length);
    int longer = Math.max(inode.cached.length, inode.durable.length);
    int length =
        random.nextInt(3) == 0
            ? random.nextInt(shorter, longer + 1)
            : random.nextBoolean() ? shorter : longer;
    byte[] left = Arrays.copyOf(inode.durable, length);
    int keptOfTen = random.nextInt(4) == 0 ? 10 : random.nextInt(11);
    int written = Math.min(length, inode.cached.length);
    for (int sector = 0; sector < written; sector += SECTOR) {
      int end = Math.min(written, sector + SECTOR);
      if (Arrays.equals(left, sector, end, inode.cached, sector, end)) {
        continue;
      }
      boolean kept = random.nextInt(10) < keptOfTen;
      boolean garbled = !kept && random.nextInt(3) == 0;
      for (int at = sector; at < end && (kept || garbled); at++) {
        if (left[at] != inode.cached[at] && !inode.dropped.get(at)) {
          left[at] = kept ? inode.cached[at] : (byte) random.nextInt();
        }
      }
    }
    return left;
  }
}
