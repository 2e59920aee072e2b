package dev.rostrum.api;

import dev.rostrum.api.wire.Opcode;
import dev.rostrum.api.wire.WireReader;
import dev.rostrum.api.wire.WireWriter;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** The requests about a cluster's nodes, and about how fresh a connection's reads must be. */
public final class Clusters {
  private Clusters() {}

  /** What a node is doing. */
  public enum Role {
    LEADER,
    FOLLOWER,
    /** It knows of no leader. */
    CANDIDATE,
    /** The node that was asked got no answer from it. */
    UNREACHABLE;

    /** The constants, in the order of their codes on the wire. */
    public static final List<Role> BY_CODE = List.of(LEADER, FOLLOWER, CANDIDATE, UNREACHABLE);
  }

  /**
   * One node of a cluster.
   *
   * @param address where the other nodes reach it
   * @param term rises with each election
   * @param applied the number of the last entry of the log that it has run
   * @param behind how many entries, that a majority has, it has yet to run
   * @param problem why it is unreachable, or empty
   */
  public record Member(
      String id, String address, Role role, long term, long applied, long behind, String problem) {
    public static Member read(WireReader in) {
      return new Member(
          in.readText(),
          in.readText(),
          in.readChoice(Role.BY_CODE, "role"),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          in.readText());
    }

    public void write(WireWriter out) {
      out.writeText(id);
      out.writeText(address);
      out.writeByte(Role.BY_CODE.indexOf(role));
      out.writeLong(term);
      out.writeLong(applied);
      out.writeLong(behind);
      out.writeText(problem);
    }
  }

  /**
   * Lists every node, or only the one that is asked. A node without a cluster lists none. It needs
   * no majority.
   */
  public record Status(boolean everyNode) implements Request<List<Member>> {
    @Override
    public Opcode opcode() {
      return Opcode.CLUSTER_STATUS;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeBoolean(everyNode);
    }

    @Override
    public List<Member> readResult(WireReader in) {
      return in.readList(in.readInt(), () -> Member.read(in));
    }
  }

  /** The ways to change a cluster. */
  public enum Action {
    ADD,
    REMOVE,
    TRANSFER_LEADER;

    /** The constants, in the order of their codes on the wire. */
    public static final List<Action> BY_CODE = List.of(ADD, REMOVE, TRANSFER_LEADER);
  }

  /**
   * Adds a running node, removes one, or makes one the leader, and answers once that is done.
   *
   * @param node an id; for a transfer, empty means any other node
   * @param address {@code HOST:PORT} of a node to add, and otherwise empty
   */
  public record Reform(Action action, String node, String address) implements Request.Silent {
    public static Reform read(WireReader in) {
      return new Reform(in.readChoice(Action.BY_CODE, "action"), in.readText(), in.readText());
    }

    @Override
    public Opcode opcode() {
      return Opcode.REFORM_CLUSTER;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeByte(Action.BY_CODE.indexOf(action));
      out.writeText(node);
      out.writeText(address);
    }
  }

  /**
   * Lets the node answer this connection's later reads by itself, if they then miss no write that
   * was acknowledged longer ago than a bound. Zero, the default, makes them linearizable.
   */
  public record ReadLocally(Duration maxStaleness) implements Request.Silent {
    /** From here on a bound is none: even a node that has never heard from a majority answers. */
    public static final Duration UNBOUNDED = Duration.ofDays(7);

    public ReadLocally {
      if (maxStaleness.isNegative()) {
        throw ErrorCode.BAD_REQUEST.exception("the bound on staleness must not be negative");
      }
      maxStaleness = Collections.min(List.of(maxStaleness, UNBOUNDED));
    }

    public static ReadLocally read(WireReader in) {
      Duration bound = Duration.ofMillis(in.readLong());
      in.requireEnd();
      return new ReadLocally(bound);
    }

    @Override
    public Opcode opcode() {
      return Opcode.READ_LOCALLY;
    }

    @Override
    public void writeBody(WireWriter out) {
      out.writeLong(maxStaleness.toMillis());
    }
  }
}
