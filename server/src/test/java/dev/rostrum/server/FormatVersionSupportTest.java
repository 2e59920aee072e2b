package dev.rostrum.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rostrum.cluster.Roster;
import dev.rostrum.persistence.ReplicaFiles;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class FormatVersionSupportTest {
  private static final int VERSION = ReplicaFiles.getSupportedFormatVersion();

  @TempDir Path directory;

  @Test
  void versionIsSupportedOnlyIfEveryMemberReportsIt() throws Exception {
    try (TestCluster cluster = new TestCluster(directory)) {
      cluster.foundCluster("abc");
      Roster roster = cluster.getRoster("a");
      TestCluster.eventually(() -> roster.allMembersSupport(VERSION).join());
      assertThat(roster.allMembersSupport(VERSION + 1).join()).isFalse();

      cluster.start("d", "ad");
      assertThat(cluster.getRoster("d").allMembersSupport(VERSION).join())
          .as("a node that is not a member")
          .isFalse();

      cluster.stop("c");
      assertThat(roster.allMembersSupport(VERSION).join()).as("a member is down").isFalse();
      cluster.start("c", "abc");
      TestCluster.eventually(() -> roster.allMembersSupport(VERSION).join());
    }
  }
}
