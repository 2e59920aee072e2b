package dev.rostrum.persistence;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;

/** Stored data that cannot be trusted. The message names the file and the cause. */
public class DamagedDataException extends IOException {
  private static final long serialVersionUID = 1L;

  DamagedDataException(Path file, String cause) {
    super(file + ": " + cause);
  }

  /** A file that is sound, and that only a later release can read. */
  static final class LaterFormat extends DamagedDataException {
    private static final long serialVersionUID = 1L;

    LaterFormat(Path file, int version) {
      super(
          file,
          "format version " + version + " is unknown; this release reads " + FileHeader.VERSION);
    }
  }

  /** Such a file must be neither set aside nor repaired. */
  final void rethrowIfLaterFormat() throws DamagedDataException {
    if (this instanceof LaterFormat) {
      throw this;
    }
  }

  @Override
  public final String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
