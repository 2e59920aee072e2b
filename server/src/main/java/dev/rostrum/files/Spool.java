package dev.rostrum.files;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** A temporary file that is written once and then read. Not even a crash leaves it behind. */
final class Spool implements Closeable {
  private static final int BUFFER_BYTES = 1 << 16;

  final DataOutputStream out;

  private final FileChannel file;

  Spool() throws IOException {
    file =
        FileChannel.open(
            Files.createTempFile("rostrum", ".spool"),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    out =
        new DataOutputStream(
            new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
  }

  void write(byte[] bytes) {
    try {
      out.write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the content from the start. The stream closes with the spool. */
  DataInputStream rewind() throws IOException {
    out.flush();
    return new DataInputStream(
        new BufferedInputStream(Channels.newInputStream(file.position(0)), BUFFER_BYTES));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
