package dev.rostrum.cluster;

import dev.rostrum.api.Done;
import dev.rostrum.api.ErrorCode;
import dev.rostrum.api.RostrumException;
import dev.rostrum.api.wire.WireWriter;
import dev.rostrum.engine.Engine;
import dev.rostrum.engine.clock.TrustedClock;
import dev.rostrum.persistence.Disk;
import dev.rostrum.persistence.ReplicaFiles;
import dev.rostrum.persistence.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's part in a cluster's log. Every node proposes its own clients' batches, the leader orders
 * and dates them, and every node runs them all. So a node answers its clients from its own engine,
 * and no reply crosses the network twice.
 *
 * <p>Any thread may use it. It outlives its {@link Host}, which starts afresh when the state is
 * replaced.
 */
public final class Replica implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Replica.class);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
  private static final Duration MIN_POLL_INTERVAL = Duration.ofMillis(50);
  private static final Duration MAX_POLL_INTERVAL = Duration.ofMillis(500);
  private static final Duration COPY_PATIENCE = Duration.ofSeconds(20);

  /** Tells this process's proposals from those of any other. */
  public final long origin = new SecureRandom().nextLong() | 1;

  public final Inbox inbox = new Inbox();
  public final Roster roster;

  final ClusterOptions options;
  final ExecutorService threads;
  final Bootstrap bootstrap;

  /** The group that Ratis runs. It changes, with {@link #peers}, only while bootstrapping. */
  volatile RaftGroup group;

  volatile Peers peers;

  /** Null once the node has founded or joined a cluster. */
  private volatile Bootstrap.@Nullable State bootstrapState;

  private final Membership membership;

  private final Path data;
  private final Disk disk;
  private final TrustedClock clock;
  private final AtomicLong batches = new AtomicLong();

  /** Null while Ratis is not running. */
  private volatile RaftServer.@Nullable Division division;

  private volatile Consumer<Throwable> onFatal = failure -> {};
  private volatile @Nullable Host host;
  private volatile Runnable restartHost = () -> {};
  private volatile long latestCommitted;
  private volatile boolean closed;

  /** Makes the directory a cluster's, if it is new. */
  public Replica(
      ClusterOptions options, Path data, Disk disk, TrustedClock clock, ThreadFactory factory)
      throws IOException {
    this.options = options;
    this.data = data;
    this.disk = disk;
    this.clock = clock;
    options.requireFreePort();
    this.threads = Executors.newCachedThreadPool(factory);
    this.membership = new Membership(options, data, disk);
    this.bootstrap = new Bootstrap(membership, threads);
    Optional<RaftGroup> settled = membership.loadGroup();
    if (settled.isPresent()) {
      this.group = settled.get();
    } else {
      Bootstrap.State state = bootstrap.begin();
      this.group = state.group();
      this.bootstrapState = state.isFinal() ? null : state;
    }
    this.peers = new Peers(options, group.getGroupId(), Peers.USUAL_PATIENCE, threads);
    this.roster = new Roster(this);
  }

  public String nodeId() {
    return options.nodeId();
  }

  public Storage openStorage(Supplier<Engine> newEngine) throws IOException {
    return ReplicaFiles.open(data, disk, newEngine, engine -> new Ledger(engine).index());
  }

  /** Says who takes the entries from now on, if anyone does. */
  public void attach(@Nullable Host newHost) {
    host = newHost;
    wakeHost();
  }

  /**
   * Joins the others, from where the host's state is.
   *
   * @param restart closes the host and attaches another, on storage that it opens anew
   */
  public void start(Runnable restart, Consumer<Throwable> fatal) throws IOException {
    restartHost = restart;
    onFatal = fatal;
    startRatis(host());
    if (isBootstrapping()) {
      threads.execute(this::runBootstrap);
    }
  }

  boolean isBootstrapping() {
    return bootstrapState != null;
  }

  private void runBootstrap() {
    long intervalNanos = MIN_POLL_INTERVAL.toNanos();
    try {
      for (Bootstrap.State state; !closed && (state = bootstrapState) != null; ) {
        LockSupport.parkNanos(intervalNanos);
        intervalNanos = Math.min(2 * intervalNanos, MAX_POLL_INTERVAL.toNanos());
        Bootstrap.State next = bootstrap.pollNextState(state);
        if (next.phase() != state.phase()) {
          enterState(next);
          intervalNanos = MIN_POLL_INTERVAL.toNanos();
        }
      }
    } catch (IOException | RuntimeException e) {
      if (!closed) {
        onFatal.accept(e);
      }
    }
  }

  /** Ratis takes its initial configuration only when it starts, so it is restarted. */
  private synchronized void enterState(Bootstrap.State next) throws IOException {
    Host present = host;
    if (closed || present == null) {
      return; // the node is stopping, or the next poll tries again
    }
    // A confirmed founder may have received the configuration from a leader already.
    if (getConfiguredPeerCount() == 0) {
      stopRatis();
      bootstrap.saveState(next);
      peers.close();
      group = next.group();
      peers = new Peers(options, group.getGroupId(), Peers.USUAL_PATIENCE, threads);
      startRatis(present);
    }
    bootstrapState = next.isFinal() ? null : next;
  }

  private int getConfiguredPeerCount() {
    return raft().getRaftConf().getCurrentPeers().size();
  }

  private synchronized void startRatis(Host present) throws IOException {
    if (closed) {
      return;
    }
    membership.deleteOtherGroups(group.getGroupId());
    ExitUtils.disableSystemExit(); // or Ratis would end the process by itself
    RatisHooks hooks =
        new RatisHooks(
            this,
            present.ledger().position(),
            clock,
            failure -> {
              if (isRunning()) {
                onFatal.accept(failure);
              }
            });
    RaftProperties properties = RatisSettings.ofServer(options, ReplicaFiles.logFolder(data));
    Parameters parameters = RatisSettings.parameters(options);
    hooks.news.install(properties, parameters);
    RaftServer server =
        RaftServer.newBuilder()
            .setServerId(RaftPeerId.valueOf(options.nodeId()))
            .setGroup(group)
            .setOption(RaftStorage.StartupOption.RECOVER)
            .setProperties(properties)
            .setParameters(parameters)
            .setStateMachine(hooks)
            .build();
    try {
      server.start();
      division = server.getDivision(group.getGroupId());
    } catch (IOException | RuntimeException e) {
      server.close();
      throw new IOException(
          "cannot start as node "
              + options.nodeId()
              + " on "
              + options.nodes().get(options.nodeId())
              + ": "
              + Peers.describe(e),
          e);
    }
  }

  private synchronized void stopRatis() throws IOException {
    RaftServer.Division running = division;
    division = null;
    if (running != null) {
      running.getRaftServer().close();
    }
  }

  private synchronized void restartRatis() throws IOException {
    stopRatis();
    startRatis(host());
  }

  public boolean isRunning() {
    return division != null;
  }

  /** Returns Ratis's view of this node. */
  RaftServer.Division raft() {
    RaftServer.Division running = division;
    if (running == null) {
      throw ErrorCode.NO_MAJORITY.exception("node %s is starting or stopping", options.nodeId());
    }
    return running;
  }

  private Host host() {
    Host present = host;
    if (present == null) {
      throw ErrorCode.NO_MAJORITY.exception(
          "node %s is loading a copy of the leader's data", options.nodeId());
    }
    return present;
  }

  void wakeHost() {
    Host present = host;
    if (present != null) {
      present.wake();
    }
  }

  void committed(Proposal.Committed entry) {
    if (entry.proposal().origin() == origin) {
      latestCommitted = Math.max(latestCommitted, entry.proposal().number());
    }
    inbox.add(entry);
    wakeHost();
  }

  /** Whether a proposal of this node's has reached the inbox. */
  public boolean isCommitted(Proposal own) {
    return latestCommitted >= own.number();
  }

  /** Returns the number of the last entry that this node has run, counting Ratis's own. */
  long applied() {
    long handedOver = raft().getInfo().getLastAppliedIndex();
    Proposal.Committed next = inbox.peek();
    return Math.max(0, next == null ? handedOver : next.index() - 1);
  }

  public Proposal newProposal(long seen, byte[] frames, int longFrom) {
    return new Proposal(origin, batches.incrementAndGet(), seen, longFrom, frames);
  }

  /** Returns the id of the node that this one takes for the leader, if any. */
  public Optional<String> leader() {
    return Optional.ofNullable(division)
        .map(running -> running.getInfo().getLeaderId())
        .map(RaftPeerId::toString);
  }

  public boolean leads() {
    return Optional.ofNullable(division)
        .filter(running -> running.getInfo().isLeader())
        .isPresent();
  }

  /** Sends a proposal to a leader, once. If that fails, it may be committed all the same. */
  public CompletableFuture<?> send(Proposal proposal, String leader) {
    RaftClientRequest.Type write = RaftClientRequest.writeRequestType();
    try {
      return leader.equals(options.nodeId())
          ? raft()
              .getRaftServer()
              .submitClientRequestAsync(peers.request(raft().getId(), write, proposal.toMessage()))
              .thenApply(Peers::contentOf)
          : peers.send(roster.find(leader), write, proposal.toMessage());
    } catch (IOException | RostrumException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /**
   * Fills the log's open segment, since only closed ones are deleted and Ratis has no call that
   * closes one.
   */
  public CompletableFuture<?> endSegment() {
    byte[] bytes = new byte[RatisSettings.SEGMENT_BYTES / 2];
    Arrays.fill(bytes, (byte) 1); // zeros would pass for a torn write
    Proposal filler = new Proposal(0, 0, 0, bytes.length, bytes);
    Supplier<CompletableFuture<?>> once =
        () ->
            send(
                filler,
                leader()
                    .orElseThrow(
                        () -> ErrorCode.NO_MAJORITY.exception("the cluster has no leader")));
    return CompletableFuture.completedFuture(Done.DONE)
        .thenCompose(done -> once.get())
        .thenCompose(done -> once.get());
  }

  /** Deletes the segments that end by an entry, and waits for that. */
  public void prune(long index) {
    RaftServer.Division running = division;
    if (running != null && index > 0) {
      running.getRaftLog().purge(index).join();
    }
  }

  CompletableFuture<WireWriter> answer(Question question, long argument) {
    return switch (question) {
      case REPORT -> CompletableFuture.completedFuture(roster.report());
      case FORMAT_VERSION -> {
        WireWriter out = new WireWriter();
        out.writeInt(ReplicaFiles.getSupportedFormatVersion());
        yield CompletableFuture.completedFuture(out);
      }
      case PURGE -> host().purge().thenApply(done -> new WireWriter());
      case DELETE_RECOVERY_FILES ->
          CompletableFuture.supplyAsync(this::deleteRecoveryFiles, threads);
      case CHANGES ->
          CompletableFuture.supplyAsync(
              () -> Transfer.changes(host().storage().outbox(), argument), threads);
      case PAGE -> {
        Host source = host();
        yield CompletableFuture.supplyAsync(
            () -> Transfer.page(source, argument, clock.nowNanos()), source.engineThread());
      }
    };
  }

  private WireWriter deleteRecoveryFiles() {
    try {
      WireWriter out = new WireWriter();
      out.writeLong(host().storage().deleteRecoveryFiles());
      return out;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Replaces the host's state with the leader's. Ratis then starts afresh, since it would wait for
   * good to be asked about the outcome if the lead had moved meanwhile. So only a failure needs to
   * reach it.
   */
  CompletableFuture<TermIndex> catchUp(RaftPeer leader) {
    return CompletableFuture.supplyAsync(
        () -> {
          TermIndex position = copyFrom(leader);
          LOG.info(
              "loading the data of node {}, as of entry {}", leader.getId(), position.getIndex());
          restartHost.run();
          try {
            restartRatis();
          } catch (IOException e) {
            onFatal.accept(e);
          }
          return position;
        },
        threads);
  }

  private TermIndex copyFrom(RaftPeer leader) {
    try (Peers own = new Peers(options, group.getGroupId(), COPY_PATIENCE, threads)) {
      return new Transfer(own, leader)
          .fetch(
              ReplicaFiles.incoming(data), disk, () -> raft().getRaftLog().getLastCommittedIndex());
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "cannot copy the data of node {}; trying again: {}", leader.getId(), Peers.describe(e));
      LockSupport.parkNanos(RETRY_DELAY.toNanos());
      throw new CompletionException(e);
    }
  }

  @Override
  public void close() throws IOException {
    inbox.close();
    synchronized (this) {
      closed = true;
      peers.close();
      stopRatis();
    }
  }
}
