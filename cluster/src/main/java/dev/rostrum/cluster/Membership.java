package dev.rostrum.cluster;

import dev.rostrum.persistence.Disk;
import dev.rostrum.persistence.ReplicaFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.util.FileUtils;

/**
 * The files that say which cluster a data directory belongs to, and as which node. That is final
 * once the directory has a log entry, so a mistake in a first start can be corrected.
 *
 * <pre>
 *  raft/member            the node's id, the group's id, and the founders; no founders if the node
 *                         joined later, in which case it votes only once the leader has added it
 *  raft/GROUP/confirmed   this founder has seen every founder empty; see {@link Bootstrap}
 * </pre>
 */
record Membership(ClusterOptions options, Path data, Disk disk) {
  /** Converts a new directory, and returns its group unless a {@link Bootstrap} must decide it. */
  Optional<RaftGroup> loadGroup() throws IOException {
    Path file = getMemberFile();
    if (Files.exists(file) && !isUnsettled()) {
      return Optional.of(readGroup());
    }
    boolean alone = options.nodes().size() == 1;
    if (ReplicaFiles.convert(data, disk, alone) != alone || hasLog(getLogDirectory())) {
      throw new IOException(
          data + " lacks " + file + ", or was being made for another --cluster; replace this node");
    } else if (!alone) {
      return Optional.empty();
    }
    RaftGroup seed = RaftGroup.valueOf(RaftGroupId.randomId(), options.peers());
    saveGroup(seed);
    return Optional.of(seed);
  }

  /**
   * A node that is waiting to be added stays so, lest it found a cluster while the others are down.
   */
  private boolean isUnsettled() throws IOException {
    int founderCount = readGroup().getPeers().size();
    if (founderCount == 0 || hasLog(getLogDirectory())) {
      return false;
    }
    boolean hasSnapshot = ReplicaFiles.convert(data, disk, false);
    if (hasSnapshot && founderCount > 1) {
      throw new IOException(
          data + " has a snapshot but no log in " + getLogDirectory() + "; replace this node");
    }
    return hasSnapshot == (options.nodes().size() == 1);
  }

  private Path getLogDirectory() {
    return ReplicaFiles.logFolder(data);
  }

  private Path getMemberFile() {
    return getLogDirectory().resolve("member");
  }

  private Path getGroupDirectory(RaftGroupId group) {
    return getLogDirectory().resolve(group.getUuid().toString());
  }

  private static boolean hasLog(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.anyMatch(
          each -> String.valueOf(each.getFileName()).matches("log_.*|raft-meta\\.conf"));
    }
  }

  boolean isConfirmed(RaftGroupId group) {
    return Files.exists(getGroupDirectory(group).resolve("confirmed"));
  }

  /** The marker is in the directory of the group's log, so it cannot outlast that log. */
  void markConfirmed(RaftGroupId group) throws IOException {
    ReplicaFiles.createDirectory(getGroupDirectory(group), disk);
    ReplicaFiles.publish(getGroupDirectory(group).resolve("confirmed"), "", disk);
  }

  /** Deletes the groups without a log, except {@code kept}: Ratis would run every one of them. */
  void deleteOtherGroups(RaftGroupId kept) throws IOException {
    try (Stream<Path> files = Files.list(getLogDirectory())) {
      for (Path other : files.filter(Files::isDirectory).toList()) {
        if (!other.equals(getGroupDirectory(kept)) && !hasLog(other)) {
          FileUtils.deleteFully(other);
        }
      }
    }
  }

  void saveGroup(RaftGroup group) throws IOException {
    ReplicaFiles.publish(
        getMemberFile(),
        options.nodeId()
            + "\n"
            + group.getGroupId().getUuid()
            + "\n"
            + group.getPeers().stream()
                .map(peer -> peer.getId() + "=" + peer.getAddress() + "\n")
                .collect(Collectors.joining()),
        disk);
  }

  private RaftGroup readGroup() throws IOException {
    List<String> lines = Files.readAllLines(getMemberFile());
    if (lines.size() < 2 || !lines.stream().skip(2).allMatch(line -> line.contains("="))) {
      throw new IOException(getMemberFile() + " is damaged");
    } else if (!lines.get(0).equals(options.nodeId())) {
      throw new IOException(
          "the data directory belongs to node '"
              + lines.get(0)
              + "', and --node-id is '"
              + options.nodeId()
              + "'");
    }
    return RaftGroup.valueOf(
        RaftGroupId.valueOf(UUID.fromString(lines.get(1))),
        lines.stream()
            .skip(2)
            .map(line -> line.split("=", 2))
            .map(node -> Peers.of(node[0], node[1]))
            .toList());
  }
}
