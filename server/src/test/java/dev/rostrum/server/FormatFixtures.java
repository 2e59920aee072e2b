package dev.rostrum.server;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The files that released builds wrote, in {@code src/test/resources/formats}. */
public final class FormatFixtures {
  private FormatFixtures() {}

  public static void unpack(String zipName, Path outputDirectory) throws IOException {
    try (FileSystem zip =
            FileSystems.newFileSystem(Path.of("src/test/resources/formats", zipName));
        Stream<Path> entries = Files.walk(zip.getPath("/"))) {
      for (Path entry : entries.skip(1).toList()) {
        Files.copy(entry, outputDirectory.resolve(entry.toString().substring(1)));
      }
    }
  }
}
