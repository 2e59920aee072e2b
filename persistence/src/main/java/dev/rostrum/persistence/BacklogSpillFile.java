package dev.rostrum.persistence;

import dev.rostrum.engine.history.Backlog;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds history changes during recovery, which must not write to the {@link Outbox}: the log may
 * yet prove damaged, and has not been synced. The file is unlinked when it is opened, so the data
 * directory's files stay unchanged. Any thread may read the chunks.
 */
final class BacklogSpillFile implements Backlog.Spiller {
  private static final Logger LOG = LoggerFactory.getLogger(BacklogSpillFile.class);

  private final Path path;
  private final Backlog backlog;
  private @Nullable FileChannel channel;
  private long fileBytes;

  BacklogSpillFile(DataDirectory directory, Backlog backlog) {
    this.path = directory.file(0, DataDirectory.OUTBOX + ".tmp"); // change ids begin at 1
    this.backlog = backlog;
  }

  @Override
  public void spill(List<Backlog.Chunk> chunks) {
    try {
      FileChannel file = openChannel();
      for (Backlog.Chunk chunk : chunks) {
        if (chunk.isSpilled()) {
          continue;
        }
        ByteBuffer buffer = ByteBuffer.wrap(chunk.bytes());
        long offset = fileBytes;
        int byteCount = buffer.remaining();
        while (buffer.hasRemaining()) {
          file.write(buffer, offset + buffer.position());
        }
        fileBytes += byteCount;
        backlog.replaceContent(chunk, () -> readBytes(file, offset, byteCount));
      }
    } catch (IOException e) {
      LOG.warn("cannot write {}, so history changes stay in the heap: {}", path, e.toString());
    }
  }

  private FileChannel openChannel() throws IOException {
    if (channel == null) {
      channel =
          FileChannel.open(
              path,
              StandardOpenOption.CREATE,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    }
    return channel;
  }

  private byte[] readBytes(FileChannel file, long offset, int byteCount) {
    byte[] bytes = new byte[byteCount];
    try {
      for (ByteBuffer buffer = ByteBuffer.wrap(bytes); buffer.hasRemaining(); ) {
        if (file.read(buffer, offset + buffer.position()) < 0) {
          throw new EOFException(path + " ends before offset " + (offset + byteCount));
        }
      }
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      LOG.warn("cannot close {}: {}", path, e.toString());
    }
  }
}
