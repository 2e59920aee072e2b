package dev.rostrum.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code -Dseeds=N} runs more histories, and {@code -Dseed=N} starts with that one. */
class SimulationTest {
  private static final int SEEDS = Integer.getInteger("seeds", 200);
  private static final long FIRST_SEED = Long.getLong("seed", 1);

  @TempDir Path folder;

  private Set<String> simulate(long seed, String removedSync) throws IOException {
    Path own = Files.createTempDirectory(folder, "history");
    try {
      Simulation simulation = new Simulation(own, seed, removedSync);
      simulation.run();
      return simulation.disk.syncSites;
    } finally {
      try (Stream<Path> files = Files.walk(own)) {
        files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
    }
  }

  @Test
  void everyRecoveryIsAPrefixThatHoldsWhatWasAcknowledged() {
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      try {
        simulate(seed, "");
      } catch (IOException | RuntimeException | AssertionError e) {
        throw new AssertionError("replay this with -Dseed=" + seed + " -Dseeds=1", e);
      }
    }
  }

  @Test
  void aFirstStartThatCrashesTwiceLeavesADirectoryThatOpens() throws IOException {
    for (long seed = 0; seed < 2000; seed++) {
      Path own = folder.toRealPath().resolve("data" + seed);
      FakeDisk disk = new FakeDisk(own, new SplittableRandom(seed), "");
      for (int life = 0; life < 2; life++) {
        disk.revive();
        disk.crashWithin(10);

        assertThatThrownBy(() -> Storage.open(own, disk, Inspection::newEngine))
            .isInstanceOf(FakeDisk.Crash.class);
      }
      disk.cutPower();
      disk.revive();
      Storage.open(own, disk, Inspection::newEngine).close();
    }
  }

  @Test
  void itFailsWithoutAnyOneSync() throws IOException {
    Set<String> sites = new TreeSet<>();
    for (long seed = 1; seed <= 40; seed++) {
      sites.addAll(simulate(seed, ""));
    }
    sites.removeIf(site -> site.startsWith("Simulation"));
    assertThat(sites).hasSameSizeAs(syncCallsInTheSources());
    for (String site : sites) {
      OptionalLong caught =
          LongStream.rangeClosed(1, 1000).filter(seed -> fails(seed, site)).findFirst();
      assertThat(caught).as("a history that needs the sync at %s", site).isPresent();
      System.out.println("without the sync at " + site + ", seed " + caught.getAsLong() + " fails");
    }
  }

  /** The log's own sync method is reached through the others, and a repair is not simulated. */
  private static List<String> syncCallsInTheSources() throws IOException {
    List<String> calls = new ArrayList<>();
    try (Stream<Path> sources = Files.list(Path.of("src/main/java/dev/rostrum/persistence"))) {
      for (Path source : sources.filter(file -> !file.endsWith("Salvage.java")).toList()) {
        Files.readAllLines(source).stream()
            .filter(line -> line.matches("\\s*(\\w+\\.)*sync\\(.*"))
            .filter(line -> !line.contains("segment.channel") && !line.contains("fileOrDirectory"))
            .forEach(calls::add);
      }
    }
    return calls;
  }

  private boolean fails(long seed, String removedSync) {
    try {
      simulate(seed, removedSync);
      return false;
    } catch (IOException | AssertionError e) {
      return true;
    }
  }
}
