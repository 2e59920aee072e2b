package dev.rostrum.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisMovedDataException;
import redis.clients.jedis.exceptions.JedisRedirectionException;
import redis.clients.jedis.util.JedisClusterCRC16;
import redis.clients.jedis.util.SafeEncoder;

/**
 * Finds the servers that store a Redis's keys, and owns the connections to them.
 *
 * <p>A {@code +@read +@connection} user may run neither {@code CLUSTER} nor {@code INFO}, so a
 * cluster's topology is read from redirections. The seed node gets a {@code PTTL} for one key of
 * each hash slot, and its {@code MOVED} replies name the masters. Each master must then serve the
 * keys of its own slots without a redirection. That proves that every slot is covered, and that
 * none is being resharded, which would let a key escape the scans.
 */
final class RedisMasters implements AutoCloseable {
  private final HostAndPort seedAddress;
  private final Function<HostAndPort, Jedis> connector;
  private final Map<HostAndPort, Jedis> connections = new HashMap<>();

  RedisMasters(HostAndPort seedAddress, Function<HostAndPort, Jedis> connector) {
    this.seedAddress = seedAddress;
    this.connector = connector;
  }

  /** Returns the connection to the server in the URL. */
  Jedis getSeed() {
    return getConnection(seedAddress);
  }

  private Jedis getConnection(HostAndPort address) {
    return connections.computeIfAbsent(address, connector);
  }

  /** Returns every master that can store a key matching {@code pattern}, or the standalone seed. */
  List<Jedis> findMasters(String pattern) {
    if (isStandalone()) {
      return List.of(getSeed());
    }
    List<byte[]> probeKeys = createProbeKeys(pattern);
    List<Response<Long>> replies = sendProbes(getSeed(), probeKeys);
    Map<HostAndPort, List<byte[]>> probeKeysByMaster = new LinkedHashMap<>();
    try {
      for (int i = 0; i < probeKeys.size(); i++) {
        probeKeysByMaster
            .computeIfAbsent(readSlotOwner(replies.get(i)), address -> new ArrayList<>())
            .add(probeKeys.get(i));
      }
      probeKeysByMaster.forEach(
          (address, keys) -> sendProbes(getConnection(address), keys).forEach(Response::get));
    } catch (JedisRedirectionException e) {
      throw new IllegalStateException(
          "hash slot "
              + e.getSlot()
              + (e instanceof JedisAskDataException ? " is migrating to " : " has moved to ")
              + e.getTargetNode()
              + "; repeat when the Redis Cluster has finished its resharding or failover",
          e);
    } catch (JedisAccessControlException e) {
      throw new JedisAccessControlException(
          e.getMessage()
              + " (finding the masters requires PTTL on all keys with the literal prefix of --match)",
          e);
    }
    return probeKeysByMaster.keySet().stream().map(this::getConnection).toList();
  }

  /** No ACL rule can deny {@code HELLO}. */
  private boolean isStandalone() {
    try {
      List<?> reply =
          (List<?>) SafeEncoder.encodeObject(getSeed().sendCommand(Protocol.Command.HELLO, "2"));
      return !"cluster".equals(reply.get(reply.indexOf("mode") + 1));
    } catch (JedisAccessControlException e) {
      throw e;
    } catch (JedisDataException helloUnsupported) {
      return false; // a standalone server answers all probes itself, so probing is always correct
    }
  }

  /**
   * Returns one key for each slot that {@code pattern} can match. The keys start with its literal
   * prefix, so they are permitted to a user whose ACL covers only that prefix.
   */
  private static List<byte[]> createProbeKeys(String pattern) {
    String literalPrefix = pattern.split("[*?\\[\\\\]", 2)[0];
    byte[] prefix = literalPrefix.getBytes(UTF_8);
    if (literalPrefix.equals(pattern)) {
      return List.of(prefix);
    }
    // CRC16 maps the two-byte suffixes onto all slots, unless the prefix has a hash tag.
    Map<Integer, byte[]> keysBySlot = new HashMap<>();
    for (int suffix = 0; suffix <= 0xFFFF; suffix++) {
      byte[] key = Arrays.copyOf(prefix, prefix.length + Short.BYTES);
      key[prefix.length] = (byte) (suffix >> Byte.SIZE);
      key[prefix.length + 1] = (byte) suffix;
      keysBySlot.putIfAbsent(JedisClusterCRC16.getSlot(key), key);
    }
    return List.copyOf(keysBySlot.values());
  }

  private static List<Response<Long>> sendProbes(Jedis server, Collection<byte[]> keys) {
    try (Pipeline pipeline = server.pipelined()) {
      return keys.stream().map(pipeline::pttl).toList();
    }
  }

  private HostAndPort readSlotOwner(Response<Long> seedReply) {
    try {
      seedReply.get();
      return seedAddress;
    } catch (JedisMovedDataException e) {
      HostAndPort owner = e.getTargetNode();
      // With cluster-preferred-endpoint-type unknown-endpoint, a redirection has only a port.
      return owner.getHost().isEmpty()
          ? new HostAndPort(seedAddress.getHost(), owner.getPort())
          : owner;
    }
  }

  @Override
  public void close() {
    connections.values().forEach(Jedis::close);
  }
}
