package dev.rostrum.persistence;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Streams content into a file that appears whole or not at all, and survives a power cut. */
public final class DurableFiles {
  /** Writes a file's content, and returns a result for the caller. */
  public interface Content<R> {
    R writeTo(OutputStream out) throws IOException;
  }

  private DurableFiles() {}

  /** Creates or replaces {@code file}, and returns the result of {@code content}. */
  public static <R> R replace(Path file, Disk disk, Content<R> content) throws IOException {
    Path directory = requireNonNull(file.toAbsolutePath().getParent());
    if (!Files.isDirectory(directory)) {
      throw new IOException(directory + ": no such folder");
    }
    Path temporary = Disk.temporary(file);
    temporary.toFile().deleteOnExit();
    try {
      R result;
      try (OutputStream out = Files.newOutputStream(temporary)) {
        result = content.writeTo(out);
      }
      disk.commit(file);
      return result;
    } finally {
      Files.deleteIfExists(temporary);
    }
  }
}
