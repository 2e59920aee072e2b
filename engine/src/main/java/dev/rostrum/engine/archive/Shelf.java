package dev.rostrum.engine.archive;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;

/** Where archives are kept. Each is written once, under a number. Any thread may use it. */
public interface Shelf {
  /** Keeps nothing, for whoever only wants a checksum. */
  Shelf NOWHERE =
      new HeapShelf() {
        @Override
        void append(ByteArrayOutputStream archive, byte[] bytes, int length) {}
      };

  /** An archive that is being written. Closing it without a commit discards it. */
  interface Draft extends Closeable {
    long id();

    void append(byte[] bytes, int length) throws IOException;

    /** Returns once the archive is durable. */
    void commit() throws IOException;
  }

  /** Begins an archive under this number or, for 0, under a higher one than any before. */
  Draft create(long id) throws IOException;

  /** Returns a number that the open draft and all later ones have or exceed. */
  long firstUnfinished();

  void read(long id, long offset, byte[] into, int length) throws IOException;
}
