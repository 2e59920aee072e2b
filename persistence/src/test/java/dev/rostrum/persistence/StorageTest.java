package dev.rostrum.persistence;

import static dev.rostrum.api.wire.LittleEndian.putInt;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rostrum.api.Request;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.EmbeddedLeaderboards;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.Image;
import dev.rostrum.engine.Model;
import dev.rostrum.engine.RandomRequests;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StorageTest {
  private static final int SEGMENT_BYTES = 20_000;

  @TempDir Path directory;

  private final Model model = new Model();
  private final RandomRequests requests = new RandomRequests(7, 20_000);
  private Storage storage;

  @BeforeEach
  void createBoards() throws IOException {
    open(1);
    write(requests.createBoards(), true);
  }

  @AfterEach
  void close() throws IOException {
    storage.close();
  }

  @Test
  void theLogAloneRestoresTheStateWithAnotherPartitionCount() throws IOException {
    writeBatches(100);
    reopenAndCompare(3);
    writeBatches(10);
    reopenAndCompare(1);
  }

  @Test
  void snapshotsPruneTheLogAndRestoreTheState() throws IOException {
    for (int partitions : new int[] {2, 8, 1, 1}) {
      writeBatches(40);
      snapshot();
      writeBatches(partitions - 1);
      reopenAndCompare(partitions);
    }
    assertThat(storage.bytesReplayed()).isZero();
    assertThat(files(".snapshot")).hasSize(2);
    assertThat(number(files(".log").get(0))).isBetween(100L, number(files(".snapshot").get(0)) + 1);
  }

  @Test
  void writesDuringASnapshotAreReplayedOnce() throws IOException {
    writeBatches(300);
    try (Image image = storage.engine().image()) {
      storage.snapshot(
          storage.log().lastSequence(),
          image,
          chunk -> {
            writeBatches(5);
            chunk.run();
          });
    }
    reopenAndCompare(2);
    assertThat(storage.bytesReplayed()).isPositive();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20, BatchHeader.BYTES, 50})
  void aTornEndIsSetAside(int bytesWritten) throws IOException {
    writeBatches(3);
    reopenAndCompare(1);
    write(List.of(requests.submit(false)), true);
    Path segment = last(".log");
    int whole = (int) Files.size(segment);
    write(List.of(requests.submit(false), requests.submit(false)), false);
    stopBeforeASync();
    Files.write(segment, Arrays.copyOf(Files.readAllBytes(segment), whole + bytesWritten));
    reopenAndCompare(1);
    assertThat(last(".torn")).hasSize(bytesWritten);
    writeBatches(2);
    reopenAndCompare(1);
  }

  @Test
  void aHoleAmongUnsyncedBatchesIsATear() throws IOException {
    long synced = Files.size(last(".log"));
    write(List.of(requests.submit(false)), false);
    write(List.of(requests.submit(false)), false);
    stopBeforeASync();
    flipBit(last(".log"), synced + 5);
    reopenAndCompare(1);
  }

  @Test
  void anyFlippedBitInASyncedBatchRefusesToStart() throws IOException {
    long end = Files.size(last(".log"));
    write(List.of(requests.submit(false)), true);
    storage.close();
    for (long offset = 0; offset < end; offset++) {
      flipBit(last(".log"), offset);
      assertRefused(last(".log").getFileName().toString());
      flipBit(last(".log"), offset);
    }
    reopenAndCompare(1);
  }

  @Test
  void aMissingSegmentOrManifestRefusesToStart() throws IOException {
    writeBatches(30);
    storage.close();
    List<Path> needed = new ArrayList<>(files(".log"));
    assertThat(needed).hasSizeGreaterThan(2);
    needed.add(directory.resolve("manifest"));
    for (Path file : needed) {
      Path aside = Files.move(file, directory.resolve("aside"));
      assertRefused(directory.getFileName().toString());
      Files.move(aside, file);
    }
    reopenAndCompare(1);
  }

  @Test
  void aLogThatHasLostItsSyncedEndRefusesToStart() throws IOException {
    int first = (int) Files.size(last(".log"));
    write(List.of(requests.submit(false)), true);
    storage.close();
    byte[] whole = Files.readAllBytes(last(".log"));
    for (byte[] rest :
        List.of(
            Arrays.copyOf(whole, first),
            Arrays.copyOf(whole, first + 40),
            Arrays.copyOf(Arrays.copyOf(whole, first), 4096))) {
      Files.write(last(".log"), rest);
      assertRefused("had been synced");
    }
  }

  /** Closing syncs, so the mark is put back as a crash would have left it. */
  private void stopBeforeASync() throws IOException {
    byte[] mark = Files.readAllBytes(directory.resolve("synced"));
    storage.close();
    Files.write(directory.resolve("synced"), mark);
  }

  @Test
  void aRepeatedSegmentRefusesToStart() throws IOException {
    writeBatches(30);
    storage.close();
    Files.copy(files(".log").get(0), files(".log").get(1), StandardCopyOption.REPLACE_EXISTING);
    assertRefused(files(".log").get(1).getFileName() + ": its name does not match");
  }

  @Test
  void aDamagedLengthIsRefusedBeforeAnythingIsAllocated() throws IOException {
    write(List.of(requests.submit(false)), true);
    storage.close();
    byte[] bytes = Files.readAllBytes(last(".log"));
    putInt(bytes, FileHeader.BYTES + Integer.BYTES, Integer.MAX_VALUE);
    Files.write(last(".log"), bytes);
    assertRefused("batch 1 at offset " + FileHeader.BYTES);
  }

  @Test
  void aForeignSegmentRefusesToStart(@TempDir Path other) throws IOException {
    storage.close();
    Storage.open(other, new Disk(0), () -> engine(1)).close();
    Path segment = last(".log");
    Files.copy(other.resolve(segment.getFileName()), segment, StandardCopyOption.REPLACE_EXISTING);
    assertRefused("another data directory");
  }

  @Test
  void aLaterFormatIsRefusedByName() throws IOException {
    storage.close();
    byte[] manifest = Files.readAllBytes(directory.resolve("manifest"));
    putInt(manifest, 4, 9);
    putInt(manifest, 24, FileHeader.crc(manifest, 0, 24));
    Files.write(directory.resolve("manifest"), manifest);
    assertRefused("format version 9");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"empty", "truncated", "flipped", "header", "length", "table", "zeroed", "garbage"})
  void aDamagedSnapshotFallsBackToThePreviousOne(String damage) throws IOException {
    for (int i = 0; i < 2; i++) {
      writeBatches(40);
      snapshot();
    }
    storage.close();
    Path file = last(".snapshot");
    byte[] bytes = Files.readAllBytes(file);
    switch (damage) {
      case "empty" -> Files.write(file, new byte[0]);
      case "truncated" -> Files.write(file, Arrays.copyOf(bytes, 20_000));
      case "flipped" -> flipBit(file, new String(bytes, ISO_8859_1).indexOf("main") + 100);
      case "header" -> flipBit(file, 200);
      case "table" -> flipBit(file, 4113);
      case "length" -> flipBit(file, 11);
      case "zeroed" -> Files.write(file, new byte[4096], StandardOpenOption.WRITE);
      default -> Files.writeString(file, "not a snapshot ".repeat(1000));
    }
    reopenAndCompare(1);
    assertThat(files(".damaged")).hasSize(1);
  }

  @Test
  @Timeout(20)
  void aLockLeftInASnapshotByAKilledReaderIsNoDamage() throws IOException {
    writeBatches(3);
    snapshot();
    storage.close();
    Path file = last(".snapshot");
    long directoryId =
        FileHeader.read(FileHeader.Kind.MANIFEST, directory.resolve("manifest")).directory();
    long lock =
        SnapshotTrailer.read(
                file, new FileHeader(FileHeader.Kind.SNAPSHOT, directoryId, number(file)))
            .lock();
    flipBit(file, lock);
    flipBit(file, lock + 4);
    reopenAndCompare(1);
    assertThat(files(".damaged")).isEmpty();
  }

  @Test
  void twoDamagedSnapshotsRefuseToStart() throws IOException {
    for (int i = 0; i < 2; i++) {
      writeBatches(40);
      snapshot();
    }
    storage.close();
    for (Path file : files(".snapshot")) {
      Files.write(file, new byte[0]);
    }
    assertRefused("the log before it ends at 0");
  }

  @Test
  void aDirectoryInUseIsRefused() {
    assertThatThrownBy(() -> open(1)).hasMessageContaining("in use");
  }

  private static Engine engine(int partitions) {
    return new Engine(partitions, Runnable::run, new SplittableRandom(partitions));
  }

  private void open(int partitions) throws IOException {
    storage = Storage.open(directory, new Disk(0), () -> engine(partitions), SEGMENT_BYTES);
  }

  private void reopenAndCompare(int partitions) throws IOException {
    storage.close();
    open(partitions);
    assertThat(Model.contentsOf(new EmbeddedLeaderboards(storage.engine(), () -> Instant.EPOCH)))
        .isEqualTo(model.contents());
  }

  private void assertRefused(String cause) throws IOException {
    Map<Path, Long> before = sizes();
    assertThatThrownBy(() -> open(1))
        .isInstanceOf(DamagedDataException.class)
        .hasMessageContaining(cause);
    assertThat(sizes()).isEqualTo(before);
  }

  private void writeBatches(int count) {
    for (int i = 0; i < count; i++) {
      write(Stream.generate(requests::any).limit(50).toList(), true);
    }
  }

  /** A batch that is not acknowledged is only handed to the operating system. */
  private void write(List<Request<?>> batch, boolean acknowledged) {
    long clock = requests.tick();
    WireWriter frames = new WireWriter();
    batch.forEach(request -> Frames.writeRequest(frames, 0, request));
    storage.log().gather(frames.array(), 0, frames.size());
    try {
      storage.log().append(clock, false);
      if (acknowledged) {
        storage.log().sync();
        storage.engine().execute(frames.array(), 0, frames.size(), clock, new WireWriter());
        batch.forEach(request -> model.answer(request, clock));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void snapshot() throws IOException {
    try (Image image = storage.engine().image()) {
      storage.snapshot(storage.log().lastSequence(), image, Runnable::run);
    }
  }

  private static void flipBit(Path file, long offset) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[(int) offset] ^= 4;
    Files.write(file, bytes);
  }

  private List<Path> files(String suffix) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  private Path last(String suffix) throws IOException {
    return Collections.max(files(suffix));
  }

  private Map<Path, Long> sizes() throws IOException {
    return files("").stream().collect(Collectors.toMap(f -> f, f -> f.toFile().length()));
  }

  private static long number(Path file) {
    return Long.parseLong(file.getFileName().toString().substring(0, 18));
  }
}
