package dev.rostrum.persistence;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The names of the files in a data directory, and its lock. No name comes from a client.
 *
 * <pre>
 *  lock             held while a process uses the directory
 *  manifest         a header that names the newest segment, so that its loss is noticed
 *  N.log            a segment of the log, whose first batch is N
 *  N.snapshot       the state after batch N
 *  N.archive        a sealed period, which snapshots list by that number
 * N.outbox     changes, from number N on, that wait for the history's database
 * history.db   that database, unless it is elsewhere
 * raft/       in a cluster, the shared log, in place of the segments
 * </pre>
 */
final class DataDirectory implements Closeable {
  static final String LOG = ".log";
  static final String SNAPSHOT = ".snapshot";
  static final String ARCHIVE = ".archive";
  static final String OUTBOX = ".outbox";
  static final String HISTORY = "history.db";
  static final String RAFT = "raft";
  static final String BEFORE_REPAIR = "before-repair-";

  private static final int NUMBER_DIGITS = 18;
  private static final Pattern RECOVERY_FILE =
      Pattern.compile("\\d{18}\\.(torn|damaged)(\\.tmp)?|" + BEFORE_REPAIR + "\\d+");
  private static final Pattern IN_SERVICE =
      Pattern.compile(
          "lock|raft|lost\\+found|history\\.db(-wal|-shm)?|(synced|manifest|\\d{18}\\.(log|snapshot|archive|outbox))(\\.tmp)?");

  /** Closing a second channel on a lock file would drop this process's lock, so none is opened. */
  private static final Set<Path> IN_USE = ConcurrentHashMap.newKeySet();

  final Path path;
  final Disk disk;

  /** A random number that all of its files share. It is set before any of them is read. */
  long id;

  /** The first batch of the newest segment according to the manifest, or 0 if there is none yet. */
  long newestSegment;

  final ArchiveFiles archives;

  private final FileChannel lock;

  private DataDirectory(Path path, Disk disk, FileChannel lock) throws IOException {
    this.path = path;
    this.disk = disk;
    this.lock = lock;
    this.archives = new ArchiveFiles(this);
  }

  /** Takes a directory that must have been a node's. */
  static DataDirectory lockUsed(Path directory, Disk disk) throws IOException {
    if (Files.isRegularFile(directory) || !isUsed(directory)) {
      throw new IOException(directory + " is not a Rostrum data directory");
    }
    return lock(directory, disk);
  }

  /** Takes a directory, creating it if need be. */
  static DataDirectory lock(Path directory, Disk disk) throws IOException {
    Path path =
        Files.isDirectory(directory)
            ? directory.toRealPath()
            : Files.createDirectories(directory).toRealPath();
    if (!IN_USE.add(path)) {
      throw inUse(path);
    }
    FileChannel lock = null;
    try {
      lock =
          FileChannel.open(
              path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (lock.tryLock() == null) {
        throw inUse(path);
      }
      return new DataDirectory(path, disk, lock);
    } catch (IOException e) {
      if (lock != null) {
        lock.close();
      }
      IN_USE.remove(path);
      throw e;
    }
  }

  private static IOException inUse(Path path) {
    return new IOException(path + " is in use by another Rostrum server");
  }

  static boolean isUsed(Path path) throws IOException {
    return hasData(path) || Files.exists(path.resolve("manifest"));
  }

  static boolean hasData(Path path) throws IOException {
    return !list(path, LOG).isEmpty() || !list(path, SNAPSHOT).isEmpty();
  }

  boolean isReplica() {
    return Files.isDirectory(path.resolve(RAFT));
  }

  Path manifest() {
    return path.resolve("manifest");
  }

  /**
   * Gives an unused directory an id. Until a segment of that number exists, no node starts on it.
   */
  void initialise(long requiredSegment) throws IOException {
    // Any directory on the way may be new, and a power cut could take the whole of it away.
    for (Path parent = path.getParent(); parent != null; parent = parent.getParent()) {
      if (Files.isReadable(parent) && Files.isWritable(parent)) {
        disk.sync(parent);
      }
    }
    id = new SecureRandom().nextLong();
    publish(manifest(), FileHeader.Kind.MANIFEST, requiredSegment);
  }

  void readManifest() throws IOException {
    if (!Files.exists(manifest())) {
      throw new DamagedDataException(manifest(), "the file is missing");
    }
    FileHeader header = FileHeader.read(FileHeader.Kind.MANIFEST, manifest());
    id = header.directory();
    newestSegment = header.sequence();
  }

  FileHeader header(FileHeader.Kind kind, long sequence) {
    return new FileHeader(kind, id, sequence);
  }

  Path file(long sequence, String suffix) {
    return path.resolve(String.format(Locale.ROOT, "%018d%s", sequence, suffix));
  }

  /** Returns the numbers of the files with a suffix. */
  NavigableSet<Long> list(String suffix) throws IOException {
    return list(path, suffix);
  }

  static NavigableSet<Long> list(Path path, String suffix) throws IOException {
    Pattern numbered = Pattern.compile("\\d{" + NUMBER_DIGITS + "}" + Pattern.quote(suffix));
    try (Stream<Path> files = Files.list(path)) {
      return files
          .map(file -> String.valueOf(file.getFileName()))
          .filter(numbered.asMatchPredicate())
          .map(name -> Long.parseLong(name, 0, NUMBER_DIGITS, 10))
          .collect(Collectors.toCollection(TreeSet::new));
    }
  }

  /** Creates an empty segment, in place of any other that starts at this batch. */
  Path addSegment(long firstSequence) throws IOException {
    Path segment = file(firstSequence, LOG);
    publish(segment, FileHeader.Kind.LOG, firstSequence);
    publish(manifest(), FileHeader.Kind.MANIFEST, firstSequence);
    return segment;
  }

  private void publish(Path file, FileHeader.Kind kind, long sequence) throws IOException {
    disk.publish(file, ByteBuffer.wrap(header(kind, sequence).toBytes()));
  }

  /** Deletes the files with a suffix whose numbers are lower than this. */
  void deleteBefore(long sequence, String suffix) throws IOException {
    for (long old : list(suffix).headSet(sequence)) {
      disk.delete(file(old, suffix));
    }
  }

  List<Path> listRecoveryFiles() throws IOException {
    return entries(RECOVERY_FILE.asMatchPredicate());
  }

  /** Returns what it deleted. */
  List<Path> deleteRecoveryFiles() throws IOException {
    List<Path> copies = listRecoveryFiles();
    for (Path copy : copies) {
      try (Stream<Path> files = Files.walk(copy)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          disk.delete(file);
        }
      } catch (IOException | UncheckedIOException e) {
        throw new IOException("cannot delete " + copy + ": " + e, e);
      }
    }
    disk.sync(path);
    return copies;
  }

  List<Path> strangers() throws IOException {
    return entries(RECOVERY_FILE.asMatchPredicate().or(IN_SERVICE.asMatchPredicate()).negate());
  }

  private List<Path> entries(Predicate<String> names) throws IOException {
    try (Stream<Path> files = Files.list(path)) {
      return files.filter(file -> names.test(String.valueOf(file.getFileName()))).sorted().toList();
    }
  }

  @Override
  public void close() throws IOException {
    archives.close();
    lock.close();
    IN_USE.remove(path);
  }
}
