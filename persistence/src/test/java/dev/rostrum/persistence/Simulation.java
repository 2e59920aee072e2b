package dev.rostrum.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.api.BoardSettings;
import dev.rostrum.api.KeyedWrite;
import dev.rostrum.api.Limits;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.Periods;
import dev.rostrum.api.PlayerId;
import dev.rostrum.api.PlayerRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.Submission;
import dev.rostrum.api.SystemRequests;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.EmbeddedLeaderboards;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.Image;
import dev.rostrum.engine.Model;
import dev.rostrum.engine.PeriodRequests;
import dev.rostrum.engine.RandomRequests;
import dev.rostrum.engine.clock.TrustedClock;
import dev.rostrum.engine.history.Backlog;
import java.io.IOException;
import java.io.SyncFailedException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One seeded history of the real engine, log and snapshots on a {@link FakeDisk}. After each
 * recovery the state must equal the model's at a prefix of the batches, and that prefix must hold
 * every batch that was promised to survive.
 */
final class Simulation {
  private static final int LIVES = 6;
  private static final int SEGMENT_BYTES = 3000;

  private record Batch(List<Request<?>> requests, long clock) {}

  final FakeDisk disk;
  private final Path data;
  private final SplittableRandom random;
  private final RandomRequests requests;
  private final PeriodRequests periods;
  private final boolean syncAlways;

  /** Every batch that may be in the log. The last may not have been acknowledged. */
  private final List<Batch> batches = new ArrayList<>();

  private final List<Request<?>> keyed = new ArrayList<>();
  private final List<String> purged = new ArrayList<>();
  private Model model = new Model();
  private int acknowledged;
  private int durable;
  private long clockOffset;

  // The wall clock is the true time plus a step. The monotonic clock is the true time.
  private long trueTime;
  private long wallStep;
  private long stepStartedAt;
  private long adoptedStep;

  /** Set while a wall clock that started behind the log has not caught up with it. */
  private long maxCorrectedTime;

  private TrustedClock trustedClock;

  /** The latest change that has gone to the history's database. */
  private long shipped;

  private Storage storage;

  Simulation(Path folder, long seed, String removedSync) throws IOException {
    data = folder.toRealPath().resolve("data");
    random = new SplittableRandom(seed);
    disk = new FakeDisk(data, random.split(), removedSync);
    requests = new RandomRequests(random.nextLong(), 60);
    periods = new PeriodRequests(random.split(), requests);
    syncAlways = random.nextBoolean();
  }

  void run() throws IOException {
    for (int life = 0; life < LIVES; life++) {
      live(life == LIVES - 1);
      requests.leap(periods.leap()); // downtime
      if (random.nextInt(3) > 0) {
        disk.cutPower();
        acknowledged = durable;
      }
    }
  }

  private void live(boolean last) throws IOException {
    disk.revive();
    storage = null;
    try {
      if (!last && random.nextInt(4) == 0) {
        disk.crashWithin(12);
      }
      recover();
      if (!last) {
        work();
      }
    } catch (FakeDisk.Crash crash) {
      disk.kill();
    } catch (SyncFailedException e) {
      assertThat(disk.syncHasFailed).isTrue();

    } finally {
      disk.kill();
      release();
    }
  }

  private void release() {
    try {
      if (storage != null) {
        storage.close();
      }
    } catch (FakeDisk.Crash | IOException dead) {
      storage = null; // it has let go of its files all the same
    }
  }

  private void recover() throws IOException {
    int partitions = 1 + random.nextInt(3);
    long hashSeed = random.nextLong();
    storage =
        Storage.open(
            data,
            disk,
            () -> new Engine(partitions, Runnable::run, new SplittableRandom(hashSeed)),
            SEGMENT_BYTES);
    assertPurgedStayGone();
    assertNoChangeIsLost();
    int recovered = (int) storage.log().lastSequence();
    assertThat(recovered).as("batches recovered").isBetween(acknowledged, batches.size());
    batches.subList(recovered, batches.size()).clear();
    acknowledged = recovered;
    durable = recovered; // replies will now depend on them
    model = new Model();
    batches.forEach(
        batch -> batch.requests().forEach(request -> model.answer(request, batch.clock())));
    startClock();
    storage.engine().summary(); // settles what is due
    archive();
    assertThat(Model.contentsOf(new EmbeddedLeaderboards(storage.engine(), () -> Instant.EPOCH)))
        .isEqualTo(model.contents());
  }

  private void startClock() {
    trueTime = requests.tick() + clockOffset;
    trustedClock = new TrustedClock(() -> trueTime + wallStep, () -> trueTime);
    trustedClock.addRecoveredState(storage.engine());
    trustedClock.checkRestart();
    long logged = TimeUnit.MILLISECONDS.toNanos(storage.engine().getLatestMillis());
    maxCorrectedTime =
        trueTime + wallStep < logged ? logged + TimeUnit.DAYS.toNanos(7) : Long.MIN_VALUE;
    if (trustedClock.isTimeUnknown()) {
      assertThat(trustedClock.nowNanos()).isEqualTo(logged);
      wallStep =
          random.nextBoolean() ? 0 : wallStep; // the operator corrects the clock, or confirms it
      trustedClock.accept(trueTime + wallStep);
    }
    adoptedStep = wallStep;
  }

  /** Steps the wall clock forward, or back to the time that the node trusts. */
  private void stepWallClock() {
    Duration step =
        List.of(Duration.ofMinutes(20), Duration.ofDays(3), Duration.ofDays(365))
            .get(random.nextInt(3));
    readClock();
    wallStep = wallStep == adoptedStep ? adoptedStep + step.toNanos() : adoptedStep;
    stepStartedAt = trueTime;
    readClock();
  }

  /**
   * Returns the time to log, which must include a step only once that has lasted 10 minutes and is
   * at most 7 days.
   */
  private long readClock() {
    if (trueTime - stepStartedAt >= TimeUnit.MINUTES.toNanos(10)
        && wallStep - adoptedStep <= TimeUnit.DAYS.toNanos(7)) {
      adoptedStep = wallStep;
    } else if (trueTime + wallStep <= maxCorrectedTime) {
      adoptedStep = wallStep;
    }
    if (adoptedStep == wallStep
        && trueTime + wallStep + TimeUnit.DAYS.toNanos(7) >= maxCorrectedTime) {
      maxCorrectedTime = Long.MIN_VALUE;
    }
    assertThat(trustedClock.nowNanos()).as("the logged time").isEqualTo(trueTime + adoptedStep);
    return trueTime + adoptedStep;
  }

  /** Returns whether there was room. */
  private boolean archive() throws IOException {
    try {
      storage.engine().archives().runJobs();
      return true;
    } catch (IOException e) {
      return failedForRoom(e.getCause() instanceof IOException cause ? cause : e);
    }
  }

  private void work() throws IOException {
    switch (random.nextInt(4)) {
      case 0 -> disk.failASyncWithin(15);
      case 1, 2 -> disk.crashWithin(60);
      default -> {}
    }
    for (int steps = random.nextInt(25); steps >= 0; steps--) {
      switch (random.nextInt(26)) {
        case 0 -> snapshot();
        case 1, 2 -> disk.full = !disk.full && random.nextBoolean();
        case 3 -> clockOffset += TimeUnit.HOURS.toNanos(random.nextInt(-40, 40));
        case 4 -> syncEverySecond();
        case 5 -> purge();
        case 6, 7 -> archive();
        case 8, 9 -> storeChanges();
        case 10 -> shipChanges();
        case 11, 12 -> stepWallClock();
        default -> write();
      }
    }
    if (random.nextBoolean()) {
      Storage closing = storage;
      storage = null;
      closing.close();
      durable = acknowledged;
    }
  }

  private void syncEverySecond() throws IOException {
    storage.log().sync();
    durable = acknowledged;
  }

  private void write() throws IOException {
    List<Request<?>> batch =
        new ArrayList<>(
            batches.isEmpty() ? requests.createBoards() : List.of(requests.submit(true)));
    if (batches.isEmpty()) {
      batch.add(0, SystemRequests.Configure.withRandomKey(Limits.IDEMPOTENCY_WINDOW));
      batch.add(periods.create());
      batch.add(new Request.CreateBoard("audited", BoardSettings.DEFAULT.withHistory(true)));
    }
    requests.leap(periods.leap());
    for (int more = random.nextInt(20); more > 0; more--) {
      batch.add(
          switch (random.nextInt(20)) {
            case 4, 5, 6, 7, 8, 9, 10, 11 ->
                periods.any(requests.tick() + clockOffset + adoptedStep);
            case 0, 1 -> keyedWrite();
            case 2 -> requests.upkeep();
            case 3 -> requests.moderation();
            case 12 ->
                new Request.Submit(
                    "audited", Submission.of(PlayerId.of(random.nextInt(9)), 1), false);
            default -> requests.any();
          });
    }
    write(batch);
  }

  /** Returns whether the batch was logged. */
  private boolean write(List<Request<?>> batch) throws IOException {
    trueTime = requests.tick() + clockOffset;
    long clock = readClock();
    WireWriter frames = new WireWriter();
    batch.forEach(request -> Frames.writeRequest(frames, 0, request));
    storage.log().gather(frames.array(), 0, frames.size());
    batches.add(new Batch(batch, clock));
    try {
      storage.log().append(clock, syncAlways);
    } catch (NotLoggedException refused) {
      assertThat(disk.full).isTrue();
      batches.remove(batches.size() - 1);
      return false;
    }
    assertThat(disk.syncHasFailed).as("a write is acknowledged after a failed sync").isFalse();
    acknowledged = batches.size();
    durable = syncAlways ? acknowledged : durable;

    WireWriter replies = new WireWriter();
    storage.engine().execute(frames.array(), 0, frames.size(), clock, replies);
    WireReader in = replies.reader();
    for (Request<?> request : batch) {
      assertThat(Model.readAnswer(in, request))
          .as("%s", request)
          .isEqualTo(model.answer(request, clock));
    }
    return true;
  }

  /**
   * Takes the steps of a server's purge, for a player who is in a snapshot, the log and perhaps an
   * archive.
   */
  private void purge() throws IOException {
    PlayerId doomed = PlayerId.of("erased" + random.nextLong());
    if (batches.isEmpty()
        || !write(List.of(periods.enter(doomed)))
        || !leapAndArchive()
        || !write(List.of(new PlayerRequests.SetBan(null, doomed, true)))
        || !snapshot()
        || (random.nextBoolean() && !writeRecoveryFile(doomed))
        || !write(List.of(new PlayerRequests.Erase(doomed)))) {
      return;
    }
    storage.log().endSegment();
    List<Request<?>> nothing = List.of(new NodeRequests.MarkPurged(0));
    storage.engine().archives().scrub();
    if (shipChanges()
        && archive()
        && write(nothing)
        && snapshot()
        && write(nothing)
        && snapshot()) {
      storage.finishPruning();
      if (!storage.listRecoveryFiles().isEmpty()) { // its sync would hide a missing one above
        storage.deleteRecoveryFiles();
      }
      purged.add(doomed.toString());
      disk.crashWithin(2); // before a later sync can make the deletions durable
    }
  }

  /**
   * Leaves the player in a file such as recovery sets aside. Returns whether the disk had space.
   */
  private boolean writeRecoveryFile(PlayerId player) throws IOException {
    try {
      disk.publish(
          storage.directory().file(batches.size(), ".damaged"), ByteBuffer.wrap(player.toBytes()));
      return true;
    } catch (IOException e) {
      return failedForRoom(e);
    }
  }

  /** Returns whether the outbox had room. */
  private boolean storeChanges() throws IOException {
    Backlog backlog = storage.engine().backlog();
    syncEverySecond();
    try {
      storage.outbox().append(backlog.waiting(), SEGMENT_BYTES);
    } catch (IOException e) {
      return failedForRoom(e);
    }
    backlog.storedThrough(storage.outbox().last());
    return true;
  }

  private boolean shipChanges() throws IOException {
    if (!storeChanges()) {
      return false;
    }
    shipped = storage.outbox().last();
    try {
      storage.outbox().release(shipped, 0);
      return true;
    } catch (IOException e) {
      return failedForRoom(e);
    }
  }

  private void assertNoChangeIsLost() throws IOException {
    long count = storage.engine().backlog().count();
    List<Long> kept = new ArrayList<>();
    storage.outbox().readAfter(shipped, Integer.MAX_VALUE).forEach(change -> kept.add(change.id()));
    for (Backlog.Chunk chunk : storage.engine().backlog().waiting()) {
      LongStream.rangeClosed(Math.max(chunk.first(), storage.outbox().last() + 1), chunk.last())
          .forEach(kept::add);
    }
    assertThat(kept)
        .as("changes")
        .isEqualTo(LongStream.rangeClosed(shipped + 1, count).boxed().toList());
  }

  /** Returns false, as the outcome of a step that a full disk has stopped. */
  private boolean failedForRoom(IOException failure) throws IOException {
    if (!disk.full || disk.syncHasFailed) {
      throw failure;
    }
    return false;
  }

  private boolean leapAndArchive() throws IOException {
    requests.leap(periods.leap());
    return write(List.of(new Periods.Advance("timed"))) && archive();
  }

  private void assertPurgedStayGone() throws IOException {
    try (Stream<Path> files = Files.list(data)) {
      for (Path file :
          purged.isEmpty()
              ? List.<Path>of()
              : files.filter(each -> !each.endsWith("lock")).toList()) {
        String bytes = Files.readString(file, ISO_8859_1);
        assertThat(purged).as("%s", file).noneMatch(bytes::contains);
      }
    }
  }

  /** Returns a new keyed write, or an earlier one again. Now and then two share a key. */
  private Request<?> keyedWrite() {
    if (keyed.isEmpty() || random.nextBoolean()) {
      keyed.add(new KeyedWrite<>("key" + random.nextInt(100), requests.write()));
    }
    return keyed.get(random.nextInt(keyed.size()));
  }

  /** Returns whether there was room for it. Writes go on while it is taken. */
  private boolean snapshot() throws IOException {
    int covered = acknowledged;
    try (Image image = storage.engine().image()) {
      storage.snapshot(
          covered,
          image,
          chunk -> {
            try {
              disk.step();
              if (random.nextBoolean()) {
                write();
              }
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
            chunk.run();
          });
      durable = Math.max(durable, covered);
      return true;
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (IOException e) {
      return failedForRoom(e);
    }
  }
}
