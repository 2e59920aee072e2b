package dev.rostrum.cluster;

import static java.util.Objects.requireNonNull;

import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.NodeRequests;
import dev.rostrum.api.Request;
import dev.rostrum.api.wire.Frames;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.Image;
import dev.rostrum.persistence.BackupFile;
import dev.rostrum.persistence.Disk;
import dev.rostrum.persistence.Outbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.LongSupplier;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

/**
 * Copies the leader's state to a node that its log no longer reaches back to. The copy is a backup,
 * taken for the purpose, so it holds the archives. The leader's outbox comes ahead of it, so that
 * whichever node leads later has every change that the history's database lacks.
 */
final class Transfer {
  private final Peers peers;
  private final RaftPeer leader;

  /** The image's first chunk, while it waits for the changes that must come before it. */
  private byte @Nullable [] firstChunk;

  private long lastChange;
  private long cursor;
  private @Nullable TermIndex position;

  /** The id that the outbox had reached when this pass through it began, or -1 between passes. */
  private long passEnd = -1;

  Transfer(Peers peers, RaftPeer leader) {
    this.peers = peers;
    this.leader = leader;
  }

  /** Answers with the place in the log, the next cursor and a chunk. For the engine's thread. */
  static WireWriter page(Host host, long cursor, long clock) {
    Engine engine = host.storage().engine();
    Request<NodeRequests.BackupPage> request = new NodeRequests.Backup(cursor);
    WireWriter frame = new WireWriter();
    Frames.writeRequest(frame, 0, request);
    if (engine.longCommands().blocks(frame.array(), frame.size())) {
      throw ErrorCode.BUSY.exception("a long command is half done");
    }
    WireWriter out = new WireWriter();
    out.writeLong(host.ledger().position().getTerm());
    out.writeLong(host.ledger().index());
    engine.execute(frame.array(), 0, frame.size(), clock, out);
    return out;
  }

  /**
   * Answers with the outbox's last id, and then perhaps the last id of some changes, and their
   * record.
   */
  static WireWriter changes(Outbox outbox, long after) {
    WireWriter out = new WireWriter();
    out.writeLong(outbox.last());
    try {
      outbox
          .chunkAfter(after)
          .ifPresent(
              chunk -> {
                out.writeLong(chunk.last());
                out.writeBytes(Image.recordOf(chunk));
              });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out;
  }

  /**
   * Writes the copy to a file, and returns its place in the log. It fails if that is not past a
   * known entry.
   */
  TermIndex fetch(Path file, Disk disk, LongSupplier known) throws IOException {
    BackupFile.write(file, disk, out -> next(out, known));
    return requireNonNull(position);
  }

  /**
   * An image does not wait long, so the bulk of the outbox comes before it is taken, and the rest
   * after.
   */
  private boolean next(WireWriter out, LongSupplier known) {
    byte[] waiting = firstChunk;
    if ((position == null || waiting != null) && copyChanges(out)) {
      return true;
    } else if (position == null) {
      firstChunk = nextPage();
      if (requireNonNull(position).getIndex() <= Math.max(0, known.getAsLong())) {
        throw ErrorCode.BUSY.exception("it has yet to run all that this node has");
      }
      return true;
    }
    byte[] chunk = waiting == null ? nextPage() : waiting;
    firstChunk = null;
    out.writeRaw(chunk, 0, chunk.length);
    return cursor != 0;
  }

  /** Returns false at the end of a pass. */
  private boolean copyChanges(WireWriter out) {
    WireReader in = Question.CHANGES.ask(peers, leader, lastChange).join();
    long last = in.readLong();
    passEnd = passEnd < 0 ? last : passEnd;
    if (in.remaining() == 0 || lastChange >= passEnd) {
      passEnd = -1;
      return false;
    }
    lastChange = in.readLong();
    byte[] record = in.readBytes();
    out.writeRaw(record, 0, record.length);
    return true;
  }

  private byte[] nextPage() {
    WireReader in = Question.PAGE.ask(peers, leader, cursor).join();
    TermIndex now = TermIndex.valueOf(in.readLong(), in.readLong());
    position = position == null ? now : position;
    NodeRequests.BackupPage page = Frames.readReply(in, new NodeRequests.Backup(cursor));
    cursor = page.cursor();
    byte[] chunk = new byte[page.chunk().remaining()];
    page.chunk().get(chunk);
    return chunk;
  }
}
