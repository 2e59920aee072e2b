package dev.rostrum.engine.archive;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps archives in memory, for an engine that has no disk. */
class HeapShelf implements Shelf {
  private final Map<Long, byte[]> archives = new ConcurrentHashMap<>();
  private final AtomicLong lastId = new AtomicLong();

  void append(ByteArrayOutputStream archive, byte[] bytes, int length) {
    archive.write(bytes, 0, length);
  }

  void forget(long id) {
    archives.remove(id);
  }

  @Override
  public Draft create(long wanted) {
    long id = wanted == 0 ? lastId.incrementAndGet() : wanted;
    lastId.accumulateAndGet(id, Math::max);
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    return new Draft() {
      @Override
      public long id() {
        return id;
      }

      @Override
      public void append(byte[] bytes, int length) {
        HeapShelf.this.append(archive, bytes, length);
      }

      @Override
      public void commit() {
        if (archive.size() > 0) {
          archives.put(id, archive.toByteArray());
        }
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public long firstUnfinished() {
    return lastId.get();
  }

  @Override
  public void read(long id, long offset, byte[] into, int length) throws IOException {
    byte[] archive = archives.get(id);
    if (archive == null) {
      throw new IOException("archive " + id + " is gone");
    }
    System.arraycopy(archive, (int) offset, into, 0, length);
  }
}
