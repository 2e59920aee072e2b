package dev.rostrum.backup;

import dev.rostrum.api.ErasureList;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a copy of a node's list of erasures beside its scheduled backups. The copy includes the
 * key, as those backups do, so that it also applies to one that is older than the key. Owned by one
 * thread.
 */
public final class ErasureListMirror {
  private static final Logger LOG = LoggerFactory.getLogger(ErasureListMirror.class);

  private final Leaderboards node;
  private final Path directory;
  private final String namePrefix;
  private final Disk disk;

  /** The end index of the node's list at the latest update, or -1 before the first. */
  private long endIndex = -1;

  /** False while the file may be an earlier process's. */
  private boolean hasWrittenFile;

  public ErasureListMirror(Leaderboards node, Path directory, String namePrefix, Disk disk) {
    this.node = node;
    this.directory = directory;
    this.namePrefix = namePrefix;
    this.disk = disk;
  }

  /** Rewrites the file if it is missing or the node has erasures that it lacks. */
  public void update() throws IOException {
    ErasureList.Page end = readOneErasure(Long.MAX_VALUE);
    if (end.keyId().isEmpty()) {
      return;
    }
    Path file = directory.resolve(namePrefix + end.keyId() + ErasureListFile.SUFFIX);
    if (Files.exists(file)
        && (end.getEndIndex() == endIndex
            || (!hasWrittenFile && !prepareReplacement(file, end.getEndIndex())))) {
      endIndex = end.getEndIndex();
      return;
    }
    Files.createDirectories(directory);
    endIndex = ErasureListFile.export(node, true, true, file, disk).getEndIndex();
    hasWrittenFile = true;
  }

  private ErasureList.Page readOneErasure(long index) {
    return node.call(new ErasureList.Read(index, 1, false, true));
  }

  /**
   * Compares an earlier process's file with the node's list, at the last index that both have. If
   * they differ, as after a repair or a start on an older copy of the data directory, the file is
   * renamed; a restore reads both files.
   *
   * @return false if the node's list is a proper prefix of the file, as while a cluster's node
   *     replays its log
   */
  private boolean prepareReplacement(Path file, long nodeEndIndex) throws IOException {
    AtomicReference<ErasureList.@Nullable Page> lastCommonPage = new AtomicReference<>();
    ErasureList.Page lastPage;
    try {
      lastPage =
          ErasureListFile.readPages(
              file,
              page -> {
                if (page.firstIndex() < Math.min(nodeEndIndex, page.getEndIndex())) {
                  lastCommonPage.set(page);
                }
              });
    } catch (IOException e) {
      LOG.warn("replacing an unreadable list of erasures: {}", e.getMessage());
      return true;
    }
    ErasureList.Page page = lastCommonPage.get();
    if (page != null) {
      long index = Math.min(nodeEndIndex, page.getEndIndex()) - 1;
      ErasureList.Erasure stored = page.erasures().get((int) (index - page.firstIndex()));
      if (!readOneErasure(index).erasures().contains(stored)) {
        renameFile(file, lastPage);
        return true;
      }
    }
    return nodeEndIndex >= lastPage.getEndIndex();
  }

  private void renameFile(Path file, ErasureList.Page lastPage) throws IOException {
    ErasureList.Erasure last = lastPage.erasures().get(lastPage.erasures().size() - 1);
    Path renamed =
        directory.resolve(
            namePrefix
                + lastPage.keyId()
                + "-"
                + last.time().toEpochMilli()
                + ErasureListFile.SUFFIX);
    Files.move(file, renamed, StandardCopyOption.ATOMIC_MOVE);
    LOG.warn("{} has erasures that this node lacks; kept it as {}", file, renamed);
  }
}
