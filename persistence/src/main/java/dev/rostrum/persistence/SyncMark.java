package dev.rostrum.persistence;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file that names the latest batch known to be on disk. Without it a log that has lost its end,
 * as in an interrupted copy, would look like one that a crash tore. It is written after each sync
 * and never synced itself: it may lag or be unreadable, but it never claims too much.
 */
final class SyncMark implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(SyncMark.class);

  private final DataDirectory directory;
  private final Path file;
  private final FileChannel channel;

  SyncMark(DataDirectory directory) throws IOException {
    this.directory = directory;
    this.file = fileIn(directory);
    this.channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
  }

  static Path fileIn(DataDirectory directory) {
    return directory.path.resolve("synced");
  }

  /** Returns the batch, or 0 if the file says nothing. */
  static long read(DataDirectory directory) throws IOException {
    try {
      FileHeader mark = FileHeader.read(FileHeader.Kind.SYNC_MARK, fileIn(directory));
      return mark.directory() == directory.id ? mark.sequence() : 0;
    } catch (NoSuchFileException | DamagedDataException unwritten) {
      return 0;
    }
  }

  void advance(long sequence) {
    try {
      directory.disk.write(
          file,
          channel,
          ByteBuffer.wrap(directory.header(FileHeader.Kind.SYNC_MARK, sequence).toBytes()),
          0);
    } catch (IOException e) {
      LOG.debug("{} lags behind the log", file, e); // the batch is safe all the same
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
