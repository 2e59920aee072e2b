package dev.rostrum.server;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.Leaderboards;
import dev.rostrum.api.RostrumException;
import dev.rostrum.backup.BackupWriter;
import dev.rostrum.backup.ErasureListMirror;
import dev.rostrum.persistence.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a backup every so often, into one folder, and deletes all but the newest few. The names
 * hold the data directory's id, so a node that starts empty by mistake deletes none of another's.
 * It also keeps the list of erasures there, on a second thread so that no backup delays that.
 */
public final class BackupSchedule {
  private static final Logger LOG = LoggerFactory.getLogger(BackupSchedule.class);
  private static final String ANY_TIME = "\\d{8}T\\d{6}Z\\.backup";
  private static final Duration MAX_RETRY_DELAY = Duration.ofMinutes(1);

  private static final Duration ERASURE_POLL_INTERVAL = Duration.ofSeconds(1);

  /** A long list is rewritten less often: the pause is this many times the time that it took. */
  private static final int ERASURE_PAUSE_FACTOR = 4;

  /** Where, how often, and how many to keep. */
  public record Plan(Path folder, Duration period, int kept) {
    public Plan {
      if (period.toSeconds() < 1 || kept < 1) {
        throw new IllegalArgumentException(
            "--backup-every must be at least 1s, and --backup-keep at least 1");
      }
    }
  }

  private final Plan plan;
  private final Leaderboards node;
  private final NodeStatus status;
  private final Disk disk;
  private final InstantSource clock;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Threads.named("backup"));

  private final ScheduledExecutorService erasureThread =
      Executors.newSingleThreadScheduledExecutor(Threads.named("erasure-list"));
  private final ErasureListMirror erasureList;
  private boolean lastBackupFailed;
  private boolean erasureListFailed;
  private final String prefix;
  private final DateTimeFormatter names;

  private BackupSchedule(Plan plan, Node node, Disk disk, InstantSource clock) {
    this.plan = plan;
    this.node = node.localClient();
    this.prefix = "rostrum-" + HexFormat.of().toHexDigits((int) node.directoryId()) + "-";
    this.names =
        DateTimeFormatter.ofPattern("'" + prefix + "'uuuuMMdd'T'HHmmss'Z.backup'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    this.status = node.status;
    this.disk = disk;
    this.clock = clock;
    this.erasureList = new ErasureListMirror(this.node, plan.folder(), prefix, disk);
  }

  /**
   * Runs until {@link #stop}, or for as long as the process does. The period counts from the newest
   * backup in the folder, so a restart neither skips nor adds one.
   */
  public static BackupSchedule start(Plan plan, Node node, Disk disk, InstantSource clock)
      throws IOException {
    Files.createDirectories(plan.folder());
    BackupSchedule backups = new BackupSchedule(plan, node, disk, clock);
    Duration age =
        backups.list("").stream()
            .findFirst()
            .map(
                newest ->
                    Duration.between(
                        backups.names.parse(String.valueOf(newest.getFileName()), Instant::from),
                        clock.instant()))
            .orElse(plan.period());
    backups.schedule(age.isNegative() ? plan.period() : plan.period().minus(age));
    backups.erasureThread.execute(backups::updateErasureList);
    return backups;
  }

  /** Cancels all later work, and waits for what is in progress. */
  void stop() throws InterruptedException {
    for (ExecutorService executor : List.of(thread, erasureThread)) {
      executor.shutdownNow();
      executor.awaitTermination(1, TimeUnit.MINUTES);
    }
  }

  /** Writes a node's state, as it is when this begins, to a new file. Returns the file's size. */
  public static long backUp(Leaderboards node, Path file, Disk disk) throws IOException {
    return BackupWriter.write(node, true, file, disk).bytes();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the task handles its own failure
  private void updateErasureList() {
    long startNanos = System.nanoTime();
    try {
      erasureList.update();
      setErasureListFailed(false);
    } catch (IOException | RuntimeException e) {
      RostrumException error = Chores.errorOf(e);
      // UNAVAILABLE means that the node is stopping, or is loading the leader's data.
      if (error.code() != ErrorCode.UNAVAILABLE && !setErasureListFailed(true)) {
        LOG.error("cannot update the list of erasures in {}: {}", plan.folder(), e.toString());
      }
    }
    long pauseNanos = ERASURE_PAUSE_FACTOR * (System.nanoTime() - startNanos);
    erasureThread.schedule(
        this::updateErasureList,
        Math.min(MAX_RETRY_DELAY.toNanos(), Math.max(ERASURE_POLL_INTERVAL.toNanos(), pauseNanos)),
        TimeUnit.NANOSECONDS);
  }

  /** Returns the previous value. */
  private synchronized boolean setErasureListFailed(boolean failed) {
    boolean previous = erasureListFailed;
    erasureListFailed = failed;
    status.backupFailed = lastBackupFailed || erasureListFailed;
    return previous;
  }

  private synchronized void setBackupFailed(boolean failed) {
    lastBackupFailed = failed;
    status.backupFailed = lastBackupFailed || erasureListFailed;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the task handles its own failure
  private void schedule(Duration delay) {
    thread.schedule(this::run, delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void run() {
    Duration delay = plan.period();
    try {
      Files.createDirectories(plan.folder());
      for (Path unfinished : list(".tmp")) {
        Files.delete(unfinished);
      }
      Path file = plan.folder().resolve(names.format(clock.instant()));
      boolean complete = writeBackup(file);
      if (complete) {
        // After the clock has stepped back, the new one does not have the newest name.
        for (Path old :
            list("").stream()
                .filter(other -> !other.equals(file))
                .skip(plan.kept() - 1L)
                .toList()) {
          Files.delete(old);
        }
        LOG.info("backed up to {}", file);
      }
      setBackupFailed(!complete);
    } catch (IOException | RuntimeException e) {
      LOG.error("the backup failed: {}", e.toString());
      setBackupFailed(true);
      delay = Collections.min(List.of(delay, MAX_RETRY_DELAY));
    }
    schedule(delay);
  }

  /** Returns false if the history is unreadable, in which case it backs up everything else. */
  private boolean writeBackup(Path file) throws IOException {
    try {
      backUp(node, file, disk);
      return true;
    } catch (BackupWriter.HistoryException e) {
      BackupWriter.write(node, false, file, disk);
      LOG.error("{}; wrote {} without it, and deleted no older backup", e.getMessage(), file);
      return false;
    }
  }

  /**
   * Returns the schedule's own files, newest first. One that is dated in the future counts as
   * oldest, or it would never be deleted.
   */
  private List<Path> list(String suffix) throws IOException {
    Path present = plan.folder().resolve(names.format(clock.instant()) + suffix);
    try (Stream<Path> files = Files.list(plan.folder())) {
      return files
          .filter(
              file ->
                  String.valueOf(file.getFileName())
                      .matches(prefix + ANY_TIME + Pattern.quote(suffix)))
          .sorted(
              Comparator.comparing((Path file) -> file.compareTo(present) > 0)
                  .thenComparing(Comparator.reverseOrder()))
          .toList();
    }
  }
}
