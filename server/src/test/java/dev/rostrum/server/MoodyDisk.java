package dev.rostrum.server;

import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;

/** A real disk that a test can fill, stall or break. */
final class MoodyDisk extends Disk {
  volatile boolean nearlyFull;
  volatile boolean writesFail;
  volatile boolean syncsFail;
  volatile CompletableFuture<?> stall = CompletableFuture.completedFuture(null);
  final AtomicInteger syncs = new AtomicInteger();

  MoodyDisk() {
    super(0);
  }

  @Override
  protected long getFreeBytes(Path directory) {
    return nearlyFull ? -1 : super.getFreeBytes(directory);
  }

  @Override
  protected void write(Path file, FileChannel channel, ByteBuffer bytes, long position)
      throws IOException {
    if (writesFail) {
      super.write(file, channel, bytes.limit(bytes.limit() / 2), position);
      throw new IOException("No space left on device");
    }
    super.write(file, channel, bytes, position);
  }

  @Override
  protected void sync(Path file, FileChannel channel) throws SyncFailedException {
    syncs.incrementAndGet();
    stall.join();
    if (syncsFail) {
      throw new SyncFailedException("Input/output error");
    }
    super.sync(file, channel);
  }

  /** Runs an action, and returns once that has made the node wait for a sync. */
  <T> T stallAt(Callable<T> action) throws Exception {
    stall = new CompletableFuture<>();
    int before = syncs.get();
    T result = action.call();
    Awaitility.await().until(() -> syncs.get() > before);
    return result;
  }
}
