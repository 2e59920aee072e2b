package dev.rostrum.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.rostrum.api.KeyedWrite;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.ImageLoader;
import dev.rostrum.engine.RandomRequests;
import dev.rostrum.engine.Summary;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/** Jazzer's targets for the log and for snapshots: damage is named, and never passes for data. */
class StoredDataFuzzTest {
  private static final Disk NO_SYNCS =
      new Disk(0) {
        @Override
        protected void sync(Path file, FileChannel channel) {}
      };

  @TempDir static Path folder;
  private static Path segment;
  private static Path snapshot;
  private static byte[] soundSegment;
  private static byte[] soundSnapshot;
  private static Summary soundState;

  private static byte[] requests(long seed) {
    RandomRequests requests = new RandomRequests(seed, 20);
    WireWriter out = new WireWriter();
    Stream.of(
            List.of(new NodeRequests.OpenSession(1)),
            requests.createBoards(),
            List.of(new KeyedWrite<>("k", requests.submit(false))),
            Stream.generate(() -> requests.submit(false)).limit(9).toList())
        .flatMap(List::stream)
        .forEach(request -> Frames.writeRequest(out, 0, (Request<?>) request));
    return out.toByteArray();
  }

  private static Engine engineAfter(byte[] frames) {
    Engine engine = Inspection.newEngine();
    engine.execute(frames, 0, frames.length, RandomRequests.START, new WireWriter());
    return engine;
  }

  @BeforeAll
  static void writeSoundFiles() throws IOException {
    byte[] frames = requests(1);
    Engine engine = engineAfter(frames);
    soundState = engine.summary();
    try (DataDirectory directory = DataDirectory.lock(folder.resolve("snapshot"), NO_SYNCS)) {
      directory.initialise(2);
      SnapshotFile.startFrom(directory, 1, engine);
      snapshot = directory.file(1, DataDirectory.SNAPSHOT);
    }
    try (Storage storage = Storage.open(folder.resolve("log"), NO_SYNCS, Inspection::newEngine)) {
      storage.log().gather(frames, 0, frames.length);
      storage.log().append(RandomRequests.START, false);
    }
    segment = folder.resolve("log/000000000000000001.log");
    soundSegment = Files.readAllBytes(segment);
    soundSnapshot = Files.readAllBytes(snapshot);
  }

  static Stream<byte[]> payloads() {
    return LongStream.range(0, 10).mapToObj(StoredDataFuzzTest::requests);
  }

  static Stream<byte[]> chunks() {
    return payloads()
        .map(
            frames -> {
              WireWriter chunk = new WireWriter();
              engineAfter(frames).image().writeChunk(chunk);
              return chunk.toByteArray();
            });
  }

  static Stream<byte[]> patches() {
    return IntStream.range(0, 40)
        .mapToObj(i -> new byte[] {(byte) (37 * i), (byte) i, (byte) (1 << i % 8)});
  }

  /** Each three bytes of the input are an offset, and the bits to flip there. */
  private static byte[] patched(byte[] sound, byte[] input) {
    byte[] bytes = sound.clone();
    for (int at = 0; at + 3 <= input.length; at += 3) {
      bytes[((input[at] & 0xFF) | (input[at + 1] & 0xFF) << 8) % bytes.length] ^= input[at + 2];
    }
    return bytes;
  }

  @MethodSource("patches")
  @FuzzTest(maxDuration = "1m")
  void logFile(byte[] input) throws IOException {
    Files.write(segment, patched(soundSegment, input));
    Inspection found = Inspection.of(segment.getParent());
    assertThat(
            found.state().equals(Optional.of(soundState))
                || found.tornFile().isPresent()
                || !found.damage().isEmpty())
        .isTrue();
  }

  /** The checksums hold, so the input reaches the decoders behind them. */
  @MethodSource("payloads")
  @FuzzTest(maxDuration = "1m")
  void logBatch(byte[] input) throws IOException {
    byte[] header = new byte[BatchHeader.BYTES];
    new BatchHeader(
            input.length, FileHeader.crc(input, 0, input.length), 1, RandomRequests.START, 0)
        .write(
            header,
            FileHeader.read(FileHeader.Kind.MANIFEST, segment.resolveSibling("manifest"))
                .directory());
    Files.write(segment, Arrays.copyOf(soundSegment, FileHeader.BYTES));
    Files.write(segment, header, StandardOpenOption.APPEND);
    Files.write(segment, input, StandardOpenOption.APPEND);
    Inspection found = Inspection.of(segment.getParent());
    assertThat(found.state().isPresent()).isEqualTo(found.damage().isEmpty());
  }

  @MethodSource("patches")
  @FuzzTest(maxDuration = "1m")
  void snapshotFile(byte[] input) throws IOException {
    Files.write(snapshot, patched(soundSnapshot, input));
    Inspection found = Inspection.of(snapshot.getParent());
    assertThat(found.state())
        .isEqualTo(found.damage().isEmpty() ? Optional.of(soundState) : Optional.empty());
  }

  /** Whatever loads must also save and load again to the same state. */
  @MethodSource("chunks")
  @FuzzTest(maxDuration = "1m")
  void snapshotChunk(byte[] input) {
    Engine engine = Inspection.newEngine();
    try {
      load(engine, new WireReader(input, 0, input.length));
    } catch (RostrumException refused) {
      return;
    }
    WireWriter chunk = new WireWriter();
    assertThat(engine.image().writeChunk(chunk)).isFalse();
    assertThat(load(Inspection.newEngine(), chunk.reader()).summary()).isEqualTo(engine.summary());
  }

  private static Engine load(Engine engine, WireReader chunk) {
    ImageLoader loader = engine.loader(chunk.remaining());
    loader.load(chunk);
    loader.finish();
    return engine;
  }
}
