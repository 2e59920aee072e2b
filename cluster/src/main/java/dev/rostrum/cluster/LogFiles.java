package dev.rostrum.cluster;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.apache.ratis.util.SizeInBytes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Mends, before Ratis opens its log, the two things that a crash can leave there and Ratis would
 * refuse.
 */
final class LogFiles {
  private static final Logger LOG = LoggerFactory.getLogger(LogFiles.class);

  // A segment is a header and then entries, each its length as a varint, its bytes and a checksum.
  // Zeros follow.
  private static final int HEADER_BYTES = 8;
  private static final int CHECKSUM_BYTES = 4;

  private static final byte[] SECTOR = new byte[512];

  private LogFiles() {}

  /** The sound entries at the start of a segment, and where they end. */
  private static final class Content {
    final LongSummaryStatistics indexes = new LongSummaryStatistics();
    int end = HEADER_BYTES;

    Content(LogSegmentPath segment) throws IOException {
      LogSegment.readSegmentFile(
          segment.getPath().toFile(),
          segment.getStartEnd(),
          SizeInBytes.valueOf(RatisSettings.MAX_ENTRY_BYTES),
          RaftServerConfigKeys.Log.CorruptionPolicy.WARN_AND_RETURN,
          null,
          entry -> {
            indexes.accept(entry.getIndex());
            end += sizeOnDisk(entry.getSerializedSize());
          });
    }
  }

  private static boolean hasBlankSector(byte[] bytes, int from, int to) {
    for (int at = from, next; at < to; at = next) {
      next = Math.min(bytes.length, (at / SECTOR.length + 1) * SECTOR.length);
      if (Arrays.equals(bytes, at, next, SECTOR, 0, next - at)) {
        return true;
      }
    }
    return false;
  }

  private static int sizeOnDisk(int length) {
    return CodedOutputStream.computeUInt32SizeNoTag(length) + length + CHECKSUM_BYTES;
  }

  /** The node's state is that after an entry, which the log must continue. */
  static void prepare(RaftStorage storage, long applied) throws IOException {
    List<LogSegmentPath> segments = LogSegmentPath.getLogSegmentPaths(storage);
    if (segments.isEmpty()) {
      return;
    }
    LongSummaryStatistics indexes = new Content(segments.get(0)).indexes;
    for (LogSegmentPath segment :
        segments.subList(Math.max(0, segments.size() - 2), segments.size())) {
      Content content = new Content(segment);
      indexes.combine(content.indexes);
      if (String.valueOf(segment.getPath().getFileName()).contains("inprogress")) {
        cutTornEnd(segment.getPath(), content.end);
      }
    }
    if (indexes.getCount() > 0 && indexes.getMin() > applied + 1) {
      throw new IOException(
          "no sound snapshot comes up to where the log begins; replace this node");
    } else if (indexes.getCount() > 0 && indexes.getMax() < applied) {
      // The node stopped just after it had taken the leader's state, and nothing can follow across
      // the gap.
      for (LogSegmentPath segment : segments) {
        Files.delete(segment.getPath());
      }
    }
  }

  /**
   * A bad entry is an unfinished write, which was never acknowledged, if nothing follows it or one
   * of its sectors is still blank: they reach the disk in any order.
   */
  private static void cutTornEnd(Path file, int end) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int used = bytes.length;
    while (used > end && bytes[used - 1] == 0) {
      used--;
    }
    if (used <= end) {
      return;
    }
    int length =
        CodedInputStream.newInstance(Arrays.copyOfRange(bytes, end, end + 2 * Integer.BYTES))
            .readRawVarint32();
    if (length < 0
        || length > RatisSettings.MAX_ENTRY_BYTES
        || (used > end + sizeOnDisk(length)
            && !hasBlankSector(bytes, end, end + sizeOnDisk(length)))) {
      throw new IOException(file + " is damaged at byte " + end + "; replace this node");
    }
    LOG.warn("{} ends in an unfinished write; cut it off", file);
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.truncate(end).force(true);
    }
  }
}
