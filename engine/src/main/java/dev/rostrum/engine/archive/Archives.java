package dev.rostrum.engine.archive;

import dev.rostrum.engine.store.Player;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An engine's sealed periods, and the work that is left to do on them. Owned by the engine's
 * thread.
 */
public final class Archives {
  public final ErasedIds erased = new ErasedIds();

  volatile Shelf shelf = new HeapShelf();

  // The block that was read last, of whichever period.
  final Block cached = new Block();
  @Nullable SealedSet cachedSet;
  int cachedNumber;

  private final RandomGenerator random;
  private final Set<SealedSet> all = new LinkedHashSet<>();
  private final Set<SealedSet> unfinished = new LinkedHashSet<>();

  /** The erasures that are to leave the archives. */
  private long scrubThrough;

  public Archives(long seed) {
    this.random = new SplittableRandom(seed);
  }

  /** Call this before any archive is written or read. */
  public void use(Shelf newShelf) {
    shelf = newShelf;
  }

  public Shelf shelf() {
    return shelf;
  }

  void add(SealedSet set) {
    all.add(set);
    if (set.archive == null) {
      unfinished.add(set);
    }
  }

  void remove(SealedSet set) {
    all.remove(set);
    unfinished.remove(set);
  }

  /** Anonymises a player in every period that is sealed now. */
  public void erase(Player player) {
    if (!all.isEmpty()) {
      erased.add(player.toBytes());
    }
  }

  /** Asks for the jobs that take everyone who has been erased out of the archives. */
  public void scrub() {
    scrubThrough = erased.total();
    all.stream().filter(this::needsWork).forEach(unfinished::add);
  }

  private boolean needsWork(SealedSet set) {
    return all.contains(set) && (set.archive == null || set.cleanThrough < scrubThrough);
  }

  public int jobsLeft() {
    return unfinished.size();
  }

  /** Returns the next job, if any is left. Only one may run at a time. */
  public Optional<ArchiveJob> nextJob() {
    if (unfinished.isEmpty()) {
      erased.forgetBefore(Math.max(erased.first(), scrubThrough));
      return Optional.empty();
    }
    return Optional.of(new ArchiveJob(this, unfinished.iterator().next(), random.nextLong()));
  }

  /** Returns whether the period needs more work, for which it goes to the back of the line. */
  boolean ended(SealedSet set) {
    unfinished.remove(set);
    return needsWork(set) && unfinished.add(set);
  }

  /** Runs every job on this thread. */
  public void runJobs() throws IOException {
    for (Optional<ArchiveJob> job = nextJob(); job.isPresent(); job = nextJob()) {
      job.get().run(Runnable::run);
    }
  }

  /** Returns the archives that the state relies on. */
  public List<Archive> stored() {
    return all.stream().flatMap(set -> Stream.ofNullable(set.archive)).toList();
  }

  /** Deletes the period that a lost archive held, and returns its name. */
  public String abandon(Archive lost) {
    SealedSet set = all.stream().filter(each -> lost.equals(each.archive)).findAny().orElseThrow();
    set.owner.forget();
    return set.name();
  }
}
