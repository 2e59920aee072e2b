package dev.rostrum.backup;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.ErasureList;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.ErasureReplay;
import dev.rostrum.engine.Summary;
import dev.rostrum.engine.history.Backlog;
import dev.rostrum.history.HistoryRestorer;
import dev.rostrum.persistence.BackupFile;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a data directory from a backup, with its history, and applies the later erasures. */
public final class BackupRestorer implements BackupFile.RestoreSteps {
  /**
   * What a restore did.
   *
   * @param historyRowCount empty if the backup holds no history
   * @param erasureLists the lists that were applied
   * @param erasureCount how many of their erasures are later than the backup
   * @param unlistedThrough the time of the latest erasure that neither they nor the backup have
   */
  public record Report(
      Summary state,
      Optional<Long> historyRowCount,
      List<Path> erasureLists,
      int erasureCount,
      Optional<Instant> unlistedThrough) {}

  private static final String SCHEDULED_BACKUP_SUFFIX = "\\d{8}T\\d{6}Z\\.backup$";

  private final Path backup;

  /** The last page of each list that may apply. */
  private final Map<Path, ErasureList.Page> candidates = new LinkedHashMap<>();

  private final boolean discoversLists;
  private final List<Path> appliedLists = new ArrayList<>();
  private @Nullable ErasureReplay replay;
  private List<Backlog.Chunk> backlog = List.of();
  private long lastChangeId;
  private Optional<Long> historyRowCount = Optional.empty();

  private BackupRestorer(Path backup, List<Path> lists, boolean discoversLists) throws IOException {
    this.backup = backup;
    this.discoversLists = discoversLists;
    for (Path list : lists) { // a damaged list fails before anything is created
      candidates.put(list, ErasureListFile.readPages(list, page -> {}));
    }
  }

  /** Restores with exactly {@code erasureLists}, which may be empty. */
  public static Report restore(Path backup, List<Path> erasureLists, Path target, Disk disk)
      throws IOException {
    return new BackupRestorer(backup, erasureLists, false).run(target, disk);
  }

  /** Restores with the lists in the backup's directory that have its key. */
  public static Report restoreWithAdjacentLists(Path backup, Path target, Disk disk)
      throws IOException {
    try (Stream<Path> files = Files.list(requireNonNull(backup.toAbsolutePath().getParent()))) {
      List<Path> lists =
          files
              .filter(file -> file.toString().endsWith(ErasureListFile.SUFFIX))
              .map(file -> backup.resolveSibling(file.getFileName()))
              .sorted()
              .toList();
      return new BackupRestorer(backup, lists, true).run(target, disk);
    }
  }

  private Report run(Path target, Disk disk) throws IOException {
    Summary state = BackupFile.restore(backup, target, disk, this);
    ErasureReplay applied = requireNonNull(replay);
    return new Report(
        state,
        historyRowCount,
        List.copyOf(appliedLists),
        applied.getErasureCount(),
        applied.getUnlistedThrough());
  }

  @Override
  public void editState(Engine engine) throws IOException {
    backlog = engine.backlog().waiting();
    lastChangeId = engine.backlog().count();
    ErasureReplay erasures = new ErasureReplay(engine);
    replay = erasures;
    if (!discoversLists) {
      appliedLists.addAll(candidates.keySet());
    } else {
      List<String> keyIds = erasures.getKeyId().map(List::of).orElseGet(this::findKeyIdsByName);
      candidates.forEach(
          (list, page) -> {
            if (keyIds.contains(page.keyId())) {
              appliedLists.add(list);
            }
          });
    }
    // A backup that is older than the key takes it from the first list, so those with a key lead.
    appliedLists.sort(
        Comparator.comparing(list -> requireNonNull(candidates.get(list)).key().isEmpty()));
    for (Path list : appliedLists) {
      ErasureListFile.readPages(list, erasures::addPage);
    }
    erasures.apply();
  }

  /** A scheduled backup without a key belongs with the lists of the same data directory's id. */
  private List<String> findKeyIdsByName() {
    String prefix = String.valueOf(backup.getFileName()).replaceFirst(SCHEDULED_BACKUP_SUFFIX, "");
    return candidates.entrySet().stream()
        .filter(
            list ->
                !prefix.isEmpty() && String.valueOf(list.getKey().getFileName()).startsWith(prefix))
        .map(list -> list.getValue().keyId())
        .toList();
  }

  @Override
  public void restoreHistory(Path historyFile) throws IOException {
    try (HistoryRestorer history =
        new HistoryRestorer(historyFile, lastChangeId, requireNonNull(replay)::isErased)) {
      BackupFile.readHistory(backup, history::loadChunk);
      historyRowCount = history.finish(backlog);
    }
  }
}
