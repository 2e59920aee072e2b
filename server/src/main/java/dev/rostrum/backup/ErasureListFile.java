package dev.rostrum.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rostrum.api.ErasureList;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.RostrumException;
import dev.rostrum.persistence.Disk;
import dev.rostrum.persistence.DurableFiles;
import dev.rostrum.text.ErasureListJson;
import dev.rostrum.text.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A list of erasures in a file: each line is one page, in {@link ErasureListJson}'s format. */
public final class ErasureListFile {
  public static final String SUFFIX = ".erasures";

  private ErasureListFile() {}

  /** Atomically creates or replaces {@code file} with a node's list, and returns the last page. */
  public static ErasureList.Page export(
      Leaderboards node, boolean includeKey, boolean allowStale, Path file, Disk disk)
      throws IOException {
    return DurableFiles.replace(
        file,
        disk,
        out -> {
          for (long cursor = 0; ; ) {
            ErasureList.Page page =
                node.call(
                    new ErasureList.Read(
                        cursor, ErasureList.MAX_PAGE_ERASURES, includeKey, allowStale));
            if (page.keyId().isEmpty()) {
              throw new IOException(
                  "the node has no list of erasures yet; in a cluster the list begins once every node runs this release");
            }
            out.write(Json.toBytes(ErasureListJson.toFields(page)));
            cursor = page.cursor();
            if (cursor == 0) {
              return page;
            }
          }
        });
  }

  /** Passes on each page and returns the last. Fails unless the file holds a whole list. */
  static ErasureList.Page readPages(Path file, Consumer<ErasureList.Page> consumer)
      throws IOException {
    try (BufferedReader lines = Files.newBufferedReader(file, ISO_8859_1)) {
      long expectedIndex = 0;
      for (String line; (line = lines.readLine()) != null; ) {
        ErasureList.Page page = ErasureListJson.parsePage(line);
        if (page.firstIndex() != Math.max(expectedIndex, page.oldestIndex())) {
          break;
        }
        consumer.accept(page);
        expectedIndex = page.cursor();
        if (expectedIndex == 0) {
          if (lines.lines().anyMatch(rest -> !rest.isBlank())) {
            throw new IOException(file + ": text follows the last page of the list of erasures");
          }
          return page;
        }
      }
      throw new IOException(file + ": the page with cursor " + expectedIndex + " is missing");
    } catch (RostrumException e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }
}
