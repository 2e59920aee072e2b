package dev.rostrum.persistence;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;

/**
 * Every step whose order or failure matters to durability. The simulation overrides them. Any
 * thread may use it.
 */
public class Disk {
  private static final long MAX_LOG_REMAINDER_BYTES = 16 << 20;

  private final long reserveBytes;

  /** Creates a disk that counts as full when less than this is free. */
  public Disk(long reserveBytes) {
    this.reserveBytes = reserveBytes;
  }

  /** Returns the bytes that this process can still write. */
  protected long getFreeBytes(Path directory) {
    return directory.toFile().getUsableSpace();
  }

  public boolean hasRoom(Path directory) {
    return hasSpaceFor(directory, 0);
  }

  /** Whether {@code bytes} can be written without using the reserve. */
  public boolean hasSpaceFor(Path directory, long bytes) {
    return getFreeBytes(directory) - bytes >= reserveBytes;
  }

  /**
   * Whether work that frees space may go on. It may use the reserve, apart from a remainder for the
   * log.
   */
  public boolean hasSpaceForCleanup(Path directory) {
    return getFreeBytes(directory) >= Math.min(reserveBytes / 8, MAX_LOG_REMAINDER_BYTES);
  }

  public String describeShortage(Path directory) {
    return "the disk is nearly full ("
        + (getFreeBytes(directory) >> 20)
        + " MiB free, --min-free-disk is "
        + (reserveBytes >> 20)
        + " MiB)";
  }

  /** Writes all of the bytes to an open file. */
  protected void write(Path file, FileChannel channel, ByteBuffer bytes, long position)
      throws IOException {
    for (long at = position; bytes.hasRemaining(); ) {
      at += channel.write(bytes, at);
    }
  }

  /** Makes an open file's content, or a directory's names, survive a power cut. */
  protected void sync(Path file, FileChannel channel) throws SyncFailedException {
    try {
      channel.force(false);
    } catch (IOException e) {
      throw (SyncFailedException)
          new SyncFailedException("cannot sync " + file + ": " + e.getMessage()).initCause(e);
    }
  }

  final void sync(Path fileOrDirectory) throws IOException {
    try (FileChannel channel = FileChannel.open(fileOrDirectory)) {
      sync(fileOrDirectory, channel);
    }
  }

  protected void rename(Path from, Path to) throws IOException {
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
  }

  protected void delete(Path file) throws IOException {
    Files.deleteIfExists(file);
  }

  static Path temporary(Path file) {
    return file.resolveSibling(file.getFileName() + ".tmp");
  }

  /** Creates or replaces a file: whole or not at all, and for good. */
  final void publish(Path file, ByteBuffer content) throws IOException {
    try (FileChannel channel =
        FileChannel.open(
            temporary(file),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE,
            StandardOpenOption.TRUNCATE_EXISTING)) {
      write(temporary(file), channel, content, 0);
    }
    commit(file);
  }

  /** Makes a file that a killed process may have left unsynced durable, with its name. */
  final void commitInPlace(Path file) throws IOException {
    for (Path each : List.of(file, requireNonNull(file.toAbsolutePath().getParent()))) {
      sync(each);
    }
  }

  /** Makes a file's {@link #temporary} twin the file. */
  final void commit(Path file) throws IOException {
    sync(temporary(file));
    rename(temporary(file), file);
    sync(requireNonNull(file.toAbsolutePath().getParent()));
  }
}
