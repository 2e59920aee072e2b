package dev.rostrum.history;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteJDBCLoader;

/**
 * Loads SQLite's native library. The driver extracts it to the temporary directory, which fails if
 * that is read-only or mounted {@code noexec}, and the driver never retries. This class runs first
 * and selects a directory that permits execution. Thread-safe.
 */
final class SqliteLibrary {
  private static final Logger LOG = LoggerFactory.getLogger(SqliteLibrary.class);
  private static final String DIRECTORY_PROPERTY = "org.sqlite.tmpdir";
  private static final String DIRECTORY_PREFIX = ".rostrum-sqlite-";

  private static boolean loaded;

  private SqliteLibrary() {}

  /** {@code dataDirectory} is the first fallback, and null in a process that has none. */
  static synchronized void load(@Nullable Path dataDirectory) throws SQLException {
    if (loaded) {
      return;
    }
    List<Path> candidates = listCandidateDirectories(dataDirectory);
    for (Path parent : candidates) {
      if (tryLoadFrom(parent, parent.equals(dataDirectory))) {
        loaded = true;
        return;
      }
    }
    try {
      loaded = SQLiteJDBCLoader.initialize(); // it also searches java.library.path
    } catch (Exception e) {
      throw new SQLException(
          "cannot load SQLite's native library from any of "
              + candidates
              + "; set ROSTRUM_JAVA_OPTS=-D"
              + DIRECTORY_PROPERTY
              + "=DIR to a writable directory that is not mounted noexec",
          e);
    }
  }

  private static List<Path> listCandidateDirectories(@Nullable Path dataDirectory) {
    List<Path> candidates = new ArrayList<>();
    candidates.add(
        Path.of(System.getProperty(DIRECTORY_PROPERTY, System.getProperty("java.io.tmpdir"))));
    if (dataDirectory != null) {
      candidates.add(dataDirectory);
    }
    Stream.of("user.home", "rostrum.home")
        .map(System::getProperty)
        .filter(Objects::nonNull)
        .forEach(directory -> candidates.add(Path.of(directory)));
    return candidates;
  }

  /** Extracts the library below {@code parent}, and deletes the file once it is mapped. */
  private static boolean tryLoadFrom(Path parent, boolean isDataDirectory) {
    String previousValue = System.getProperty(DIRECTORY_PROPERTY);
    File directory = null;
    try {
      directory = createDirectory(parent, isDataDirectory).toFile();
      Path probe = Files.createTempFile(directory.toPath(), "probe", "");
      if (!probe.toFile().setExecutable(true) || !Files.isExecutable(probe)) {
        return false;
      }
      System.setProperty(DIRECTORY_PROPERTY, directory.getPath());
      return SQLiteJDBCLoader.initialize();
    } catch (Exception e) {
      LOG.debug("cannot load SQLite's native library from {}: {}", parent, e.toString());
      return false;
    } finally {
      FileUtils.deleteQuietly(directory);
      if (previousValue == null) {
        System.clearProperty(DIRECTORY_PROPERTY);
      } else {
        System.setProperty(DIRECTORY_PROPERTY, previousValue);
      }
    }
  }

  /** A data directory has one user, so a fixed name lets it reclaim what a crash left behind. */
  private static Path createDirectory(Path parent, boolean isDataDirectory) throws IOException {
    return isDataDirectory
        ? Files.createDirectories(parent.resolve(DIRECTORY_PREFIX + "library"))
        : Files.createTempDirectory(parent, DIRECTORY_PREFIX);
  }
}
